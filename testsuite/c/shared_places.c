// check: -D A=cells[0] -D B=cells[1] => safe
// check: -D A=cells[1] -D 'B=*(cells + one)' => data-race
// check: -D A=record.left -D B=record.right => safe
// check: -D A=record.low -D B=record.high => data-race
// check: -D A=either.whole -D B=either.bytes[3] => data-race
// check: -D A=either.bytes[2] -D B=either.bytes[3] => safe
// check: -D 'A=*borrowed' -D B=local => data-race
// check: -D 'A=*(int *)copy.address' -D B=cells[1] => data-race
#include <pthread.h>
#include <string.h>
int cells[2], one = 1, *borrowed;
struct { char left, right; unsigned low : 3, high : 3; } record;
union { int whole; char bytes[4]; } either;
struct { void *address; } original = {&cells[1]}, copy;
void *work(void *unused) { A = 1; return 0; }
int main(void) {
  pthread_t other;
  int local;
  borrowed = &local;
  memcpy(&copy, &original, sizeof copy);
  pthread_create(&other, 0, work, 0);
  B = 2;
  pthread_join(other, 0);
}
