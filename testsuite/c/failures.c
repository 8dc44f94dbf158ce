// check: -D END=abort() => assertion
// check: -D END=__builtin_trap() => assertion
// check: -D END=__builtin_unreachable() => assertion
// check: -D END=exit(2) => exit-status
// check: -D END=_exit(-1) => exit-status
// check: -D END=return(1) => exit-status
// check: -D END=raise(SIGTERM) => exit-status
// check: -D END=exit(256) => safe
// check: -D END=exit(2) --skip exit-status => safe
// check: -D END=exit(getchar()) => safe
// check: -D END=abort() -D HARNESS => safe
// check: -D END=exit(2) -D HARNESS => safe
// check: -D END=assert(1<<big!=0&&0) --property assertion => assertion
// check: -D END=assert(big*big*big*big*big*big*big&&0) --skip overflow => assertion
// check: -D END=assert(*nowhere) --property assertion => unknown
// says: failures.c:28
// check: -D END=assert(*nowhere) -D HARNESS --property assertion => safe
// check: -D END=abort() --property assertion --skip assertion => error
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int big = 31, *nowhere;

int main(void) {
  if (big) END;
#ifdef HARNESS
  reach_error();
#endif
}
