#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
sem_t ready;
atomic_int beat;
void *tick(void *unused) {
#ifdef POST
  sem_post(&ready);
#endif
  for (;;) beat = !beat;
}
int main(void) {
  pthread_t clock;
  sem_init(&ready, 0, 0);
  pthread_create(&clock, 0, tick, 0);
  sem_wait(&ready);
}
