// native:
// check: => safe
// check: -D FAULT=sum_twice(2,3,4) => memory
// check: -D FAULT=MISFIT(note) => memory
// check: -D FAULT=MISFIT(printf) => memory
// check: -D FAULT=REPEAT(0) => memory
// check: -D FAULT=REPEAT(12) => safe
// check: --data-model ilp32 => safe
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MISFIT(print) print("%d %s", 1.5, "ms")
#define REPEAT(offset) sprintf(line + offset, "%.3s", line)

static char line[32];

static void note(const char *format, ...) {
  va_list rest, copy;
  va_start(rest, format);
  va_copy(copy, rest);
  if (vsnprintf(0, 0, format, copy) < (int)sizeof line) vsprintf(line, format, rest);
  va_end(copy);
  va_end(rest);
}

static int sum(int count, va_list rest) {
  int total = 0;
  while (count--) total += va_arg(rest, int);
  return total;
}
static int sum_twice(int count, ...) {
  va_list rest;
  va_start(rest, count);
  int total = sum(count, rest);
  total += sum(count, rest);
  va_end(rest);
  return total;
}

int main(void) {
  note("%.1f %d %.1f %s", 1.5, 2, 2.5f, "s");
  assert(!strcmp(line, "1.5 2 2.5 s"));
  puts(line);
#ifdef FAULT
  FAULT;
#endif
}
