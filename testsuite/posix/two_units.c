// check: testsuite/posix/two_units.i => safe
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#pragma weak replaced
int replaced(void) { return 1; }
int exported(void), last(void), common[2];
static int referred(void) __attribute__((weakref("exported")));
static _Alignas(16) char heap[4096];
size_t used;
void *malloc(size_t size) { return used += 16 + size / 16 * 16, heap + used - 16 - size / 16 * 16; }
void free(void *block) {}
int main(void) {
  assert(replaced() == 2 && exported() == 3 && referred() == 3 && last() == 0);
  assert(strdup("a") == heap);
}
