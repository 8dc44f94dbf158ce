// native:
// check: => safe
// check: -D UNFLUSHED => deadlock
// check: -D STILL_OPEN => deadlock
// check: -D EARLY_WRITE => data-race
#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <unistd.h>
int ends[2], counter, shared;
void *work(void *unused) {
  FILE *stream = fdopen(ends[1], "w");
  eventfd_t value;
  fputs("hi", stream);
#ifndef UNFLUSHED
  fflush(stream);
#endif
#ifdef EARLY_WRITE
  shared++;
#endif
  eventfd_read(counter, &value);
  shared += value;
#ifndef STILL_OPEN
  fclose(stream);
#endif
  return 0;
}
int main(void) {
  pthread_t thread;
  struct epoll_event event = {EPOLLIN | EPOLLET, {.u32 = 7}};
  char text[4];
  fd_set set;
  pipe(ends);
  counter = eventfd(0, 0);
  int epoll = epoll_create1(0);
  epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event);
  assert(poll(&(struct pollfd){ends[0], POLLIN}, 1, 0) == 0);
  pthread_create(&thread, 0, work, 0);
  assert(epoll_wait(epoll, &event, 1, -1) == 1 && event.data.u32 == 7);
  assert(epoll_wait(epoll, &event, 1, 0) == 0);
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  assert(select(ends[0] + 1, &set, 0, 0, 0) == 1 && read(ends[0], text, 4) == 2);
  shared = 1;
  eventfd_write(counter, 2);
  assert(read(ends[0], text, 4) == 0 && shared == 3);
  pthread_join(thread, 0);
}
