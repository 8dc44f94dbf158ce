// check: --engine cover --property assertion -D CASE=1 => assertion
// check: --engine tar --property assertion -D CASE=1 => assertion
// check: --engine cover --property assertion -D CASE=2 => assertion
// check: --engine tar --property assertion -D CASE=3 => assertion
// check: -D CASE=4 => assertion
// check: -D CASE=5 --property assertion => safe
// check: -D CASE=6 => assertion
// check: -D CASE=7 => overflow
#include <assert.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
int __VERIFIER_nondet_int(void);
void fail(int *unused) { assert(0); }
int main(void) {
  int number = __VERIFIER_nondet_int(), sum;
  atomic_int shared = number;
  struct timespec now;
  if (number < 0) return 0;
#if CASE == 1
  atomic_fetch_add(&shared, 1);
  assert(shared > 0);
#elif CASE == 2
  __builtin_add_overflow(number, 1, &sum);
  assert(sum > 0);
#elif CASE == 3
  assert(++shared > 0);
#elif CASE == 4
  clock_gettime(CLOCK_REALTIME, &now);
  assert(now.tv_nsec % 1000 == 0);
#elif CASE == 5
  void *small = (void *)1, *large = (void *)(number ? -1l : -2l);
  assert(small < large);
#elif CASE == 6
  __attribute__((cleanup(fail))) int guard = 0;
#else
  if (scanf("%d", &sum) == 1) return sum + 1;
#endif
}
