/* The signals that a user sends. Each that the program handles or waits for has a thread, which sends it once or twice.
   In a proof that happens at any moment. In a run the user is in no hurry. */

#define PATIENCE (60 * SECOND)

/* These are used in atomic regions. */
static signal_set expected_signals, awaited_signals, sent_signals;
static long long last_sending;

static _Bool is_handled(int signal) { return actions[signal].handler != SIG_DFL && actions[signal].handler != SIG_IGN; }

/* The compiler gives this its body. */
_Bool __scoopc_may_return(void *handler) { return 1; }

/* The compiler calls this before the program reads what a handler writes, so that a busy thread is interrupted too. */
void __scoopc_heed_signals(void) { deliver_signals(0); }

/* In an atomic region. */
static void send_from_outside(int signal) {
  post_signal(0, signal, SI_USER, (union sigval){0});
  sent_signals |= ONLY(signal);
  __scoopc_note_input();
  if (!__scoopc_is_proof()) last_sending = __scoopc_now();
}
/* In an atomic region. The real one would have reached the handler before that was taken away. */
static void withdraw_outside_signal(int signal) { pending_for_process &= ~(sent_signals & ONLY(signal)); }

static void *user(struct action *action, void *is_sure) {
  int signal = action - actions;
  __scoopc_start_thread();
  _Bool is_early = !__scoopc_is_proof() && __scoopc_rarely("whether the signal from outside comes early");
  if (is_sure || is_early || (__scoopc_is_proof() && __scoopc_rarely("whether a signal comes from outside"))) {
    __scoopc_sleep(is_early ? 0 : PATIENCE);
    BEGIN;
    if (is_handled(signal) || awaited_signals & ONLY(signal)) send_from_outside(signal);
    else expected_signals &= ~ONLY(signal);
    END;
    if (is_sure && __scoopc_uses(__scoopc_handles_outside_signals) && __scoopc_rarely("whether the signal from outside comes a second time")) {
      __scoopc_sleep(0);
      BEGIN;
      if (is_handled(signal)) send_from_outside(signal);
      END;
    }
  }
  __scoopc_end_thread();
  return 0;
}

static void start_user(int signal, _Bool is_sure) {
  __scoopc_assume("A signal comes from outside once or twice, and more often only while `main` sleeps or a thread waits for nothing else.");
  BEGIN;
  _Bool is_first = !(expected_signals & ONLY(signal));
  expected_signals |= ONLY(signal);
  END;
  if (is_first) __scoopc_spawn(user, &actions[signal], is_sure ? actions : 0);
}

/* A handler that only ends the program must not hide a deadlock, so its signal need not come. */
static void expect_outside_signal(int signal, _Bool may_return) {
  __scoopc_interrupt();
  (void)__scoopc_heed_signals;
  start_user(signal, may_return);
}

static void await_outside_signals(signal_set wanted) {
  ATOMICALLY(awaited_signals |= wanted & FROM_OUTSIDE);
  for (signal_set rest = wanted & FROM_OUTSIDE; rest; rest &= rest - 1) start_user(ffsll(rest), 1);
}

static void repeat_outside_signal(void) {
  if (own_task != &main_task) return;
  BEGIN;
  for (signal_set rest = sent_signals & ~pending_for_process; rest; rest &= rest - 1) {
    int signal = ffsll(rest);
    if (is_handled(signal) && (__scoopc_is_proof() ? __scoopc_any(0, 1, "whether the signal comes again") : __scoopc_now() - last_sending > PATIENCE))
      send_from_outside(signal);
  }
  END;
}

/* A program that sends none, and waits for nothing else, gets any number. Gives that signal, or 0. */
static int signal_from_outside(signal_set wanted) {
  if (SENDS_SIGNALS || !(wanted &= FROM_OUTSIDE)) return 0;
  sleep(10);
  __scoopc_note_input();
  for (;;) {
    int signal = wanted & ONLY(SIGINT) ? SIGINT : wanted & ONLY(SIGTERM) ? SIGTERM : ffsll(wanted);
    if (!(wanted &= ~ONLY(signal)) || !__scoopc_rarely("whether another signal comes from outside")) return signal;
  }
}

/* Those with a handler. If none of them asks the program to end, its user ends it. */
static signal_set ending_a_pause(void) {
  signal_set handled = 0;
  for (signal_set rest = FROM_OUTSIDE; rest; rest &= rest - 1) handled |= ATOMICALLY(is_handled(ffsll(rest))) ? rest & -rest : 0;
  return handled & (ONLY(SIGINT) | ONLY(SIGTERM)) ? handled : handled | ONLY(SIGINT);
}
