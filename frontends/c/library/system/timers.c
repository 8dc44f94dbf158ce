/* Alarms, POSIX timers and `timerfd`. Each setting has a thread, which ends when it finds another setting.
   In a proof a timer expires at any moment. */

struct setting { long long delay, interval, start; };

/* The setting is used in atomic regions. It expires into the file, if it has one, and else by the event. */
struct timer { struct setting *setting; struct sigevent event; struct file *file; clockid_t clock; };

static void *call_back(void *timer) {
  struct sigevent *event = &((struct timer *)timer)->event;
  return event->sigev_notify_function(event->sigev_value), (void *)0;
}
static int start_callback(struct timer *timer) {
  pthread_t name;
  return pthread_create(&name, 0, call_back, timer), pthread_detach(name);
}

static void *tick(struct timer *timer, struct setting *setting) {
  __scoopc_start_thread();
  for (long long delay = setting->delay; delay;) {
    __scoopc_sleep(delay);
    BEGIN;
    _Bool is_set = timer->setting == setting;
    if (is_set && timer->file) timer->file->count++, NOTE_EDGE(timer->file, POLLIN);
    else if (is_set && timer->event.sigev_notify == SIGEV_SIGNAL)
      IF_USED(allow_signals_anywhere, post_signal(0, timer->event.sigev_signo, SI_TIMER, timer->event.sigev_value));
    delay = is_set ? setting->interval : 0;
    if (is_set && !delay) timer->setting = 0;
    END;
    if (is_set && timer->event.sigev_notify == SIGEV_THREAD) IF_USED(timer_create, start_callback(timer));
  }
  __scoopc_end_thread();
  return 0;
}

static struct timespec timespec_of(long long time) { return (struct timespec){time / SECOND, time % SECOND}; }
static long long nanoseconds_in(const struct timeval *time) { return nanoseconds_of(&(struct timespec){time->tv_sec, time->tv_usec * 1000}); }

static int tell_setting(struct setting *setting, struct itimerspec *told) {
  *told = (struct itimerspec){0};
  if (!setting) return 0;
  long long passed = __scoopc_is_proof() ? __scoopc_any(0, NEVER, "the time since a timer was set") : __scoopc_now() - setting->start;
  long long left = passed < setting->delay ? setting->delay - passed : setting->interval ? setting->interval - (passed - setting->delay) % setting->interval : 1000;
  *told = (struct itimerspec){timespec_of(setting->interval), timespec_of(left)};
  return 0;
}

static int set_timer(struct timer *timer, _Bool is_absolute, const struct itimerspec *new, struct itimerspec *old) {
  if (is_absolute) __scoopc_deadline_on(timer->clock);
  long long now = __scoopc_is_proof() ? 0 : __scoopc_now(), time = is_absolute && __scoopc_is_proof() ? new->it_value.tv_sec || new->it_value.tv_nsec : nanoseconds_of(&new->it_value);
  struct setting *setting = time ? NEW(struct setting) : 0;
  if (setting) *setting = (struct setting){!is_absolute ? time : time > now ? time - now : 1, nanoseconds_of(&new->it_interval), now};
  BEGIN;
  struct setting *before = timer->setting;
  timer->setting = setting;
  if (timer->file) timer->file->count = 0;
  END;
  if (setting) __scoopc_spawn(tick, timer, setting);
  return old ? tell_setting(before, old) : 0;
}

int setitimer(int which, const struct itimerval *new, struct itimerval *old) {
  static struct timer timers[] = {[ITIMER_REAL].event.sigev_signo = SIGALRM, [ITIMER_VIRTUAL].event.sigev_signo = SIGVTALRM, [ITIMER_PROF].event.sigev_signo = SIGPROF};
  allow_signals_anywhere();
  struct itimerspec before, setting = {timespec_of(nanoseconds_in(&new->it_interval)), timespec_of(nanoseconds_in(&new->it_value))};
  set_timer(&timers[which], 0, &setting, old ? &before : 0);
  if (old) *old = (struct itimerval){{before.it_interval.tv_sec, before.it_interval.tv_nsec / 1000}, {before.it_value.tv_sec, before.it_value.tv_nsec / 1000}};
  return 0;
}
unsigned alarm(unsigned seconds) {
  struct itimerval setting = {.it_value = {seconds}};
  setitimer(ITIMER_REAL, &setting, &setting);
  return setting.it_value.tv_sec + (setting.it_value.tv_usec > 0);
}
useconds_t ualarm(useconds_t delay, useconds_t interval) {
  if (delay >= 1000000 || interval >= 1000000) return FAIL(EINVAL);
  struct itimerval setting = {{0, interval}, {0, delay}};
  setitimer(ITIMER_REAL, &setting, &setting);
  return setting.it_value.tv_sec * 1000000 + setting.it_value.tv_usec;
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *made) {
  allow_signals_anywhere();
  struct timer *timer = *made = NEW(struct timer);
  timer->clock = clock;
  timer->event = event ? *event : (struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
  if (timer->event.sigev_notify == SIGEV_THREAD_ID) __scoopc_unsupported("a timer that signals one thread");
  return 0;
}
int timer_settime(timer_t timer, int flags, const struct itimerspec *new, struct itimerspec *old) { return set_timer(timer, flags & TIMER_ABSTIME, new, old); }
int timer_gettime(timer_t timer, struct itimerspec *told) { return tell_setting(ATOMICALLY(((struct timer *)timer)->setting), told); }
int timer_getoverrun(timer_t timer) {
  return __scoopc_rarely("whether the timer has overrun") ? __scoopc_any(1, 2147483647, "the overruns of a timer") : 0;
}
int timer_delete(timer_t timer) { return set_timer(timer, 0, &(struct itimerspec){0}, 0); }

int timerfd_create(clockid_t clock, int flags) {
  struct file *file = new_counter(flags);
  file->timer = NEW(struct timer);
  file->timer->file = file;
  file->timer->clock = clock;
  return install(file, 0);
}
int timerfd_settime(int descriptor, int flags, const struct itimerspec *new, struct itimerspec *old) {
  struct file *file = file_of(descriptor);
  return !file ? -1 : file->timer ? set_timer(file->timer, flags & TFD_TIMER_ABSTIME, new, old) : FAIL(EINVAL);
}
