// check: --engine explicit => safe
// check: -D TAKES=13 => deadlock
#include <assert.h>
#include <pthread.h>
enum { PAIRS = 3, GIVES = 12, ROOM = 3 };
#ifndef TAKES
#define TAKES GIVES
#endif
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_changed = PTHREAD_COND_INITIALIZER;
static int stock;

static void change(int by, int unless) {
  pthread_mutex_lock(&lock);
  while (stock == unless) pthread_cond_wait(&has_changed, &lock);
  stock += by;
  pthread_cond_broadcast(&has_changed);
  pthread_mutex_unlock(&lock);
}
static void *give(void *unused) { for (int i = 0; i < GIVES; i++) change(1, ROOM); return unused; }
static void *take(void *unused) { for (int i = 0; i < TAKES; i++) change(-1, 0); return unused; }

int main(void) {
  pthread_t threads[2 * PAIRS];
  for (int i = 0; i < 2 * PAIRS; i++) pthread_create(&threads[i], NULL, i < PAIRS ? give : take, NULL);
  for (int i = 0; i < 2 * PAIRS; i++) pthread_join(threads[i], NULL);
  assert(stock == 0);
}
