// What wakes an `epoll` that waits for edges.
// native:
// check: -D LEFT_UNREAD => deadlock
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>
#define AFTER(call) (call, printf("%s: %d\n", #call, epoll_wait(epoll, &event, 1, 0)))
struct epoll_event event;
int epoll, ends[2];
char text[8];
void watch(int descriptor, int events) {
  epoll = epoll_create1(0);
  AFTER(epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){events | EPOLLET}));
}
int main(void) {
  pipe(ends);
  watch(ends[0], EPOLLIN);
  AFTER(write(ends[1], "ab", 2));
  AFTER(read(ends[0], text, 1));
#ifdef LEFT_UNREAD
  epoll_wait(epoll, &event, 1, -1);
#endif
  AFTER(write(ends[1], "c", 1));
  watch(ends[1], EPOLLOUT);
  AFTER(read(ends[0], text, 2));
  AFTER(close(ends[0]));
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  watch(ends[0], EPOLLIN | EPOLLOUT);
  AFTER(write(ends[0], "ab", 2));
  AFTER(read(ends[1], text, 1));
  AFTER(read(ends[1], text, 1));
  AFTER(write(ends[1], "a", 1));
  AFTER(read(ends[0], text, 1));
  int counter = eventfd(0, 0);
  watch(counter, EPOLLOUT);
  AFTER(eventfd_write(counter, 1));
  AFTER(read(counter, text, 8));
}
