// What the linker and the start-up code do for a program.
// check: --cflags=-fexceptions => safe
// check: => assertion
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <string.h>
#pragma weak hook
#pragma weak other_name = hidden
void hook(void);
int other_name(void), started, cleaned;
int hidden(void) { return 2; }
int aliased(void) __attribute__((alias("hidden")));
static size_t measure(const char *) __attribute__((weakref("strlen")));
static void absent(void) __attribute__((weakref("nowhere")));
static void first(void) { started = 1; }
static void second(void) { started *= 5; }
static void (*late)(void) __attribute__((section(".init_array"), used)) = second;
static void (*early)(void) __attribute__((section(".init_array.00200"), used)) = first;
void clean(int *variable) { cleaned += *variable; }
void *work(void *unused) {
  { int ended __attribute__((cleanup(clean))) = 1; }
  int alive __attribute__((cleanup(clean))) = 2;
  pthread_exit(0);
}
int main(void) {
  pthread_t thread;
  assert(!hook && !absent && other_name() == 2 && aliased() == 2 && measure("a") == 1 && started == 5);
  pthread_create(&thread, 0, work, 0);
  pthread_join(thread, 0);
  assert(cleaned == 3);
}
