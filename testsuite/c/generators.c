// native:
// check: => safe
// check: -D SAME_SEEDS --engine explicit => unknown
// check: -D SHARED => data-race
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic int stop;

static void *doze(void *unused) {
  unsigned seed = 7;
#ifdef SHARED
  drand48();
#endif
  while (!stop) usleep(rand_r(&seed) % 100);
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, doze, 0);
  unsigned first = 1, second = 1;
  int number = rand_r(&first);
#ifdef SAME_SEEDS
  assert(number == rand_r(&second));
#endif
  printf("%d %u\n", number, first);
  srand(5);
  printf("%d\n", rand());
  srand48(5);
  printf("%ld\n", lrand48());
  printf("%ld\n", mrand48());
  stop = 1;
  pthread_join(thread, 0);
}
