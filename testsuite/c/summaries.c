// check: --property data-race -D JOINED=4 => safe
// says: modular
// check: --property data-race -D JOINED=3 => data-race
// A thread other than main starts and joins the workers, and they call a recursive helper under a lock.
#include <pthread.h>

int __VERIFIER_nondet_int(void);

pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
unsigned guarded, visits;

void walk(int depth) {
  pthread_mutex_lock(&inner);
  visits++;
  pthread_mutex_unlock(&inner);
  if (depth > 0) walk(depth - 1);
}

void *work(void *unused) {
  do {
    pthread_mutex_lock(&outer);
    walk(2);
    guarded++;
    pthread_mutex_unlock(&outer);
  } while (__VERIFIER_nondet_int());
  return 0;
}

void *manage(void *unused) {
  pthread_t workers[4];
  for (int i = 0; i < 4; i++) pthread_create(&workers[i], 0, work, 0);
  for (int i = 0; i < JOINED; i++) pthread_join(workers[i], 0);
  return 0;
}

int main(void) {
  pthread_t manager;
  pthread_create(&manager, 0, manage, 0);
  pthread_join(manager, 0);
  guarded = 0;
}
