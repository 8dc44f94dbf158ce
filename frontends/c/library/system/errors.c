/* The functions that print errors. */

char *strerror_r(int error, char *buffer, size_t size) { return strerror(error); }
int __xpg_strerror_r(int error, char *buffer, size_t size) { return snprintf(buffer, size, "%s", strerror(error)) < size ? 0 : ERANGE; }
char *strsignal(int signal) {
  static char *const texts[FIRST_QUEUED_SIGNAL] = {
      0, "Hangup", "Interrupt", "Quit", "Illegal instruction", "Trace/breakpoint trap", "Aborted", "Bus error", "Floating point exception",
      "Killed", "User defined signal 1", "Segmentation fault", "User defined signal 2", "Broken pipe", "Alarm clock", "Terminated",
      "Stack fault", "Child exited", "Continued", "Stopped (signal)", "Stopped", "Stopped (tty input)", "Stopped (tty output)",
      "Urgent I/O condition", "CPU time limit exceeded", "File size limit exceeded", "Virtual timer expired", "Profiling timer expired",
      "Window changed", "I/O possible", "Power failure", "Bad system call"};
  static _Thread_local char text[32];
  if (signal > 0 && signal < COUNT(texts)) return texts[signal];
  _Bool is_real_time = signal >= SIGRTMIN && signal <= SIGRTMAX;
  snprintf(text, sizeof text, "%s signal %d", is_real_time ? "Real-time" : "Unknown", is_real_time ? signal - SIGRTMIN : signal);
  return text;
}
void psignal(int signal, const char *text) { fprintf(stderr, "%s%s%s\n", text ? text : "", text && *text ? ": " : "", strsignal(signal)); }

/* Adds the text of the error, unless that is -1. */
static void complain(int error, const char *format, va_list rest) {
  fprintf(stderr, "%s: ", program_invocation_short_name);
  if (format) vfprintf(stderr, format, rest);
  if (error >= 0) fprintf(stderr, "%s%s", format ? ": " : "", strerror(error));
  fputc('\n', stderr);
}
void vwarn(const char *format, va_list rest) { complain(errno, format, rest); }
void vwarnx(const char *format, va_list rest) { complain(-1, format, rest); }
void verr(int status, const char *format, va_list rest) { vwarn(format, rest), exit(status); }
void verrx(int status, const char *format, va_list rest) { vwarnx(format, rest), exit(status); }
void warn(const char *format, ...) { va_list rest; va_start(rest, format); vwarn(format, rest); }
void warnx(const char *format, ...) { va_list rest; va_start(rest, format); vwarnx(format, rest); }
void err(int status, const char *format, ...) { va_list rest; va_start(rest, format); verr(status, format, rest); }
void errx(int status, const char *format, ...) { va_list rest; va_start(rest, format); verrx(status, format, rest); }
void error(int status, int number, const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  complain(number ? number : -1, format, rest);
  if (status) exit(status);
}

/* The log gets nothing, though its arguments are read. */
void vsyslog(int priority, const char *format, va_list rest) { vsnprintf(0, 0, format, rest); }
void syslog(int priority, const char *format, ...) { va_list rest; va_start(rest, format); vsyslog(priority, format, rest); }
void openlog(const char *name, int options, int facility) {}
void closelog(void) {}
int setlogmask(int mask) { return 255; }
