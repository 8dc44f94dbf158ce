// A signal that the program handles comes from its user.
// check: -D WAIT=sleep(1) => safe
// check: -D WAIT=sem_wait(&posted) => safe
// check: -D WAIT=sleep(1) -D TIMES=3 => safe
// check: -D WAIT=sleep(1) -D AFTERWARDS => assertion
// check: -D WAIT= -D AFTERWARDS => assertion
// check: -D WAIT=sem_wait(&posted) -D ONLY_ENDS => deadlock
// check: -D DESCRIPTOR -D AFTERWARDS => assertion
#define _GNU_SOURCE
#include <assert.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>
#ifndef TIMES
#define TIMES 1
#endif
volatile sig_atomic_t count;
sem_t posted;
void handle(int signal) {
#ifdef ONLY_ENDS
  _exit(0);
#endif
  if (count < TIMES) count++, sem_post(&posted);
}
int main(void) {
  sem_init(&posted, 0, 0);
#ifdef DESCRIPTOR
  sigset_t set;
  struct signalfd_siginfo told;
  sigemptyset(&set);
  sigaddset(&set, SIGHUP);
  sigprocmask(SIG_BLOCK, &set, 0);
  read(signalfd(-1, &set, 0), &told, sizeof told);
  if (told.ssi_signo != SIGHUP) return 0;
#else
  signal(SIGTERM, handle);
  while (count < TIMES) WAIT;
#endif
#ifdef AFTERWARDS
  assert(0);
#endif
}
