// native: -D CLAIM=1
// check: -D CLAIM=difference(next(),next())==-1 => assertion
// check: -D CLAIM=difference(next(),next())==1 => assertion
// check: -D CLAIM=next()+next()==3 => safe
// check: -D CLAIM=count+next()==1 => assertion
// check: -D CLAIM=next()-count==0 => assertion
// check: -D CLAIM=(cells[count]=next(),cells[0]) => assertion
// check: -D CLAIM=(cells[count]=next(),cells[1]) => assertion
// check: -D CLAIM=difference(own++,own)==-1 => assertion
// check: -D CLAIM=difference(through(&own),own)==0 => assertion
// check: -D CLAIM=difference(next(),cells[0])==1 => safe
// check: -D CLAIM=difference(joined(),result)==0 => data-race
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

static int count, cells[2], result;
static pthread_t thread;

static int next(void) { return ++count; }
static int through(int *number) { return ++*number; }
static int difference(int a, int b) { return a - b; }
static void *work(void *unused) { result = 0; return 0; }
static int joined(void) { return pthread_join(thread, 0); }

int main(void) {
  int own = 0;
  pthread_create(&thread, 0, work, 0);
  assert(CLAIM);
  printf("%d %d\n", next(), next());
}
