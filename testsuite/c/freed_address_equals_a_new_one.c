// check: => assertion
// check: -D RESIZE => assertion
// check: -D RESIZE -D SIZE=64 => unknown
// check: -D VALUE=1 => safe
#include <assert.h>
#include <stdlib.h>

#ifndef VALUE
#define VALUE 2
#endif
#ifndef SIZE
#define SIZE sizeof(int)
#endif

int main(void) {
  int *current = malloc(sizeof(int)), *seen = current;
  *current = 1;
#ifdef RESIZE
  current = realloc(current, SIZE);
#else
  free(current);
  current = malloc(SIZE);
#endif
  *current = VALUE;
  if (current == seen) assert(*current == 1);
}
