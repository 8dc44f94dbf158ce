#include "stats.h"
#include <assert.h>
#include <pthread.h>

static void *upload(void *unused) {
    stats_add(10);
    return NULL;
}

int main(void) {
    pthread_t uploader;
    pthread_create(&uploader, NULL, upload, NULL);
    assert(stats_total() <= 10);
    pthread_join(uploader, NULL);
    assert(stats_total() == 10);
    return 0;
}
