// check: --engine explicit => safe
// check: --data-model ilp32 --engine explicit => safe
// check: -D TOO_LARGE => overflow
#include <assert.h>
#include <stdarg.h>
#include <string.h>
static const long double third = 1.0L / 3, table[] = {1, -0.5, 0x1p-16445L, 1.18973149535723176502e+4932L};
static double greatest = (double)1.79769313486231570814527423731704357e+308L;
static struct { char tag; long double real; } record = {1, 0.1L};
static long double sum(int count, ...) {
  va_list rest;
  va_start(rest, count);
  long double total = 0;
  while (count--) total += va_arg(rest, long double);
  va_end(rest);
  return total;
}
static int has_bits(long double real, unsigned short top, unsigned long long significand) {
  return !memcmp(&real, &significand, 8) && !memcmp((char *)&real + 8, &top, 2);
}
int main(void) {
  long double one = 1, three = 3.0f, zero = 0, big = 18446744073709551615ull;
  assert(has_bits(third, 0x3ffd, 0xaaaaaaaaaaaaaaab) && has_bits(record.real, 0x3ffb, 0xcccccccccccccccd));
  assert(has_bits(table[2], 0, 1) && has_bits(table[3], 0x7ffe, -1ull) && greatest == 0x1.fffffffffffffp1023);
  assert(one / three == third && third != 1.0 / 3 && (double)third == 1.0 / 3 && (float)third == 1.0f / 3);
  assert(one + 0x1p-63L > 1 && one + 0x1p-64L == 1 && one + 0x1.8p-64L == 1 + 0x1p-63L);
  assert((unsigned long long)big == -1ull && (unsigned long long)(big - 1) == -2ull && (int)(-three / 2) == -1 && (unsigned)table[1] == 0);
  assert(__builtin_isinf(table[3] * 2) && table[2] / 2 == 0 && table[2] * 0x1p16383L == 0x1p-62L && (double)table[3] > greatest);
  assert(__builtin_isnan(zero / zero) && zero / zero != zero / zero && !(zero / zero >= 0) && -one / zero < -table[3]);
  assert(!zero && one && -zero == zero && __builtin_signbit(-zero) && !__builtin_isnormal(table[2]));
  assert(one++ == 1 && --one == 1 && (zero ? one : 2) == 2 && sum(3, one, three, table[1]) == 3.5);
  int whole = 7;
  whole *= table[1];
  assert(whole == -3);
#ifdef TOO_LARGE
  whole = big;
#endif
}
