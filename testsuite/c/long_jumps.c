// check: => safe
// check: --data-model ilp32 => safe
// check: -D RETURNED => memory
// check: -D OTHER_THREAD => memory
// says: another thread
// check: -D UNSET => memory
// says: has not filled
// check: -D DANGLING => memory
// check: -D NOT_VOLATILE => assertion
// says: not volatile
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
static jmp_buf outer, unset;
static int *left_behind, cleanups;
static void clean(int *unused) { cleanups++; }
static int compare(const void *a, const void *b) { longjmp(outer, 7); }
static void descend(int depth, void (*jump)(jmp_buf, int)) {
  int local __attribute__((cleanup(clean))) = depth;
  left_behind = &local;
  if (depth) descend(depth - 1, jump);
  else jump(outer, 0);
  assert(0);
}
/* The jump passes newer calls of the function that it ends in. */
static int nest(int depth, jmp_buf first) {
  sigjmp_buf own;
  if (sigsetjmp(own, 0)) return depth;
  if (depth == 3) siglongjmp(first, 1);
  return 10 + nest(depth + 1, depth == 1 ? own : first);
}
static void *work(void *unused) {
  jmp_buf own;
  volatile int rounds = 0;
  if (_setjmp(own) < 3) _longjmp(own, ++rounds);
  assert(rounds == 3);
#ifdef OTHER_THREAD
  longjmp(outer, 1);
#endif
  return 0;
}
static void arm(void) { setjmp(outer); }
int main(void) {
  int items[] = {2, 1}, changed = 0;
  for (int round = 0; round < 2; round++) switch (setjmp(outer)) {
    case 0:
      changed = 1;
      if (round) qsort(items, 2, sizeof *items, compare);
      descend(2, longjmp);
    case 1: assert(round == 0 && cleanups == 0); break;
    default: assert(round == 1);
    }
#if defined NOT_VOLATILE
  assert(changed);
#elif defined DANGLING
  *left_behind = 0;
#elif defined UNSET
  longjmp(unset, 1);
#elif defined RETURNED
  arm();
  longjmp(outer, 1);
#endif
  assert(nest(0, 0) == 11);
  pthread_t threads[2];
  for (int index = 0; index < 2; index++) pthread_create(&threads[index], 0, work, 0);
  for (int index = 0; index < 2; index++) pthread_join(threads[index], 0);
}
