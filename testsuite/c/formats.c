// run:
// out: [  -42|-0042|   42|000000ff|ffffffff|ff|0|-9223372036854775808|12345|42   |+42]
#include <stdio.h>
int main(void) {
  char text[100];
  snprintf(text, sizeof text, "[%5d|%05d|%5u|%08x|%x|%hhx|%x|%lld|%02d|%-5d|%+d]", -42, -42, 42, 255, -1, -1, 0,
           -9223372036854775807 - 1, 12345, 42, 42);
  puts(text);
}
