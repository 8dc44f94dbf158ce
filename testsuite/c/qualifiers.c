// check: => safe
// check: -D WRITES=limit => memory
// check: -D WRITES=table[1].value => memory
// check: -D WRITES=own => memory
#include <assert.h>
#define KIND(x) _Generic((x), int *: 0, const int *: 1, volatile int *: 2, const volatile int *: 3, void *: 4, const void *: 5, int: 6)
#define SAME __builtin_types_compatible_p
typedef int row[2];
struct entry { int value; row cells; };
const int limit = 3;
static const struct entry table[] = {{1}, {2}};
static const int *movable = &limit;
typedef int wide __attribute__((aligned(32)));
typedef long long loose __attribute__((aligned(1)));
typedef char line[3] __attribute__((aligned(16)));
struct spaced { char tag; wide number; line text; };
struct tight { char tag; loose number; };
static char page[10] __attribute__((aligned(256)));
int main(void) {
  static const int own = 1;
  int plain = 0;
  volatile int changing = 0;
  const row fixed = {1, 2};
  __typeof__(limit) same = 1;
  __typeof__((void)0, limit) stripped = 1;
  __auto_type deduced = limit;
  assert(KIND(&plain) == 0 && KIND(&limit) == 1 && KIND(&changing) == 2 && KIND(limit) == 6 && KIND(fixed) == 1);
  assert(KIND(&same) == 1 && KIND(&stripped) == 0 && KIND(&deduced) == 0);
  assert(KIND(&table->value) == 1 && KIND(table[0].cells) == 1);
  assert(KIND(plain ? &limit : &changing) == 3 && KIND(plain ? (void *)&plain : &limit) == 5 && KIND(plain ? (void *)0 : &limit) == 1);
  assert(SAME(const int, int) && SAME(int[], int[2]) && SAME(const int[2], row) && !SAME(int[3], row));
  assert(!SAME(const int *, int *) && !SAME(int *const *, int **) && SAME(int (*)(const int), int (*)(int)) && SAME(wide *, int *));
  movable = &plain;
  _Alignas(64) char local = 0;
  assert(sizeof(struct spaced) == 64 && __builtin_offsetof(struct spaced, text) == 48 && sizeof(struct tight) == 9);
  assert(__alignof__(page) == 256 && sizeof page == 10 && (unsigned long)page % 256 == 0 && (unsigned long)&local % 64 == 0);
  assert(sizeof(float _Complex) == 8 && sizeof(int __attribute__((vector_size(32)))) == 32);
#ifdef WRITES
  *(int *)&WRITES = 0;
#endif
}
