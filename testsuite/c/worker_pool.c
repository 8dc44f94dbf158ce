// check: --engine explicit => safe
// check: -D LAST_JOB=0 => data-race
#include <assert.h>
#include <pthread.h>
enum { WORKERS = 5, JOBS = 12, SLOTS = 3 };
#ifndef LAST_JOB
#define LAST_JOB (JOBS - 1)
#endif
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER, has_job = PTHREAD_COND_INITIALIZER;
static int ring[SLOTS], given, taken, results[JOBS];

static void *work(void *unused) {
  for (;;) {
    pthread_mutex_lock(&lock);
    while (taken == given && given < JOBS) pthread_cond_wait(&has_job, &lock);
    int job = taken < JOBS ? ring[taken++ % SLOTS] : -1;
    pthread_cond_signal(&has_room);
    pthread_mutex_unlock(&lock);
    if (job < 0) return unused;
    results[job] += job;
  }
}

int main(void) {
  pthread_t workers[WORKERS];
  for (int i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, work, NULL);
  for (int job = 0; job < JOBS; job++) {
    pthread_mutex_lock(&lock);
    while (given - taken == SLOTS) pthread_cond_wait(&has_room, &lock);
    ring[given++ % SLOTS] = job < JOBS - 1 ? job : LAST_JOB;
    pthread_cond_broadcast(&has_job);
    pthread_mutex_unlock(&lock);
  }
  for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
  assert(results[JOBS / 2] == JOBS / 2);
}
