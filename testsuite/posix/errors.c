// `errno` of math.h, and the texts of signals.
// native:
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define SHOW(call) (errno = 0, real = call, printf("%s = %.4g, %d\n", #call, real == real ? real : 0, errno))
int main(void) {
  volatile double real, operands[] = {0, -1, 2, 1000, -1000, INFINITY};
  for (int index = 0; index < 6; index++) {
    double x = operands[index];
    SHOW(sqrt(x)), SHOW(log(x)), SHOW(exp(x)), SHOW(acos(x)), SHOW(sin(x)), SHOW(pow(x, -0.5)), SHOW(pow(x, 400)), SHOW(fmod(1, x));
    SHOW(log10(x)), SHOW(cosh(x)), SHOW(sqrtf(x)), SHOW(logf(x)), SHOW(expf(x / 5)), SHOW(atanh(x)), SHOW(ldexp(x, 1020));
  }
  SHOW(strtod("1e999", 0)), SHOW(strtof("1e-60", 0)), SHOW(strtold("1.5", 0));
  for (int signal = 0; signal < 66; signal++) puts(strsignal(signal));
  printf("%zu %zd\n", mbstowcs(0, "abc", 0), wcstombs((char[4]){0}, L"\x100", 4));
}
