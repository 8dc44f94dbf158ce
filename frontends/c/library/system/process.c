/* What a process can learn of itself and of its machine. */

/* The environment. As in glibc, no lock guards it. */

static char *no_variables[1];
char **environ = no_variables;

static char **variable_named(const char *name) {
  __scoopc_assume("The environment starts empty.");
  size_t length = strcspn(name, "=");
  char **variable = environ ? environ : no_variables;
  while (*variable && (strncmp(*variable, name, length) || (*variable)[length] != '=')) variable++;
  return variable;
}
char *getenv(const char *name) {
  char *variable = *variable_named(name);
  return variable ? strchr(variable, '=') + 1 : 0;
}
char *secure_getenv(const char *name) { return getenv(name); }
int putenv(char *text) {
  char **variable = variable_named(text);
  if (!*variable) {
    size_t count = environ ? variable - environ : 0;
    environ = memcpy(calloc(count + 2, sizeof *environ), environ, count * sizeof *environ);
    variable = environ + count;
  }
  *variable = text;
  return 0;
}
int setenv(const char *name, const char *value, int replaces) {
  if (!*name || strchr(name, '=')) return FAIL(EINVAL);
  char *text;
  return !replaces && getenv(name) ? 0 : (asprintf(&text, "%s=%s", name, value), putenv(text));
}
int unsetenv(const char *name) {
  for (char **variable = variable_named(name); *variable; variable++) variable[0] = variable[1];
  return 0;
}

/* Locales. With an empty environment, the user's is "C". */

char *setlocale(int category, const char *name) {
  if (name && !*name) getenv("LANG");
  if (!name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX")) return "C";
  NO_PROOF("a locale other than \"C\"");
  return 0;
}
struct lconv *localeconv(void) {
  static struct lconv conventions = {".", "", "", "", "", "", "", "", "", "", 127, 127, 127, 127, 127, 127, 127, 127};
  return &conventions;
}
char *gettext(const char *text) { return (char *)text; }
char *dgettext(const char *domain, const char *text) { return (char *)text; }
char *dcgettext(const char *domain, const char *text, int category) { return (char *)text; }
char *textdomain(const char *domain) { return (char *)domain; }
char *bindtextdomain(const char *domain, const char *folder) { return (char *)folder; }

/* Further handlers for the end */

struct exit_handler { struct exit_handler *next; void (*run)(void); };
static struct exit_handler *quick_exit_handlers;

int at_quick_exit(void (*run)(void)) {
  BEGIN;
  quick_exit_handlers = memcpy(NEW(struct exit_handler), &(struct exit_handler){quick_exit_handlers, run}, sizeof(struct exit_handler));
  END;
  return 0;
}
void quick_exit(int status) {
  for (struct exit_handler *handler = ATOMICALLY(quick_exit_handlers); handler; handler = handler->next) handler->run();
  _exit(status);
}

/* Processors */

int get_nprocs(void) {
  static int count;
  BEGIN;
  if (!count && __scoopc_is_proof()) count = __scoopc_any(1, 8192, "the number of processors");
  if (!count) count = __scoopc_rarely("whether there is only one processor") ? 1 : 4;
  int known = count;
  END;
  return known;
}
int get_nprocs_conf(void) { return get_nprocs(); }
int sched_getcpu(void) { return __scoopc_any(0, 8191, "the processor that the thread is on") % get_nprocs(); }
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *processors) {
  memset(processors, 0, size);
  for (int processor = MIN(get_nprocs(), 8 * size); processor-- > 0;) CPU_SET_S(processor, size, processors);
  return 0;
}
int sched_setaffinity(pid_t process, size_t size, const cpu_set_t *processors) {
  discard(processors, size);
  if (size && *(const unsigned char *)processors & 1) return 0;
  NO_PROOF("a set of processors that the machine may lack");
  return __sched_cpucount(size, processors) ? 0 : FAIL(EINVAL);
}
int pthread_getaffinity_np(pthread_t name, size_t size, cpu_set_t *processors) { return sched_getaffinity(0, size, processors); }
int pthread_setaffinity_np(pthread_t name, size_t size, const cpu_set_t *processors) { return sched_setaffinity(0, size, processors) ? EINVAL : 0; }
int __sched_cpucount(size_t size, const cpu_set_t *processors) {
  int count = 0;
  for (size_t at = 0; at < size; at++) count += __builtin_popcount(((unsigned char *)processors)[at]);
  return count;
}
cpu_set_t *__sched_cpualloc(size_t count) { return malloc(CPU_ALLOC_SIZE(count)); }
void __sched_cpufree(cpu_set_t *processors) { free(processors); }
int pthread_setconcurrency(int level) { return level < 0 ? EINVAL : 0; }
int pthread_getconcurrency(void) { return 0; }
int nice(int change) { return change; }
int getpriority(__priority_which_t which, id_t who) { return 0; }
int setpriority(__priority_which_t which, id_t who, int priority) { return 0; }

long sysconf(int name) {
  switch (name) {
  case _SC_NPROCESSORS_CONF: case _SC_NPROCESSORS_ONLN: return get_nprocs();
  case _SC_PAGESIZE: return PAGE_BYTES;
  case _SC_PHYS_PAGES: case _SC_AVPHYS_PAGES: NO_PROOF("the size of the machine's memory"); return 1 << 18;
  case _SC_LEVEL1_DCACHE_LINESIZE: return 64;
  case _SC_CLK_TCK: return 100;
  case _SC_OPEN_MAX: case _SC_IOV_MAX: case _SC_THREAD_KEYS_MAX: case _SC_GETPW_R_SIZE_MAX: return 1024;
  case _SC_THREAD_STACK_MIN: return 16384;
  case _SC_SIGSTKSZ: case _SC_MINSIGSTKSZ: return 8192;
  case _SC_HOST_NAME_MAX: return 64;
  case _SC_SEM_VALUE_MAX: return SEM_VALUE_MAX;
  case _SC_SEM_NSEMS_MAX: case _SC_THREAD_THREADS_MAX: return -1;
  case _SC_VERSION: case _SC_THREADS: case _SC_SEMAPHORES: case _SC_TIMERS: case _SC_BARRIERS: case _SC_SPIN_LOCKS:
  case _SC_READER_WRITER_LOCKS: case _SC_TIMEOUTS: case _SC_CLOCK_SELECTION: case _SC_MONOTONIC_CLOCK: case _SC_CPUTIME:
  case _SC_THREAD_CPUTIME: case _SC_MAPPED_FILES: case _SC_PRIORITY_SCHEDULING: case _SC_THREAD_PRIORITY_SCHEDULING:
  case _SC_THREAD_ATTR_STACKADDR: case _SC_THREAD_ATTR_STACKSIZE: case _SC_THREAD_PROCESS_SHARED: case _SC_THREAD_PRIO_INHERIT:
  case _SC_THREAD_PRIO_PROTECT: case _SC_REALTIME_SIGNALS: case _SC_THREAD_SAFE_FUNCTIONS:
    return _POSIX_VERSION;
  }
  __scoopc_unsupported("this name in `sysconf`");
}
long __sysconf(int name) { return sysconf(name); }

int uname(struct utsname *system) {
  NO_PROOF("the name of the system");
  *system = (struct utsname){"Linux", "localhost", "6.1.0", "#1", "x86_64"};
  return 0;
}
#define SPELLING(word) #word
#define TEXT_OF(macro) SPELLING(macro)
const char *gnu_get_libc_version(void) {
  return TEXT_OF(__GLIBC__) "." TEXT_OF(__GLIBC_MINOR__);
}
int getrlimit(__rlimit_resource_t resource, struct rlimit *limit) {
  __scoopc_assume("The limits on resources are the usual ones.");
  rlim_t usual = resource == RLIMIT_STACK ? 8 << 20 : resource == RLIMIT_NOFILE ? MAX_DESCRIPTORS : RLIM_INFINITY;
  *limit = (struct rlimit){usual, resource == RLIMIT_NOFILE ? usual : RLIM_INFINITY};
  return 0;
}
int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit) { return discard(limit, sizeof *limit), 0; }
int getrusage(__rusage_who_t who, struct rusage *usage) {
  *usage = (struct rusage){.ru_maxrss = __scoopc_any(0, 2147483647, "the memory in use")};
  return gettimeofday(&usage->ru_utime, 0);
}

/* Identity */

char *program_invocation_name = "a.out", *program_invocation_short_name = "a.out", *__progname = "a.out";

uid_t getuid(void) { return __scoopc_assume("The user is not root."), 1000; }
uid_t geteuid(void) { return getuid(); }
gid_t getgid(void) { return getuid(); }
gid_t getegid(void) { return getuid(); }
int setuid(uid_t user) { return user == getuid() ? 0 : FAIL(EPERM); }
int seteuid(uid_t user) { return setuid(user); }
int setgid(gid_t group) { return setuid(group); }
pid_t getppid(void) { return 1; }
pid_t gettid(void) { return getpid() + __scoopc_current() - 1; }
struct passwd *getpwuid(uid_t user) { NO_PROOF("the list of users"); return 0; }
struct passwd *getpwnam(const char *name) { return getpwuid(0); }
struct passwd *getpwent(void) { return getpwuid(0); }
int getpwuid_r(uid_t user, struct passwd *entry, char *texts, size_t size, struct passwd **found) { return *found = getpwuid(user), 0; }
void setpwent(void) {}
void endpwent(void) {}

/* The handlers would run only in a `fork`, which has no definition. */
int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) { return 0; }
int prctl(int option, ...) {
  enum { SET_NAME = 15 };
  if (option != SET_NAME) NO_PROOF("this option of `prctl`");
  return 0;
}

long syscall(long number, ...) {
  va_list rest;
  va_start(rest, number);
  if (number == SYS_futex) return futex(rest);
  if (number == SYS_gettid) return gettid();
  if (number == SYS_getpid) return getpid();
  if (number == SYS_sched_yield) return sched_yield();
  if (number == SYS_getrandom) {
    void *bytes = va_arg(rest, void *);
    return getrandom(bytes, va_arg(rest, size_t), 0);
  }
  /* A kernel may lack any other. */
  NO_PROOF("this system call");
  return FAIL(ENOSYS);
}

/* The program is linked once and for all. */
void *dlopen(const char *path, int flags) { NO_PROOF("a library that is loaded at run time"); return 0; }
void *dlsym(void *library, const char *name) { return dlopen(0, 0); }
char *dlerror(void) { return "no library can be loaded"; }

int backtrace(void **places, int most) { return 0; }
char **backtrace_symbols(void *const *places, int count) { return calloc(count + 1, sizeof(char *)); }
void backtrace_symbols_fd(void *const *places, int count, int descriptor) {}
