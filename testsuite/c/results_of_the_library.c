// native:
// check: => safe
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *idle(void *unused) { return 0; }

int main(void) {
  srand(7);
  int first = rand(), second = rand();
  printf("%d %d\n", first, second);
  pthread_t thread;
  pthread_create(&thread, 0, idle, 0);
  pthread_join(thread, 0);
  for (unsigned seed = 7; seed < 8; seed++) srandom(seed);
  assert(random() == first);
  srand(3000000000u);
  printf("%d\n", rand());

  volatile size_t vast = SIZE_MAX - 8;
  assert(!malloc(vast) && errno == ENOMEM && !calloc(vast / 2, 4));
  char *block = malloc(1);
  assert(!realloc(block, vast));
  free(block);
  void *aligned;
  assert(posix_memalign(&aligned, 24, 8) == EINVAL);
}
