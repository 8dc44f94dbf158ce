#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  int size = argc > 1 ? atoi(argv[1]) : 1;
  assert(size != 4);
  printf("%d\n", size);
}
