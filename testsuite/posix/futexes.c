// native:
// check: => safe
// check: -D NO_WAKE => deadlock
// check: -D WAKE=FUTEX_WAKE => deadlock
#define _GNU_SOURCE
#include <assert.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifndef WAKE
#define WAKE FUTEX_WAKE_PRIVATE
#endif
atomic_int state;
int count;
void *add(void *unused) {
  while (atomic_exchange(&state, 1)) syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, 1, 0);
  count++;
  state = 0;
#ifndef NO_WAKE
  syscall(SYS_futex, &state, WAKE, 1);
#endif
  return 0;
}
int main(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(threads + i, 0, add, 0);
  add(0);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
  assert(count == 3);
}
