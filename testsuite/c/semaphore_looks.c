// check: -D LOOK=sem_trywait(&permit) => data-race
// check: -D LOOK=(sem_getvalue(&permit,&value),!value) => data-race
// check: -D LOOK=sem_trywait(&permit) -D JOINS => safe
// check: -D LOOK=(sem_getvalue(&permit,&value),!value) -D JOINS => safe
// check: -D LOOK=sem_trywait(&permit) --property data-race --engine tar => unknown
#include <pthread.h>
#include <semaphore.h>
sem_t permit;
int note;
void *take(void *unused) {
  note = 1;
  sem_wait(&permit);
  return 0;
}
int main(void) {
  pthread_t thread;
  int value;
  sem_init(&permit, 0, 1);
  pthread_create(&thread, 0, take, 0);
#ifdef JOINS
  pthread_join(thread, 0);
#endif
  if (LOOK) note = 2;
}
