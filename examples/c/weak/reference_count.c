// The last owner frees a shared object. Without the fence, the free races with the others' reads.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#ifndef THREADS
#define THREADS 8
#endif

struct shared { atomic_int owners; int value; };

static void *use_and_drop(void *argument) {
  struct shared *shared = argument;
  assert(shared->value == 42);
  if (atomic_fetch_sub_explicit(&shared->owners, 1, memory_order_release) == 1) {
#ifndef NO_FENCE
    atomic_thread_fence(memory_order_acquire);
#endif
    free(shared);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  struct shared *shared = malloc(sizeof *shared);
  atomic_init(&shared->owners, THREADS);
  shared->value = 42;
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, use_and_drop, shared);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
