// A condition variable may be freed once its waiters have been woken, and not before.
// native:
// check: => safe
// check: -D TIMED => safe
// check: -D EARLY --property memory => memory
// check: -D EARLY -D TIMED --property memory => memory
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t *done;
void *await(void *unused) {
  pthread_mutex_lock(&lock);
#ifdef TIMED
  if (done) pthread_cond_timedwait(done, &lock, &(struct timespec){2000000000});
#else
  if (done) pthread_cond_wait(done, &lock);
#endif
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_cond_t *own = done = malloc(sizeof *done);
  pthread_cond_init(done, 0);
  pthread_create(&thread, 0, await, 0);
  pthread_mutex_lock(&lock);
  done = 0;
#ifndef EARLY
  pthread_cond_broadcast(own);
  pthread_mutex_unlock(&lock);
  pthread_cond_destroy(own);
#else
  pthread_mutex_unlock(&lock);
#endif
  free(own);
  pthread_join(thread, 0);
}
