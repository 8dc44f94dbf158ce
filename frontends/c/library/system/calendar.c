/* Dates and times of day, and the resolution of clocks. */

enum { DAY = 86400, DAYS_IN_400_YEARS = 146097, THURSDAY = 4 };

static const char *const day_names[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
static const char *const month_names[] = {"January", "February", "March",     "April",   "May",      "June",
                                          "July",    "August",   "September", "October", "November", "December"};

static long long floored(long long dividend, int divisor) { return dividend / divisor - (dividend % divisor < 0); }

/* The days from 1970 to the start of a month, which counts from January 1900. */
static long long days_before(long long months) {
  /* In a year that starts in March, the leap day comes last. */
  long long year = 1900 + floored(months - 2, 12), month = months - 2 - (year - 1900) * 12;
  return 365 * year + floored(year, 4) - floored(year, 100) + floored(year, 400) + (153 * month + 2) / 5 - 719468;
}

struct tm *gmtime_r(const time_t *time, struct tm *date) {
  long long days = floored(*time, DAY), seconds = *time - days * DAY, months = floored(days * 4800, DAYS_IN_400_YEARS) + 70 * 12 + 1;
  /* That guess is at most 2 too large. */
  months -= days_before(months) > days;
  months -= days_before(months) > days;
  long long year = floored(months, 12);
  *date = (struct tm){seconds % 60, seconds / 60 % 60, seconds / 3600, days - days_before(months) + 1, months - 12 * year, year,
                      days + THURSDAY - 7 * floored(days + THURSDAY, 7), days - days_before(12 * year), .tm_zone = "UTC"};
  return date;
}
time_t timegm(struct tm *date) {
  time_t time = (days_before(12ll * date->tm_year + date->tm_mon) + date->tm_mday - 1) * DAY + 3600ll * date->tm_hour + 60ll * date->tm_min + date->tm_sec;
  gmtime_r(&time, date);
  return time;
}

long timezone;
int daylight;
char *tzname[2] = {"UTC", "UTC"};

void tzset(void) { __scoopc_assume("The time zone is UTC."); }
struct tm *localtime_r(const time_t *time, struct tm *date) { return tzset(), gmtime_r(time, date); }
time_t mktime(struct tm *date) { return tzset(), timegm(date); }

static struct tm shared_date;
struct tm *gmtime(const time_t *time) { return gmtime_r(time, &shared_date); }
struct tm *localtime(const time_t *time) { return localtime_r(time, &shared_date); }

/* The format that a conversion stands for, if it has several parts. */
static const char *parts_of(char conversion) {
  switch (conversion) {
  case 'c': return "%a %b %e %T %Y";
  case 'D': case 'x': return "%m/%d/%y";
  case 'F': return "%Y-%m-%d";
  case 'r': return "%I:%M:%S %p";
  case 'R': return "%H:%M";
  case 'T': case 'X': return "%H:%M:%S";
  default: return 0;
  }
}

static int format_part(char *text, size_t size, char conversion, const struct tm *date) {
  if (parts_of(conversion)) return strftime(text, size, parts_of(conversion), date);
  switch (conversion) {
  case 'a': case 'A': return snprintf(text, size, conversion == 'a' ? "%.3s" : "%s", day_names[date->tm_wday]);
  case 'b': case 'h': case 'B': return snprintf(text, size, conversion == 'B' ? "%s" : "%.3s", month_names[date->tm_mon]);
  case 'd': case 'e': return snprintf(text, size, conversion == 'd' ? "%02d" : "%2d", date->tm_mday);
  case 'H': return snprintf(text, size, "%02d", date->tm_hour);
  case 'I': return snprintf(text, size, "%02d", (date->tm_hour + 11) % 12 + 1);
  case 'j': return snprintf(text, size, "%03d", date->tm_yday + 1);
  case 'm': return snprintf(text, size, "%02d", date->tm_mon + 1);
  case 'M': return snprintf(text, size, "%02d", date->tm_min);
  case 'p': return snprintf(text, size, date->tm_hour < 12 ? "AM" : "PM");
  case 's': return snprintf(text, size, "%ld", (long)timegm((struct tm[]){*date}));
  case 'S': return snprintf(text, size, "%02d", date->tm_sec);
  case 'u': case 'w': return snprintf(text, size, "%d", conversion == 'u' && !date->tm_wday ? 7 : date->tm_wday);
  case 'y': return snprintf(text, size, "%02d", date->tm_year % 100);
  case 'Y': return snprintf(text, size, "%d", 1900 + date->tm_year);
  case 'z': return snprintf(text, size, "+0000");
  case 'Z': return snprintf(text, size, "UTC");
  case 'n': case 't': case '%': return snprintf(text, size, "%c", conversion == 'n' ? '\n' : conversion == 't' ? '\t' : '%');
  }
  __scoopc_unsupported("this conversion in `strftime`");
}

size_t strftime(char *text, size_t size, const char *format, const struct tm *date) {
  size_t length = 0;
  for (; *format && length < size; format++) {
    int count = *format == '%' ? format_part(text + length, size - length, *++format, date) : (text[length] = *format, 1);
    length += count ? count : size;
  }
  return length < size ? text[length] = 0, length : 0;
}

enum { DATE_BYTES = 26 };
static char shared_text[DATE_BYTES];

char *asctime_r(const struct tm *date, char *text) { return strftime(text, DATE_BYTES, "%c\n", date) ? text : 0; }
char *asctime(const struct tm *date) { return asctime_r(date, shared_text); }
char *ctime_r(const time_t *time, char *text) { return asctime_r(localtime_r(time, &(struct tm){0}), text); }
char *ctime(const time_t *time) { return asctime(localtime(time)); }

int clock_getres(clockid_t clock, struct timespec *resolution) {
  if (resolution) *resolution = (struct timespec){0, 1};
  return 0;
}
int clock_getcpuclockid(pid_t process, clockid_t *clock) { return *clock = CLOCK_PROCESS_CPUTIME_ID, 0; }
int pthread_getcpuclockid(pthread_t name, clockid_t *clock) { return *clock = CLOCK_THREAD_CPUTIME_ID, 0; }
clock_t times(clock_t parts[4]) {
  clock_t ticks = clock() / 10000;
  if (parts) parts[0] = ticks, parts[1] = parts[2] = parts[3] = 0;
  return ticks;
}
