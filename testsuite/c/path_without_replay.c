// check: --engine tar --property assertion -D REAL=1 => assertion
// check: --engine tar --property assertion -D REAL=0 => unknown
// says: does not replay
// The model takes floating point to be anything, so the shortest paths to the assertions are not real.
#include <assert.h>

int __VERIFIER_nondet_int(void);
double half = 0.5;

int main(void) {
  int n = __VERIFIER_nondet_int(), is_bad = 0;
  half *= n > 0;
  assert(half < 1);
  if (half > 2) is_bad = 1;
  else for (int i = 0; i < n; i++) if (REAL && i == 2) is_bad = 1;
  assert(!is_bad);
}
