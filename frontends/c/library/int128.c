/* What the compiler does not do in place on 128-bit integers. */

typedef unsigned __int128 uint128;

static uint128 magnitude(__int128 number) { return number < 0 ? -(uint128)number : (uint128)number; }

/* Divides the rest so far, with 32 more bits after it, by a divisor whose top bit is set. */
static unsigned long long next_digit(unsigned long long *rest, unsigned more, unsigned long long divisor) {
  unsigned long long upper = divisor >> 32, lower = (unsigned)divisor, digit = *rest / upper;
  /* That guess is at most 2 too large. */
  for (unsigned long long spare = *rest % upper; spare >> 32 == 0; spare += upper, digit--)
    if (digit >> 32 == 0 && digit * lower <= (spare << 32 | more)) break;
  *rest = (*rest << 32 | more) - digit * divisor;
  return digit;
}

uint128 __scoopc_divide_uint128(uint128 dividend, uint128 divisor, _Bool wants_rest) {
  __scoopc_defined(divisor != 0, "a division by zero");
  unsigned long long high = dividend >> 64, low = dividend, divisor_high = divisor >> 64, divisor_low = divisor;
  if (!high && !divisor_high) return wants_rest ? low % divisor_low : low / divisor_low;
  if (!divisor_high) {
    int shift = 0;
    for (int step = 32; step; step /= 2)
      if (divisor_low << shift >> (64 - step) == 0) shift += step;
    unsigned long long rest = high % divisor_low << shift | low >> 1 >> (63 - shift);
    unsigned long long upper = next_digit(&rest, low << shift >> 32, divisor_low << shift);
    unsigned long long lower = next_digit(&rest, low << shift, divisor_low << shift);
    return wants_rest ? rest >> shift : (uint128)(high / divisor_low) << 64 | upper << 32 | lower;
  }
  /* Long division. The quotient takes the place of the dividend, bit by bit. */
  unsigned long long rest_high = 0, rest_low = 0;
  for (int bit = 0; bit < 128; bit++) {
    _Bool carries = rest_high >> 63;
    rest_high = rest_high << 1 | rest_low >> 63, rest_low = rest_low << 1 | high >> 63;
    high = high << 1 | low >> 63, low <<= 1;
    if (carries || rest_high > divisor_high || (rest_high == divisor_high && rest_low >= divisor_low))
      rest_high -= divisor_high + (rest_low < divisor_low), rest_low -= divisor_low, low |= 1;
  }
  return wants_rest ? (uint128)rest_high << 64 | rest_low : (uint128)high << 64 | low;
}

__int128 __scoopc_divide_int128(__int128 dividend, __int128 divisor, _Bool wants_rest) {
  __scoopc_defined(divisor != -1 || dividend != (uint128)1 << 127, "a signed overflow in `/`");
  uint128 result = __scoopc_divide_uint128(magnitude(dividend), magnitude(divisor), wants_rest);
  return (dividend < 0) != (divisor < 0 && !wants_rest) ? -result : result;
}

void __scoopc_require_product_fits(__int128 a, __int128 b) {
  if (!a || (a == (long long)a && b == (long long)b)) return;
  uint128 greatest = ((uint128)1 << 127) - ((a < 0) == (b < 0));
  __scoopc_defined(magnitude(b) <= greatest / magnitude(a), "a signed overflow in `*`");
}

/* Does `a operator b` differ from the result, which is right in its low bits? */
_Bool __scoopc_is_inexact(int operator, uint128 a, _Bool a_has_sign, uint128 b, _Bool b_has_sign, uint128 result, _Bool has_sign) {
  int a_is_negative = a_has_sign && a >> 127, b_is_negative = b_has_sign && b >> 127, is_negative = has_sign && result >> 127;
  if (operator == '+') return a + b != result || (a + b < a) - a_is_negative - b_is_negative != -is_negative;
  if (operator == '-') return a - b != result || b_is_negative - a_is_negative - (a < b) != -is_negative;
  if (!a || !b) return 0;
  uint128 first = a_is_negative ? -a : a, second = b_is_negative ? -b : b;
  return a * b != result || second > (uint128)-1 / first || is_negative != (a_is_negative != b_is_negative);
}

/* The top 64 bits, with the last one set if any below is, so that they round as the whole does. */
static unsigned long long leading_bits(uint128 number, double *scale) {
  for (; number >> 64; *scale *= 2) number = number >> 1 | (number & 1);
  return number;
}
double __scoopc_double_of_int128(__int128 number, _Bool is_signed) {
  double scale = is_signed && number < 0 ? -1 : 1;
  double leading = leading_bits(is_signed ? magnitude(number) : number, &scale);
  return leading * scale;
}
float __scoopc_float_of_int128(__int128 number, _Bool is_signed) {
  double scale = is_signed && number < 0 ? -1 : 1;
  float leading = leading_bits(is_signed ? magnitude(number) : number, &scale);
  return leading * scale;
}

uint128 __scoopc_int128_of_real(double real, _Bool is_signed) {
  double half = 18446744073709551616.0, end = half * half;
  __scoopc_defined(is_signed ? real >= -end / 2 && real < end / 2 : real > -1 && real < end, "a real that is too large for its integer type");
  double size = real < 0 ? -real : real;
  unsigned long long high = size / half;
  uint128 whole = (uint128)high << 64 | (unsigned long long)(size - high * half);
  return real < 0 ? -whole : whole;
}
