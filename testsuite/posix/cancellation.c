// native:
// check: => safe
// check: -D FORGETS_UNLOCK => deadlock
// check: -D NO_POINT => assertion
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t never = PTHREAD_COND_INITIALIZER;
sem_t started;
int cleaned;
void clean(void *unused) {
  cleaned++;
#ifndef FORGETS_UNLOCK
  pthread_mutex_unlock(&lock);
#endif
}
void *on_condition(void *unused) {
  pthread_mutex_lock(&lock);
  pthread_cleanup_push(clean, 0);
  for (;;) pthread_cond_wait(&never, &lock);
  pthread_cleanup_pop(1);
}
void *on_pipe(void *ends) { return (void *)read(*(int *)ends, &(char){0}, 1); }
void *spinning(void *unused) {
#ifdef NO_POINT
  sem_post(&started);
  return 0;
#endif
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0);
  sem_post(&started);
  for (;;) {}
}
void cancel(pthread_t thread) {
  void *result;
  pthread_cancel(thread);
  pthread_join(thread, &result);
  assert(result == PTHREAD_CANCELED);
}
int main(void) {
  pthread_t thread;
  int ends[2];
  pthread_create(&thread, 0, on_condition, 0);
  cancel(thread);
  pthread_mutex_lock(&lock);
  pipe(ends);
  pthread_create(&thread, 0, on_pipe, ends);
  cancel(thread);
  sem_init(&started, 0, 0);
  pthread_create(&thread, 0, spinning, 0);
  sem_wait(&started);
  cancel(thread);
  printf("%d\n", cleaned);
}
