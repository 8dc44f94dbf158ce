// check: -D 'ENTER=pthread_rwlock_wrlock(&gate)' -D 'LEAVE=pthread_rwlock_unlock(&gate)' => safe
// check: -D 'ENTER=pthread_rwlock_rdlock(&gate)' -D 'LEAVE=pthread_rwlock_unlock(&gate)' => data-race
// check: -D 'ENTER=if (pthread_mutex_trylock(locks)) return 0' -D 'LEAVE=pthread_mutex_unlock(locks)' => safe
// check: -D 'ENTER=int busy = pthread_mutex_trylock(locks)' -D 'LEAVE=busy || pthread_mutex_unlock(locks)' => data-race
// check: -D 'ENTER=pthread_mutex_lock(own)' -D 'LEAVE=pthread_mutex_unlock(own)' => data-race
// check: -D 'ENTER=sem_wait(&one)' -D 'LEAVE=sem_post(&one)' => safe
// check: -D 'ENTER=sem_wait(&two)' -D 'LEAVE=sem_post(&two)' => data-race
// check: -D 'ENTER=if (own == locks) pthread_barrier_wait(&meeting)' -D 'LEAVE=if (own != locks) pthread_barrier_wait(&meeting)' => safe
// check: -D 'ENTER=pthread_barrier_wait(&meeting)' -D 'LEAVE=0' => data-race
// check: -D 'ENTER=if (own == locks) pthread_barrier_wait(&meeting); else return 0' -D 'LEAVE=0' => deadlock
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
