// check: -D STACK=65536 -D WORK=descend(4) => safe
// check: -D STACK=65536 -D WORK=descend(70) => memory
// says: stack
// check: -D STACK=1048576 -D WORK=descend(70) => safe
// check: -D STACK=65536 -D WORK=vary(60000),vary(60000) => safe
// check: -D STACK=65536 -D WORK=vary(70000) => memory
// check: -D STACK=65536 -D WORK=pile_up(5) => safe
// check: -D STACK=65536 -D WORK=pile_up(7) => memory
// check: -D STACK=65536 -D WORK=0 -D IN_MAIN=vary(8000000) => safe
// check: -D STACK=65536 -D WORK=0 -D IN_MAIN=vary(9000000) => memory
#include <alloca.h>
#include <pthread.h>

static int descend(int depth) {
  volatile char buffer[1000] = {1};
  return depth ? descend(depth - 1) + buffer[0] : 0;
}
static void vary(int size) {
  volatile char buffer[size];
  buffer[0] = 1;
}
static void pile_up(int count) { while (count--) *(volatile char *)alloca(10000) = 1; }

static void *work(void *unused) { WORK; return 0; }

int main(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK);
  pthread_t thread;
  pthread_create(&thread, &attributes, work, 0);
  pthread_join(thread, 0);
#ifdef IN_MAIN
  IN_MAIN;
#endif
}
