/* stdlib.h, time, some of math.h, and SV-COMP's helpers. */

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
void __scoopc_end_program(int status) {
  __builtin_choose_expr(__scoopc_mentions("atexit"), run_exit_handlers(), 0);
  __scoopc_halt(status);
}
void exit(int status) { __scoopc_end_program(status); }
void _exit(int status) { __scoopc_halt(status); }
void _Exit(int status) { __scoopc_halt(status); }
void abort(void) { __scoopc_halt(134); }
void __builtin_trap(void) { __scoopc_halt(134); }
void __builtin_unreachable(void) { __scoopc_assert(0, "a call of `__builtin_unreachable`"); }

void __VERIFIER_assume(_Bool holds) { if (!holds) __scoopc_halt(134); }
void assume_abort_if_not(_Bool holds) { if (!holds) __scoopc_halt(134); }
void __VERIFIER_assert(_Bool holds) { __scoopc_assert(holds, "a failed `__VERIFIER_assert`"); }
void assert(_Bool holds) { __scoopc_assert(holds, "a failed assertion"); }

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
/* In a run, a block starts at a multiple of 4096 and of the greatest power of two within its size. */
void *aligned_alloc(size_t alignment, size_t size) { return __builtin_malloc(alignment > 4096 && alignment > size ? alignment : size); }
int posix_memalign(void **result, size_t alignment, size_t size) { *result = aligned_alloc(alignment, size); return 0; }
void free(void *block) { __scoopc_free(block); }
void *realloc(void *old, size_t size) {
  void *block = old && size == 0 ? 0 : __builtin_malloc(size);
  if (old && block) {
    size_t kept = __scoopc_size(old);
    __scoopc_copy(block, old, kept < size ? kept : size);
  }
  __scoopc_free(old);
  return block;
}

/* True in a proof. A single run has one layout, and goes on with that. */
static _Bool is_for_any_layout(void) { return __scoopc_any_layout(1, 1, "whether the run is for any layout"); }

/* No address is given twice here, so a compare-and-swap would fail where a real one can succeed. */
void __scoopc_rule_out_reuse(void *found, void *expected) {
  if (found != expected && __scoopc_size(found) > 0 && __scoopc_size(expected) < 0 && is_for_any_layout())
    __scoopc_unsupported("a compare-and-swap that expects a freed block, whose address may have been given again (ABA)");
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
  if (!is_for_any_layout()) return (char *)first < (char *)second;
  __VERIFIER_atomic_begin();
  rank_of(second);
  int rank = rank_of(first);
  _Bool precedes = rank < rank_of(second);
  __VERIFIER_atomic_end();
  return precedes;
}

int abs(int number) { return number < 0 ? -number : number; }
long labs(long number) { return number < 0 ? -number : number; }
long long llabs(long long number) { return number < 0 ? -number : number; }
struct division { int quotient, rest; };
struct division div(int dividend, int divisor) { return (struct division){dividend / divisor, dividend % divisor}; }
double fmax(double a, double b) { return a > b || b != b ? a : b; }
double fmin(double a, double b) { return a < b || b != b ? a : b; }
double fabs(double number) { return number < 0 ? -number : number + 0.0; }
double ceil(double number) { return -__builtin_floor(-number); }
double trunc(double number) { return number < 0 ? -__builtin_floor(-number) : __builtin_floor(number); }
double round(double number) {
  double whole = trunc(number);
  return fabs(number - whole) < 0.5 ? whole : whole + (number < 0 ? -1 : 1);
}
float fabsf(float number) { return fabs(number); }
float sqrtf(float number) { return __builtin_sqrt(number); }
float floorf(float number) { return __builtin_floor(number); }

int __builtin_popcountll(unsigned long long bits) {
  int count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}
int __builtin_popcountl(unsigned long bits) { return __builtin_popcountll(bits); }
int __builtin_popcount(unsigned bits) { return __builtin_popcountll(bits); }
int __builtin_ctzll(unsigned long long bits) { return __builtin_popcountll((bits & -bits) - 1); }
int __builtin_ctzl(unsigned long bits) { return __builtin_ctzll(bits); }
int __builtin_ctz(unsigned bits) { return __builtin_ctzll(bits); }
int __builtin_clzll(unsigned long long bits) {
  int count = 64;
  for (; bits; bits >>= 1) count--;
  return count;
}
int __builtin_clzl(unsigned long bits) { return __builtin_clzll(bits) - 64 + 8 * sizeof bits; }
int __builtin_clz(unsigned bits) { return __builtin_clzll(bits) - 32; }
int ffs(int bits) { return bits ? __builtin_ctz(bits) + 1 : 0; }
unsigned short __builtin_bswap16(unsigned short bits) { return bits << 8 | bits >> 8; }
unsigned __builtin_bswap32(unsigned bits) { return (unsigned)__builtin_bswap16(bits) << 16 | __builtin_bswap16(bits >> 16); }
unsigned long long __builtin_bswap64(unsigned long long bits) {
  return (unsigned long long)__builtin_bswap32(bits) << 32 | __builtin_bswap32(bits >> 32);
}

/* A proof holds for all random numbers and all times. */
int rand(void) { return __scoopc_any(0, 2147483647, "`rand()`"); }
int rand_r(unsigned *seed) { *seed += 0; return __scoopc_any(0, 2147483647, "`rand_r()`"); }
long random(void) { return __scoopc_any(0, 2147483647, "`random()`"); }
double drand48(void) { return __scoopc_any(0, (1ll << 48) - 1, "`drand48()`") / (double)(1ll << 48); }
void srand48(long seed) {}
void srand(unsigned seed) {}
void srandom(unsigned seed) {}
long sysconf(int name) {
  if (name != 83 && name != 84) __scoopc_unsupported("a `sysconf` other than the number of processors");
  return __scoopc_any(1, 8192, "the number of processors");
}
int getpid(void) { return __scoopc_any(1, 4194304, "the number of the process"); }

static long long milliseconds(void) {
  return __scoopc_clock(0, sizeof(long) == 4 ? 2147483647999 : 9000000000000, "the clock");
}
static int further_nanoseconds(void) { return __scoopc_any(0, 999999, "the clock"); }
long time(long *copy) {
  long now = milliseconds() / 1000;
  if (copy) *copy = now;
  return now;
}
long clock(void) { return (milliseconds() * 1000 + further_nanoseconds() / 1000) & -1ul / 2; }
static int read_clock(long *parts, long per_millisecond) {
  long long now = milliseconds();
  parts[0] = now / 1000;
  parts[1] = now % 1000 * per_millisecond + further_nanoseconds() / (1000000 / per_millisecond);
  return 0;
}
int clock_gettime(int clock, long *parts) { return read_clock(parts, 1000000); }
int gettimeofday(long *parts, void *zone) { return read_clock(parts, 1000); }
int timespec_get(long *parts, int base) { return read_clock(parts, 1000000) + base; }
double difftime(long end, long start) { return (double)end - start; }

unsigned sleep(unsigned seconds) { __scoopc_sleep(seconds * 1000000000ull); return 0; }
int usleep(unsigned microseconds) { __scoopc_sleep(microseconds * 1000ull); return 0; }
int nanosleep(unsigned long *parts, void *left) { __scoopc_sleep(parts[0] * 1000000000ull + parts[1]); return 0; }

static int digit_value(int letter) {
  if (letter >= '0' && letter <= '9') return letter - '0';
  return (letter | 32) >= 'a' && (letter | 32) <= 'z' ? (letter | 32) - 'a' + 10 : 99;
}
static _Bool is_space(int letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

/* The number that the text starts with, as bits. `most` is the greatest positive result. */
static unsigned long long parse_integer(const char *text, char **end, int base, unsigned long long most, _Bool is_signed) {
  const char *at = text;
  while (is_space(*at)) at++;
  _Bool is_negative = *at == '-', is_too_large = 0;
  if (*at == '-' || *at == '+') at++;
  if ((base == 0 || base == 16) && at[0] == '0' && (at[1] | 32) == 'x' && digit_value(at[2]) < 16) at += 2, base = 16;
  if (base == 0) base = *at == '0' ? 8 : 10;
  const char *first = at;
  unsigned long long size = 0, limit = most + (is_signed && is_negative);
  for (; digit_value(*at) < base; at++) {
    is_too_large |= size > (limit - digit_value(*at)) / base;
    size = size * base + digit_value(*at);
  }
  if (end) *end = (char *)(at == first ? text : at);
  if (is_too_large) fail_with(34), size = limit, is_negative &= is_signed;
  return is_negative ? -size : size;
}
long strtol(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ul / 2, 1); }
long long strtoll(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ull / 2, 1); }
unsigned long strtoul(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ul, 0); }
unsigned long long strtoull(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ull, 0); }
int atoi(const char *text) { return parse_integer(text, 0, 10, -1ul / 2, 1); }
long atol(const char *text) { return parse_integer(text, 0, 10, -1ul / 2, 1); }
long long atoll(const char *text) { return parse_integer(text, 0, 10, -1ull / 2, 1); }

typedef int (*comparison)(const void *, const void *);

/* A merge sort, which is stable as glibc's is. It compares only elements that are in the array. */
static void sort_items(char *items, size_t count, size_t size, comparison compare, char *spare) {
  if (count < 2) return;
  size_t half = count / 2 * size, whole = count * size, left = 0, right = half, merged = 0;
  sort_items(items, count / 2, size, compare, spare);
  sort_items(items + half, count - count / 2, size, compare, spare);
  for (; left < half && right < whole; merged += size) {
    _Bool takes_left = compare(items + left, items + right) <= 0;
    __scoopc_copy(spare + merged, items + (takes_left ? left : right), size);
    if (takes_left) left += size;
    else right += size;
  }
  __scoopc_copy(spare + merged, items + left, half - left);
  __scoopc_copy(items, spare, right);
}
void qsort(char *items, size_t count, size_t size, comparison compare) {
  char *spare = __builtin_malloc(count * size);
  sort_items(items, count, size, compare, spare);
  __scoopc_free(spare);
}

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
