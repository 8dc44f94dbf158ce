// check: -D ORDER=memory_order_seq_cst => safe
// check: -D ORDER=memory_order_relaxed => unknown
// says: weak memory order
// check: -D ORDER=memory_order_relaxed --memory-model sc => safe
// check: -D ORDER=memory_order_relaxed --property assertion => safe
// says: sequentially consistent
#include <assert.h>
#include <stdatomic.h>
#include <threads.h>
atomic_bool is_ready;
int message;
int send(void *unused) {
  message = 42;
  atomic_store_explicit(&is_ready, 1, ORDER);
  return 0;
}
int main(void) {
  thrd_t sender;
  thrd_create(&sender, send, 0);
  while (!atomic_load_explicit(&is_ready, ORDER)) thrd_yield();
  assert(message == 42);
  thrd_join(sender, 0);
}
