/* The end of the program, the heap, sorting, and the helpers of verifiers. */

enum { MAX_EXIT_HANDLERS = 32 };
static void (*_Atomic exit_handlers[MAX_EXIT_HANDLERS])(void);
static _Atomic int exit_handler_count;

int atexit(void (*handler)(void)) {
  __VERIFIER_atomic_begin();
  int index = exit_handler_count++;
  if (index >= MAX_EXIT_HANDLERS) __scoopc_unsupported("more than 32 calls of `atexit`");
  exit_handlers[index] = handler;
  __VERIFIER_atomic_end();
  return 0;
}
static void run_exit_handlers(void) { while (exit_handler_count > 0) exit_handlers[--exit_handler_count](); }

/* Input from outside can be a reason to fail, and a thread that takes some does not spin. */
static _Atomic _Bool has_input;
void __scoopc_note_input(void) {
  if (!__scoopc_is_native()) return;
  has_input = 1;
  __scoopc_progress();
}
void __scoopc_end(int status) {
  if (__scoopc_is_native() && !__scoopc_uses(__scoopc_lacks_arguments) && status & 255)
    __scoopc_succeed(__scoopc_uses(__scoopc_note_input) && has_input, "an exit status other than 0");
  __scoopc_halt(status);
}

static _Atomic long living_blocks;
void __scoopc_count_blocks(int change) { living_blocks += change; }
static void release(void *block) {
  __builtin_choose_expr(__scoopc_counts_blocks(), block ? (void)__scoopc_if_used(__scoopc_count_blocks, __scoopc_count_blocks(-1)) : (void)0, 0);
  __scoopc_free(block);
}
static void check_leaks(void) {
  if (!__scoopc_allows_unfreed_blocks()) __scoopc_require(living_blocks == 0, "the end of the program, with a block that is not freed");
  else if (living_blocks) __scoopc_require(!__scoopc_leak(0, 1, "whether a block is lost"), "the end of the program, with a block that nothing points to");
}

void exit(int status) {
  __scoopc_if_used(atexit, run_exit_handlers());
  __scoopc_destructors();
  __scoopc_if_used(__scoopc_stream, __scoopc_flush_at_exit());
  __scoopc_if_used(__scoopc_count_blocks, check_leaks());
  __scoopc_end(status);
}
void _exit(int status) { __scoopc_end(status); }
void _Exit(int status) { __scoopc_end(status); }
void abort(void) {
  __scoopc_if_used(__scoopc_count_blocks, check_leaks());
  __scoopc_assert(!__scoopc_is_native(), "a call of `abort`");
  __scoopc_halt(134);
}
void __builtin_trap(void) {
  __scoopc_assert(!__scoopc_is_native(), "a trap");
  __scoopc_halt(134);
}
void __builtin_unreachable(void) {
  __scoopc_assert(__scoopc_is_task(), "a call of `__builtin_unreachable`");
  __scoopc_halt(134);
}

void __VERIFIER_assume(_Bool holds) { if (!holds) __scoopc_halt(134); }
void assume_abort_if_not(_Bool holds) { if (!holds) __scoopc_halt(134); }
void __CPROVER_assume(_Bool holds) { if (!holds) __scoopc_halt(134); }
void __ESBMC_assume(_Bool holds) { if (!holds) __scoopc_halt(134); }
void __CPROVER_assert(_Bool holds, const char *message) { __scoopc_assert(holds, "a failed `__CPROVER_assert`"); }
void __VERIFIER_assert(_Bool holds) { __scoopc_assert(holds, "a failed `__VERIFIER_assert`"); }
void assert(_Bool holds) {
  if (__scoopc_is_task()) __VERIFIER_assume(holds);
  else __scoopc_assert(holds, "a failed assertion");
}

int __scoopc_argument_count(void) { return __scoopc_any(1, 1 << 20, "the number of arguments"); }
char **__scoopc_arguments(int count) {
  char **words = __builtin_calloc(count + 1, sizeof *words);
  for (int index = 0; index < count; index++) {
    int length = __scoopc_any(0, 1 << 20, "the length of an argument");
    words[index] = __builtin_malloc(length + 1);
    words[index][length] = 0;
  }
  return words;
}

/* A direct call of these two allocates in place. */
void *malloc(size_t size) { return __builtin_malloc(size); }
void *calloc(size_t count, size_t size) { return __builtin_calloc(count, size); }
static void *allocate(size_t size) { return size >= 1ul << (sizeof size == 8 ? 47 : 31) && !__scoopc_is_task() ? __scoopc_fail(ENOMEM), (void *)0 : __builtin_malloc(size); }
/* In a run, a block starts at a multiple of 4096 and of the greatest power of two within its size. */
void *aligned_alloc(size_t alignment, size_t size) { return allocate(alignment > 4096 && alignment > size ? alignment : size); }
int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
  void *block = aligned_alloc(alignment, size);
  if (block) *result = block;
  return block ? 0 : ENOMEM;
}
void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }
void *valloc(size_t size) { return allocate(size); }
size_t malloc_usable_size(void *block) { return __scoopc_size(block); }

/* Where a comparison could tell, `free` may keep a block, which a later allocation of its size may get. That slows
   a run, so there it takes a compare-and-swap. */
enum { MAX_KEPT = 8 };
static void *kept_blocks[MAX_KEPT];
static unsigned kept_count;
static _Bool reuses(void) {
  return (__scoopc_uses(__scoopc_swaps_addresses) || __scoopc_any_layout(1, 1, "whether the run is a proof's")) &&
         __scoopc_reuse(0, 0, "whether freed addresses are given again");
}
static _Bool keeps(void *block) {
  if (!reuses() || __scoopc_size(block) <= 0 || !__scoopc_rarely("whether `malloc` will give this address again")) return 0;
  unsigned index = __atomic_fetch_add(&kept_count, 1, RELAXED);
  if (index >= MAX_KEPT && __scoopc_is_proof()) __scoopc_unsupported("more than 8 freed blocks whose addresses a comparison could meet again (ABA)");
  __scoopc_free(__atomic_exchange_n(&kept_blocks[index % MAX_KEPT], block, ACQ_REL));
  return 1;
}
void *__scoopc_take_kept_block(long long size, _Bool is_zeroed) {
  if (!reuses()) return 0;
  unsigned count = __atomic_load_n(&kept_count, RELAXED);
  for (unsigned index = 0; index < count && index < MAX_KEPT; index++) {
    if (!__atomic_load_n(&kept_blocks[index], RELAXED) || __scoopc_is_proof() && !__scoopc_rarely("whether `malloc` gives a freed address")) continue;
    void *block = __atomic_exchange_n(&kept_blocks[index], 0, ACQUIRE);
    if (block && __scoopc_size(block) == size) return is_zeroed ? memset(block, 0, size) : block;
    __scoopc_free(block);
  }
  return 0;
}
static void keep_or_release(void *block) { if (!__scoopc_if_used(__scoopc_take_kept_block, keeps(block))) release(block); }
void free(void *block) { keep_or_release(block); }
static _Bool stays(void *block, size_t size) {
  return reuses() && size && size == __scoopc_size(block) && __scoopc_rarely("whether `realloc` keeps the address");
}
void *realloc(void *old, size_t size) {
  if (__scoopc_if_used(__scoopc_take_kept_block, stays(old, size))) return old;
  void *block = old && size == 0 ? 0 : allocate(size);
  if (size && !block) return 0;
  if (old && block) {
    size_t kept = __scoopc_size(old);
    __scoopc_copy(block, old, kept < size ? kept : size);
  }
  keep_or_release(old);
  return block;
}
void *reallocarray(void *old, size_t count, size_t size) { return size && count > -1ul / size ? 0 : realloc(old, count * size); }

/* Two addresses must not differ where real ones can be equal. The first attempt at a proof gives no address twice,
   and the second gives one only to a block of the same size. */
void __scoopc_rule_out_reuse(void *found, void *expected) {
  if (__scoopc_same_object(found, expected)) return;
  long long found_size = __scoopc_size(found), expected_size = __scoopc_size(expected);
  if (!found_size || !expected_size) return;
  if (!reuses() || !__scoopc_uses(__scoopc_take_kept_block)) {
    if (found_size < 0 || expected_size < 0) __scoopc_unsupported("a comparison with a freed block, whose address may have been given again (ABA)");
  } else if (found_size > 0 && expected_size > 0 && found_size != expected_size) {
    for (int index = 0; index < MAX_KEPT; index++) {
      void *kept = __atomic_load_n(&kept_blocks[index], RELAXED);
      if (__scoopc_same_object(kept, found) || __scoopc_same_object(kept, expected))
        __scoopc_unsupported("a comparison with a freed block, whose address may have been given to one of another size (ABA)");
    }
  }
}

/* The objects whose addresses have been compared, in an order that is chosen as they come. */
enum { MAX_ORDERED = 8 };
static void *__scoopc_ordered[MAX_ORDERED];
static int __scoopc_ordered_count;

static int rank_of(void *address) {
  if (__scoopc_same_object(address, 0)) __scoopc_unsupported("the order of an address and a number");
  int rank = 0;
  while (rank < __scoopc_ordered_count && !__scoopc_same_object(__scoopc_ordered[rank], address)) rank++;
  if (rank < __scoopc_ordered_count) return rank;
  if (rank == MAX_ORDERED) __scoopc_unsupported("the order of more than 8 objects' addresses");
  for (; rank > 0 && __scoopc_any(0, 1, "whether an object lies before another"); rank--)
    __scoopc_ordered[rank] = __scoopc_ordered[rank - 1];
  __scoopc_ordered[rank] = address;
  __scoopc_ordered_count++;
  return rank;
}
_Bool __scoopc_precedes(void *first, void *second) {
  if (!__scoopc_is_proof()) return (char *)first < (char *)second;
  __VERIFIER_atomic_begin();
  rank_of(second);
  int rank = rank_of(first);
  _Bool precedes = rank < rank_of(second);
  __VERIFIER_atomic_end();
  return precedes;
}

/* It has as many digits as Linux allows. */
int getpid(void) {
  __scoopc_assume("The process has the number 4190000.");
  return 4190000;
}
typedef int (*comparison)(const void *, const void *);

/* Equal elements may end in either order. A plain run keeps theirs, as glibc mostly does. */
static _Bool comes_first(int order) { return order < 0 || (order == 0 && !__scoopc_rarely("whether `qsort` swaps equal elements")); }

/* A merge sort, which compares only elements that are in the array. */
static void sort_items(char *items, size_t count, size_t size, void *compare, _Bool has_context, void *context, char *spare) {
  if (count < 2) return;
  size_t half = count / 2 * size, whole = count * size, left = 0, right = half, merged = 0;
  sort_items(items, count / 2, size, compare, has_context, context, spare);
  sort_items(items + half, count - count / 2, size, compare, has_context, context, spare);
  for (; left < half && right < whole; merged += size) {
    int order = __scoopc_uses(qsort_r) && has_context ? ((int (*)(void *, void *, void *))compare)(items + left, items + right, context)
                                                      : ((comparison)compare)(items + left, items + right);
    _Bool takes_left = comes_first(order);
    __scoopc_copy(spare + merged, items + (takes_left ? left : right), size);
    if (takes_left) left += size;
    else right += size;
  }
  __scoopc_copy(spare + merged, items + left, half - left);
  __scoopc_copy(items, spare, right);
}
static void sort(char *items, size_t count, size_t size, void *compare, _Bool has_context, void *context) {
  if (count < 2) return;
  /* Any element may be moved, whatever the comparisons say. */
  __scoopc_copy(items, items, count * size);
  char *spare = __builtin_malloc(count * size);
  sort_items(items, count, size, compare, has_context, context, spare);
  release(spare);
}
void qsort(char *items, size_t count, size_t size, comparison compare) { sort(items, count, size, compare, 0, 0); }
void qsort_r(char *items, size_t count, size_t size, void *compare, void *context) { sort(items, count, size, compare, 1, context); }

void *bsearch(const void *key, char *items, size_t count, size_t size, comparison compare) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = (low + high) / 2;
    int order = compare(key, items + middle * size);
    if (order == 0) return items + middle * size;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return 0;
}
