#pragma once
#include <time.h>
typedef unsigned long thrd_t;
typedef unsigned tss_t;
typedef int (*thrd_start_t)(void *);
typedef void (*tss_dtor_t)(void *);
typedef struct { int __unused[2 + sizeof(long) / 4], __type; long __rest[2]; } mtx_t;
typedef struct { unsigned __timed_waiters, __rest[11]; } cnd_t;
typedef struct { int __state; } once_flag;
enum { thrd_success, thrd_busy, thrd_error, thrd_nomem, thrd_timedout };
enum { mtx_plain, mtx_recursive, mtx_timed };
#define thread_local _Thread_local
#define ONCE_FLAG_INIT {0}
#define TSS_DTOR_ITERATIONS 4
int thrd_create(thrd_t *, thrd_start_t, void *), thrd_join(thrd_t, int *);
int tss_create(tss_t *, tss_dtor_t), tss_set(tss_t, void *);
void *tss_get(tss_t);
void call_once(once_flag *, void (*)(void));
