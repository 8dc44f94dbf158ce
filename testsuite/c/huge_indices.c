// check: -D USE=heap[(long)(wide>>64)] => safe
// check: -D USE=heap[(long)(wide>>2)] => memory
// check: -D USE=heap[wide] => memory
// check: -D USE=array[wide] => memory
// check: -D USE=1<<wide => overflow
#include <stdlib.h>
int main(void) {
  int array[2] = {0}, *heap = calloc(2, sizeof *heap);
  __int128 wide = (__int128)1 << 64;
  return USE;
}
