/* However many threads there are, each adds 1,000 to the total. */
#include <assert.h>
#include <pthread.h>

int __VERIFIER_nondet_int(void);

enum { TURNS = 1000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long total;

static void *add(void *unused) {
  for (int turn = 0; turn < TURNS; turn++) {
    pthread_mutex_lock(&mutex);
    total++;
    pthread_mutex_unlock(&mutex);
  }
  return 0;
}

int main(void) {
  int count = __VERIFIER_nondet_int();
  if (count < 1 || count > 100000) return 0;
  pthread_t threads[count];
  for (int i = 0; i < count; i++) pthread_create(&threads[i], 0, add, 0);
  for (int i = 0; i < count; i++) pthread_join(threads[i], 0);
  assert(total == (long)TURNS * count);
}
