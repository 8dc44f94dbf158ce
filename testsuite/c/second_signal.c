// check: => memory
// check: -D ONCE => safe
// A second Ctrl-C runs the handler again.
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
char *buffer;
sem_t stopped;
void stop(int number) {
#ifdef ONCE
  signal(number, SIG_IGN);
#endif
  free(buffer);
  sem_post(&stopped);
}
int main(void) {
  buffer = malloc(8);
  sem_init(&stopped, 0, 0);
  signal(SIGINT, stop);
  while (sem_wait(&stopped)) {}
  sem_trywait(&stopped);
}
