// Without a client of its own, the server's peer is an input.
// native:
// check: => safe
// check: -D ALONE => memory
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
struct sockaddr_in address;
void *client(void *unused) {
  int own = socket(AF_INET, SOCK_STREAM, 0);
  char answer;
  assert(connect(own, (struct sockaddr *)&address, sizeof address) == 0);
  send(own, "\1", 1, 0);
  assert(recv(own, &answer, 1, 0) == 1 && answer == 'b');
  close(own);
  return 0;
}
int main(void) {
  pthread_t thread;
  unsigned char request;
  char text[8];
  int pair[2], server = socket(AF_INET, SOCK_STREAM, 0);
  address = (struct sockaddr_in){AF_INET, 0, {inet_addr("127.0.0.1")}};
  bind(server, (struct sockaddr *)&address, sizeof address);
  getsockname(server, (struct sockaddr *)&address, &(socklen_t){sizeof address});
  listen(server, 1);
#ifndef ALONE
  pthread_create(&thread, 0, client, 0);
#endif
  int peer = accept(server, 0, 0);
  if (read(peer, &request, 1) == 1) write(peer, "ab" + request, 1);
#ifndef ALONE
  assert(read(peer, &request, 1) == 0);
  pthread_join(thread, 0);
#endif
  socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
  write(pair[0], "one", 3), write(pair[0], "second", 6);
  printf("%zd ", read(pair[1], text, sizeof text));
  printf("%zd %s\n", read(pair[1], text, 2), inet_ntoa(address.sin_addr));
}
