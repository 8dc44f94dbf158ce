// check: => safe
// says: one run stands for all
// check: -D ROUNDS=3 -D LETS_GO => assertion
// check: -D ROUNDS=3 -D SWING=2000000000 => overflow
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#ifndef ROUNDS
#define ROUNDS 3000
#endif
#ifndef SWING
#define SWING 1
#endif
enum { THREADS = 6 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static int total, level, best, bins[4], published[THREADS];
static atomic_int visits;

static void *work(void *argument) {
  int own = (long)argument;
  published[own] = own;
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < ROUNDS; i++) {
    pthread_mutex_lock(&lock);
    int seen = total;
#ifdef LETS_GO
    pthread_mutex_unlock(&lock), pthread_mutex_lock(&lock);
#endif
    total = seen + 1;
    bins[i % 4]++;
    level += SWING;
    if (published[(own + 1) % THREADS] > best) best = published[(own + 1) % THREADS];
    pthread_mutex_unlock(&lock);
    visits++;
    pthread_mutex_lock(&lock);
    level -= SWING;
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&barrier);
  assert(total == THREADS * ROUNDS && visits == total && bins[0] >= THREADS && best == THREADS - 1 && !level);
}
