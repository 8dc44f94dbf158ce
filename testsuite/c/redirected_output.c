// check: -D FLUSH=fflush(stdout) => safe
// check: -D FLUSH=fflush(0) => safe
// check: -D FLUSH=0 => deadlock
// check: -D FLUSH=0 -D BEFORE=setvbuf(stdout,0,_IOLBF,0) => safe
// check: -D FLUSH=fflush(0) -D BEFORE=assert(!fclose(stdout)&&puts(text)>=0) => assertion
// check: -D FLUSH=fflush(0) -D BEFORE=assert(fputs(text,stdin)>=0) => assertion
// check: -D FLUSH=fflush(0) -D AFTER=(puts(text),close(ends[0])) => exit-status
#include <assert.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  char text[] = "hi";
  int ends[2];
  pipe(ends);
  dup2(ends[1], 1);
#ifdef BEFORE
  BEFORE;
#endif
  puts(text);
  FLUSH;
  read(ends[0], text, 2);
#ifdef AFTER
  AFTER;
#endif
}
