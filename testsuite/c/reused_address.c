// check: => assertion
// says: give this address again
// check: --engine cover --property assertion => unknown
// says: (ABA)
// check: --engine tar --property assertion => unknown
// check: -D KEEPS => safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
int *_Atomic current;
void *replace(void *unused) {
  int *old = atomic_exchange(&current, 0);
#ifndef KEEPS
  free(old);
#endif
  current = malloc(sizeof *old);
  return 0;
}
int main(void) {
  pthread_t thread;
  int *seen = current = realloc(malloc(1), sizeof *seen);
  pthread_create(&thread, 0, replace, 0);
  pthread_join(thread, 0);
  assert(!atomic_compare_exchange_strong(&current, &seen, 0));
}
