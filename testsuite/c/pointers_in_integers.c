// check: => safe
// check: --data-model ilp32 => safe
// check: -D HASHES => unknown
// says: where an object lies in memory
// check: -D HASHES -D FORGETS_MARK => assertion
// check: -D OVERSHOOTS => memory
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
struct job { int cost; struct link { struct link *next; } link; };
atomic_uintptr_t head;
int buckets[7], slots[4];
size_t link_offset = offsetof(struct job, link);
void *mark(void *unused) {
#ifndef FORGETS_MARK
  atomic_fetch_or(&head, 1);
#endif
  return 0;
}
int main(void) {
  pthread_t thread;
  struct job *job = malloc(sizeof *job);
  job->cost = 5;
  head = (uintptr_t)&job->link;
  pthread_create(&thread, 0, mark, 0);
  pthread_join(thread, 0);
  uintptr_t word = head;
#ifdef HASHES
  buckets[word % 7]++;
#endif
  assert(word & 1);
  struct job *found = (struct job *)((word & ~(uintptr_t)1) - link_offset);
#ifdef OVERSHOOTS
  found = (struct job *)((uintptr_t)found + sizeof *job);
#endif
  assert(found->cost == 5 && found == job);
  int *third = slots + job->cost - 3;
  assert(third - slots == 2);
}
