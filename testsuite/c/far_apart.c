// check: => data-race
// run:
// exit: 1
#include <pthread.h>
int status;
unsigned churn(unsigned state) {
  for (int i = 0; i < 300000; i++) state = state * 69069 + 1;
  return state;
}
void *report(void *unused) { status = 1; return 0; }
int main(void) {
  pthread_t thread;
  status = churn(1) & 1;
  pthread_create(&thread, 0, report, 0);
  status += churn(2) & 1;
  pthread_join(thread, 0);
}
