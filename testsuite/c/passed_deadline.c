// check: --engine explicit => unknown
// says: the clock
// check: -D ROBUST --engine explicit => unknown
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void *abandon(void *unused) { return pthread_mutex_lock(&mutex), unused; }

int main(void) {
#ifdef ROBUST
  pthread_mutexattr_t options;
  pthread_mutexattr_init(&options);
  pthread_mutexattr_setrobust(&options, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutex, &options);
  pthread_t thread;
  pthread_create(&thread, 0, abandon, 0);
  pthread_join(thread, 0);
#endif
  struct timespec deadline, now;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  pthread_mutex_lock(&mutex);
  while (pthread_cond_timedwait(&condition, &mutex, &deadline) != ETIMEDOUT) {}
  clock_gettime(CLOCK_REALTIME, &now);
  assert(now.tv_sec >= deadline.tv_sec);
}
