// check: -D TYPE=pthread_t -D IS_LOGGED=1 => safe
// check: -D TYPE=long -D IS_LOGGED=0 => safe
// check: -D TYPE=int -D IS_LOGGED=0 => memory
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

static void say(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vfprintf(stderr, format, rest);
  va_end(rest);
}

static void *work(void *unused) {
  if (IS_LOGGED) say("%lu %u\n", pthread_self(), (unsigned)pthread_self());
  return unused;
}

int main(void) {
  pthread_t worker;
  pthread_create(&worker, 0, work, 0);
  TYPE kept = worker;
  return pthread_join(kept, 0);
}
