// check: -D CASE=compared => safe
// check: -D CASE=hashed => data-race
// check: -D CASE=hashed_by_luck => unknown
// check: -D CASE=cut => assertion
// check: -D CASE=formatted => memory
// check: -D CASE=outlived => assertion
// check: -D CASE=joined_again => memory
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

enum { compared, hashed, hashed_by_luck, cut, formatted, outlived, joined_again };

static long hits[16];
static pthread_t first;

static void *work(void *unused) {
  pthread_t own = pthread_self();
  assert(own != first && pthread_equal(own, pthread_self()));
  if (CASE == hashed) hits[own % 16]++;
  if (CASE == hashed_by_luck) hits[own % 7]++;
  if (CASE == cut) assert((int)own == own);
  if (CASE == formatted) sprintf((char[8]){0}, "%lu", own);
  return unused;
}

int main(void) {
  pthread_t workers[2];
  first = pthread_self();
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 2; i++) pthread_create(&workers[i], 0, work, 0);
    for (int i = 0; i < 2; i++) pthread_join(workers[i], 0);
    if (CASE == outlived) first = workers[1];
  }
  if (CASE == joined_again) {
    pthread_t last;
    pthread_create(&last, 0, work, 0);
    pthread_join(last, 0);
    pthread_create(&workers[0], 0, work, 0);
    pthread_join(last, 0);
  }
}
