// check: --property data-race => safe
// says: modular
// check: --property data-race -D LAST=1 => data-race
// check: --property data-race -D OWN_LOCK => data-race
#include <pthread.h>
#include <stdlib.h>
#ifndef LAST
#define LAST 0
#endif
int __VERIFIER_nondet_int(void);
unsigned total;
pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;
void *work(void *unused) {
#ifdef OWN_LOCK
  pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;
#endif
  pthread_mutex_lock(&shared);
  total++;
  pthread_mutex_unlock(&shared);
  return 0;
}
int main(void) {
  int count = __VERIFIER_nondet_int();
  if (count < 0) return 0;
  pthread_t *workers = malloc(count * sizeof *workers);
  for (int i = 0; i < count; i++) pthread_create(&workers[i], 0, work, 0);
  for (int i = LAST; i < count; i++) pthread_join(workers[i], 0);
  return total;
}
