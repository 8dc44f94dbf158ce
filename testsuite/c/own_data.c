// check: => safe
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
_Thread_local int own = 5;
pthread_once_t once = PTHREAD_ONCE_INIT;
pthread_key_t key;
_Atomic int destroyed;
int made;
void destroy(void *value) { destroyed += *(int *)value; free(value); }
void make_key(void) { made++; pthread_key_create(&key, destroy); }
void *work(void *number) {
  pthread_once(&once, make_key);
  int *cell = malloc(sizeof *cell);
  *cell = own += (long)number;
  pthread_setspecific(key, cell);
  assert(pthread_getspecific(key) == cell && made == 1);
  pthread_exit(number);
}
int main(void) {
  pthread_t a, b;
  void *result;
  pthread_create(&a, 0, work, (void *)1);
  pthread_create(&b, 0, work, (void *)2);
  pthread_join(a, 0);
  pthread_join(b, &result);
  assert(destroyed == 13 && own == 5 && result == (void *)2);
}
