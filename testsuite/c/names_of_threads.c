// check: -D CASE=compared => safe
// check: -D CASE=hashed => data-race
// check: -D CASE=cut => assertion
// check: -D CASE=formatted => memory
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

enum { compared, hashed, cut, formatted };

static long hits[16];
static pthread_t first;

static void *work(void *unused) {
  pthread_t own = pthread_self();
  char label[8];
  int short_name = own;
  assert(own != first && pthread_equal(own, pthread_self()));
  if (CASE == hashed) hits[own % 16]++;
  if (CASE == cut) assert(short_name == own);
  if (CASE == formatted) sprintf(label, "%lu", own);
  return unused;
}

int main(void) {
  pthread_t workers[2];
  first = pthread_self();
  for (int i = 0; i < 2; i++) pthread_create(&workers[i], 0, work, 0);
  for (int i = 0; i < 2; i++) pthread_join(workers[i], 0);
}
