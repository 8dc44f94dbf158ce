// check: => safe
// check: -D TEARS => assertion
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
typedef struct { int low, high; } range;
_Atomic range window;
unsigned __int128 ticket;
void *advance(void *unused) {
  range seen = atomic_load(&window);
#ifdef TEARS
  atomic_store(&window, ((range){seen.low + 1, seen.high + 2}));
#else
  while (!atomic_compare_exchange_weak(&window, &seen, ((range){seen.low + 1, seen.high + 2}))) {}
#endif
  unsigned __int128 old = 0, step = (unsigned __int128)1 << 64 | 1;
  while (!__atomic_compare_exchange_n(&ticket, &old, old + step, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, advance, 0);
  advance(0);
  pthread_join(thread, 0);
  range last = window;
  assert(last.low == 2 && last.high == 4);
  assert(ticket >> 64 == 2 && (unsigned long)ticket == 2);
}
