// check: => safe
// This file is in Latin-1: ä.
#include <assert.h>
#include <string.h>
int main(void) {
  assert(strcmp("säd", "söd") < 0 && sizeof "ä1" == 3 && (unsigned char)'ü' == 252);
}
