// The ends of connections, messages, addresses and options.
// native:
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/un.h>
#include <unistd.h>
#define SHOW(call) (errno = 0, show(#call, (long)(call)))
void show(const char *call, long result) { printf("%s = %ld, %d\n", call, result, result < 0 ? errno : 0); }
int ends[2];
char text[8];
int events(void) {
  struct pollfd wanted = {ends[0], POLLIN | POLLOUT | POLLRDHUP};
  return poll(&wanted, 1, 0), wanted.revents;
}
void join_by_tcp(void) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  int server = socket(AF_INET, SOCK_STREAM, 0);
  bind(server, (void *)&address, length);
  getsockname(server, (void *)&address, &length);
  listen(server, 1);
  connect(ends[0] = socket(AF_INET, SOCK_STREAM, 0), (void *)&address, length);
  ends[1] = accept(server, (void *)&address, &length);
  puts(inet_ntoa(address.sin_addr));
}
void abandon(int leaves_unread) {
  if (leaves_unread) write(ends[0], "a", 1), poll(&(struct pollfd){ends[1], POLLIN}, 1, -1);
  close(ends[1]);
  usleep(20000);
  SHOW(events());
}
int main(void) {
  signal(SIGPIPE, SIG_IGN);
  for (int unread = 0; unread < 2; unread++) {
    for (int type = 0; type < 4; type++) {
      if (type) socketpair(AF_UNIX, type == 3 ? SOCK_SEQPACKET : type, 0, ends);
      else join_by_tcp();
      write(ends[1], "b", 1);
      abandon(unread);
      for (int turn = 0; turn < 3; turn++) SHOW(recv(ends[0], text, 1, MSG_DONTWAIT));
      for (int turn = 0; turn < 2; turn++) SHOW(write(ends[0], "c", 1)), usleep(2000);
    }
  }
  int value = 5;
  join_by_tcp();
  setsockopt(ends[0], IPPROTO_TCP, TCP_NODELAY, &value, sizeof value);
  SHOW((getsockopt(ends[0], IPPROTO_TCP, TCP_NODELAY, &value, &(socklen_t){sizeof value}), value));

  struct msghdr message = {.msg_iov = &(struct iovec){text, 2}, .msg_iovlen = 1};
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  send(ends[0], "", 0, 0), send(ends[0], "abcd", 4, 0), send(ends[0], "abc", 3, 0);
  SHOW(recv(ends[1], text, 4, 0));
  SHOW(recv(ends[1], text, 2, MSG_TRUNC));
  SHOW(recvmsg(ends[1], &message, 0));
  SHOW(message.msg_flags);

  struct sockaddr_un path = {AF_UNIX, "made.socket"};
  int first = socket(AF_UNIX, SOCK_STREAM, 0), second = socket(AF_UNIX, SOCK_STREAM, 0);
  SHOW(connect(second, (void *)&path, sizeof path));
  SHOW(bind(first, (void *)&path, sizeof path) + close(first));
  SHOW(connect(second, (void *)&path, sizeof path));
  SHOW(bind(second, (void *)&path, sizeof path));
  SHOW(open(path.sun_path, O_RDONLY));
  SHOW(unlink(path.sun_path));
  SHOW(bind(second, (void *)&path, sizeof path));
}
