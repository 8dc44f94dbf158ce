// native:
// check: -D ROUNDS=0 => safe
// check: -D ROUNDS=0 -D CLOSE => unknown
#include <assert.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef ROUNDS
#define ROUNDS 300
#endif

static void show(const char *text) {
  errno = 0;
  double real = strtod(text, 0);
  printf("%d ", errno), errno = 0;
  float narrow = strtof(text, 0);
  printf("%d ", errno), errno = 0;
  long double wide = strtold(text, 0);
  printf("%d ", errno);
  unsigned long long bits[3] = {0};
  memcpy(&bits[0], &real, 8), memcpy(&bits[1], &narrow, 4), memcpy(&bits[2], &wide, 8);
  printf("%s %llx %llx %llx\n", text, bits[0], bits[1], bits[2]);
}

int main(void) {
  assert(strtod("1.602176634e-19", 0) == 1.602176634e-19);
  assert(strtod("1.7976931348623157e308", 0) == DBL_MAX);
  assert(strtold("0.1", 0) == 0.1L);
#ifdef CLOSE
  assert(tanh(1e-20) > 0);
#endif
  const char *edges[] = {"9007199254740993", "9007199254740995", "4.9e-324", "2.4e-324", "2.5e-324", "1e400", "-0", "1e-9999", "0e9999", "16777217",
                         "1e-320", "1e-40", "1e-4940", "1.17549435e-38", "1.1754943e-38", "2.2250738585072012e-308"};
  for (int at = 0; ROUNDS && at < sizeof edges / sizeof *edges; at++) show(edges[at]);
  unsigned long long state = 1;
  for (int round = 0; round < ROUNDS; round++) {
    char text[64];
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    int reach = round % 2 ? 340 : 30;
    sprintf(text, "%llu.%de%d", state >> round % 64, round, (int)((state >> 40) % (2 * reach)) - reach);
    show(text);
  }
}
