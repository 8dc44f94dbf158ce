// check: -D 'ADD=atomic_fetch_add(&total, 1)' => safe
// check: -D 'ADD=total++' => safe
// check: -D 'ADD=total = total + 1' => assertion
// check: -D 'ADD=for (int old = total; !atomic_compare_exchange_weak(&total, &old, old + 1);)' => safe
// check: -D 'ADD=int old = total; atomic_compare_exchange_strong(&total, &old, old + 1)' => assertion
// check: -D 'ADD=__sync_fetch_and_add(&plain, 1)' => safe
// check: -D 'ADD=__atomic_add_fetch(&plain, 1, __ATOMIC_SEQ_CST)' => safe
// check: -D 'ADD=while (atomic_flag_test_and_set(&busy)); plain++; atomic_flag_clear(&busy)' => safe
// check: -D 'ADD=if (!plain) __sync_fetch_and_add(&plain, 1)' --property data-race => data-race
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
atomic_int total;
atomic_flag busy = ATOMIC_FLAG_INIT;
int plain;
void *add(void *unused) { ADD; return 0; }
int main(void) {
  pthread_t a, b;
  pthread_create(&a, 0, add, 0);
  pthread_create(&b, 0, add, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
  assert(total + plain == 2);
}
