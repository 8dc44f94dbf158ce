// check: => safe
// check: -D KEPT=0 => memory
// check: -D KEPT=2 => memory
#include <assert.h>
static int *rows[3];
static void fill(void) {
  for (int index = 0; index < 3; index++) {
    rows[index] = __builtin_alloca((index + 1) * sizeof(int));
    rows[index][index] = index;
  }
  assert(rows[0][0] + rows[1][1] + rows[2][2] == 3);
}
int main(void) {
  fill();
#ifdef KEPT
  rows[KEPT][0] = 0;
#endif
}
