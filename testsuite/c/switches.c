// check: => safe
#include <assert.h>
enum { FIRST __attribute__((deprecated)) = 1, SECOND __attribute__((unused)) };
static void copy(char *to, const char *from, int count) {
  int rounds = (count + 3) / 4;
  switch (count % 4)
  case 0: do { *to++ = *from++;
  case 3: *to++ = *from++;
  case 2: *to++ = *from++;
  case 1: *to++ = *from++;
    } while (--rounds > 0);
}
static int nested(int key) {
  int sum = 0;
  switch (key) {
    if (0) case 1: sum += 1;
    else case SECOND: sum += 2;
    sum += 10;
    __attribute__((fallthrough));
  case 1 ? 3 : 4: { int own = 100; sum += own; case 5 ... 7: sum++; }
    [[fallthrough]];
  case 8: break;
  default:
    switch (key) default: sum = -1;
  unused: __attribute__((unused));
  }
  return sum;
}
int main(void) {
  char text[8] = {0};
  copy(text, "abcdefg", 6);
  assert(text[5] == 'f' && !text[6]);
  assert(nested(1) == 112 && nested(2) == 113 && nested(3) == 101 && nested(6) == 1 && nested(8) == 0 && nested(9) == -1);
  switch (1);
}
