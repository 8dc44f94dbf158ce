// check: -D SET=1 => safe
// check: -D SET=0 => deadlock
// says: spinning
// check: -D SET=0 -D WAIT=by_goto => deadlock
// check: -D SET=0 -D WAIT=by_exit => deadlock
// check: -D SET=0 -D WAIT=with_deadlines => deadlock
// check: -D SET=0 -D WAIT=under_own_lock => deadlock
// check: -D SET=0 -D WAIT=within_endless_loop => deadlock
// check: -D SET=1 -D WAIT=by_goto => safe
// check: -D SET=1 -D WAIT=by_exit => safe
// check: -D SET=1 -D WAIT=with_deadlines => safe
// check: -D SET=1 -D WAIT=under_own_lock => safe
// check: -D SET=0 -D WAIT=without_exit => safe
// check: -D SET=0 --skip deadlock => safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef WAIT
#define WAIT plainly
#endif

static atomic_int flag, own_lock;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void plainly(void) { while (!flag) {} }
static void by_goto(void) {
again:
  if (!flag) goto again;
}
static void leave_if_set(void) { if (flag) pthread_exit(0); }
static void by_exit(void) { for (;;) leave_if_set(); }
static void with_deadlines(void) {
  pthread_mutex_lock(&mutex);
  while (!flag) pthread_cond_timedwait(&never, &mutex, &(struct timespec){1});
  pthread_mutex_unlock(&mutex);
}
static void under_own_lock(void) {
  for (int seen = 0; !seen; usleep(10)) {
    while (atomic_exchange(&own_lock, 1)) {}
    seen = flag;
    own_lock = 0;
  }
}
static void within_endless_loop(void) { for (;;) plainly(); }
/* To fail is no way out. */
static void without_exit(void) {
  for (;;) {
    assert(flag < 2);
    if (flag > 2) exit(1);
  }
}

static void *waiter(void *unused) { WAIT(); return 0; }

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, waiter, 0);
  flag = SET;
  pthread_exit(0);
}
