/* threads.h, on POSIX threads. */

enum { THRD_BUSY = 1, THRD_ERROR = 2, THRD_TIMEDOUT = 4 };

static void *run_c11_thread(int (*start)(void *), void *argument, struct identity *identity) {
  enter_thread(0, identity);
  long result = start(argument);
  wind_up();
  return (void *)result;
}
int thrd_create(thread *name, int (*start)(void *), void *argument) {
  prepare_start();
  struct identity *identity = new_identity();
  __VERIFIER_atomic_begin();
  *name = name_of(identity, __scoopc_if_used(__scoopc_own_task, spawn_task((routine)start, argument, 0, identity),
                                             __scoopc_spawn(run_c11_thread, start, argument, identity)));
  __VERIFIER_atomic_end();
  return 0;
}
int thrd_join(thread name, int *result) {
  void *given;
  pthread_join(name, &given);
  if (result) *result = (long)given;
  return 0;
}
void thrd_exit(int result) { pthread_exit((void *)(long)result); }
thread thrd_current(void) { return pthread_self(); }
int thrd_equal(thread a, thread b) { return pthread_equal(a, b); }
int thrd_detach(thread name) { return pthread_detach(name); }
void thrd_yield(void) { sched_yield(); }
int thrd_sleep(void *duration, void *left) { return nanosleep(duration, left); }

int mtx_init(struct mutex *mutex, int flags) { return pthread_mutex_init(mutex, &(struct options){flags & RECURSIVE}); }
void mtx_destroy(struct mutex *mutex) { pthread_mutex_destroy(mutex); }
int mtx_lock(struct mutex *mutex) { return pthread_mutex_lock(mutex); }
int mtx_trylock(struct mutex *mutex) { if (pthread_mutex_trylock(mutex)) return THRD_BUSY; return 0; }
int mtx_timedlock(struct mutex *mutex, void *deadline) { if (pthread_mutex_timedlock(mutex, deadline)) return THRD_TIMEDOUT; return 0; }
int mtx_unlock(struct mutex *mutex) { return pthread_mutex_unlock(mutex) ? THRD_ERROR : 0; }

int cnd_init(void *condition) { return pthread_cond_init(condition, 0); }
void cnd_destroy(void *condition) { pthread_cond_destroy(condition); }
int cnd_signal(void *condition) { return pthread_cond_signal(condition); }
int cnd_broadcast(void *condition) { return pthread_cond_broadcast(condition); }
int cnd_wait(void *condition, struct mutex *mutex) { return pthread_cond_wait(condition, mutex) ? THRD_ERROR : 0; }
int cnd_timedwait(void *condition, struct mutex *mutex, void *deadline) {
  return pthread_cond_timedwait(condition, mutex, deadline) ? THRD_TIMEDOUT : 0;
}

void call_once(unsigned *state, void (*run)(void)) { pthread_once(state, run); }
int tss_create(unsigned *key, void (*destructor)(void *)) { return pthread_key_create(key, destructor) ? THRD_ERROR : 0; }
void tss_delete(unsigned key) { pthread_key_delete(key); }
void *tss_get(unsigned key) { return pthread_getspecific(key); }
int tss_set(unsigned key, void *value) { return pthread_setspecific(key, value); }
