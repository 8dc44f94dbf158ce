// check: --property data-race => safe
// says: modular
// check: --property data-race -D SHARED=static => data-race
// A literal format does not keep the analysis from a proof for any number of threads.
#include <pthread.h>
#include <stdio.h>
#ifndef SHARED
#define SHARED
#endif
int nondet_int(void);
void *work(void *unused) {
  SHARED char text[32];
  int number;
  snprintf(text, sizeof text, "%d items", nondet_int());
  sscanf(text, "%d", &number);
  return 0;
}
int main(void) {
  while (nondet_int()) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
  }
}
