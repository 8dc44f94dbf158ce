/* Waits that a deadline or an interruption can end, and futexes. In a proof a deadline passes at any moment. */

static _Bool is_valid(const struct timespec *time) { return time->tv_nsec >= 0 && time->tv_nsec < SECOND; }

/* It stays below NEVER. */
static long long nanoseconds_of(const struct timespec *time) {
  if (time->tv_sec < 0) return 0;
  return time->tv_sec < NEVER / SECOND / 2 ? time->tv_sec * SECOND + time->tv_nsec % SECOND : NEVER / 2;
}
/* A proof does not look at the time, so that it needs none of the clock's values. */
static long long deadline_at(const struct timespec *time) { return __scoopc_is_proof() ? __scoopc_sleep_until((long *)time), 0 : nanoseconds_of(time); }
static long long deadline_after(long long time) { return __scoopc_is_proof() ? __scoopc_sleep(time), 0 : __scoopc_now() + MIN(time, NEVER / 2); }

/* Sleeps a little longer than the last time, and gives for how long. Gives 0 once the deadline has passed. */
static long long pause_before(long long deadline, long long last) {
  enum { SHORTEST = 10000, LONGEST = 20000000 };
  if (__scoopc_is_proof()) return __scoopc_sleep(0), 0;
  long long left = deadline - __scoopc_now(), pause = MIN(last + last / 4 + SHORTEST, LONGEST);
  if (!last && __scoopc_rarely("whether the deadline comes first")) {
    BEGIN, __scoopc_sleep(left), END;
    return __scoopc_sleep(0), 0;
  }
  __scoopc_sleep(MIN(left, pause));
  return left > 0 ? pause : 0;
}

long long __scoopc_sleep_interruptibly(long long time) {
  IF_USED(__scoopc_handles_outside_signals, repeat_outside_signal());
  long long deadline = deadline_after(time);
  if (AWAIT(0, deadline, CANCELS | BREAKS) != EINTR) return 0;
  if (__scoopc_is_proof()) return __scoopc_rarely("whether the signal comes at the end of the sleep") ? 1 : time + (time == 0);
  long long left = deadline - __scoopc_now();
  return left < 1 ? 1 : MIN(left, time);
}
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *rest) {
  if (!is_valid(time)) return EINVAL;
  if (!(flags & TIMER_ABSTIME)) return nanosleep(time, rest) ? EINTR : 0;
  __scoopc_deadline_on(clock);
  long long deadline = deadline_at(time);
  return AWAIT(0, deadline, CANCELS | BREAKS) == EINTR ? EINTR : 0;
}

/* Locks and semaphores */

void __scoopc_lock_interruptibly(void *lock, _Bool is_shared) {
  for (_Bool is_taken = 0; !is_taken;) {
    __scoopc_take_interruptions(0);
    BEGIN;
    is_taken = is_shared ? __scoopc_try_lock_shared(lock) : __scoopc_try_lock(lock);
    __scoopc_await(is_taken || is_interrupted(0));
    END;
  }
}
void __scoopc_begin_interruptibly(unsigned *word, unsigned value, _Bool is_equal) { AWAIT((*word == value) == is_equal, NEVER, 0); }
int __scoopc_take_interruptibly(unsigned *count) {
  int error = AWAIT(*count > 0, NEVER, CANCELS | RESTARTS);
  if (error) return FAIL(error);
  --*count;
  END;
  return 0;
}

/* Under `--assume late-timeouts`, makes the untimed call in place of the rest of the function. */
#define IF_LATE(is_timed, untimed) IF_USED(__scoopc_times_out_late, ({ if (is_timed) return __scoopc_drops_deadline(), untimed; }))

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time) {
  IF_LATE(is_valid(time), pthread_mutex_lock(mutex));
  return __scoopc_would_deadlock(mutex) ? EDEADLK : RETRY(!pthread_mutex_trylock(mutex), time, 0);
}
int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time) {
  if (!__scoopc_is_task() && !is_valid(time)) return EINVAL;
  IF_LATE(1, pthread_rwlock_rdlock(lock));
  return RETRY(!pthread_rwlock_tryrdlock(lock), time, 0);
}
int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time) {
  if (!__scoopc_is_task() && !is_valid(time)) return EINVAL;
  IF_LATE(1, pthread_rwlock_wrlock(lock));
  return RETRY(!pthread_rwlock_trywrlock(lock), time, 0);
}
int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
  if (!__scoopc_is_task() && !is_valid(time)) return FAIL(EINVAL);
  IF_LATE(1, sem_wait(semaphore));
  int error = RETRY(__scoopc_try_to_take(semaphore), time, CANCELS | BREAKS);
  return error ? FAIL(error) : 0;
}
int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time) {
  return __scoopc_deadline_on(clock), pthread_mutex_timedlock(mutex, time);
}
int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) { return __scoopc_deadline_on(clock), sem_timedwait(semaphore, time); }

/* Queues of waiters, which are used in atomic regions. One that has been woken never touches its queue again. */

struct waiter { struct waiter *next; void *futex; unsigned bits; _Bool is_woken; };

static void enqueue(struct waiter **queue, struct waiter *waiter) {
  while (*queue) queue = &(*queue)->next;
  *queue = waiter;
}
static void dequeue(struct waiter **queue, struct waiter *waiter) {
  while (*queue && *queue != waiter) queue = &(*queue)->next;
  __scoopc_require(*queue != 0, "the end of a condition variable that a thread waits on");
  *queue = waiter->next;
}

/* Wakes up to so many that wait for the futex with one of the bits, and gives how many. */
int __scoopc_wake(struct waiter **queue, void *futex, unsigned most, unsigned bits) {
  unsigned woken = 0, left = 0;
  BEGIN;
  for (struct waiter *waiter = *queue; waiter; waiter = waiter->next) left += waiter->futex == futex && waiter->bits & bits;
  for (struct waiter *waiter; woken < most && (waiter = *queue);) {
    _Bool fits = waiter->futex == futex && waiter->bits & bits;
    if (fits && (left-- <= most - woken || !__scoopc_rarely("whether a later waiter is woken first"))) {
      *queue = waiter->next;
      waiter->is_woken = 1;
      woken++;
    } else {
      queue = &waiter->next;
    }
  }
  END;
  return woken;
}

/* The waiter is in the queue, and will have left it. */
static int await_waking(struct waiter **queue, struct waiter *waiter, long long deadline, int manner) {
  _Bool is_spurious = __scoopc_if_used(__scoopc_never_wakes_spuriously, 0, __scoopc_rarely("whether the wake-up is spurious"));
  int error = AWAIT(waiter->is_woken || is_spurious, deadline, manner | DEFERS_CANCELLATION);
  if (error) BEGIN;
  /* It must not take a signal with it. */
  if (waiter->is_woken && (error != ETIMEDOUT || !__scoopc_rarely("whether a waiter that is woken times out"))) error = 0;
  if (!waiter->is_woken) dequeue(queue, waiter);
  END;
  return error;
}

int __scoopc_wait_in_queue(struct waiter **condition, pthread_mutex_t *mutex, const struct timespec *time) {
  if (time && !is_valid(time)) return EINVAL;
  if (__scoopc_refuses_wait(mutex)) return EPERM;
  long long deadline = time ? deadline_at(time) : NEVER;
  __scoopc_condition(condition);
  BEGIN;
  struct waiter waiter = {.bits = -1};
  enqueue(condition, &waiter);
  END;
  __scoopc_unlock_for_wait(mutex);
  int error = await_waking(condition, &waiter, deadline, CANCELS);
  _Bool refused = IF_USED(pthread_cancel, refuses_cancellation);
  IF_USED(pthread_cancel, refuses_cancellation = 1);
  pthread_mutex_lock(mutex);
  IF_USED(pthread_cancel, refuses_cancellation = refused);
  if (error == ECANCELED) pthread_testcancel();
  return error;
}
void __scoopc_await_empty_queue(struct waiter **condition) {
  BEGIN;
  __scoopc_await(*condition == 0);
  END;
}

/* Futexes */

static struct waiter *futex_waiters;

/* A private futex is another than the shared one at its address. */
static void *key_of(unsigned *word, _Bool is_private) { return (char *)word + is_private; }

static long wait_on_futex(unsigned *word, void *key, unsigned expected, long long deadline, unsigned bits) {
  IF_USED(__scoopc_times_out_late, ({ if (deadline != NEVER) __scoopc_drops_deadline(), deadline = NEVER; }));
  BEGIN;
  struct waiter waiter = {.futex = key, .bits = bits};
  _Bool is_expected = *word == expected;
  if (is_expected) enqueue(&futex_waiters, &waiter);
  END;
  int error = is_expected ? await_waking(&futex_waiters, &waiter, deadline, deadline == NEVER ? RESTARTS : BREAKS) : EAGAIN;
  if (error == ECANCELED) pthread_testcancel();
  return error ? FAIL(error) : 0;
}

static long requeue(unsigned *word, void *key, unsigned *expected, unsigned most_woken, unsigned most_moved, void *other) {
  BEGIN;
  _Bool is_expected = !expected || *word == *expected;
  unsigned woken = is_expected ? __scoopc_wake(&futex_waiters, key, most_woken, -1) : 0, moved = 0;
  for (struct waiter *waiter = futex_waiters; is_expected && waiter && moved < most_moved; waiter = waiter->next)
    if (waiter->futex == key) waiter->futex = other, moved++;
  END;
  return is_expected ? woken + moved : FAIL(EAGAIN);
}

/* Only the arguments that the operation has are read. */
static long futex(va_list rest) {
  unsigned *word = va_arg(rest, unsigned *);
  int command = va_arg(rest, int), operation = command & FUTEX_CMD_MASK;
  void *key = key_of(word, command & FUTEX_PRIVATE_FLAG);
  unsigned value = va_arg(rest, unsigned);
  if (operation == FUTEX_WAKE) return __scoopc_wake(&futex_waiters, key, value ? value : 1, -1);
  if (operation == FUTEX_REQUEUE || operation == FUTEX_CMP_REQUEUE) {
    unsigned most_moved = va_arg(rest, unsigned), *other = va_arg(rest, unsigned *);
    return requeue(word, key, operation == FUTEX_CMP_REQUEUE ? &(unsigned){va_arg(rest, unsigned)} : 0, value, most_moved,
                   key_of(other, command & FUTEX_PRIVATE_FLAG));
  }
  struct timespec *time = va_arg(rest, struct timespec *);
  if (operation == FUTEX_WAIT) return wait_on_futex(word, key, value, time ? deadline_after(nanoseconds_of(time)) : NEVER, -1);
  (void)&va_arg(rest, void *);
  unsigned bits = va_arg(rest, unsigned);
  if (operation == FUTEX_WAIT_BITSET && time && !(command & FUTEX_CLOCK_REALTIME)) __scoopc_deadline_on(CLOCK_MONOTONIC);
  if (operation == FUTEX_WAIT_BITSET) return wait_on_futex(word, key, value, time ? deadline_at(time) : NEVER, bits);
  if (operation != FUTEX_WAKE_BITSET) __scoopc_unsupported("this operation on a futex");
  return __scoopc_wake(&futex_waiters, key, value ? value : 1, bits);
}
