#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
atomic_int total;
atomic_flag busy = ATOMIC_FLAG_INIT;
int plain;
void *add(void *unused) { ADD; return 0; }
int main(void) {
  pthread_t a, b;
  pthread_create(&a, 0, add, 0);
  pthread_create(&b, 0, add, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
  assert(total + plain == 2);
}
