// A deadline from the real-time clock does not pass on the monotonic one for decades.
// check: -D WAY=0 -D READ=CLOCK_MONOTONIC => safe
// check: -D WAY=0 => unknown
// check: -D WAY=1 => unknown
// check: -D WAY=2 => unknown
// check: -D WAY=3 => unknown
// check: -D WAY=3 -D READ=CLOCK_MONOTONIC => safe
// check: -D WAY=3 -D READ=CLOCK_TAI => unknown
// check: -D WAY=4 => unknown
// check: -D WAY=4 -D READ=CLOCK_MONOTONIC => safe
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#ifndef READ
#define READ CLOCK_REALTIME
#endif
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed;
sem_t posted;
void *wait_until(void *due) {
  struct timespec start;
  clock_gettime(CLOCK_MONOTONIC, &start);
  pthread_mutex_lock(&lock);
  pthread_cond_timedwait(&changed, &lock, due);
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  struct timespec due;
  pthread_condattr_t options;
  pthread_condattr_init(&options);
  pthread_condattr_setclock(&options, CLOCK_MONOTONIC);
  pthread_cond_init(&changed, &options);
  sem_init(&posted, 0, 0);
  pthread_mutex_lock(&lock);
  clock_gettime(READ, &due);
#if WAY < 4
  due.tv_sec++;
#endif
#if WAY == 0
  pthread_cond_timedwait(&changed, &lock, &due);
#elif WAY == 1
  pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &due);
#elif WAY == 2
  sem_clockwait(&posted, CLOCK_MONOTONIC, &due);
#elif WAY == 3
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, 0);
#else
  pthread_t waiter;
  pthread_mutex_unlock(&lock);
  pthread_create(&waiter, 0, wait_until, &due);
  pthread_join(waiter, 0);
#endif
}
