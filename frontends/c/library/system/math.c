/* The functions of math.h that the machine lacks. */

union real { double value; unsigned long long bits; };
#define SIGN_BIT (1ull << 63)
#define HALF_PI 1.57079632679489661923

static _Bool is_ordinary(double number) { return number != 0 && number - number == 0; }

double copysign(double size, double sign) {
  return (union real){.bits = ((union real){size}.bits & ~SIGN_BIT) | ((union real){sign}.bits & SIGN_BIT)}.value;
}
double frexp(double number, int *exponent) {
  *exponent = 0;
  if (!is_ordinary(number)) return number;
  for (; fabs(number) >= 1; ++*exponent) number /= 2;
  for (; fabs(number) < 0.5; --*exponent) number *= 2;
  return number;
}
double ldexp(double number, int exponent) { return number * pow(2, exponent / 2) * pow(2, exponent - exponent / 2); }
double scalbn(double number, int exponent) { return ldexp(number, exponent); }
double modf(double number, double *whole) { return *whole = trunc(number), copysign(is_ordinary(number) || number != number ? number - *whole : 0, number); }
double fmod(double dividend, double divisor) {
  if (divisor == 0 || divisor != divisor || dividend - dividend != 0) return (dividend * divisor) / (dividend * divisor);
  double rest = fabs(dividend), step = fabs(divisor);
  while (step <= rest / 2) step *= 2;
  /* Each of these subtractions is exact. */
  for (; rest >= fabs(divisor); step /= 2)
    if (rest >= step) rest -= step;
  return copysign(rest, dividend);
}
double rint(double number) { return fabs(number) < 1ll << 52 ? copysign(fabs(number) + (1ll << 52) - (1ll << 52), number) : number; }
double nearbyint(double number) { return rint(number); }
long lrint(double number) { return rint(number); }
long long llrint(double number) { return rint(number); }
long lround(double number) { return round(number); }
long long llround(double number) { return round(number); }
double fdim(double a, double b) { return a <= b ? 0 : a - b; }

/* These may differ from glibc's in the last places. */
static double roughly(double number) {
  NO_PROOF("a function of math.h that is only approximated");
  return number;
}
double tan(double angle) { return roughly(sin(angle) / cos(angle)); }
double atan2(double y, double x) {
  if (x == 0) return y == 0 ? copysign(copysign(1, x) < 0 ? 2 * HALF_PI : 0, y) : copysign(HALF_PI, y);
  return roughly(x > 0 ? atan(y / x) : atan(y / x) + copysign(2 * HALF_PI, y));
}
double sinh(double number) { return roughly((exp(number) - exp(-number)) / 2); }
double cosh(double number) { return roughly((exp(number) + exp(-number)) / 2); }
double tanh(double number) { return roughly(1 - 2 / (exp(2 * number) + 1)); }
double exp2(double number) { return number == trunc(number) ? pow(2, number) : roughly(pow(2, number)); }
double expm1(double number) { return roughly(fabs(number) < 1e-5 ? number + number * number / 2 : exp(number) - 1); }
double log1p(double number) { return roughly(fabs(number) < 1e-5 ? number - number * number / 2 : log(1 + number)); }
static double logarithm(double number, double base) {
  double close = log(number) / log(base);
  return is_ordinary(number) && pow(base, rint(close)) == number ? rint(close) : roughly(close);
}
double log2(double number) { return logarithm(number, 2); }
double log10(double number) { return logarithm(number, 10); }
double cbrt(double number) {
  double close = copysign(pow(fabs(number), 1.0 / 3), number), whole = rint(close);
  return whole * whole * whole == number ? whole : roughly(close);
}
double hypot(double a, double b) { return roughly(sqrt(a * a + b * b)); }

/* Rounding the `double` gives the exact result for some, and one that is close for the others. */
#define EXACT(name) float name##f(float number) { return name(number); }
#define EXACT_OF_TWO(name) float name##f(float a, float b) { return name(a, b); }
#define CLOSE(name) float name##f(float number) { return roughly(name(number)); }
#define CLOSE_OF_TWO(name) float name##f(float a, float b) { return roughly(name(a, b)); }
EXACT(ceil) EXACT(trunc) EXACT(round) EXACT(rint) EXACT(nearbyint)
EXACT_OF_TWO(fmin) EXACT_OF_TWO(fmax) EXACT_OF_TWO(fmod) EXACT_OF_TWO(copysign)
CLOSE(sin) CLOSE(cos) CLOSE(tan) CLOSE(asin) CLOSE(acos) CLOSE(atan) CLOSE(sinh) CLOSE(cosh) CLOSE(tanh)
CLOSE(exp) CLOSE(exp2) CLOSE(log) CLOSE(log2) CLOSE(log10) CLOSE(cbrt)
CLOSE_OF_TWO(pow) CLOSE_OF_TWO(atan2) CLOSE_OF_TWO(hypot)
long lroundf(float number) { return lround(number); }
long lrintf(float number) { return lrint(number); }
float ldexpf(float number, int exponent) { return ldexp(number, exponent); }

/* As the machine has these, only their addresses need them. */
#define OF_MACHINE(name) double name(double number) { return __builtin_##name(number); }
OF_MACHINE(floor) OF_MACHINE(sqrt) OF_MACHINE(exp) OF_MACHINE(log) OF_MACHINE(sin) OF_MACHINE(cos)
OF_MACHINE(asin) OF_MACHINE(acos) OF_MACHINE(atan)
double pow(double base, double exponent) { return __builtin_pow(base, exponent); }
