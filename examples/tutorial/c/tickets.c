// Clerks sell the tickets for a concert. No ticket may be sold twice.
#include <assert.h>
#include <pthread.h>

#ifndef CLERKS
#define CLERKS 2
#endif
#ifndef TICKETS
#define TICKETS 3
#endif

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int left = TICKETS;

static int sell(void) {
    if (left <= 0)
        return 0;
    pthread_mutex_lock(&lock);
    left--;
    pthread_mutex_unlock(&lock);
    return 1;
}

static void *clerk(void *unused) {
    while (sell()) {}
    return NULL;
}

int main(void) {
    pthread_t clerks[CLERKS];
    for (int i = 0; i < CLERKS; i++)
        pthread_create(&clerks[i], NULL, clerk, NULL);
    for (int i = 0; i < CLERKS; i++)
        pthread_join(clerks[i], NULL);
    assert(left == 0);
    return 0;
}
