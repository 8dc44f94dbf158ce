// check: => safe
// check: -D ORDER=0 => safe
#include <assert.h>
#ifndef ORDER
#define ORDER 5
#endif
int main(void) {
  int cells[3], *_Atomic cursor, *seen = cells;
  __c11_atomic_init(&cursor, cells);
  assert(__c11_atomic_fetch_add(&cursor, 2, ORDER) == cells && __c11_atomic_load(&cursor, 5) == cells + 2);
  assert(!__c11_atomic_compare_exchange_strong(&cursor, &seen, 0, 5, 5) && seen == cells + 2);
  while (!__c11_atomic_compare_exchange_weak(&cursor, &seen, cells + 1, 5, 5)) {}
  assert(__c11_atomic_exchange(&cursor, 0, 5) == cells + 1 && __c11_atomic_is_lock_free(sizeof cursor));
  __c11_atomic_store(&cursor, cells, 5);
  __c11_atomic_thread_fence(5);
}
