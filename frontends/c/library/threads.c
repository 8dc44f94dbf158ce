/* The lives of threads, and their keys.

   The files in this folder read no header, so that their functions suit any declarations. Numbers and
   layouts are those of glibc on Linux. `__scoopc_if_used(symbol, a, b)` compiles `a` if the program
   uses that symbol of the library, and otherwise `b` or 0. So a program pays only for what it uses. */

typedef unsigned long size_t;
typedef unsigned long thread;
typedef void *(*routine)(void *);

enum { EPERM = 1, EINTR = 4, EAGAIN = 11, ENOMEM = 12, EBUSY = 16, EINVAL = 22, ERANGE = 34, EDEADLK = 35, ENOTSUP = 95, ETIMEDOUT = 110 };
enum { RELAXED = 0, ACQUIRE = 2, ACQ_REL = 4 };

static _Thread_local int last_error;
int *__errno_location(void) { return &last_error; }
int __scoopc_fail(int error) {
  __scoopc_if_used(__errno_location, last_error = error);
  return -1;
}

/* False in a single run, which has one layout of memory and a clock that goes forward. */
_Bool __scoopc_is_proof(void) { return __scoopc_any_layout(1, 1, "whether the run is a proof's"); }

/* Keys */

enum { MAX_KEYS = 1024, DESTRUCTOR_ROUNDS = 4 };
static _Atomic unsigned key_count;
static void (*_Atomic destructors[MAX_KEYS])(void *);
static _Bool is_created[MAX_KEYS];
static _Thread_local void *specific[MAX_KEYS];
/* The thread has set no key from this one on. */
static _Thread_local unsigned unset_key;

int pthread_key_create(unsigned *key, void (*destructor)(void *)) {
  unsigned fresh = key_count++;
  if (fresh >= MAX_KEYS) {
    __scoopc_if_used(pthread_key_delete, __scoopc_unsupported("more than 1,024 calls of `pthread_key_create`"));
    return EAGAIN;
  }
  destructors[fresh] = destructor;
  is_created[fresh] = 1;
  *key = fresh;
  return 0;
}
static unsigned living(unsigned key) {
  if (!__scoopc_is_task()) __scoopc_require(key < MAX_KEYS && is_created[key], "the use of a key that was never created, or has been deleted");
  return key;
}
int pthread_key_delete(unsigned key) {
  destructors[living(key)] = 0;
  is_created[key] = 0;
  return 0;
}
void *pthread_getspecific(unsigned key) { return specific[living(key)]; }
int pthread_setspecific(unsigned key, void *value) {
  specific[living(key)] = value;
  if (key >= unset_key) unset_key = key + 1;
  return 0;
}

static void run_destructors(void) {
  _Bool has_run = 1;
  for (int round = 0; has_run && round < DESTRUCTOR_ROUNDS; round++) {
    has_run = 0;
    for (unsigned key = 0; key < unset_key; key++) {
      void *value = specific[key];
      void (*destructor)(void *) = value ? destructors[key] : 0;
      if (destructor) {
        specific[key] = 0;
        destructor(value);
        has_run = 1;
      }
    }
  }
}

/* Cleanup handlers, which the compiler takes out of glibc's macros */

struct cleanup { void (*run)(void *); void *argument; struct cleanup *outer; };
/* It also keeps the type of cancellation that is to come back. */
struct deferring_cleanup { struct cleanup cleanup; int type; };
static _Thread_local struct cleanup *cleanups;

void __scoopc_push_cleanup(struct cleanup *inner, void (*run)(void *), void *argument) {
  *inner = (struct cleanup){run, argument, cleanups};
  cleanups = inner;
}
void __pthread_unregister_cancel(struct cleanup *inner) { cleanups = inner->outer; }
void __scoopc_defer_and_push_cleanup(struct deferring_cleanup *inner, void (*run)(void *), void *argument) {
  __scoopc_if_used(pthread_cancel, pthread_setcanceltype(0, &inner->type));
  __scoopc_push_cleanup(&inner->cleanup, run, argument);
}
void __pthread_unregister_cancel_restore(struct deferring_cleanup *inner) {
  __pthread_unregister_cancel(&inner->cleanup);
  __scoopc_if_used(pthread_cancel, pthread_setcanceltype(inner->type, 0));
}
void __pthread_unwind_next(void *unreached) {}
static void run_cleanups(void) {
  for (struct cleanup *inner; (inner = cleanups);) {
    cleanups = inner->outer;
    inner->run(inner->argument);
  }
}

/* Names. The engines number threads from 1, and to most programs that number is the name. One that compares names, or
   computes with one, gets real names: as in glibc they are addresses, and are given again. A run has them a default
   stack apart. A proof must hold for any. */

enum { MAX_NAMES = 8192 };
static const thread FIRST_NAME = sizeof(thread) == 8 ? (thread)0x7ffff7dcf6c0 : 0xf7dcfb40;
static const thread NAME_DISTANCE = sizeof(thread) == 8 ? 0x801000 : 0x1000;
/* All accesses are relaxed, since they must not order the program's threads. */
static struct identity { _Alignas(64) unsigned number; _Bool is_free; } identities[MAX_NAMES] = {{1}};
static unsigned last_identity, free_identities;
static _Thread_local struct identity *own_identity = identities;

thread __scoopc_real_name(struct identity *identity) {
  return __scoopc_is_proof() ? (thread)identity : FIRST_NAME - (identity - identities) * NAME_DISTANCE;
}
static struct identity *identity_named(thread name) {
  thread index = __scoopc_is_proof() ? (name - (thread)identities) / sizeof *identities : (FIRST_NAME - name) / NAME_DISTANCE;
  __scoopc_require(index < MAX_NAMES, "the use of the name of a thread that was never started, or is gone");
  return &identities[index];
}
static struct identity *take_identity(void) {
  unsigned chosen = 0, free = __atomic_load_n(&free_identities, RELAXED);
  /* Any one name may stay free for ever, so that a later use of it is found. */
  _Bool is_fresh = !free || free == 1 && __scoopc_rarely("whether a new thread passes over the name that is free");
  unsigned last = is_fresh ? 0 : __atomic_load_n(&last_identity, RELAXED);
  for (unsigned index = 1; index <= last && index < MAX_NAMES; index++)
    if (__atomic_load_n(&identities[index].is_free, RELAXED) && (!chosen || __scoopc_rarely("whether a new thread gets another name that is free")))
      chosen = index;
  if (chosen && __atomic_exchange_n(&identities[chosen].is_free, 0, RELAXED)) __atomic_fetch_sub(&free_identities, 1, RELAXED);
  else chosen = __atomic_add_fetch(&last_identity, 1, RELAXED);
  if (chosen >= MAX_NAMES) __scoopc_unsupported("more than 8,191 threads at a time whose names the program looks at");
  return &identities[chosen];
}
static void free_identity(struct identity *identity) {
  if (!__atomic_exchange_n(&identity->is_free, 1, RELAXED)) __atomic_fetch_add(&free_identities, 1, RELAXED);
}
/* The thread and its parent both do this, since either may be the first to pass the name on. */
static thread bind_identity(struct identity *identity, unsigned number) {
  __atomic_store_n(&identity->number, number, RELAXED);
  return __scoopc_real_name(identity);
}

static struct identity *new_identity(void) { return __scoopc_if_used(__scoopc_real_name, take_identity()); }
static thread name_of(struct identity *identity, unsigned number) {
  return __scoopc_if_used(__scoopc_real_name, bind_identity(identity, number), number);
}
unsigned __scoopc_number_of(thread name) {
  return __scoopc_if_used(__scoopc_real_name, __atomic_load_n(&identity_named(name)->number, RELAXED), name);
}
void __scoopc_retire_name(thread name) { __scoopc_if_used(__scoopc_real_name, free_identity(identity_named(name))); }
thread pthread_self(void) { return __scoopc_if_used(__scoopc_real_name, __scoopc_real_name(own_identity), __scoopc_current()); }
int pthread_equal(thread a, thread b) {
  __builtin_choose_expr(__scoopc_is_task(), 0, __scoopc_real_name(identities));
  return a == b;
}

/* Threads */

/* They are counted only if the last one to end may have handlers of `atexit` to run. */
static _Atomic int living_threads = 1;
static void count_threads(int change) {
  if (__scoopc_if_used(pthread_exit, (living_threads += change) == 0)) exit(0);
}

/* Whether the caller has started more threads than it has joined, and whether any but the first has started one. */
static _Thread_local int unjoined_threads;
static _Atomic _Bool has_grandchildren;
/* Whether `rand` follows its seed. */
static _Thread_local _Bool is_seeded;

static _Bool is_only_thread(void) { return __scoopc_current() == 1 && !unjoined_threads && !has_grandchildren; }
static void count_child(void) {
  if (__scoopc_current() != 1) has_grandchildren = 1;
  unjoined_threads++;
  is_seeded = 0;
}
static void prepare_start(void) {
  __scoopc_if_used(atexit, count_threads(1));
  __scoopc_if_used(__scoopc_seed, count_child());
}

/* Counted only if the program may have robust mutexes. */
static _Thread_local int held_mutexes;

static void wind_up(void) {
  __scoopc_if_used(pthread_key_create, run_destructors());
  if (__scoopc_if_used(pthread_mutexattr_setrobust, held_mutexes > 0)) __scoopc_unsupported("the end of a thread that holds a mutex which may be robust");
  __scoopc_if_used(atexit, count_threads(-1));
  __scoopc_if_used(__scoopc_own_task, __scoopc_leave_task());
  __scoopc_end_thread();
}

/* The size is passed as an address, and only if the program sets any. */
static void *stack_size_in(struct attributes *attributes) {
  return __scoopc_uses(pthread_attr_setstacksize) && __scoopc_is_native() && attributes ? (void *)attributes->stack_size : 0;
}
static void enter_thread(void *stack_size, struct identity *identity) {
  __scoopc_start_thread();
  __scoopc_if_used(__scoopc_real_name, bind_identity(own_identity = identity, __scoopc_current()));
  __scoopc_if_used(pthread_attr_setstacksize, stack_size ? __scoopc_limit_stack((size_t)stack_size) : (void)0);
}

static void *run_thread(routine start, void *argument, void *stack_size, struct identity *identity) {
  enter_thread(stack_size, identity);
  void *result = start(argument);
  wind_up();
  return result;
}

static void *run_task(routine start, void *argument, void *stack_size, struct identity *identity, void *task) {
  enter_thread(stack_size, identity);
  __scoopc_enter_task(task);
  void *result = start(argument);
  wind_up();
  return result;
}

static unsigned spawn_task(routine start, void *argument, struct attributes *attributes, struct identity *identity) {
  void *task = attributes ? __scoopc_new_task(attributes->is_detached, attributes->is_explicit, attributes->policy, attributes->priority)
                          : __scoopc_new_task(0, 0, 0, 0);
  unsigned number = __scoopc_spawn(run_task, start, argument, stack_size_in(attributes), identity, task);
  __scoopc_number_task(task, number);
  return number;
}

int pthread_create(thread *name, struct attributes *attributes, routine start, void *argument) {
  if (!__scoopc_is_task() && attributes) valid(attributes);
  if (__scoopc_uses(pthread_attr_setstack) && attributes && attributes->stack && __scoopc_is_proof())
    __scoopc_unsupported("a thread on a stack of the program's");
  prepare_start();
  struct identity *identity = new_identity();
  /* POSIX lets the thread run before its name is stored. SV-COMP does not. */
  if (__scoopc_is_task()) __VERIFIER_atomic_begin();
  *name = name_of(identity, __scoopc_if_used(__scoopc_own_task, spawn_task(start, argument, attributes, identity),
                                             __scoopc_spawn(run_thread, start, argument, stack_size_in(attributes), identity)));
  if (__scoopc_is_task()) __VERIFIER_atomic_end();
  return 0;
}

thread __scoopc_start_entry(routine start) {
  thread name;
  pthread_create(&name, 0, start, 0);
  return name;
}

int pthread_join(thread name, void **result) {
  if (__scoopc_uses(pthread_self, __scoopc_own_task) && !__scoopc_is_task() && __scoopc_number_of(name) == __scoopc_current()) return EDEADLK;
  /* Only a task tells that its thread is detached. */
  __builtin_choose_expr(!__scoopc_is_task() && __scoopc_uses(pthread_detach, pthread_attr_setdetachstate), __scoopc_own_task(), 0);
  __scoopc_if_used(__scoopc_own_task, __scoopc_join_task(name));
  void *given = __scoopc_join(__scoopc_number_of(name));
  __scoopc_if_used(__scoopc_real_name, __scoopc_retire_name(name));
  __scoopc_if_used(__scoopc_seed, unjoined_threads--);
  if (result) *result = given;
  return 0;
}
int pthread_detach(thread name) { return __scoopc_if_used(__scoopc_own_task, __scoopc_detach_task(name)); }
void pthread_exit(void *result) {
  __scoopc_if_used(pthread_cancel, pthread_setcancelstate(1, 0));
  __scoopc_if_used(__scoopc_push_cleanup, run_cleanups());
  wind_up();
  __scoopc_exit(result);
}
int pthread_setname_np(thread name, const char *label) {
  if (strlen(label) > 15) return ERANGE;
  __scoopc_require(name != 0, "the naming of a thread that has not been started");
  return __scoopc_if_used(pthread_getname_np, __scoopc_label_task(name, label));
}
int sched_yield(void) {
  __scoopc_if_used(__scoopc_poll, __scoopc_take_interruptions(0));
  __scoopc_sleep(0);
  return 0;
}
int pthread_yield(void) { return sched_yield(); }
