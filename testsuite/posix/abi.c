// The part of the library that reads no header assumes these numbers and layouts.
// check: => safe
// check: --data-model ilp32 => safe
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <threads.h>
#define SAME(a, b) _Static_assert((a) == (b), #a)
int main(void) {
  SAME(offsetof(pthread_mutex_t, __data.__kind), 8 + sizeof(long));
  SAME(offsetof(pthread_rwlock_t, __data.__flags), sizeof(long) == 8 ? 48 : 24);
  SAME(sizeof(pthread_attr_t) >= 12 + 3 * sizeof(long) + sizeof(long) / 8 * 4, 1);
  SAME(sizeof(pthread_cond_t) >= 12 && sizeof(sem_t) >= 8 && sizeof(pthread_barrier_t) >= 12, 1);
  SAME(PTHREAD_MUTEX_RECURSIVE, 1);
  SAME(PTHREAD_MUTEX_ERRORCHECK, 2);
  SAME(PTHREAD_PRIO_PROTECT, 2);
  SAME(PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP, 2);
  SAME(PTHREAD_CANCEL_DISABLE + PTHREAD_CREATE_DETACHED + PTHREAD_EXPLICIT_SCHED, 3);
  SAME(EPERM + 100 * EINTR + 10000 * EAGAIN + 1000000 * EBUSY, 16110401);
  SAME(EINVAL + 100 * ERANGE + 10000 * EDEADLK + 1000000 * ENOTSUP, 95353422);
  SAME(ETIMEDOUT, 110);
  SAME(thrd_busy + 10 * thrd_error + 100 * thrd_timedout, 421);
}
