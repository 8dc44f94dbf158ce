/* POSIX threads, semaphores and threads.h. No header is read, so that the functions suit any
   declarations. Objects are laid out as in glibc wherever a static initialiser can tell. */

typedef unsigned long size_t;
typedef unsigned long thread;
typedef void *(*routine)(void *);

enum { EPERM = 1, EAGAIN = 11, EBUSY = 16, EINVAL = 22, EDEADLK = 35, ETIMEDOUT = 110 };
enum { THRD_BUSY = 1, THRD_ERROR = 2, THRD_TIMEDOUT = 4 };

/* A program pays only for what it mentions. */
enum {
  HAS_KEYS = __scoopc_mentions("pthread_key_create") || __scoopc_mentions("tss_create"),
  HAS_CLEANUPS = __scoopc_mentions("__scoopc_push_cleanup"),
  HAS_TIMED_WAITS = __scoopc_mentions("pthread_cond_timedwait") || __scoopc_mentions("cnd_timedwait"),
  HAS_MUTEX_TYPES = __scoopc_mentions("pthread_mutexattr_settype") || __scoopc_mentions("mtx_recursive") ||
                    __scoopc_mentions("PTHREAD_MUTEX_RECURSIVE_NP") || __scoopc_mentions("PTHREAD_MUTEX_ERRORCHECK_NP")
};

static _Thread_local int last_error;
int *__errno_location(void) { return &last_error; }
static int fail_with(int error) {
  __builtin_choose_expr(__scoopc_mentions("__errno_location"), last_error = error, 0);
  return -1;
}

/* Keys */

enum { MAX_KEYS = 16, DESTRUCTOR_ROUNDS = 4 };
static _Atomic unsigned key_count;
static void (*_Atomic destructors[MAX_KEYS])(void *);
static _Thread_local void *specific[MAX_KEYS];

int pthread_key_create(unsigned *key, void (*destructor)(void *)) {
  unsigned fresh = key_count++;
  if (fresh >= MAX_KEYS) __scoopc_unsupported("more than 16 thread-specific keys");
  destructors[fresh] = destructor;
  *key = fresh;
  return 0;
}
int pthread_key_delete(unsigned key) { destructors[key] = 0; return 0; }
void *pthread_getspecific(unsigned key) { return specific[key]; }
int pthread_setspecific(unsigned key, void *value) { specific[key] = value; return 0; }

static void run_destructors(void) {
  _Bool has_run = 1;
  for (int round = 0; has_run && round < DESTRUCTOR_ROUNDS; round++) {
    has_run = 0;
    for (unsigned key = 0; key < MAX_KEYS; key++) {
      void *value = specific[key];
      void (*destructor)(void *) = value ? destructors[key] : 0;
      if (destructor) {
        specific[key] = 0;
        destructor(value);
        has_run = 1;
      }
    }
  }
}

/* Threads */

struct cleanup { void (*run)(void *); void *argument; struct cleanup *outer; };
static _Thread_local struct cleanup *cleanups;

void __scoopc_push_cleanup(struct cleanup *inner) { inner->outer = cleanups; cleanups = inner; }
void __scoopc_pop_cleanup(int runs) {
  struct cleanup *inner = cleanups;
  cleanups = inner->outer;
  if (runs) inner->run(inner->argument);
}
static void run_cleanups(void) { while (cleanups) __scoopc_pop_cleanup(1); }

static void wind_up(void) {
  __builtin_choose_expr(HAS_KEYS, run_destructors(), 0);
  __scoopc_end_thread();
}

static void *run_thread(routine start, void *argument) {
  __scoopc_start_thread();
  void *result = start(argument);
  wind_up();
  return result;
}

int pthread_create(thread *name, void *attributes, routine start, void *argument) {
  /* POSIX lets the thread run before its name is stored. SV-COMP does not. */
  if (__scoopc_is_task()) __VERIFIER_atomic_begin();
  *name = __scoopc_spawn(run_thread, start, argument);
  if (__scoopc_is_task()) __VERIFIER_atomic_end();
  return 0;
}
int pthread_join(thread name, void **result) {
  void *given = __scoopc_join(name);
  if (result) *result = given;
  return 0;
}
void pthread_exit(void *result) {
  /* The last thread to end would run the handlers. */
  if (__builtin_choose_expr(__scoopc_mentions("atexit"), __scoopc_current() == 1, 0))
    __scoopc_unsupported("`pthread_exit` in `main`, with `atexit`");
  __builtin_choose_expr(HAS_CLEANUPS, run_cleanups(), 0);
  wind_up();
  __scoopc_exit(result);
}
thread pthread_self(void) { return __scoopc_current(); }
int pthread_equal(thread a, thread b) { return a == b; }
int pthread_detach(thread name) { return 0; }
int pthread_setname_np(thread name, const char *label) { return 0; }
int sched_yield(void) { __scoopc_sleep(0); return 0; }
int pthread_yield(void) { return sched_yield(); }

int pthread_attr_init(void *attributes) { return 0; }
int pthread_attr_destroy(void *attributes) { return 0; }
int pthread_attr_setdetachstate(void *attributes, int state) { return 0; }
int pthread_attr_setstacksize(void *attributes, size_t size) { return 0; }
int pthread_attr_setscope(void *attributes, int scope) { return 0; }

/* Mutexes */

enum { RECURSIVE = 1, ERRORCHECK = 2 };
struct mutex { int unused; unsigned further_holds; int more_unused[sizeof(long) / 4]; int type; };

int pthread_mutexattr_init(int *type) { *type = 0; return 0; }
int pthread_mutexattr_destroy(int *type) { return 0; }
int pthread_mutexattr_settype(int *type, int chosen) { *type = chosen; return 0; }
int pthread_mutexattr_gettype(int *type, int *chosen) { *chosen = *type; return 0; }
int pthread_mutexattr_setpshared(int *type, int is_shared) { return 0; }

/* To make or destroy a lock writes its first word, and to use it reads that. So it is a race if the
   two can meet. SV-COMP does not count these. */
static int renew(int *lock) {
  if (!__scoopc_is_task()) *lock = 0;
  return 0;
}
static int retire(int *lock) {
  if (!__scoopc_is_task()) *lock = -1;
  return 0;
}
static void *used(void *lock) {
  if (!__scoopc_is_task()) (void)+*(int *)lock;
  return lock;
}
static void *initialised(void *lock) {
  if (!__scoopc_is_task()) __scoopc_require(*(int *)lock == 0, "the use of a lock that was never initialised, or has been destroyed");
  return lock;
}

/* Reads the deadline, as a wait for it would. */
static int time_out(long *deadline, int error) { return (void)+*deadline, error; }

int pthread_mutex_init(struct mutex *mutex, int *type) {
  if (HAS_MUTEX_TYPES) {
    mutex->further_holds = 0;
    mutex->type = type ? *type : 0;
  }
  return renew((int *)mutex);
}
int pthread_mutex_destroy(void *mutex) { return retire(mutex); }

int pthread_mutex_lock(struct mutex *mutex) {
  if (HAS_MUTEX_TYPES && __scoopc_holds(mutex)) {
    if (mutex->type == ERRORCHECK) return EDEADLK;
    if (mutex->type == RECURSIVE) return mutex->further_holds++, 0;
  }
  __scoopc_lock(initialised(mutex));
  return 0;
}
int pthread_mutex_trylock(struct mutex *mutex) {
  if (HAS_MUTEX_TYPES && __scoopc_holds(mutex) && mutex->type == RECURSIVE) return mutex->further_holds++, 0;
  if (__scoopc_try_lock(initialised(mutex))) return 0;
  return EBUSY;
}
int pthread_mutex_timedlock(struct mutex *mutex, void *deadline) {
  if (HAS_MUTEX_TYPES && __scoopc_holds(mutex) && mutex->type == ERRORCHECK) return EDEADLK;
  if (pthread_mutex_trylock(mutex)) return time_out(deadline, ETIMEDOUT);
  return 0;
}
int pthread_mutex_unlock(struct mutex *mutex) {
  if (HAS_MUTEX_TYPES && !__scoopc_holds(mutex)) {
    if (mutex->type == RECURSIVE || mutex->type == ERRORCHECK) return EPERM;
  } else if (HAS_MUTEX_TYPES && mutex->further_holds) {
    return mutex->further_holds--, 0;
  }
  __scoopc_unlock(used(mutex));
  return 0;
}

int pthread_spin_init(void *lock, int is_shared) { return renew(lock); }
int pthread_spin_destroy(void *lock) { return retire(lock); }
int pthread_spin_lock(void *lock) { __scoopc_lock(initialised(lock)); return 0; }
int pthread_spin_trylock(void *lock) { if (__scoopc_try_lock(initialised(lock))) return 0; return EBUSY; }
int pthread_spin_unlock(void *lock) { __scoopc_unlock(used(lock)); return 0; }

int pthread_rwlockattr_init(void *attributes) { return 0; }
int pthread_rwlockattr_destroy(void *attributes) { return 0; }
int pthread_rwlock_init(void *lock, void *attributes) { return renew(lock); }
int pthread_rwlock_destroy(void *lock) { return retire(lock); }
int pthread_rwlock_rdlock(void *lock) { __scoopc_lock_shared(initialised(lock)); return 0; }
int pthread_rwlock_wrlock(void *lock) { __scoopc_lock(initialised(lock)); return 0; }
int pthread_rwlock_tryrdlock(void *lock) { if (__scoopc_try_lock_shared(initialised(lock))) return 0; return EBUSY; }
int pthread_rwlock_trywrlock(void *lock) { if (__scoopc_try_lock(initialised(lock))) return 0; return EBUSY; }
int pthread_rwlock_timedrdlock(void *lock, void *deadline) { if (pthread_rwlock_tryrdlock(lock)) return time_out(deadline, ETIMEDOUT); return 0; }
int pthread_rwlock_timedwrlock(void *lock, void *deadline) { if (pthread_rwlock_trywrlock(lock)) return time_out(deadline, ETIMEDOUT); return 0; }
int pthread_rwlock_unlock(void *lock) { __scoopc_unlock(used(lock)); return 0; }

/* Condition variables. Their first word counts the waiters that have a deadline. The second is like
   a lock's first, and so is that of a semaphore. */

static int *second_word(void *object) { return (int *)object + 1; }

int pthread_condattr_init(void *attributes) { return 0; }
int pthread_condattr_destroy(void *attributes) { return 0; }
int pthread_condattr_setclock(void *attributes, int clock) { return 0; }

int pthread_cond_init(unsigned *condition, void *attributes) {
  if (HAS_TIMED_WAITS) *condition = 0;
  return renew(second_word(condition));
}
int pthread_cond_destroy(void *condition) { return retire(second_word(condition)); }
int pthread_cond_broadcast(void *condition) { initialised(second_word(condition)); __scoopc_notify_all(condition); return 0; }
int pthread_cond_signal(_Atomic unsigned *condition) {
  initialised(second_word(condition));
  if (HAS_TIMED_WAITS && *condition && __scoopc_any(0, 1, "whether a waiter with a deadline takes the signal")) return 0;
  __scoopc_notify(condition);
  return 0;
}

static void wait_without(struct mutex *mutex, void *condition, _Bool has_deadline) {
  if (HAS_MUTEX_TYPES && mutex->further_holds) __scoopc_unsupported("a wait with a mutex that is held twice");
  initialised(second_word(condition));
  if (!has_deadline) __scoopc_enlist(condition);
  __scoopc_unlock(used(mutex));
  if (has_deadline) __scoopc_sleep(0);
  else __scoopc_park(condition);
  __scoopc_lock(initialised(mutex));
}
int pthread_cond_wait(void *condition, struct mutex *mutex) { wait_without(mutex, condition, 0); return 0; }
int pthread_cond_timedwait(_Atomic unsigned *condition, struct mutex *mutex, long *deadline) {
  (void)+*deadline;
  ++*condition;
  wait_without(mutex, condition, 1);
  --*condition;
  return __scoopc_any(0, 1, "whether the deadline passes") ? ETIMEDOUT : 0;
}

/* Barriers, once and semaphores */

struct barrier { unsigned count, arrived, leaving; };

int pthread_barrier_init(struct barrier *barrier, void *attributes, unsigned count) {
  if (count == 0) return EINVAL;
  barrier->count = count;
  barrier->arrived = barrier->leaving = 0;
  return 0;
}
int pthread_barrier_destroy(struct barrier *barrier) {
  __VERIFIER_atomic_begin();
  __scoopc_await(barrier->leaving == 0);
  __VERIFIER_atomic_end();
  return 0;
}
int pthread_barrier_wait(struct barrier *barrier) {
  __VERIFIER_atomic_begin();
  __scoopc_await(barrier->leaving == 0);
  _Bool is_last = ++barrier->arrived == barrier->count;
  if (is_last) {
    barrier->arrived = 0;
    barrier->leaving = barrier->count - 1;
  }
  __VERIFIER_atomic_end();
  if (is_last) return -1;
  __VERIFIER_atomic_begin();
  __scoopc_await(barrier->leaving > 0);
  barrier->leaving--;
  __VERIFIER_atomic_end();
  return 0;
}

enum { NOT_RUN, RUNNING, HAS_RUN };

int pthread_once(int *state, void (*run)(void)) {
  __VERIFIER_atomic_begin();
  __scoopc_await(*state != RUNNING);
  _Bool is_first = *state == NOT_RUN;
  if (is_first) *state = RUNNING;
  __VERIFIER_atomic_end();
  if (is_first) {
    run();
    *(_Atomic int *)state = HAS_RUN;
  }
  return 0;
}

int sem_init(unsigned *count, int is_shared, unsigned value) { *count = value; return renew(second_word(count)); }
int sem_destroy(unsigned *count) { return retire(second_word(count)); }
int sem_post(_Atomic unsigned *count) { initialised(second_word(count)); ++*count; return 0; }
int sem_wait(unsigned *count) {
  initialised(second_word(count));
  __VERIFIER_atomic_begin();
  __scoopc_await(*count > 0);
  --*count;
  __VERIFIER_atomic_end();
  return 0;
}

static _Bool is_proof(void) { return __scoopc_any_layout(1, 1, "whether the run is for any layout"); }

/* A look at a semaphore orders nothing, so what follows must be free of races whatever it has shown.
   Proofs know that of an attempt on a lock: if one can fail, they look for races as if any did. */
static _Bool misleads(void) {
  int own = 0;
  if (!__scoopc_try_lock(&own)) return 1;
  (void)__scoopc_try_lock(&own);
  __scoopc_unlock(&own);
  return 0;
}

int sem_getvalue(_Atomic unsigned *count, int *value) {
  initialised(second_word(count));
  if (__scoopc_is_task()) *value = *count;
  else if (!is_proof()) *value = __scoopc_glance(count);
  else *value = misleads() ? __scoopc_any(0, 2147483647, "the value of a semaphore") : *count;
  return 0;
}
static _Bool try_to_take(unsigned *count) {
  initialised(second_word(count));
  if (!__scoopc_is_task() && (is_proof() ? misleads() : __scoopc_glance(count) == 0)) return 0;
  __VERIFIER_atomic_begin();
  _Bool is_taken = *count > 0;
  if (is_taken) --*count;
  __VERIFIER_atomic_end();
  return is_taken;
}
int sem_trywait(unsigned *count) { return try_to_take(count) ? 0 : fail_with(EAGAIN); }
int sem_timedwait(unsigned *count, void *deadline) { return try_to_take(count) ? 0 : fail_with(time_out(deadline, ETIMEDOUT)); }

/* threads.h */

static void *run_c11_thread(int (*start)(void *), void *argument) {
  __scoopc_start_thread();
  long result = start(argument);
  wind_up();
  return (void *)result;
}
int thrd_create(thread *name, int (*start)(void *), void *argument) {
  __VERIFIER_atomic_begin();
  *name = __scoopc_spawn(run_c11_thread, start, argument);
  __VERIFIER_atomic_end();
  return 0;
}
int thrd_join(thread name, int *result) {
  void *given = __scoopc_join(name);
  if (result) *result = (long)given;
  return 0;
}
void thrd_exit(int result) { pthread_exit((void *)(long)result); }
thread thrd_current(void) { return __scoopc_current(); }
int thrd_equal(thread a, thread b) { return a == b; }
int thrd_detach(thread name) { return 0; }
void thrd_yield(void) { sched_yield(); }
int thrd_sleep(void *duration, void *left) { return nanosleep(duration, left); }

int mtx_init(struct mutex *mutex, int flags) {
  int type = flags & RECURSIVE;
  return pthread_mutex_init(mutex, &type);
}
void mtx_destroy(struct mutex *mutex) { pthread_mutex_destroy(mutex); }
int mtx_lock(struct mutex *mutex) { return pthread_mutex_lock(mutex); }
int mtx_trylock(struct mutex *mutex) { if (pthread_mutex_trylock(mutex)) return THRD_BUSY; return 0; }
int mtx_timedlock(struct mutex *mutex, void *deadline) { if (pthread_mutex_trylock(mutex)) return time_out(deadline, THRD_TIMEDOUT); return 0; }
int mtx_unlock(struct mutex *mutex) { return pthread_mutex_unlock(mutex) ? THRD_ERROR : 0; }

int cnd_init(void *condition) { return pthread_cond_init(condition, 0); }
void cnd_destroy(void *condition) { pthread_cond_destroy(condition); }
int cnd_signal(void *condition) { return pthread_cond_signal(condition); }
int cnd_broadcast(void *condition) { return pthread_cond_broadcast(condition); }
int cnd_wait(void *condition, struct mutex *mutex) { return pthread_cond_wait(condition, mutex); }
int cnd_timedwait(void *condition, struct mutex *mutex, void *deadline) {
  return pthread_cond_timedwait(condition, mutex, deadline) ? THRD_TIMEDOUT : 0;
}

void call_once(int *state, void (*run)(void)) { pthread_once(state, run); }
int tss_create(unsigned *key, void (*destructor)(void *)) { return pthread_key_create(key, destructor); }
void tss_delete(unsigned key) { pthread_key_delete(key); }
void *tss_get(unsigned key) { return pthread_getspecific(key); }
int tss_set(unsigned key, void *value) { return pthread_setspecific(key, value); }
