// run:
// out: 3 4 5 | 2 9 7 0
// out: last
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
struct point { int x, y; };
struct shape { int id; union { int size; char tag; }; struct point at; } shape = {1, 3, {4, 5}};
struct { int ends[2]; int middle; } rows[] = {1, 2, 9, {{7}}};
static void last(void) { puts("last"); }
int main(void) {
  struct timespec unused = {0};
  atexit(last);
  printf("%.0x", (unsigned)&unused);
  printf("%d %d %d | ", shape.size, shape.at.x, shape.at.y);
  printf("%d %d %d %d\n", rows[0].ends[1], rows[0].middle, rows[1].ends[0], rows[1].middle);
}
