// Paths, status, mappings, locks and named pipes.
// native:
// check: -D TIME => assertion
// check: -D TWICE => unknown
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define SHOW(call) (errno = 0, show(#call, (long)(call)))
void show(const char *call, long result) { printf("%s = %ld, %d\n", call, result, result < 0 ? errno : 0); }
void *feed(void *unused) {
  int descriptor = open("made/fifo", O_WRONLY);
  return write(descriptor, "ab", 2), close(descriptor), unused;
}
int main(void) {
  struct stat status;
  char text[4];
  umask(027);
  mkdir("made", 0777);
  int file = open("made/file", O_RDWR | O_CREAT, 0666);
  write(file, "a", 1);
  char *mapped = mmap(0, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
#if defined TIME
  assert((fstat(file, &status), status.st_mtime < 1000));
#elif defined TWICE
  mmap(0, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
#else
  SHOW((pwrite(file, "b", 1, 0), *mapped));
  SHOW((*mapped = 'c', pread(file, text, 1, 0), *text));
  SHOW((*mapped = 'd', munmap(mapped, 1), pread(file, text, 1, 0), *text));
  SHOW(stat("made/file/", &status));
  SHOW(stat("made/file/..", &status));
  SHOW(stat("made/none/../file", &status));
  SHOW(open("made/file/x", O_WRONLY | O_CREAT, 0600));
  SHOW(open("made/none/", O_WRONLY | O_CREAT, 0600));
  SHOW(mkdir("made/file/", 0700));
  SHOW(unlink("made/file/"));
  int folder = dirfd(opendir("made"));
  SHOW((fstatat(folder, "file", &status, 0), status.st_mode));
  SHOW((chmod("made/file", 0600), truncate("made/file", 7), fstat(file, &status), status.st_mode + status.st_size));
  SHOW((posix_fallocate(file, 8, 2), futimens(file, (struct timespec[]){{1}, {2}}), fstat(file, &status), status.st_mtime + status.st_size));
  SHOW(mkdirat(folder, "inner", 0700));
  SHOW(unlinkat(folder, "inner", 0));
  SHOW(unlinkat(folder, "inner", AT_REMOVEDIR));
  int other = openat(folder, "file", O_RDONLY);
  SHOW(flock(file, LOCK_EX));
  SHOW(flock(other, LOCK_SH | LOCK_NB));
  SHOW((close(file), flock(other, LOCK_SH)));
  SHOW(lockf(other, F_LOCK, 0));
  SHOW(mkfifo("made/fifo", 0600));
  SHOW(open("made/fifo", O_WRONLY | O_NONBLOCK));
  pthread_t thread;
  pthread_create(&thread, 0, feed, 0);
  int fifo = open("made/fifo", O_RDONLY);
  SHOW(read(fifo, text, 4));
  SHOW(read(fifo, text, 4));
  pthread_join(thread, 0);
#endif
}
