#include "stats.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long total;

void stats_add(long bytes) {
    pthread_mutex_lock(&lock);
    total += bytes;
    pthread_mutex_unlock(&lock);
}

long stats_total(void) {
    return total;
}
