// run:
// in: one
// in: two words
// out: one
// out: two words
// out: 3 2 2.5
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) {
  char line[6];
  for (int turn = 0; fgets(line, sizeof line, stdin); turn++) {
    if (turn % 2) { fwrite(line, 1, strlen(line), stdout); goto next; }
    write(STDOUT_FILENO, line, strlen(line));
  next:
  }
  div_t parts = div(17, 5);
  printf("%d %d %.1f\n", parts.quot, parts.rem, fmax(fmin(2.5, 3), -1));
}
