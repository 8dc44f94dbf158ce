// check: -D CLOCK=CLOCK_MONOTONIC -D CLAIM=after.tv_sec>=before.tv_sec => safe
// check: -D CLOCK=CLOCK_MONOTONIC -D CLAIM=after.tv_sec==before.tv_sec => assertion
// check: -D CLOCK=CLOCK_REALTIME -D CLAIM=after.tv_sec>=before.tv_sec --engine explicit => unknown
// check: -D CLOCK=CLOCK_MONOTONIC -D CLAIM=after.tv_sec>before.tv_sec --engine explicit => unknown
#include <assert.h>
#include <time.h>
#include <unistd.h>

int main(void) {
  struct timespec before, after;
  clock_gettime(CLOCK, &before);
  sleep(1);
  clock_gettime(CLOCK, &after);
  assert(CLAIM);
}
