#include <pthread.h>
#include <stdlib.h>
#ifndef add
#define add __VERIFIER_atomic_add
#endif
void reach_error(void) {}
void __VERIFIER_atomic_begin(void), __VERIFIER_atomic_end(void);
_Bool __VERIFIER_nondet_bool(void);
int count;
void add(void) { count++; }
void *work(void *unused) {
  if (__VERIFIER_nondet_bool()) abort();
  add();
  __VERIFIER_atomic_begin();
  count += 10;
  __VERIFIER_atomic_end();
  return 0;
}
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, work, 0);
  work(0);
  pthread_join(other, 0);
  if (count != 22) reach_error();
}
