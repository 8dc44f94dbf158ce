/* Clocks and sleeping. All clocks show the same. A proof holds for all times. */

enum { NANOSECONDS = 1000000000 };

long long __scoopc_now(void) {
  return __scoopc_clock(0, sizeof(long) == 4 ? 2147483647999999999 : 9000000000000000000, "the clock");
}
long time(long *copy) {
  long now = __scoopc_now() / NANOSECONDS;
  if (copy) *copy = now;
  return now;
}
long clock(void) { return __scoopc_now() / 1000 & -1ul / 2; }
static int read_clock(long *parts, long unit) {
  long long now = __scoopc_now();
  parts[0] = now / NANOSECONDS;
  parts[1] = now % NANOSECONDS / unit;
  return 0;
}
int clock_gettime(int clock, long *parts) { return read_clock(parts, 1); }
int gettimeofday(long *parts, void *zone) { return parts ? read_clock(parts, 1000) : 0; }
int timespec_get(long *parts, int base) { return read_clock(parts, 1) + base; }
double difftime(long end, long start) { return (double)end - start; }

/* Gives the nanoseconds that a signal has left of it. */
static long long sleep_for(unsigned long long time) {
  return __scoopc_if_used(__scoopc_interrupt, __scoopc_sleep_interruptibly(time), (__scoopc_sleep(time), 0));
}
unsigned sleep(unsigned seconds) { return sleep_for(seconds * 1000000000ull) / NANOSECONDS; }
int usleep(unsigned microseconds) { return sleep_for(microseconds * 1000ull) ? __scoopc_fail(EINTR) : 0; }
int nanosleep(unsigned long *parts, long *rest) {
  if (!__scoopc_is_proof() && parts[1] >= NANOSECONDS) return __scoopc_fail(EINVAL);
  long long left = sleep_for(parts[0] * 1000000000ull + parts[1]);
  if (!left) return 0;
  if (rest) rest[0] = left / NANOSECONDS, rest[1] = left % NANOSECONDS;
  return __scoopc_fail(EINTR);
}
