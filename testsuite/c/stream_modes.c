// native:
// check: => safe
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void unlock(void *stream) { funlockfile(stream); }

static void *write_line(void *stream) {
  flockfile(stream);
  pthread_cleanup_push_defer_np(unlock, stream);
  fputs("ab\n", stream);
  pthread_cleanup_pop_restore_np(1);
  return 0;
}

int main(void) {
  char path[] = "/tmp/modesXXXXXX";
  int descriptor = mkstemp(path), ends[2];
  FILE *log = fopen(path, "w");
  pthread_t thread;
  pthread_create(&thread, 0, write_line, log);
  write_line(log);
  pthread_join(thread, 0);
  fclose(log);

  assert(ftell(fopen(path, "a")) == 6 && ftell(fopen(path, "a+")) == 0);
  assert(!fopen(path, "br") && errno == EINVAL);
  struct stat status;
  unlink(path);
  assert(!fstat(descriptor, &status) && status.st_nlink == 0);
  assert(!pipe(ends) && !fdopen(ends[0], "w") && fsync(ends[1]) < 0);
  puts(strerror(ENOSPC));
  puts(strerror(1000));
}
