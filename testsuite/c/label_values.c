// check: => safe
// check: -D STRAY => memory
// says: no label
#include <assert.h>
#define FIRST_ABOVE(least) ({ __label__ found; int at = 0; for (;; at++) if (at * at > least) goto found; found: at; })
static int interpret(const char *code) {
  static void *const table[] = {&&stop, &&increment, (void *)&&twice};
  static const int offsets[] = {&&stop - &&stop, &&increment - &&stop, &&twice - &&stop};
  int value = 0;
  goto *table[*code++];
increment: {
  char scratch[2] = {1};
  value += scratch[0] && code;
  goto *table[*code++];
}
twice:
  value *= 2;
  goto *(&&stop + offsets[*code++]);
stop:
  return value;
}
int main(void) {
  assert(interpret("\1\1\2\1\2") == 10);
  assert(FIRST_ABOVE(10) + FIRST_ABOVE(30) == 10);
#ifdef STRAY
  void *target = &&end;
  if (target) target = &target;
  goto *target;
end:;
#endif
}
