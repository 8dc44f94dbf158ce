// check: --engine cover --property assertion => assertion
// check: --engine tar --property assertion => assertion
#include <pthread.h>
int cell;
void *find(void *unused) { return &cell; }
int main(void) {
  pthread_t thread;
  long number;
  pthread_create(&thread, 0, find, 0);
  pthread_join(thread, (void **)&number);
  *(int *)number = 1;
  if (cell) reach_error();
}
