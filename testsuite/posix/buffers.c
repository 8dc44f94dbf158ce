// How much a pipe or a socket holds depends on the sizes of the writes.
// native:
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
char bytes[100000];
void fill(int descriptor, int size) {
  long total = 0, writable = 0;
  for (long count; (count = write(descriptor, bytes, size)) > 0;) {
    total += count;
    if (poll(&(struct pollfd){descriptor, POLLOUT}, 1, 0)) writable = total;
  }
  printf("%d: %ld, %ld\n", size, total, writable);
}
int main(void) {
  int sizes[] = {100, 705, 3000, 5000, 100000}, ends[2];
  for (int index = 0; index < 5; index++) {
    pipe2(ends, O_NONBLOCK);
    fill(ends[1], sizes[index]);
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends);
    fill(ends[1], sizes[index]);
    socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends);
    fill(ends[1], sizes[index]);
  }
}
