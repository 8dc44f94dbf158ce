// check: => safe
// check: -D ORDER=memory_order_seq_cst => safe
// check: -D COUNTS_ON_FAILURE => assertion
// check: -D COUNTS_ON_FAILURE --no-reduce => assertion
// check: -D PADDING=64 => unknown
// says: another size
// A push does not care whether the node on top is the one that it saw, or a new one at the same address.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#ifndef ORDER
#define ORDER memory_order_acq_rel
#endif
#ifndef PADDING
#define PADDING 0
#endif
struct node { struct node *next; int value; };
struct node *_Atomic top;
atomic_int stage;
int sum;

void push(int value, size_t padding) {
  struct node *node = malloc(sizeof *node + padding);
  node->value = value;
  node->next = top;
  while (!atomic_compare_exchange_strong_explicit(&top, &node->next, node, ORDER, memory_order_seq_cst)) {}
}
void drain(void) {
  for (struct node *node = atomic_exchange_explicit(&top, 0, ORDER), *next; node; node = next) {
    next = node->next;
    sum += node->value;
    free(node);
  }
}
void *producer(void *unused) {
#ifdef COUNTS_ON_FAILURE
  struct node *seen = top;
  int before = stage;
  while (stage != 2) {}
  assert(before || !seen || !atomic_compare_exchange_strong(&top, &seen, seen));
#endif
  push(1, 0);
  return 0;
}
int main(void) {
  pthread_t thread;
  push(2, 0);
  pthread_create(&thread, 0, producer, 0);
  stage = 1;
  drain();
  push(4, PADDING);
  stage = 2;
  pthread_join(thread, 0);
  drain();
  assert(sum == 7);
}
