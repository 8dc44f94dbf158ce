// check: => data-race
// check: --property assertion => safe
// check: -D WAITS => safe
#include <assert.h>
#include <pthread.h>
pthread_mutex_t taken = PTHREAD_MUTEX_INITIALIZER;
int note;
void *announce(void *unused) {
  note = 7;
  pthread_mutex_lock(&taken);
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, announce, 0);
  while (pthread_mutex_trylock(&taken) == 0) pthread_mutex_unlock(&taken);
#ifdef WAITS
  pthread_join(thread, 0);
#endif
  assert(note == 7);
}
