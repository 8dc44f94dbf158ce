/* Clocks and sleeping. In a run all clocks show the same. A proof holds for all times. */

enum { NANOSECONDS = 1000000000, CLOCK_REALTIME = 0, CLOCK_REALTIME_COARSE = 5 };
enum { LAST_SECOND = sizeof(long) == 4 ? 2100000000 : 9000000000 };

long long __scoopc_now(void) { return __scoopc_clock(0, LAST_SECOND * 1000000000ll, "the clock"); }

/* In a proof this only tells a replay that a deadline may have passed. */
void __scoopc_sleep_until(const long *parts) { __scoopc_sleep(parts[0] * 1000000000ull + parts[1] - __scoopc_now()); }

/* A real time lies decades ahead on a steady clock, so a deadline that is made of one never passes. */
enum { REAL = 1, STEADY = 2 };
static _Thread_local int clocks_read;

static int sort_of(int clock) { return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? REAL : STEADY; }
void __scoopc_deadline_on(int clock) {
  if (__scoopc_is_proof() && sort_of(clock) == STEADY && clocks_read != STEADY)
    __scoopc_unsupported("a deadline on a monotonic clock that may have been taken from the real-time clock");
}

static long seconds_now(void) {
  return __scoopc_is_proof() ? __scoopc_seconds(0, LAST_SECOND, "the seconds of the clock") : __scoopc_now() / NANOSECONDS;
}
static int read_clock(long *parts, long unit) {
  if (__scoopc_is_proof()) {
    parts[0] = seconds_now();
    parts[1] = unit == 1 ? __scoopc_fraction(0, 999999999, "the nanoseconds of the clock") : __scoopc_fraction(0, 999999, "the microseconds of the clock");
  } else {
    long long now = __scoopc_now();
    parts[0] = now / NANOSECONDS;
    parts[1] = now % NANOSECONDS / unit;
  }
  return 0;
}
/* To remember the last reading helps a proof that compares two, and costs one that computes deadlines. */
static void keep_steady(long *parts) {
  static _Thread_local long seconds, nanoseconds;
  if (parts[0] < seconds || (parts[0] == seconds && parts[1] < nanoseconds)) parts[0] = seconds, parts[1] = nanoseconds;
  seconds = parts[0], nanoseconds = parts[1];
}
int clock_gettime(int clock, long *parts) {
  read_clock(parts, 1);
  __scoopc_if_used(__scoopc_deadline_on, clocks_read |= sort_of(clock));
  if (!__scoopc_uses(__scoopc_sleep_until) && sort_of(clock) == STEADY && __scoopc_is_proof()) keep_steady(parts);
  return 0;
}
long time(long *copy) {
  __scoopc_if_used(__scoopc_deadline_on, clocks_read |= REAL);
  long now = seconds_now();
  if (copy) *copy = now;
  return now;
}
long clock(void) { return __scoopc_now() / 1000 & -1ul / 2; }
int gettimeofday(long *parts, void *zone) {
  __scoopc_if_used(__scoopc_deadline_on, clocks_read |= REAL);
  return parts ? read_clock(parts, 1000) : 0;
}
int timespec_get(long *parts, int base) { return clock_gettime(CLOCK_REALTIME, parts) + base; }
double difftime(long end, long start) { return (double)end - start; }

/* Gives the nanoseconds that a signal has left of it. */
static long long sleep_for(unsigned long long time) {
  return __scoopc_if_used(__scoopc_interrupt, __scoopc_sleep_interruptibly(time), (__scoopc_sleep(time), 0));
}
unsigned sleep(unsigned seconds) { return sleep_for(seconds * 1000000000ull) / NANOSECONDS; }
int usleep(unsigned microseconds) { return sleep_for(microseconds * 1000ull) ? __scoopc_fail(EINTR) : 0; }
int nanosleep(unsigned long *parts, long *rest) {
  if (!__scoopc_is_task() && parts[1] >= NANOSECONDS) return __scoopc_fail(EINVAL);
  long long left = sleep_for(parts[0] * 1000000000ull + parts[1]);
  if (!left) return 0;
  if (rest) rest[0] = left / NANOSECONDS, rest[1] = left % NANOSECONDS;
  return __scoopc_fail(EINTR);
}
