// check: -D SEND=seq_cst -D RECEIVE=seq_cst => safe
// check: -D SEND=release -D RECEIVE=acquire => safe
// says: RC11
// check: -D SEND=relaxed -D RECEIVE=acquire => data-race
// check: -D SEND=release -D RECEIVE=relaxed => data-race
// check: -D SEND=relaxed -D RECEIVE=relaxed -D SENDER_FENCES => data-race
// check: -D SEND=relaxed -D RECEIVE=relaxed -D RECEIVER_FENCES => data-race
// check: -D SEND=relaxed -D RECEIVE=relaxed -D SENDER_FENCES -D RECEIVER_FENCES => safe
// check: -D SEND=relaxed -D RECEIVE=relaxed --memory-model sc => safe
// check: -D SEND=relaxed -D RECEIVE=relaxed --property assertion => unknown
// says: data race
// check: -D SEND=relaxed -D RECEIVE=relaxed => data-race
// says: make the store at weak_order.c:27 `release` and the load at weak_order.c:33 `acquire`
// check: -D SEND=release -D RECEIVE=acquire --engine cover --property assertion => unknown
#include <assert.h>
#include <stdatomic.h>
#include <threads.h>
#define PASTE(order) memory_order_##order
#define ORDER(order) PASTE(order)
atomic_bool is_ready;
int message;
int send(void *unused) {
  message = 42;
#ifdef SENDER_FENCES
  atomic_thread_fence(memory_order_release);
#endif
  atomic_store_explicit(&is_ready, 1, ORDER(SEND));
  return 0;
}
int main(void) {
  thrd_t sender;
  thrd_create(&sender, send, 0);
  while (!atomic_load_explicit(&is_ready, ORDER(RECEIVE))) thrd_yield();
#ifdef RECEIVER_FENCES
  atomic_thread_fence(memory_order_acquire);
#endif
  assert(message == 42);
  thrd_join(sender, 0);
}
