// check: => safe
// check: -D COMPARES_STRANGERS => assertion
#include <assert.h>
#include <stdlib.h>
#include <string.h>
struct padded { char tag; int value; };
int main(void) {
  struct padded *original = malloc(sizeof *original), *copy = malloc(sizeof *copy);
  original->tag = copy->tag = 'a';
#ifndef COMPARES_STRANGERS
  memcpy(copy, original, sizeof *copy);
#endif
  assert(copy->value == original->value);
}
