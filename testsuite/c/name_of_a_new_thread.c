// check: => data-race
// check: -D C11 => safe
#include <pthread.h>
#include <threads.h>
pthread_t name, seen;
void *look(void *unused) { seen = name; return 0; }
int look_too(void *unused) { look(0); return 0; }
int main(void) {
#ifdef C11
  thrd_create(&name, look_too, 0);
#else
  pthread_create(&name, 0, look, 0);
#endif
  pthread_join(name, 0);
}
