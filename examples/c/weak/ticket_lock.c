// A ticket lock. With -D RELEASE=memory_order_relaxed it no longer guards the total.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#ifndef THREADS
#define THREADS 8
#endif
#ifndef RELEASE
#define RELEASE memory_order_release
#endif

static atomic_int next_ticket, serving;
static int total;

static void *add(void *unused) {
  int ticket = atomic_fetch_add_explicit(&next_ticket, 1, memory_order_relaxed);
  while (atomic_load_explicit(&serving, memory_order_acquire) != ticket) {}
  total++;
  atomic_store_explicit(&serving, ticket + 1, RELEASE);
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, add, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert(total == THREADS);
}
