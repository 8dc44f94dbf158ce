/* Small functions on numbers, and integers from text. */

int abs(int number) { return number < 0 ? -number : number; }
long labs(long number) { return number < 0 ? -number : number; }
long long llabs(long long number) { return number < 0 ? -number : number; }
struct division { int quotient, rest; };
struct division div(int dividend, int divisor) { return (struct division){dividend / divisor, dividend % divisor}; }
double fmax(double a, double b) { return a > b || b != b ? a : b; }
double fmin(double a, double b) { return a < b || b != b ? a : b; }
double fabs(double number) { return number < 0 ? -number : number + 0.0; }
double ceil(double number) { return -__builtin_floor(-number); }
double trunc(double number) { return number < 0 ? -__builtin_floor(-number) : __builtin_floor(number); }
double round(double number) {
  double whole = trunc(number);
  return fabs(number - whole) < 0.5 ? whole : whole + (number < 0 ? -1 : 1);
}

enum { EDOM = 33 };

/* Sets `errno` as glibc does for this result of these operands. `may_vanish` tells that a zero is an underflow. */
double __scoopc_math_result(double result, double a, double b, _Bool may_vanish) {
  if (!__scoopc_uses(__errno_location)) return result;
  if (result != result && a == a && b == b) __scoopc_fail(EDOM);
  else if (result == result && a - a == 0 && b - b == 0 && (result - result != 0 || (result == 0 && may_vanish))) __scoopc_fail(ERANGE);
  return result;
}
/* The machine has these. They are called through their addresses, or by a program that looks at `errno`. */
double floor(double number) { return __builtin_floor(number); }
double atan(double number) { return __builtin_atan(number); }
double sqrt(double number) { return __scoopc_math_result(__builtin_sqrt(number), number, 0, 0); }
double exp(double number) { return __scoopc_math_result(__builtin_exp(number), number, 0, 1); }
double log(double number) { return __scoopc_math_result(__builtin_log(number), number, 0, 0); }
double sin(double number) { return __scoopc_math_result(__builtin_sin(number), number, 0, 0); }
double cos(double number) { return __scoopc_math_result(__builtin_cos(number), number, 0, 0); }
double asin(double number) { return __scoopc_math_result(__builtin_asin(number), number, 0, 0); }
double acos(double number) { return __scoopc_math_result(__builtin_acos(number), number, 0, 0); }
double pow(double base, double exponent) { return __scoopc_math_result(__builtin_pow(base, exponent), base, exponent, base != 0); }

float fabsf(float number) { return fabs(number); }
float sqrtf(float number) { return sqrt(number); }
float floorf(float number) { return __builtin_floor(number); }

int __builtin_popcountll(unsigned long long bits) {
  int count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}
int __builtin_popcountl(unsigned long bits) { return __builtin_popcountll(bits); }
int __builtin_popcount(unsigned bits) { return __builtin_popcountll(bits); }
int __builtin_ctzll(unsigned long long bits) { return __builtin_popcountll((bits & -bits) - 1); }
int __builtin_ctzl(unsigned long bits) { return __builtin_ctzll(bits); }
int __builtin_ctz(unsigned bits) { return __builtin_ctzll(bits); }
int __builtin_clzll(unsigned long long bits) {
  int count = 64;
  for (; bits; bits >>= 1) count--;
  return count;
}
int __builtin_clzl(unsigned long bits) { return __builtin_clzll(bits) - 64 + 8 * sizeof bits; }
int __builtin_clz(unsigned bits) { return __builtin_clzll(bits) - 32; }
int ffsll(long long bits) { return bits ? __builtin_ctzll(bits) + 1 : 0; }
int ffsl(long bits) { return ffsll(bits); }
int ffs(int bits) { return ffsll(bits); }
int __builtin_parityll(unsigned long long bits) { return __builtin_popcountll(bits) & 1; }
int __builtin_parityl(unsigned long bits) { return __builtin_parityll(bits); }
int __builtin_parity(unsigned bits) { return __builtin_parityll(bits); }
unsigned short __builtin_bswap16(unsigned short bits) { return bits << 8 | bits >> 8; }
unsigned __builtin_bswap32(unsigned bits) { return (unsigned)__builtin_bswap16(bits) << 16 | __builtin_bswap16(bits >> 16); }
unsigned long long __builtin_bswap64(unsigned long long bits) {
  return (unsigned long long)__builtin_bswap32(bits) << 32 | __builtin_bswap32(bits >> 32);
}

static int digit_value(int letter) {
  if (letter >= '0' && letter <= '9') return letter - '0';
  return (letter | 32) >= 'a' && (letter | 32) <= 'z' ? (letter | 32) - 'a' + 10 : 99;
}
static _Bool is_space(int letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

/* The number that the text starts with, as bits. `most` is the greatest positive result. */
static unsigned long long parse_integer(const char *text, char **end, int base, unsigned long long most, _Bool is_signed) {
  const char *at = text;
  while (is_space(*at)) at++;
  _Bool is_negative = *at == '-', is_too_large = 0;
  if (*at == '-' || *at == '+') at++;
  if ((base == 0 || base == 16) && at[0] == '0' && (at[1] | 32) == 'x' && digit_value(at[2]) < 16) at += 2, base = 16;
  if (base == 0) base = *at == '0' ? 8 : 10;
  const char *first = at;
  unsigned long long size = 0, limit = most + (is_signed && is_negative);
  for (; digit_value(*at) < base; at++) {
    is_too_large |= size > (limit - digit_value(*at)) / base;
    size = size * base + digit_value(*at);
  }
  if (end) *end = (char *)(at == first ? text : at);
  if (is_too_large) __scoopc_fail(ERANGE), size = limit, is_negative &= is_signed;
  return is_negative ? -size : size;
}
long strtol(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ul / 2, 1); }
long long strtoll(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ull / 2, 1); }
unsigned long strtoul(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ul, 0); }
unsigned long long strtoull(const char *text, char **end, int base) { return parse_integer(text, end, base, -1ull, 0); }
int atoi(const char *text) { return parse_integer(text, 0, 10, -1ul / 2, 1); }
long atol(const char *text) { return parse_integer(text, 0, 10, -1ul / 2, 1); }
long long atoll(const char *text) { return parse_integer(text, 0, 10, -1ull / 2, 1); }

long long strtoimax(const char *text, char **end, int base) { return strtoll(text, end, base); }
unsigned long long strtoumax(const char *text, char **end, int base) { return strtoull(text, end, base); }
