// native:
// check: => safe
// check: -D CASE=1 => memory
// says: a join of a detached thread
// check: -D CASE=2 => memory
// says: the use of attributes
// check: -D CASE=3 => deadlock
// check: -D CASE=4 => assertion
// check: -D CASE=5 => memory
// check: -D CASE=6 => memory
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef CASE
#define CASE 0
#endif
pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
__attribute__((constructor(200))) void second(void) { puts("second"); }
__attribute__((constructor(101))) void first(void) { puts("first"); }
__attribute__((destructor)) void last(void) { puts("last"); }
void before_last(void) { puts("before last"); }
void *write_once(void *unused) { pthread_rwlock_wrlock(&lock); pthread_rwlock_unlock(&lock); return 0; }
int are_equal(const void *a, const void *b) { return 0; }
int main(void) {
  pthread_t thread;
  int pair[] = {1, 2};
  pthread_attr_t *attributes = malloc(sizeof *attributes);
  atexit(before_last);
  pthread_attr_init(attributes);
  pthread_attr_setdetachstate(attributes, CASE == 1);
  if (CASE == 2) pthread_attr_destroy(attributes);
  pthread_rwlock_rdlock(&lock);
  pthread_create(&thread, attributes, write_once, 0);
  if (CASE == 3) pthread_rwlock_rdlock(&lock);
  pthread_rwlock_unlock(&lock);
  pthread_join(thread, 0);
  qsort(pair, CASE == 5 ? 3 : 2, sizeof *pair, are_equal);
  assert(CASE != 4 || pair[0] == 1);
  free(attributes);
  if (CASE == 6) pthread_attr_destroy(attributes);
  pthread_exit(0);
}
