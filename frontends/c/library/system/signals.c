/* Signals. Those that come from outside are in outside_signals.c. */

enum { LAST_SIGNAL = 64, FIRST_QUEUED_SIGNAL = 32 };

#define ONLY(signal) (1ull << ((signal) - 1))
#define UNBLOCKABLE (ONLY(SIGKILL) | ONLY(SIGSTOP))
#define IGNORED_BY_DEFAULT (ONLY(SIGCHLD) | ONLY(SIGURG) | ONLY(SIGWINCH) | ONLY(SIGCONT))
#define STOPPING (ONLY(SIGSTOP) | ONLY(SIGTSTP) | ONLY(SIGTTIN) | ONLY(SIGTTOU))
#define SENDS_SIGNALS __scoopc_uses(signal_thread, signal_process, setitimer, timer_create)
/* What a user sends. Those without a fixed meaning are the program's own, if it sends any. */
#define FROM_OUTSIDE                                                   \
  (ONLY(SIGINT) | ONLY(SIGTERM) | ONLY(SIGHUP) | ONLY(SIGQUIT) |       \
   (SENDS_SIGNALS || __scoopc_uses(raise) ? 0 : ONLY(SIGUSR1) | ONLY(SIGUSR2) | ONLY(SIGWINCH)))
#define BITS(set) (*(signal_set *)(set))

/* These are used in atomic regions. */
static struct action { void *handler; signal_set mask; int flags; } actions[LAST_SIGNAL + 1];
static struct cause { int code; union sigval value; } causes[LAST_SIGNAL + 1];
static signal_set pending_for_process, interrupting;

static _Bool is_signal(int signal) { return signal >= 1 && signal <= LAST_SIGNAL; }
static int store_set(sigset_t *set, signal_set bits) { memset(set, 0, sizeof *set); BITS(set) = bits; return 0; }

int sigemptyset(sigset_t *set) { return store_set(set, 0); }
int sigfillset(sigset_t *set) { return store_set(set, -1); }
int sigaddset(sigset_t *set, int signal) { return is_signal(signal) ? (BITS(set) |= ONLY(signal), 0) : FAIL(EINVAL); }
int sigdelset(sigset_t *set, int signal) { return is_signal(signal) ? (BITS(set) &= ~ONLY(signal), 0) : FAIL(EINVAL); }
int sigismember(const sigset_t *set, int signal) { return is_signal(signal) ? (BITS(set) & ONLY(signal)) != 0 : FAIL(EINVAL); }
int __libc_current_sigrtmin(void) { return FIRST_QUEUED_SIGNAL + 2; }
int __libc_current_sigrtmax(void) { return LAST_SIGNAL; }

/* Actions */

int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  if (!is_signal(signal) || (action && ONLY(signal) & UNBLOCKABLE)) return FAIL(EINVAL);
  __scoopc_assume("A signal from outside is one that a user sends, and that the program handles or waits for.");
  void *handler = action ? (void *)action->sa_handler : 0;
  _Bool is_function = handler != SIG_DFL && handler != SIG_IGN;
  signal_set mask = is_function ? BITS(&action->sa_mask) : 0;
  int flags = is_function ? action->sa_flags : 0;
  BEGIN;
  struct action before = actions[signal];
  if (action) actions[signal] = (struct action){handler, mask, flags};
  if (action && handler == SIG_IGN) pending_for_process &= ~ONLY(signal);
  if (action && !is_function) IF_USED(__scoopc_handles_outside_signals, withdraw_outside_signal(signal));
  END;
  if (is_function && ONLY(signal) & FROM_OUTSIDE) {
    if (!__scoopc_uses(__scoopc_handles_outside_signals)) NO_PROOF("a handler of this signal that is set through a pointer to a function");
    IF_USED(__scoopc_handles_outside_signals, expect_outside_signal(signal, __scoopc_may_return(handler)));
  }
  if (old) {
    *old = (struct sigaction){.sa_handler = before.handler, .sa_flags = before.flags};
    store_set(&old->sa_mask, before.mask);
  }
  return 0;
}
static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  return sigaction(number, &action, &action) ? SIG_ERR : action.sa_handler;
}
sighandler_t signal(int number, sighandler_t handler) {
  return set_handler(number, handler, IF_USED(siginterrupt, is_signal(number) && ATOMICALLY(interrupting & ONLY(number))) ? 0 : SA_RESTART);
}
int siginterrupt(int signal, int interrupts) {
  if (!is_signal(signal) || ONLY(signal) & UNBLOCKABLE) return FAIL(EINVAL);
  BEGIN;
  interrupting = interrupts ? interrupting | ONLY(signal) : interrupting & ~ONLY(signal);
  actions[signal].flags = interrupts ? actions[signal].flags & ~SA_RESTART : actions[signal].flags | SA_RESTART;
  END;
  return 0;
}
sighandler_t __sysv_signal(int number, sighandler_t handler) { return set_handler(number, handler, SA_RESETHAND | SA_NODEFER); }
int sigaltstack(const stack_t *stack, stack_t *old) {
  if (old) *old = (stack_t){.ss_flags = SS_DISABLE};
  return 0;
}

/* Delivery */

static signal_set pending_signals(void) { return __scoopc_own_task()->pending | pending_for_process; }
static signal_set deliverable_signals(void) { return pending_signals() & ~own_task->blocked; }

/* In an atomic region: takes the lowest of some pending signals. */
static int accept_signal(signal_set signals, siginfo_t *info) {
  int signal = ffsll(signals);
  if (own_task->pending & ONLY(signal)) own_task->pending &= ~ONLY(signal);
  else pending_for_process &= ~ONLY(signal);
  if (info) *info = (siginfo_t){.si_signo = signal, .si_code = causes[signal].code, .si_pid = getpid(), .si_value = causes[signal].value};
  return signal;
}

static void act_by_default(int signal) {
  if (ONLY(signal) & STOPPING) __scoopc_unsupported("a signal that stops the process");
  if (!(ONLY(signal) & IGNORED_BY_DEFAULT)) _exit(128 + signal);
}

/* Gives EINTR if a handler has run that ends a call of this manner. */
static int deliver_signals(int manner) {
  for (int error = 0;;) {
    BEGIN;
    signal_set due = deliverable_signals();
    if (!due) {
      END;
      return error;
    }
    siginfo_t info;
    int signal = accept_signal(due, &info);
    struct action action = actions[signal];
    signal_set blocked = own_task->blocked;
    own_task->blocked |= action.mask | (action.flags & SA_NODEFER ? 0 : ONLY(signal));
    if (action.flags & SA_RESETHAND) actions[signal].handler = SIG_DFL;
    END;
    if (action.handler == SIG_DFL) {
      act_by_default(signal);
    } else if (action.handler != SIG_IGN) {
      if (action.flags & SA_SIGINFO) ((void (*)(int, siginfo_t *, void *))action.handler)(signal, &info, 0);
      else ((sighandler_t)action.handler)(signal);
      if (manner & BREAKS || (manner & RESTARTS && !(action.flags & SA_RESTART))) error = EINTR;
    }
    ATOMICALLY(own_task->blocked = blocked);
  }
}

/* In an atomic region. Without a task it is for any thread. */
static void post_signal(struct task *task, int signal, int code, union sigval value) {
  signal_set *pending = task ? &task->pending : &pending_for_process;
  if (signal >= FIRST_QUEUED_SIGNAL && *pending & ONLY(signal)) __scoopc_unsupported("a real-time signal that is queued twice");
  *pending |= ONLY(signal);
  causes[signal] = (struct cause){code, value};
  IF_USED(signalfd, NOTE_EDGE(0, POLLIN));
  /* A thread that runs no handlers never looks for signals, though they may end the program. */
  for (struct task *taker = tasks; taker && actions[signal].handler == SIG_DFL; taker = taker->next)
    if ((!task || taker == task) && !taker->has_ended && !(taker->blocked & ONLY(signal))) act_by_default(signal);
}

/* The caller is about to send a signal that another thread may take. */
static void allow_signals_anywhere(void) {
  __scoopc_interrupt();
  IF_USED(sigaction, __scoopc_poll());
}

static int signal_self(int signal) {
  if (signal == 0) return 0;
  if (!is_signal(signal)) return FAIL(EINVAL);
  BEGIN;
  post_signal(__scoopc_own_task(), signal, SI_TKILL, (union sigval){0});
  END;
  return deliver_signals(0);
}
int raise(int signal) { return signal_self(signal); }
static int signal_thread(pthread_t name, int signal, int code, union sigval value) {
  if (signal && !is_signal(signal)) return EINVAL;
  allow_signals_anywhere();
  struct task *task = begin_with(name);
  if (signal) post_signal(task, signal, code, value);
  END;
  return deliver_signals(0);
}
int pthread_kill(pthread_t name, int signal) { return signal_thread(name, signal, SI_TKILL, (union sigval){0}); }
int pthread_sigqueue(pthread_t name, int signal, const union sigval value) { return signal_thread(name, signal, SI_QUEUE, value); }
static int signal_process(pid_t process, int signal, int code, union sigval value) {
  if (signal && !is_signal(signal)) return FAIL(EINVAL);
  if (process > 0 && process != getpid()) {
    NO_PROOF("a signal to another process");
    return FAIL(ESRCH);
  }
  allow_signals_anywhere();
  BEGIN;
  if (signal) post_signal(0, signal, code, value);
  END;
  /* Linux prefers the main thread. */
  if (own_task != &main_task && !__scoopc_is_proof() && ATOMICALLY(!main_task.has_ended && signal && !(main_task.blocked & ONLY(signal))))
    sched_yield();
  return deliver_signals(0);
}
int kill(pid_t process, int signal) { return signal_process(process, signal, SI_USER, (union sigval){0}); }
int sigqueue(pid_t process, int signal, const union sigval value) { return signal_process(process, signal, SI_QUEUE, value); }

/* Masks. They matter only if a signal can be sent, or the program reads one back. */

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return EINVAL;
  struct task *task = __scoopc_own_task();
  signal_set given = set ? BITS(set) & ~UNBLOCKABLE : 0;
  BEGIN;
  signal_set before = task->blocked;
  if (set) task->blocked = how == SIG_BLOCK ? before | given : how == SIG_UNBLOCK ? before & ~given : given;
  END;
  if (old) store_set(old, before);
  return IF_USED(post_signal, deliver_signals(0));
}
int sigprocmask(int how, const sigset_t *set, sigset_t *old) { return pthread_sigmask(how, set, old) ? FAIL(EINVAL) : 0; }
int sigpending(sigset_t *set) { return store_set(set, ATOMICALLY(pending_signals() & own_task->blocked)); }

void __scoopc_save_signal_mask(struct __jmp_buf_tag *place) { IF_USED(__scoopc_own_task, pthread_sigmask(0, 0, &place->__saved_mask)); }
void __scoopc_restore_signal_mask(struct __jmp_buf_tag *place) {
  IF_USED(__scoopc_own_task, pthread_sigmask(SIG_SETMASK, &place->__saved_mask, 0));
}

/* Waiting for a signal */

static int take_signal(signal_set wanted, siginfo_t *info, long long deadline, int manner) {
  int signal = deadline == NEVER && !ATOMICALLY(pending_signals() & wanted) ? signal_from_outside(wanted) : 0;
  if (signal) {
    if (info) *info = (siginfo_t){.si_signo = signal};
    return signal;
  }
  if (SENDS_SIGNALS || __scoopc_uses(sigtimedwait)) await_outside_signals(wanted);
  int error = AWAIT(pending_signals() & wanted, deadline, manner);
  if (error) return FAIL(error == ETIMEDOUT ? EAGAIN : error);
  signal = accept_signal(pending_signals() & wanted, info);
  END;
  return signal;
}
int sigwait(const sigset_t *set, int *signal) { *signal = take_signal(BITS(set), 0, NEVER, CANCELS); return 0; }
int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *time) {
  return take_signal(BITS(set), info, time ? deadline_after(nanoseconds_of(time)) : NEVER, CANCELS | BREAKS);
}
int sigwaitinfo(const sigset_t *set, siginfo_t *info) { return take_signal(BITS(set), info, NEVER, CANCELS | BREAKS); }

static int suspend(signal_set mask) {
  struct task *task = __scoopc_own_task();
  signal_set blocked = ATOMICALLY(task->blocked);
  ATOMICALLY(task->blocked = mask & ~UNBLOCKABLE);
  for (int error = deliver_signals(BREAKS); !error; error = deliver_signals(BREAKS)) {
    int signal = signal_from_outside(~mask & ending_a_pause());
    BEGIN;
    if (signal) post_signal(task, signal, SI_USER, (union sigval){0});
    else __scoopc_await(deliverable_signals() || IS_INTERRUPTED(CANCELS));
    END;
    if (IF_USED(pthread_cancel, is_cancellation_due(CANCELS))) pthread_testcancel();
  }
  ATOMICALLY(task->blocked = blocked);
  deliver_signals(0);
  return FAIL(EINTR);
}
int sigsuspend(const sigset_t *set) { return suspend(BITS(set)); }
int pause(void) { return suspend(ATOMICALLY(__scoopc_own_task()->blocked)); }
