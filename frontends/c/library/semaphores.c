/* Barriers, `pthread_once` and unnamed semaphores. */

/* Starts an atomic region once the word has the value, or once it has another. */
static void begin_when(unsigned *word, unsigned value, _Bool is_equal) {
  __scoopc_if_used(__scoopc_poll, __scoopc_begin_interruptibly(word, value, is_equal),
                   (__VERIFIER_atomic_begin(), __scoopc_await((*word == value) == is_equal)));
}

struct barrier { unsigned count, arrived, leaving; void *owner; };

static void require_barrier(struct barrier *barrier) {
  if (!__scoopc_is_task()) __scoopc_require(barrier->count > 0, "the use of a barrier that was never initialised, or has been destroyed");
  require_original(&barrier->owner);
}

int pthread_barrier_init(struct barrier *barrier, struct options *options, unsigned count) {
  if (count == 0) return EINVAL;
  barrier->count = count;
  barrier->arrived = barrier->leaving = 0;
  set_owner(&barrier->owner);
  return 0;
}
int pthread_barrier_destroy(struct barrier *barrier) {
  begin_when(&barrier->leaving, 0, 1);
  require_barrier(barrier);
  if (!__scoopc_is_task()) __scoopc_require(barrier->arrived == 0, "the end of a barrier that a thread waits at");
  set_state((int *)&barrier->count, 0);
  __VERIFIER_atomic_end();
  return 0;
}
int pthread_barrier_wait(struct barrier *barrier) {
  if (__scoopc_sole_run(0, 0, "whether the run stands for every schedule")) {
    require_barrier(barrier);
    __scoopc_meet(barrier, barrier->count);
    return __scoopc_any(-1, 0, "whether the thread comes last");
  }
  begin_when(&barrier->leaving, 0, 1);
  require_barrier(barrier);
  _Bool is_last = ++barrier->arrived == barrier->count;
  if (is_last) {
    barrier->arrived = 0;
    barrier->leaving = barrier->count - 1;
  }
  __VERIFIER_atomic_end();
  if (is_last) return -1;
  begin_when(&barrier->leaving, 0, 0);
  barrier->leaving--;
  __VERIFIER_atomic_end();
  return 0;
}

enum { NOT_RUN, RUNNING, HAS_RUN };

static void forget_run(void *state) { *(_Atomic unsigned *)state = NOT_RUN; }
static void run_cancellably(unsigned *state, void (*run)(void)) {
  struct cleanup cleanup;
  __scoopc_push_cleanup(&cleanup, forget_run, state);
  run();
  __pthread_unregister_cancel(&cleanup);
}
int pthread_once(unsigned *state, void (*run)(void)) {
  begin_when(state, RUNNING, 0);
  _Bool is_first = *state == NOT_RUN;
  if (is_first) *state = RUNNING;
  __VERIFIER_atomic_end();
  if (is_first) {
    __scoopc_if_used(pthread_cancel, run_cancellably(state, run), run());
    *(_Atomic unsigned *)state = HAS_RUN;
  }
  return 0;
}

enum { GREATEST_COUNT = 2147483647 };
struct semaphore { unsigned count; int state; void *owner; };

unsigned *__scoopc_count_of(struct semaphore *semaphore) {
  if (!__scoopc_is_task())
    __scoopc_require(semaphore->state == IS_SET_UP, "the use of a semaphore that was never initialised, or has been destroyed");
  require_original(&semaphore->owner);
  return &semaphore->count;
}

int sem_init(struct semaphore *semaphore, int is_shared, unsigned value) {
  if (value > GREATEST_COUNT) return __scoopc_fail(EINVAL);
  semaphore->count = value;
  set_owner(&semaphore->owner);
  return set_state(&semaphore->state, IS_SET_UP);
}
int sem_destroy(struct semaphore *semaphore) { return __scoopc_count_of(semaphore), set_state(&semaphore->state, DESTROYED); }
void __scoopc_set_open(struct semaphore *named, _Bool is_open) { set_state(&named->state, is_open ? IS_SET_UP : DESTROYED); }
int sem_post(struct semaphore *semaphore) { ++*(_Atomic unsigned *)__scoopc_count_of(semaphore); return 0; }

static int take(unsigned *count) {
  __VERIFIER_atomic_begin();
  __scoopc_await(*count > 0);
  --*count;
  __VERIFIER_atomic_end();
  return 0;
}
int sem_wait(struct semaphore *semaphore) {
  unsigned *count = __scoopc_count_of(semaphore);
  return __scoopc_if_used(__scoopc_interrupt, __scoopc_take_interruptibly(count), take(count));
}

/* A look at a semaphore orders nothing, so what follows must be free of races whatever it has shown.
   Proofs know that of an attempt on a lock: if one can fail, they look for races as if any did. */
static _Bool misleads(void) {
  int own = 0;
  if (!__scoopc_try_lock(&own)) return 1;
  (void)__scoopc_try_lock(&own);
  __scoopc_unlock(&own);
  return 0;
}

int sem_getvalue(struct semaphore *semaphore, int *value) {
  _Atomic unsigned *count = (void *)__scoopc_count_of(semaphore);
  if (__scoopc_is_task()) *value = *count;
  else if (!__scoopc_is_proof()) *value = __scoopc_glance(count);
  else *value = misleads() ? __scoopc_any(0, GREATEST_COUNT, "the value of a semaphore") : *count;
  return 0;
}
_Bool __scoopc_try_to_take(struct semaphore *semaphore) {
  unsigned *count = __scoopc_count_of(semaphore);
  if (!__scoopc_is_task() && (__scoopc_is_proof() ? misleads() : __scoopc_glance(count) == 0)) return 0;
  __VERIFIER_atomic_begin();
  _Bool is_taken = *count > 0;
  if (is_taken) --*count;
  __VERIFIER_atomic_end();
  return is_taken;
}
int sem_trywait(struct semaphore *semaphore) { return __scoopc_try_to_take(semaphore) ? 0 : __scoopc_fail(EAGAIN); }
