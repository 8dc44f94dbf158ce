// Generators, patterns, signals with values, and the quick end.
// native:
#define _GNU_SOURCE
#include <fnmatch.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>
void ring(int signal) {}
void say_goodbye(void) { puts("goodbye"), fflush(stdout); }
int main(void) {
  for (int size = 8; size <= 256; size *= 2) {
    struct random_data data = {0};
    int32_t state[64], number;
    initstate_r(-size, (char *)state, size, &data);
    for (int turn = 0; turn < 3; turn++) random_r(&data, &number), printf("%d ", number);
  }
  struct drand48_data data;
  double real;
  long number;
  srand48_r(123456, &data), drand48_r(&data, &real), mrand48_r(&data, &number);
  printf("%.12f %ld\n", real, number);

  char *patterns[] = {"*", "*.c", "?/*", "[a-c]*", "[!a]*", "\\*", "[", "a\\", "[]]", "*/.*"};
  char *names[] = {"", "a.c", ".c", "a/b.c", "B", "*", "[", "]", "a/.b"};
  int flags[] = {0, FNM_PATHNAME | FNM_PERIOD, FNM_CASEFOLD | FNM_NOESCAPE};
  for (int pattern = 0; pattern < 10; pattern++, puts(""))
    for (int index = 0; index < 27; index++) printf("%d", fnmatch(patterns[pattern], names[index % 9], flags[index / 9]));

  sigset_t set;
  struct signalfd_siginfo told;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, 0);
  int descriptor = signalfd(-1, &set, 0);
  pthread_sigqueue(pthread_self(), SIGUSR1, (union sigval){7});
  read(descriptor, &told, sizeof told);
  printf("%d %d %d\n", told.ssi_signo, told.ssi_code, told.ssi_int);
  signal(SIGALRM, ring);
  siginterrupt(SIGALRM, 1);
  ualarm(10000, 10000);
  printf("%zd\n", read(descriptor, &told, sizeof told));
  ualarm(0, 0);
  at_quick_exit(say_goodbye);
  quick_exit(0);
}
