// run:
// out: 120 3 7 12
// out: 1 2 3 5 8 | 2.50 -3 ff   hi|
// out: 9 0 4 abcdef 6
// out: 0 1 0 2
// exit: 1
// says: status 5
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum colour { RED, GREEN = 3, BLUE };
struct pair { int first, second; };
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static struct pair swap(struct pair it) { return (struct pair){it.second, it.first}; }
static int sum(int count, ...) {
  va_list rest;
  va_start(rest, count);
  int total = 0;
  while (count--) total += va_arg(rest, int);
  va_end(rest);
  return total;
}
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(void) {
  int (*functions[])(int) = {abs, factorial};
  printf("%d %d %d %d\n", functions[1](5), functions[0](-3), swap((struct pair){1, 7}).first, sum(3, 3, 4, 5));
  int numbers[] = {5, 3, 8, 1, 2};
  qsort(numbers, 5, sizeof *numbers, compare);
  for (int *at = numbers; at < numbers + 5; ++at) printf("%d ", *at);
  printf("| %.2f %ld %x %4s|\n", 5 / 2.0, (long)-3.9, 255, "hi");
  int size = 3, grid[size][size], sparse[6] = {[4] = BLUE};
  grid[2][2] = 9;
  char text[8] = "abc";
  strcat(text, "def");
  printf("%d %d %d %s %zu\n", grid[2][2], sparse[3], sparse[4], text, strlen(text));
  int round = 0;
again:
  printf("%d %d", -1 < 0u, ++round);
  if (round < 2) { putchar(' '); goto again; }
  puts("");
  exit(5);
}
