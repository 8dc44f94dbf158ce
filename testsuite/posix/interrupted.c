// A handler ends a wait, unless it asks for a restart.
// native:
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
int ends[2];
void handle(int signal) { write(ends[1], "x", 1); }
void soon(int flags) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle, .sa_flags = flags}, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200000}}, 0);
  errno = 0;
}
void show(long result) { printf("%ld %d\n", result, errno); }
int main(void) {
  sem_t never;
  char byte;
  pipe(ends);
  sem_init(&never, 0, 0);
  soon(SA_RESTART), show(read(ends[0], &byte, 1));
  soon(0), show(sem_wait(&never));
  soon(SA_RESTART), show(poll(0, 0, 50000));
  soon(SA_RESTART), show(nanosleep(&(struct timespec){50}, 0));
  signal(SIGPIPE, SIG_IGN);
  close(ends[0]);
  show(write(ends[1], "x", 1));
}
