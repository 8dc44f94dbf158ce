/* What other threads can learn of a thread, or do to it. Threads have tasks only if the program needs that. */

/* Its members are used in atomic regions. */
struct task {
  struct task *next;
  unsigned number;
  _Bool is_detached, is_being_joined, has_ended, is_cancelled;
  int policy, priority;
  signal_set blocked, pending;
  char label[16];
};

static struct task main_task = {.number = 1}, *tasks = &main_task;
static _Thread_local struct task *own_task = &main_task;
static _Thread_local _Bool refuses_cancellation, cancels_anywhere;

struct task *__scoopc_own_task(void) { return own_task; }

/* Starts an atomic region. */
static struct task *begin_with(pthread_t name) {
  __scoopc_own_task();
  unsigned number = __scoopc_number_of(name);
  BEGIN;
  struct task *task = tasks;
  while (task && task->number != number) task = task->next;
  __scoopc_require(task != 0, "the use of the name of a thread that was never started, or is gone");
  return task;
}
static void forget_task(struct task *task) {
  struct task **link = &tasks;
  while (*link != task) link = &(*link)->next;
  *link = task->next;
}

void *__scoopc_new_task(_Bool is_detached, _Bool is_explicit, int policy, int priority) {
  BEGIN;
  struct task *task = NEW(struct task);
  task->is_detached = is_detached;
  task->policy = is_explicit ? policy : own_task->policy;
  task->priority = is_explicit ? priority : own_task->priority;
  task->blocked = own_task->blocked;
  task->next = tasks;
  tasks = task;
  END;
  return task;
}
/* The thread and its parent both do this, since either may be the first to pass the name on. */
void __scoopc_number_task(struct task *task, unsigned number) {
  BEGIN;
  if (!task->number) task->number = number;
  END;
}
void __scoopc_enter_task(struct task *task) { __scoopc_number_task(own_task = task, __scoopc_current()); }
void __scoopc_leave_task(void) {
  BEGIN;
  own_task->has_ended = 1;
  if (own_task->is_detached) forget_task(own_task);
  if (own_task->is_detached && !own_task->is_being_joined) IF_USED(__scoopc_real_name, __scoopc_retire_name(pthread_self()));
  END;
}

int __scoopc_detach_task(pthread_t name) {
  struct task *task = begin_with(name);
  __scoopc_require(!task->is_detached, "a second detach of a thread");
  task->is_detached = 1;
  if (task->has_ended) forget_task(task), __scoopc_retire_name(name);
  END;
  return 0;
}

static struct task *joinable(pthread_t name) {
  struct task *task = begin_with(name);
  __scoopc_require(!task->is_detached, "a join of a detached thread");
  END;
  return task;
}
static int await_end(struct task *task, long long deadline) {
  int error = AWAIT(task->has_ended, deadline, CANCELS);
  if (!error) END;
  return error;
}
void __scoopc_join_task(pthread_t name) {
  struct task *task = joinable(name);
  IF_USED(__scoopc_interrupt, await_end(task, NEVER));
  /* The thread may still look itself up, until it has ended. */
  BEGIN;
  if (task->has_ended) forget_task(task);
  else task->is_detached = task->is_being_joined = 1;
  END;
}
int pthread_tryjoin_np(pthread_t name, void **result) {
  struct task *task = joinable(name);
  return ATOMICALLY(task->has_ended) ? pthread_join(name, result) : EBUSY;
}
int pthread_timedjoin_np(pthread_t name, void **result, const struct timespec *time) {
  int error = await_end(joinable(name), time ? deadline_at(time) : NEVER);
  return error ? error : pthread_join(name, result);
}

/* Interruptions */

/* A function that can interrupt another thread calls this, which makes all waits look out for that. */
void __scoopc_interrupt(void) { __scoopc_own_task(); }

static _Bool is_cancellation_due(int manner) {
  return !refuses_cancellation && (manner & CANCELS || cancels_anywhere) && ATOMICALLY(own_task->is_cancelled);
}
static _Bool is_interrupted(int manner) {
  return IF_USED(pthread_cancel, is_cancellation_due(manner)) || IF_USED(post_signal, deliverable_signals() != 0);
}
int __scoopc_take_interruptions(int manner) {
  int error = IF_USED(post_signal, deliver_signals(manner));
  if (!IF_USED(pthread_cancel, is_cancellation_due(manner))) return error;
  if (!(manner & DEFERS_CANCELLATION)) IF_USED(pthread_cancel, pthread_exit(PTHREAD_CANCELED));
  return ECANCELED;
}

/* If the library uses this, the compiler calls it all over the user's code. A single run skips most calls. */
void __scoopc_poll(void) {
  enum { SKIPPED = 200 };
  static _Thread_local int left;
  if (!__scoopc_is_proof() && left-- > 0) return;
  left = SKIPPED;
  __scoopc_take_interruptions(0);
}

int pthread_cancel(pthread_t name) {
  __scoopc_interrupt();
  __scoopc_watch_console();
  begin_with(name)->is_cancelled = 1;
  END;
  IF_USED(pthread_setcanceltype, (__scoopc_poll(), __scoopc_take_interruptions(0)));
  return 0;
}
void pthread_testcancel(void) { ENTER(CANCELS); }

static int set_cancellation(_Bool *setting, int chosen, int *old) {
  if (chosen != 0 && chosen != 1) return EINVAL;
  if (old) *old = *setting;
  *setting = chosen;
  IF_USED(pthread_setcanceltype, ENTER(0));
  return 0;
}
int pthread_setcancelstate(int state, int *old) { return set_cancellation(&refuses_cancellation, state, old); }
int pthread_setcanceltype(int type, int *old) { return set_cancellation(&cancels_anywhere, type, old); }

/* Settings that no run depends on */

int __scoopc_label_task(pthread_t name, const char *label) {
  strcpy(begin_with(name)->label, label);
  END;
  return 0;
}
int pthread_getname_np(pthread_t name, char *label, size_t size) {
  if (size < sizeof main_task.label) return ERANGE;
  strcpy(label, begin_with(name)->label);
  END;
  return 0;
}

int pthread_getschedparam(pthread_t name, int *policy, struct sched_param *parameters) {
  struct task *task = begin_with(name);
  int own_policy = task->policy, priority = task->priority;
  END;
  *policy = own_policy;
  parameters->sched_priority = priority;
  return 0;
}
int pthread_setschedparam(pthread_t name, int policy, const struct sched_param *parameters) {
  int priority = parameters->sched_priority;
  if (policy < 0 || policy > SCHED_IDLE || priority < sched_get_priority_min(policy) || priority > sched_get_priority_max(policy)) return EINVAL;
  if (priority > 0 && __scoopc_rarely("whether the process lacks the right to a priority")) return EPERM;
  struct task *task = begin_with(name);
  task->policy = policy;
  task->priority = priority;
  END;
  return 0;
}
int pthread_setschedprio(pthread_t name, int priority) {
  int policy;
  pthread_getschedparam(name, &policy, &(struct sched_param){0});
  return pthread_setschedparam(name, policy, &(struct sched_param){priority});
}
int sched_setscheduler(pid_t process, int policy, const struct sched_param *parameters) {
  int error = pthread_setschedparam(pthread_self(), policy, parameters);
  return error ? FAIL(error) : 0;
}
int sched_getparam(pid_t process, struct sched_param *parameters) { return pthread_getschedparam(pthread_self(), &(int){0}, parameters); }
int sched_getscheduler(pid_t process) { return ATOMICALLY(__scoopc_own_task()->policy); }

int pthread_getattr_np(pthread_t name, pthread_attr_t *attributes) {
  _Bool is_detached = begin_with(name)->is_detached;
  END;
  NO_PROOF("a look at the stack of a thread");
  pthread_attr_init(attributes);
  return pthread_attr_setdetachstate(attributes, is_detached);
}
