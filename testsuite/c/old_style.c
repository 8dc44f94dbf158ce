// check: => safe
#include <assert.h>
typedef unsigned long word;
static count;
total = 5;
static add(a, b) { return a + b; }
double mix(narrow, real, text, words)
    register char *text, narrow;
    float real;
    word words[];
{
  return narrow + real + text[0] + words[1] + sizeof narrow + sizeof real;
}
int twice(x) short x; { return 2 * x; }
int (*pick(which))() int which; { return which ? twice : 0; }
later();
main() {
  auto local = 3;
  word words[] = {1, 2};
  assert(add(local, total) == 8 && count == 0);
  assert(mix(257, 0.5, "\1", words) == 9.5);
  assert(pick(1)(65537) == 2 && later(4) == 5);
  return 0;
}
later(x) { return x + 1; }
