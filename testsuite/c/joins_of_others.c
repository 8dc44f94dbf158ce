// check: => data-race
// check: --engine cover --property data-race => data-race
#include <pthread.h>
int __VERIFIER_nondet_int(void), setting;
void *reader(void *unused) { return (void *)(long)setting; }
void *helper(void *unused) { return 0; }
int main(void) {
  int count = __VERIFIER_nondet_int();
  pthread_t thread;
  for (int i = 0; i < count; i++) pthread_create(&thread, 0, reader, 0);
  for (int i = 0; i < count; i++) {
    pthread_create(&thread, 0, helper, 0);
    pthread_join(thread, 0);
  }
  setting = 1;
}
