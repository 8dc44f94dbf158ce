#pragma once
#include <sched.h>
#include <time.h>
typedef unsigned long pthread_t;
typedef unsigned pthread_key_t;
typedef int pthread_once_t, pthread_spinlock_t;
typedef struct { int __type; } pthread_mutexattr_t;
typedef struct { int __unused; } pthread_attr_t, pthread_condattr_t, pthread_rwlockattr_t, pthread_barrierattr_t;
/* The sizes are those of glibc. */
typedef struct { int __unused[2 + 6 * sizeof(long) / 4]; } pthread_rwlock_t;
typedef struct { int __unused[2 + sizeof(long) / 4], __type; long __rest[2]; } pthread_mutex_t;
typedef struct { unsigned __timed_waiters, __rest[11]; } pthread_cond_t;
typedef struct { unsigned __counts[2 + 3 * sizeof(long) / 4]; } pthread_barrier_t;

enum { PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_DEFAULT = 0 };
enum { PTHREAD_MUTEX_RECURSIVE_NP = 1, PTHREAD_MUTEX_ERRORCHECK_NP };
enum { PTHREAD_CREATE_JOINABLE, PTHREAD_CREATE_DETACHED };
enum { PTHREAD_PROCESS_PRIVATE, PTHREAD_PROCESS_SHARED };
enum { PTHREAD_SCOPE_SYSTEM, PTHREAD_SCOPE_PROCESS };
enum { PTHREAD_CANCEL_ENABLE, PTHREAD_CANCEL_DISABLE };
enum { PTHREAD_CANCEL_DEFERRED, PTHREAD_CANCEL_ASYNCHRONOUS };
#define PTHREAD_MUTEX_INITIALIZER {{0}, 0}
#define PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP {{0}, PTHREAD_MUTEX_RECURSIVE_NP}
#define PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP {{0}, PTHREAD_MUTEX_ERRORCHECK_NP}
#define PTHREAD_COND_INITIALIZER {0}
#define PTHREAD_RWLOCK_INITIALIZER {0}
#define PTHREAD_ONCE_INIT 0
#define PTHREAD_BARRIER_SERIAL_THREAD (-1)
#define PTHREAD_CANCELED ((void *)-1)

int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int pthread_join(pthread_t, void **), pthread_detach(pthread_t), pthread_equal(pthread_t, pthread_t);
void pthread_exit(void *);
pthread_t pthread_self(void);
int pthread_once(pthread_once_t *, void (*)(void));

int pthread_key_create(pthread_key_t *, void (*)(void *)), pthread_key_delete(pthread_key_t);
int pthread_setspecific(pthread_key_t, const void *);
void *pthread_getspecific(pthread_key_t);

/* The other functions take pointers, give an int, and need no declaration. */

#define pthread_cleanup_push(run, argument) \
  { struct { void (*__run)(void *); void *__argument, *__outer; } __cleanup = {run, argument}; \
    __scoopc_push_cleanup(&__cleanup);
#define pthread_cleanup_pop(runs) __scoopc_pop_cleanup(runs); }
