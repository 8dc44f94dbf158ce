/* Clocks and sleeping. In a run all clocks show the same. A proof holds for all times. */

enum { NANOSECONDS = 1000000000, CLOCK_REALTIME = 0, CLOCK_REALTIME_COARSE = 5, CLOCK_REALTIME_ALARM = 8, CLOCK_TAI = 11 };
enum { LAST_SECOND = sizeof(long) == 4 ? 2100000000 : 9000000000 };

long long __scoopc_now(void) { return __scoopc_clock(0, LAST_SECOND * 1000000000ll, "the clock"); }

/* In a proof this only tells a replay that a deadline may have passed. */
void __scoopc_sleep_until(const long *parts) { __scoopc_sleep(parts[0] * 1000000000ull + parts[1] - __scoopc_now()); }

static _Bool is_steady(int clock) {
  return clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE && clock != CLOCK_REALTIME_ALARM && clock != CLOCK_TAI;
}

/* A real time lies decades ahead on a steady clock, so a deadline that is made of one never passes.
   The shared flag hides no race, since a run that finds it set goes no further. */
static _Atomic _Bool has_read_real_time;
static _Thread_local _Bool has_read_steady_time;

static void note_reading(int clock) {
  if (is_steady(clock)) has_read_steady_time = 1;
  else if (__scoopc_is_proof()) has_read_real_time = 1;
}
void __scoopc_deadline_on(int clock) {
  if (__scoopc_is_proof() && is_steady(clock) && (has_read_real_time || !has_read_steady_time))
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
  __scoopc_if_used(__scoopc_deadline_on, note_reading(clock));
  if (!__scoopc_uses(__scoopc_sleep_until) && is_steady(clock) && __scoopc_is_proof()) keep_steady(parts);
  return 0;
}
long time(long *copy) {
  __scoopc_if_used(__scoopc_deadline_on, note_reading(CLOCK_REALTIME));
  long now = seconds_now();
  if (copy) *copy = now;
  return now;
}
long clock(void) { return __scoopc_now() / 1000 & -1ul / 2; }
int gettimeofday(long *parts, void *zone) {
  __scoopc_if_used(__scoopc_deadline_on, note_reading(CLOCK_REALTIME));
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
