// check: => safe
// check: -D FORGETS_MASK => assertion
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#ifdef FORGETS_MASK
enum { SAVES_MASK = 0 };
#else
enum { SAVES_MASK = 1 };
#endif
static sigjmp_buf way_back;
static pthread_t first;
static void escape(int signal) { siglongjmp(way_back, signal); }
static void *interrupt(void *unused) { pthread_kill(first, SIGUSR1); return 0; }
static void spin(void) {
  for (int round = 0; round < 2; round++) *(char *)__builtin_alloca(1) = 0;
  for (;;) {}
}
int main(void) {
  static pthread_t other;
  first = pthread_self();
  signal(SIGUSR1, escape);
  if (sigsetjmp(way_back, 0)) assert(0);
  if (!sigsetjmp(way_back, SAVES_MASK)) {
    pthread_create(&other, 0, interrupt, 0);
    spin();
  }
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, 0, &blocked);
  assert(!sigismember(&blocked, SIGUSR1));
}
