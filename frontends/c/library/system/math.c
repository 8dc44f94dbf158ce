/* The functions of math.h that the machine lacks. */

union real { double value; unsigned long long bits; };
#define SIGN_BIT (1ull << 63)
#define HALF_PI 1.57079632679489661923

#define RESULT __scoopc_math_result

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
double ldexp(double number, int exponent) {
  if (!is_ordinary(number)) return number;
  return RESULT(number * __builtin_pow(2, exponent / 2) * __builtin_pow(2, exponent - exponent / 2), number, 0, 1);
}
double scalbn(double number, int exponent) { return ldexp(number, exponent); }
double modf(double number, double *whole) { return *whole = trunc(number), copysign(is_ordinary(number) || number != number ? number - *whole : 0, number); }
double fmod(double dividend, double divisor) {
  if (divisor == 0 || divisor != divisor || dividend - dividend != 0)
    return RESULT((dividend * divisor) / (dividend * divisor), dividend, divisor, 0);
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
double fdim(double a, double b) { return a <= b ? 0 : RESULT(a - b, a, b, 0); }

/* These may differ from glibc's in the last places. */
static double roughly(double number) {
  NO_PROOF("a function of math.h that is only approximated");
  __scoopc_approximation(0, 0, "a function of math.h that is only approximated");
  return number;
}
double tan(double angle) { return roughly(sin(angle) / cos(angle)); }
double atan2(double y, double x) {
  if (x == 0) return y == 0 ? copysign(copysign(1, x) < 0 ? 2 * HALF_PI : 0, y) : copysign(HALF_PI, y);
  return roughly(x > 0 ? atan(y / x) : atan(y / x) + copysign(2 * HALF_PI, y));
}
double sinh(double number) { return RESULT(roughly((__builtin_exp(number) - __builtin_exp(-number)) / 2), number, 0, 0); }
double cosh(double number) { return RESULT(roughly((__builtin_exp(number) + __builtin_exp(-number)) / 2), number, 0, 0); }
double tanh(double number) { return roughly(1 - 2 / (__builtin_exp(2 * number) + 1)); }
double asinh(double number) { return copysign(roughly(__builtin_log(fabs(number) + __builtin_sqrt(number * number + 1))), number); }
double acosh(double number) { return roughly(log(number < 1 ? -1 : number + __builtin_sqrt(number * number - 1))); }
double atanh(double number) { return RESULT(roughly(__builtin_log((1 + number) / (1 - number)) / 2), number, 0, 0); }
double exp2(double number) { return RESULT(number == trunc(number) ? __builtin_pow(2, number) : roughly(__builtin_pow(2, number)), number, 0, 1); }
double expm1(double number) { return RESULT(roughly(fabs(number) < 1e-5 ? number + number * number / 2 : __builtin_exp(number) - 1), number, 0, 0); }
double log1p(double number) { return RESULT(roughly(fabs(number) < 1e-5 ? number - number * number / 2 : __builtin_log(1 + number)), number, 0, 0); }
static double logarithm(double number, double base) {
  double close = log(number) / __builtin_log(base);
  return is_ordinary(number) && __builtin_pow(base, rint(close)) == number ? rint(close) : roughly(close);
}
double log2(double number) { return logarithm(number, 2); }
double log10(double number) { return logarithm(number, 10); }
double cbrt(double number) {
  double close = copysign(__builtin_pow(fabs(number), 1.0 / 3), number), whole = rint(close);
  return whole * whole * whole == number ? whole : roughly(close);
}
double hypot(double a, double b) { return RESULT(roughly(__builtin_sqrt(a * a + b * b)), a, b, 0); }

static float narrowed(double number) { return RESULT((float)number, number, 0, number != 0); }

/* Rounding the `double` gives the exact result for some, and one that is close for the others. */
#define EXACT(narrow, name) float narrow(float number) { return name(number); }
#define EXACT_OF_TWO(narrow, name) float narrow(float a, float b) { return name(a, b); }
#define CLOSE(narrow, name) float narrow(float number) { return narrowed(roughly(name(number))); }
#define CLOSE_OF_TWO(narrow, name) float narrow(float a, float b) { return narrowed(roughly(name(a, b))); }
EXACT(ceilf, ceil) EXACT(truncf, trunc) EXACT(roundf, round) EXACT(rintf, rint) EXACT(nearbyintf, nearbyint)
EXACT_OF_TWO(fminf, fmin) EXACT_OF_TWO(fmaxf, fmax) EXACT_OF_TWO(fmodf, fmod) EXACT_OF_TWO(copysignf, copysign) EXACT_OF_TWO(fdimf, fdim)
CLOSE(sinf, sin) CLOSE(cosf, cos) CLOSE(tanf, tan) CLOSE(asinf, asin) CLOSE(acosf, acos)
CLOSE(atanf, atan) CLOSE(sinhf, sinh) CLOSE(coshf, cosh) CLOSE(tanhf, tanh)
CLOSE(expf, exp) CLOSE(exp2f, exp2) CLOSE(logf, log) CLOSE(log2f, log2) CLOSE(log10f, log10)
CLOSE(cbrtf, cbrt) CLOSE(expm1f, expm1) CLOSE(log1pf, log1p)
CLOSE(asinhf, asinh) CLOSE(acoshf, acosh) CLOSE(atanhf, atanh)
CLOSE_OF_TWO(powf, pow) CLOSE_OF_TWO(atan2f, atan2) CLOSE_OF_TWO(hypotf, hypot)
long lroundf(float number) { return lround(number); }
long lrintf(float number) { return lrint(number); }
long long llroundf(float number) { return llround(number); }
long long llrintf(float number) { return llrint(number); }
float ldexpf(float number, int exponent) { return narrowed(ldexp(number, exponent)); }
float scalbnf(float number, int exponent) { return ldexpf(number, exponent); }
float frexpf(float number, int *exponent) { return frexp(number, exponent); }
float modff(float number, float *whole) { return *whole = trunc(number), modf(number, &(double){0}); }
