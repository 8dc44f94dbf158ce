// Peterson's lock for two threads, which each enter their critical section for ever.
#include <pthread.h>
#include <stdatomic.h>

static atomic_int wants[2], turn;

static void *worker(void *id) {
    int me = id != 0, other = !me;
    for (;;) {
        wants[me] = 1;
        turn = other;
    waiting:
        while (wants[other] && turn == other) {}
    critical:;
        wants[me] = 0;
    }
}

int main(void) {
    pthread_t first, second;
    pthread_create(&first, 0, worker, 0);
    pthread_create(&second, 0, worker, &second);
    pthread_exit(0);
}
