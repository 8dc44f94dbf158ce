// native:
// check: => safe
// check: -D HANDLER_LOCKS => deadlock
// check: -D TORN => assertion
// check: -D UNBLOCKED => assertion
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
_Atomic int handled;
int low, high;
sigjmp_buf escape;
void handle(int signal) {
#ifdef HANDLER_LOCKS
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
#elif defined TORN
  assert(low == high);
#endif
  handled++;
}
void leave(int signal) { siglongjmp(escape, signal); }
void *work(void *unused) {
  pthread_mutex_lock(&lock);
  low++;
  high++;
  pthread_mutex_unlock(&lock);
  while (!handled) {}
  return 0;
}
void *wait_for(void *set) {
  int signal;
  sigwait(set, &signal);
  return (void *)(long)signal;
}
int main(void) {
  pthread_t thread;
  void *result;
  sigset_t set, pending;
  signal(SIGUSR1, handle);
  pthread_create(&thread, 0, work, 0);
  pthread_kill(thread, SIGUSR1);
  pthread_join(thread, 0);

  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
#ifndef UNBLOCKED
  pthread_sigmask(SIG_BLOCK, &set, 0);
#endif
  kill(getpid(), SIGUSR1);
  sigpending(&pending);
  assert(sigismember(&pending, SIGUSR1) && handled == 1);
  pthread_create(&thread, 0, wait_for, &set);
  pthread_join(thread, &result);

  signal(SIGALRM, leave);
  int why = sigsetjmp(escape, 1);
  if (!why) {
    alarm(1);
    for (;;) pause();
  }
  printf("%d %d %ld\n", handled, why, (long)result);
}
