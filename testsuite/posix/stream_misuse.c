// check: -D CASE=0 => safe
// check: -D CASE=1 => deadlock
// check: -D CASE=2 => data-race
// check: -D CASE=3 => memory
// check: -D CASE=4 => memory
// check: -D CASE=5 => memory
// check: -D CASE=6 => memory
// check: -D CASE=7 => safe
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
FILE *stream;
void *work(void *unused) {
#if CASE <= 1
  flockfile(stdout);
  putchar_unlocked('a');
  if (CASE == 1) pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock);
  funlockfile(stdout);
#elif CASE == 2
  putchar_unlocked('a');
#elif CASE == 7
  fgets((char[4]){0}, 4, stream);
#endif
  return 0;
}
int main(void) {
  pthread_t thread;
#if CASE <= 2
  pthread_create(&thread, 0, work, 0);
  pthread_mutex_lock(&lock);
  puts("b");
  pthread_mutex_unlock(&lock);
  pthread_join(thread, 0);
#elif CASE == 3
  char buffer[BUFSIZ];
  setbuf(stdout, buffer);
  puts("is written after the end of the buffer");
#elif CASE == 4
  char *buffer = malloc(256);
  setvbuf(stream = tmpfile(), buffer, _IOFBF, 256);
  fputs("a", stream);
  free(buffer);
  fclose(stream);
#elif CASE == 5
  fprintf(stream, "%d\n", 1);
#elif CASE == 6
  fgetc(stream);
#else
  int ends[2];
  pipe(ends);
  stream = fdopen(ends[0], "r");
  pthread_create(&thread, 0, work, 0);
  pthread_cancel(thread);
  pthread_join(thread, 0);
  fclose(stream);
#endif
}
