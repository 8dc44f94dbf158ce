// check: -D CASE=1 => error
// says: diagnostics.c:14
// says: `missing`
// check: -D CASE=2 => error
// says: diagnostics.c:16
// check: -D CASE=3 => error
// says: absent.h
// check: -D CASE=4 => unknown
// says: diagnostics.c:20
// check: -D CASE=5 => error
// says: diagnostics.c:22
int main(void) {
#if CASE == 1
  return missing;
#elif CASE == 2
  return 1 + ;
#elif CASE == 3
#include <absent.h>
#elif CASE == 4
  __asm__("hlt");
#elif CASE == 5
  struct { int a; } record = {0}; return record.b;
#endif
}
