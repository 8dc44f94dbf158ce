// check: -D 'TEST=x < 10 || x > 5' => safe
// check: -D 'TEST=x != 123456' => assertion
// check: -D 'TEST=x < 0 || x / 3 != 54321' => assertion
// check: -D 'TEST=x < 0 || x / 3 != 54321' --engine explicit => unknown
// says: only some values were tried
// check: -D 'TEST=x < 0 || x / 3 <= x' => safe
// check: -D 'TEST=unset != 77' => assertion
#include <assert.h>
int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int(), unset;
  assert(TEST);
}
