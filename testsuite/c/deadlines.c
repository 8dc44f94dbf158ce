// check: -D CLOCK=CLOCK_REALTIME -D CARRY=subtract => safe
// check: -D CLOCK=CLOCK_REALTIME -D CARRY=divide => safe
// check: -D CLOCK=CLOCK_REALTIME -D CARRY=forget => assertion
// check: -D CLOCK=CLOCK_MONOTONIC -D CARRY=subtract => safe
// check: -D CLOCK=CLOCK_MONOTONIC -D CARRY=forget => assertion
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <time.h>

static void subtract(struct timespec *time) {
  if (time->tv_nsec >= 1000000000) time->tv_sec++, time->tv_nsec -= 1000000000;
}
static void divide(struct timespec *time) {
  time->tv_sec += time->tv_nsec / 1000000000;
  time->tv_nsec %= 1000000000;
}
static void forget(struct timespec *time) {}

int main(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  struct timespec deadline;
  clock_gettime(CLOCK, &deadline);
  deadline.tv_sec += 1;
  deadline.tv_nsec += 1000;
  CARRY(&deadline);
  pthread_mutex_lock(&mutex);
  assert(pthread_cond_timedwait(&condition, &mutex, &deadline) != EINVAL);
}
