// A deadline from the clock costs no proof, and a waiter that has one can still take a signal.
// check: => safe
// check: -D SECOND_WAITER => deadlock
#include <pthread.h>
#include <time.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int is_ready;
void *announce(void *unused) {
  pthread_mutex_lock(&lock);
  is_ready = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  return 0;
}
void *await(void *deadline) {
  pthread_mutex_lock(&lock);
  while (!is_ready && !(deadline ? pthread_cond_timedwait(&changed, &lock, deadline) : pthread_cond_wait(&changed, &lock))) {}
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  pthread_t first, second;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
#ifdef SECOND_WAITER
  pthread_create(&second, 0, await, 0);
#endif
  pthread_create(&first, 0, announce, 0);
  await(&deadline);
#ifdef SECOND_WAITER
  pthread_join(second, 0);
#endif
  pthread_join(first, 0);
}
