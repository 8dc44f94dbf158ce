/* The attributes of threads and of what they synchronise with. No run depends on a priority. */

enum { IS_SET_UP = 0x5c00, LEAST_STACK = 16384, DEFAULT_STACK = 8 << 20, PAGE = 4096, GREATEST_PRIORITY = 99 };
enum { SCHED_FIFO = 1, SCHED_RR = 2 };

struct attributes {
  int state, priority;
  unsigned char is_detached, is_explicit, policy;
  size_t stack_size, guard_size;
  void *stack;
};

static struct attributes *valid(struct attributes *attributes) {
  if (!__scoopc_is_task())
    __scoopc_require(attributes->state == IS_SET_UP, "the use of attributes that were never initialised, or have been destroyed");
  return attributes;
}
static int choose(unsigned char *option, int choice, int last) {
  if (choice < 0 || choice > last) return EINVAL;
  *option = choice;
  return 0;
}

int sched_get_priority_min(int policy) { return policy == SCHED_FIFO || policy == SCHED_RR; }
int sched_get_priority_max(int policy) { return sched_get_priority_min(policy) * GREATEST_PRIORITY; }

int pthread_attr_init(struct attributes *attributes) {
  *attributes = (struct attributes){IS_SET_UP, .stack_size = DEFAULT_STACK, .guard_size = PAGE};
  return 0;
}
int pthread_attr_destroy(struct attributes *attributes) { return valid(attributes)->state = 0; }
int pthread_attr_setdetachstate(struct attributes *attributes, int state) { return choose(&valid(attributes)->is_detached, state, 1); }
int pthread_attr_getdetachstate(struct attributes *attributes, int *state) { *state = valid(attributes)->is_detached; return 0; }
int pthread_attr_setinheritsched(struct attributes *attributes, int way) { return choose(&valid(attributes)->is_explicit, way, 1); }
int pthread_attr_getinheritsched(struct attributes *attributes, int *way) { *way = valid(attributes)->is_explicit; return 0; }
int pthread_attr_setschedpolicy(struct attributes *attributes, int policy) { return choose(&valid(attributes)->policy, policy, SCHED_RR); }
int pthread_attr_getschedpolicy(struct attributes *attributes, int *policy) { *policy = valid(attributes)->policy; return 0; }
int pthread_attr_setschedparam(struct attributes *attributes, int *priority) {
  int policy = valid(attributes)->policy;
  if (*priority < sched_get_priority_min(policy) || *priority > sched_get_priority_max(policy)) return EINVAL;
  attributes->priority = *priority;
  return 0;
}
int pthread_attr_getschedparam(struct attributes *attributes, int *priority) { *priority = valid(attributes)->priority; return 0; }
int pthread_attr_setscope(struct attributes *attributes, int scope) { return valid(attributes), scope == 0 ? 0 : scope == 1 ? ENOTSUP : EINVAL; }
int pthread_attr_getscope(struct attributes *attributes, int *scope) { return valid(attributes), *scope = 0; }
int pthread_attr_setstacksize(struct attributes *attributes, size_t size) {
  if (size < LEAST_STACK) return EINVAL;
  valid(attributes)->stack_size = size;
  return 0;
}
int pthread_attr_getstacksize(struct attributes *attributes, size_t *size) { *size = valid(attributes)->stack_size; return 0; }
int pthread_attr_setguardsize(struct attributes *attributes, size_t size) { valid(attributes)->guard_size = size; return 0; }
int pthread_attr_getguardsize(struct attributes *attributes, size_t *size) { *size = valid(attributes)->guard_size; return 0; }
int pthread_attr_setstack(struct attributes *attributes, void *stack, size_t size) {
  if (pthread_attr_setstacksize(attributes, size)) return EINVAL;
  attributes->stack = stack;
  return 0;
}
int pthread_attr_getstack(struct attributes *attributes, void **stack, size_t *size) {
  *stack = attributes->stack;
  return pthread_attr_getstacksize(attributes, size);
}
int pthread_attr_setaffinity_np(struct attributes *attributes, size_t size, void *processors) { return valid(attributes), 0; }

/* All the others fit in an `int`. Each has a kind: a mutex's type, a clock, or whom an rwlock prefers. */
struct options { unsigned char kind, is_shared, protocol, ceiling; };

static int reset(struct options *options) { *options = (struct options){0}; return 0; }
static int tell(unsigned char option, int *value) { *value = option; return 0; }

int pthread_mutexattr_init(struct options *options) { return reset(options); }
int pthread_mutexattr_destroy(struct options *options) { return reset(options); }
int pthread_mutexattr_settype(struct options *options, int type) { return choose(&options->kind, type, 3); }
int pthread_mutexattr_gettype(struct options *options, int *type) { return tell(options->kind, type); }
int pthread_mutexattr_setpshared(struct options *options, int is_shared) { return choose(&options->is_shared, is_shared, 1); }
int pthread_mutexattr_getpshared(struct options *options, int *is_shared) { return tell(options->is_shared, is_shared); }
int pthread_mutexattr_setprotocol(struct options *options, int protocol) { return choose(&options->protocol, protocol, 2); }
int pthread_mutexattr_getprotocol(struct options *options, int *protocol) { return tell(options->protocol, protocol); }
int pthread_mutexattr_setprioceiling(struct options *options, int ceiling) {
  return ceiling == 0 ? EINVAL : choose(&options->ceiling, ceiling, GREATEST_PRIORITY);
}
int pthread_mutexattr_getprioceiling(struct options *options, int *ceiling) { return tell(options->ceiling ? options->ceiling : 1, ceiling); }
int pthread_mutexattr_setrobust(struct options *options, int is_robust) {
  if (is_robust && __scoopc_is_proof()) __scoopc_unsupported("a robust mutex");
  return 0;
}

int pthread_condattr_init(struct options *options) { return reset(options); }
int pthread_condattr_destroy(struct options *options) { return reset(options); }
int pthread_condattr_setclock(struct options *options, int clock) { return choose(&options->kind, clock, 1); }
int pthread_condattr_getclock(struct options *options, int *clock) { return tell(options->kind, clock); }
int pthread_condattr_setpshared(struct options *options, int is_shared) { return choose(&options->is_shared, is_shared, 1); }
int pthread_condattr_getpshared(struct options *options, int *is_shared) { return tell(options->is_shared, is_shared); }

int pthread_rwlockattr_init(struct options *options) { return reset(options); }
int pthread_rwlockattr_destroy(struct options *options) { return reset(options); }
int pthread_rwlockattr_setkind_np(struct options *options, int kind) { return choose(&options->kind, kind, 2); }
int pthread_rwlockattr_getkind_np(struct options *options, int *kind) { return tell(options->kind, kind); }
int pthread_rwlockattr_setpshared(struct options *options, int is_shared) { return choose(&options->is_shared, is_shared, 1); }
int pthread_rwlockattr_getpshared(struct options *options, int *is_shared) { return tell(options->is_shared, is_shared); }

int pthread_barrierattr_init(struct options *options) { return reset(options); }
int pthread_barrierattr_destroy(struct options *options) { return reset(options); }
int pthread_barrierattr_setpshared(struct options *options, int is_shared) { return choose(&options->is_shared, is_shared, 1); }
int pthread_barrierattr_getpshared(struct options *options, int *is_shared) { return tell(options->is_shared, is_shared); }
