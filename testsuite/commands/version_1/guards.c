#include <pthread.h>
#include <semaphore.h>
pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
pthread_mutex_t locks[2];
pthread_barrier_t meeting;
sem_t one, two;
int count;
void *work(void *own) {
  ENTER;
  count++;
  LEAVE;
  return 0;
}
int main(void) {
  pthread_t workers[2];
  sem_init(&one, 0, 1);
  sem_init(&two, 0, 2);
  pthread_barrier_init(&meeting, 0, 2);
  for (int i = 0; i < 2; i++) pthread_create(&workers[i], 0, work, &locks[i]);
  for (int i = 0; i < 2; i++) pthread_join(workers[i], 0);
}
