// check: --property assertion => assertion
// check: --property data-race => data-race
// check: --property assertion --engine cover => assertion
#include <assert.h>
#include <pthread.h>
int flag;
void *spin(void *unused) {
  flag = 1;
  for (;;) {}
}
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, spin, 0);
  assert(!flag);
}
