// In a run, a wait with a deadline ends at whichever comes first.
// native:
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
sem_t posted;
struct timespec deadline;
struct timespec *in(long milliseconds) {
  clock_gettime(CLOCK_REALTIME, &deadline);
  long long time = deadline.tv_nsec + milliseconds * 1000000ll;
  deadline = (struct timespec){deadline.tv_sec + time / 1000000000, time % 1000000000};
  return &deadline;
}
void show(int error) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  printf("%d %d\n", error, now.tv_sec != deadline.tv_sec ? now.tv_sec > deadline.tv_sec : now.tv_nsec >= deadline.tv_nsec);
}
void *later(void *unused) {
  pthread_mutex_lock(&lock);
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  usleep(10000);
  sem_post(&posted);
  return 0;
}
int main(void) {
  pthread_t thread;
  unsigned long long ticks;
  sem_init(&posted, 0, 0);
  pthread_mutex_lock(&lock);
  show(pthread_cond_timedwait(&changed, &lock, in(20)));
  show(sem_timedwait(&posted, in(20)) ? errno : 0);
  show(pthread_mutex_timedlock(&lock, in(20)));
  pthread_create(&thread, 0, later, 0);
  show(pthread_timedjoin_np(thread, 0, in(20)));
  show(pthread_cond_timedwait(&changed, &lock, in(50000)));
  show(sem_timedwait(&posted, in(50000)));
  show(pthread_timedjoin_np(thread, 0, in(50000)));
  int timer = timerfd_create(CLOCK_REALTIME, 0);
  timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = *in(20)}, 0);
  show(read(timer, &ticks, sizeof ticks));
}
