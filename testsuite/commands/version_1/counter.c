#include <assert.h>
#include <pthread.h>
int count;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void *add(void *unused) {
#ifdef UNLOCKED
  count++;
#else
  pthread_mutex_lock(&lock);
  count++;
  pthread_mutex_unlock(&lock);
#endif
  return 0;
}
int main(void) {
  pthread_t workers[3];
  for (int i = 0; i < 3; i++) pthread_create(&workers[i], 0, add, 0);
#ifdef EARLY
  for (int i = 0; i < 2; i++) pthread_join(workers[i], 0);
#else
  for (int i = 0; i < 3; i++) pthread_join(workers[i], 0);
#endif
  assert(count == 3);
}
