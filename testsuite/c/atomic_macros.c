// check: => safe
#include <assert.h>
#include <stdatomic.h>
typedef struct { short low, high; } range;
typedef struct { void *pointer; long count; } tagged;
static atomic_flag flag = ATOMIC_FLAG_INIT;
static atomic_int counter = ATOMIC_VAR_INIT(1);
static _Atomic range window;
static _Atomic tagged top;
static _Atomic double real;
static int cells[2], *_Atomic cursor;
static long peek(const volatile atomic_int *object) { return atomic_load(object); }
int main(void) {
  atomic_init(&counter, 2);
  assert(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
  atomic_flag_clear(&flag);
  assert(atomic_fetch_add(&counter, 3) == 2 && atomic_exchange(&counter, atomic_load(&counter) + 1) == 5 && peek(&counter) == 6);
  int expected = 0;
  assert(!atomic_compare_exchange_strong(&counter, &expected, 7) && expected == 6);
  while (!atomic_compare_exchange_weak(&counter, &expected, 7)) {}
  assert(kill_dependency(counter) == 7 && atomic_is_lock_free(&counter));
  atomic_store(&cursor, cells);
  int *seen = cells;
  assert(atomic_compare_exchange_strong(&cursor, &seen, cells + 1) && atomic_load(&cursor) == &cells[1]);
  atomic_store(&window, ((range){1, 2}));
  range old = atomic_exchange(&window, ((range){3, 4}));
  assert(old.high == 2 && !atomic_compare_exchange_strong(&window, &old, old) && old.low == 3);
  tagged none = {0, 0};
  assert(atomic_compare_exchange_strong(&top, &none, ((tagged){cells, 1})) && atomic_load(&top).pointer == cells);
  double zero = 0;
  assert(atomic_compare_exchange_strong(&real, &zero, 1.5) && atomic_exchange(&real, 2) == 1.5);
  atomic_thread_fence(memory_order_seq_cst);
  atomic_signal_fence(memory_order_seq_cst);
}
