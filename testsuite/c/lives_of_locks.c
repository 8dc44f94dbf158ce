// check: -D LATER=0 => safe
// check: -D LATER=pthread_mutex_lock(&mutex) => memory
// check: -D LATER=pthread_cond_signal(&condition) => memory
// check: -D LATER=sem_post(&semaphore) => memory
// check: -D LATER=sem_post(malloc(sizeof(sem_t))) => memory
// check: -D LATER=0 -D MEANWHILE=pthread_cond_destroy(&condition) --property data-race => data-race
// check: -D LATER=0 -D MEANWHILE=sem_destroy(&semaphore) --property data-race => data-race
// check: -D LATER=0 -D MEANWHILE=pthread_mutex_timedlock(&mutex,0) => memory
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
sem_t semaphore;
void *use(void *unused) {
  pthread_cond_signal(&condition);
  sem_post(&semaphore);
  return 0;
}
int main(void) {
  pthread_t thread;
  sem_init(&semaphore, 0, 0);
  pthread_mutex_lock(&mutex);
  pthread_create(&thread, 0, use, 0);
#ifdef MEANWHILE
  MEANWHILE;
#endif
  pthread_join(thread, 0);
  pthread_mutex_unlock(&mutex);
  pthread_mutex_destroy(&mutex);
  pthread_cond_destroy(&condition);
  sem_destroy(&semaphore);
  LATER;
}
