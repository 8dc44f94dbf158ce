#include <assert.h>
#include <errno.h>
#include <pthread.h>
pthread_mutex_t lock;
int count;
void *work(void *unused) {
  pthread_mutex_lock(&lock);
  int result = pthread_mutex_lock(&lock);
  assert(result == RESULT);
  if (!result) pthread_mutex_unlock(&lock);
  count++;
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, TYPE);
  pthread_mutex_init(&lock, &attributes);
  pthread_t other;
  pthread_create(&other, 0, work, 0);
  work(0);
  pthread_join(other, 0);
}
