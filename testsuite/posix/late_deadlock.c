// The run is long enough for its waits to be reviewed during the replay.
// check: => deadlock
#include <semaphore.h>
sem_t semaphore;
int main(void) {
  sem_init(&semaphore, 0, 0);
  for (int turn = 0; turn < 1000; turn++) sem_post(&semaphore), sem_wait(&semaphore);
  sem_wait(&semaphore);
}
