/* The texts of errors, and the functions that print them. */

char *strerror(int error) {
  switch (error) {
  case 0: return "Success";
  case EPERM: return "Operation not permitted";
  case ENOENT: return "No such file or directory";
  case ESRCH: return "No such process";
  case EINTR: return "Interrupted system call";
  case EIO: return "Input/output error";
  case EBADF: return "Bad file descriptor";
  case EAGAIN: return "Resource temporarily unavailable";
  case ENOMEM: return "Cannot allocate memory";
  case EACCES: return "Permission denied";
  case EBUSY: return "Device or resource busy";
  case EEXIST: return "File exists";
  case ENOTDIR: return "Not a directory";
  case EISDIR: return "Is a directory";
  case EINVAL: return "Invalid argument";
  case EPIPE: return "Broken pipe";
  case ERANGE: return "Numerical result out of range";
  case EDEADLK: return "Resource deadlock avoided";
  case ENOSYS: return "Function not implemented";
  case EADDRINUSE: return "Address already in use";
  case ECONNRESET: return "Connection reset by peer";
  case ETIMEDOUT: return "Connection timed out";
  case ECONNREFUSED: return "Connection refused";
  default: return "Unknown error";
  }
}
char *strerror_r(int error, char *buffer, size_t size) { return strerror(error); }
int __xpg_strerror_r(int error, char *buffer, size_t size) { return snprintf(buffer, size, "%s", strerror(error)) < size ? 0 : ERANGE; }
char *strsignal(int signal) { return "Signal"; }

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
void vsyslog(int priority, const char *format, va_list rest) { (void)strerror(0), vsnprintf(0, 0, format, rest); }
void syslog(int priority, const char *format, ...) { va_list rest; va_start(rest, format); vsyslog(priority, format, rest); }
void openlog(const char *name, int options, int facility) {}
void closelog(void) {}
int setlogmask(int mask) { return 255; }
