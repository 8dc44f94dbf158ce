// check: --property deadlock => safe
// says: modular
// check: --property deadlock -D 'OUTER=(own ? &b : &a)' -D 'INNER=(own ? &a : &b)' => deadlock
// check: --property deadlock -D INNER=&a => deadlock
// check: --property deadlock -D 'LOOP=for (unsigned char i = 0; i < 300; i++)' => deadlock
// check: --property deadlock -D 'LOOP=for (int i = 0; i < 2; i += !own)' => deadlock
// check: --property deadlock -D 'LAST=pthread_mutex_lock(&a)' => deadlock
#include <pthread.h>
#include <stdlib.h>
#ifndef OUTER
#define OUTER &a
#endif
#ifndef INNER
#define INNER &b
#endif
#ifndef LOOP
#define LOOP for (int i = 0; i < 3; i++)
#endif
#ifndef LAST
#define LAST
#endif
pthread_mutex_t a, b;
void *work(void *own) {
  pthread_mutex_lock(OUTER);
  LOOP {
    pthread_mutex_lock(INNER);
    pthread_mutex_unlock(INNER);
  }
  pthread_mutex_unlock(OUTER);
  LAST;
  return 0;
}
int main(void) {
  pthread_t last;
  pthread_create(&last, 0, work, 0);
  for (int more = 2; more > 0; more--) pthread_create(&last, 0, work, (void *)1);
  pthread_join(last, 0);
}
