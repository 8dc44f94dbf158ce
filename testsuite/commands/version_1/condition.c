#include <assert.h>
#include <pthread.h>
#ifndef WAIT
#define WAIT while
#endif
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
int item;
void *produce(void *unused) {
  pthread_mutex_lock(&lock);
  item = 7;
#ifndef SILENT
  pthread_cond_signal(&filled);
#endif
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  pthread_t producer;
  pthread_create(&producer, 0, produce, 0);
  pthread_mutex_lock(&lock);
  WAIT(!item) pthread_cond_wait(&filled, &lock);
  assert(item == 7);
  pthread_mutex_unlock(&lock);
  return pthread_join(producer, 0);
}
