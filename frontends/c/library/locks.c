/* Mutexes, spin locks, rwlocks and condition variables. Waits with a deadline are in system/waits.c. */

/* To make or destroy such an object writes a word of it, and to use it reads that. So it is a race if
   the two can meet. SV-COMP does not count these. */
enum { ALIVE, DESTROYED = -1 };

static int set_state(int *state, int chosen) {
  if (!__scoopc_is_task()) *state = chosen;
  return 0;
}
static void *used(void *lock) {
  if (!__scoopc_is_task()) (void)+*(int *)lock;
  return lock;
}
static void *initialised(void *lock) {
  if (!__scoopc_is_task()) __scoopc_require(*(int *)lock == ALIVE, "the use of a lock that was never initialised, or has been destroyed");
  return lock;
}
/* No thread may hold it or wait on it, as it is made anew or destroyed. */
static void *unused(void *lock) {
  if (!__scoopc_is_task()) __scoopc_retire(lock);
  return lock;
}

/* If the program copies objects that hold locks, each lock that has been set up or taken keeps its own address. */
static void set_owner(void **owner) { if (__scoopc_uses(__scoopc_copies_locks)) *owner = owner; }
static void require_original(void **owner) {
  if (__scoopc_uses(__scoopc_copies_locks)) __scoopc_require(!*owner || *owner == owner, "the use of a copy of a lock or its like");
}

/* Mutexes */

enum { RECURSIVE = 1, ERRORCHECK = 2, PROTECTED = 2 };
struct mutex { int state; unsigned further_holds; int ceiling, padding[sizeof(long) / 4 - 1], type; void *owner; };

static int taken(struct mutex *mutex) {
  __scoopc_if_used(pthread_mutexattr_setrobust, held_mutexes++);
  require_original(&mutex->owner);
  if (__scoopc_uses(__scoopc_copies_locks) && !mutex->owner) set_owner(&mutex->owner);
  return 0;
}

int pthread_mutex_init(struct mutex *mutex, struct options *options) {
  if (__scoopc_uses(pthread_mutexattr_settype)) {
    mutex->further_holds = 0;
    mutex->type = options ? options->kind : 0;
  }
  if (__scoopc_uses(pthread_mutex_getprioceiling))
    mutex->ceiling = options && options->protocol == PROTECTED ? (options->ceiling ? options->ceiling : 1) : 0;
  if (__scoopc_uses(pthread_mutexattr_setprotocol) && options && options->protocol == PROTECTED && __scoopc_is_proof())
    __scoopc_unsupported("a mutex with a priority ceiling");
  set_owner(&mutex->owner);
  return set_state(unused(mutex), ALIVE);
}
int pthread_mutex_destroy(struct mutex *mutex) { return set_state(unused(initialised(mutex)), DESTROYED); }
int pthread_mutex_getprioceiling(struct mutex *mutex, int *ceiling) { return mutex->ceiling ? tell(mutex->ceiling, ceiling) : EINVAL; }
int pthread_mutex_setprioceiling(struct mutex *mutex, int ceiling, int *old) {
  if (pthread_mutex_getprioceiling(mutex, old) || ceiling < 1 || ceiling > GREATEST_PRIORITY) return EINVAL;
  mutex->ceiling = ceiling;
  return 0;
}

_Bool __scoopc_would_deadlock(struct mutex *mutex) {
  return __scoopc_uses(pthread_mutexattr_settype) && __scoopc_holds(mutex) && mutex->type == ERRORCHECK;
}
int pthread_mutex_lock(struct mutex *mutex) {
  if (__scoopc_uses(pthread_mutexattr_settype) && __scoopc_holds(mutex)) {
    if (mutex->type == ERRORCHECK) return EDEADLK;
    if (mutex->type == RECURSIVE) return mutex->further_holds++, 0;
  }
  __scoopc_if_used(__scoopc_poll, __scoopc_lock_interruptibly(initialised(mutex), 0), __scoopc_lock(initialised(mutex)));
  return taken(mutex);
}
int pthread_mutex_trylock(struct mutex *mutex) {
  if (__scoopc_uses(pthread_mutexattr_settype) && __scoopc_holds(mutex) && mutex->type == RECURSIVE) return mutex->further_holds++, 0;
  if (__scoopc_try_lock(initialised(mutex))) return taken(mutex);
  return EBUSY;
}
int pthread_mutex_unlock(struct mutex *mutex) {
  if (__scoopc_uses(pthread_mutexattr_settype)) {
    if (!__scoopc_holds(mutex)) {
      if (mutex->type == RECURSIVE || mutex->type == ERRORCHECK) return EPERM;
    } else if (mutex->further_holds) {
      return mutex->further_holds--, 0;
    }
  }
  __scoopc_if_used(pthread_mutexattr_setrobust, held_mutexes--);
  __scoopc_unlock(used(mutex));
  return 0;
}

static int acquire(void *lock) {
  __scoopc_if_used(__scoopc_poll, __scoopc_lock_interruptibly(lock, 0), __scoopc_lock(lock));
  return 0;
}

/* A spin lock holds 1 while it is free, as on x86. */
static int take_spin_lock(int *lock) {
  if (!__scoopc_is_task())
    __scoopc_require(*lock == 1, "the use of a spin lock that was never initialised, has been destroyed, or was copied while it was held");
  return set_state(lock, 0);
}
int pthread_spin_init(int *lock, int is_shared) { return set_state(unused(lock), 1); }
int pthread_spin_destroy(int *lock) { return take_spin_lock(unused(lock)); }
int pthread_spin_lock(int *lock) { return acquire(lock), take_spin_lock(lock); }
int pthread_spin_trylock(int *lock) { if (__scoopc_try_lock(lock)) return take_spin_lock(lock); return EBUSY; }
int pthread_spin_unlock(int *lock) { set_state(lock, 1); __scoopc_unlock(lock); return 0; }

/* Rwlocks. Where writers are preferred, one that waits holds a gate that new readers must pass. */

enum { PREFERS_WRITERS = 2 };
struct rwlock { int state, gate; void *owner; int padding[sizeof(long) == 8 ? 8 : 3]; unsigned char kind; };

static void *usable(struct rwlock *lock) { return require_original(&lock->owner), initialised(lock); }

static _Bool has_gate(struct rwlock *lock) { return __scoopc_uses(pthread_rwlockattr_setkind_np) && lock->kind == PREFERS_WRITERS; }

int pthread_rwlock_init(struct rwlock *lock, struct options *options) {
  if (__scoopc_uses(pthread_rwlockattr_setkind_np)) lock->kind = options ? options->kind : 0;
  set_owner(&lock->owner);
  return set_state(unused(lock), ALIVE);
}
int pthread_rwlock_destroy(struct rwlock *lock) { return set_state(unused(initialised(lock)), DESTROYED); }
int pthread_rwlock_rdlock(struct rwlock *lock) {
  __scoopc_if_used(pthread_rwlockattr_setkind_np, has_gate(lock) ? (__scoopc_lock_shared(&lock->gate), __scoopc_unlock(&lock->gate), 0) : 0);
  __scoopc_if_used(__scoopc_poll, __scoopc_lock_interruptibly(usable(lock), 1), __scoopc_lock_shared(usable(lock)));
  return 0;
}
int pthread_rwlock_wrlock(struct rwlock *lock) {
  __scoopc_if_used(pthread_rwlockattr_setkind_np, has_gate(lock) && acquire(&lock->gate));
  acquire(usable(lock));
  __scoopc_if_used(pthread_rwlockattr_setkind_np, has_gate(lock) ? (__scoopc_unlock(&lock->gate), 0) : 0);
  return 0;
}
int pthread_rwlock_tryrdlock(struct rwlock *lock) {
  if (__scoopc_uses(pthread_rwlockattr_setkind_np) && has_gate(lock)) {
    if (!__scoopc_try_lock_shared(&lock->gate)) return EBUSY;
    __scoopc_unlock(&lock->gate);
  }
  if (__scoopc_try_lock_shared(usable(lock))) return 0;
  return EBUSY;
}
int pthread_rwlock_trywrlock(struct rwlock *lock) { if (__scoopc_try_lock(usable(lock))) return 0; return EBUSY; }
int pthread_rwlock_unlock(struct rwlock *lock) { __scoopc_unlock(used(lock)); return 0; }

/* Condition variables. The machine keeps their waiters, unless one can be interrupted, must watch a
   run's clock, or may not wake spuriously: then all stand in a queue of the library's. */

struct condition { void *queue; int state, clock; void *owner; };

void *__scoopc_condition(struct condition *condition) {
  if (!__scoopc_is_task())
    __scoopc_require(condition->state == ALIVE, "the use of a condition variable that was never initialised, or has been destroyed");
  require_original(&condition->owner);
  return condition;
}
void __scoopc_unlock_for_wait(struct mutex *mutex) {
  if (__scoopc_uses(pthread_mutexattr_settype) && mutex->further_holds) __scoopc_unsupported("a wait with a mutex that is held twice");
  __scoopc_if_used(pthread_mutexattr_setrobust, held_mutexes--);
  __scoopc_unlock(used(mutex));
}
/* A mutex that checks its owner makes a wait fail, and any other makes it a violation. */
_Bool __scoopc_refuses_wait(struct mutex *mutex) {
  return __scoopc_uses(pthread_mutexattr_settype) && !__scoopc_holds(mutex) && (mutex->type == RECURSIVE || mutex->type == ERRORCHECK);
}

static _Bool has_queue(void) { return __scoopc_uses(__scoopc_interrupt, __scoopc_never_wakes_spuriously) || (__scoopc_uses(__scoopc_wait_in_queue) && !__scoopc_is_proof()); }

int pthread_cond_init(struct condition *condition, struct options *options) {
  if (__scoopc_uses(__scoopc_wait_in_queue) && has_queue()) condition->queue = 0;
  unused(condition);
  set_owner(&condition->owner);
  if (__scoopc_uses(pthread_condattr_setclock)) condition->clock = options ? options->kind : 0;
  return set_state(&condition->state, ALIVE);
}
int pthread_cond_destroy(struct condition *condition) {
  unused(__scoopc_condition(condition));
  if (__scoopc_uses(__scoopc_wait_in_queue) && has_queue()) __scoopc_if_used(__scoopc_wait_in_queue, __scoopc_await_empty_queue(condition));
  return set_state(&condition->state, DESTROYED);
}
int pthread_cond_broadcast(struct condition *condition) {
  __scoopc_condition(condition);
  if (__scoopc_uses(__scoopc_wait_in_queue) && has_queue()) __scoopc_if_used(__scoopc_wait_in_queue, __scoopc_wake(condition, 0, -1, -1));
  else __scoopc_notify_all(condition);
  return 0;
}
int pthread_cond_signal(struct condition *condition) {
  __scoopc_condition(condition);
  if (__scoopc_uses(__scoopc_wait_in_queue) && has_queue()) __scoopc_if_used(__scoopc_wait_in_queue, __scoopc_wake(condition, 0, 1, -1));
  else __scoopc_notify(condition);
  return 0;
}

static int wait_in_machine(struct condition *condition, struct mutex *mutex, _Bool has_deadline) {
  if (__scoopc_uses(pthread_mutexattr_settype) && __scoopc_refuses_wait(mutex)) return EPERM;
  __scoopc_enlist(__scoopc_condition(condition));
  __scoopc_unlock_for_wait(mutex);
  if (has_deadline) __scoopc_withdraw(condition);
  else __scoopc_park(condition);
  __scoopc_lock(initialised(mutex));
  __scoopc_if_used(pthread_mutexattr_setrobust, held_mutexes++);
  return has_deadline && __scoopc_any(0, 1, "whether the deadline passes") ? ETIMEDOUT : 0;
}
int pthread_cond_wait(struct condition *condition, struct mutex *mutex) {
  if (__scoopc_uses(__scoopc_wait_in_queue, __scoopc_interrupt, __scoopc_never_wakes_spuriously) && has_queue())
    return __builtin_choose_expr(__scoopc_uses(__scoopc_wait_in_queue, __scoopc_interrupt, __scoopc_never_wakes_spuriously), __scoopc_wait_in_queue(condition, mutex, 0), 0);
  return wait_in_machine(condition, mutex, 0);
}
static int wait_until(struct condition *condition, struct mutex *mutex, long *deadline) {
  if (!__scoopc_is_task() && (unsigned long)deadline[1] >= 1000000000) return EINVAL;
  __scoopc_if_used(__scoopc_times_out_late, ({ return __scoopc_drops_deadline(), pthread_cond_wait(condition, mutex); }));
  if (has_queue()) return __scoopc_wait_in_queue(condition, mutex, deadline);
  __scoopc_sleep_until(deadline);
  return wait_in_machine(condition, mutex, 1);
}
int pthread_cond_timedwait(struct condition *condition, struct mutex *mutex, long *deadline) {
  __scoopc_if_used(pthread_condattr_setclock, __scoopc_deadline_on(condition->clock));
  return wait_until(condition, mutex, deadline);
}
int pthread_cond_clockwait(struct condition *condition, struct mutex *mutex, int clock, long *deadline) {
  return __scoopc_deadline_on(clock), wait_until(condition, mutex, deadline);
}
