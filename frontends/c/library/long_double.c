/* The x87's 80-bit arithmetic, rounded to nearest. */

union extended { long double real; struct { unsigned long long significand; unsigned short top; }; };
/* A finite number is `digits` times 2 to the `exponent`. */
struct unpacked { unsigned long long digits; int exponent; _Bool is_negative, is_infinite, is_nan; };
enum { EXTENDED_LEAST_EXPONENT = -16445, EXTENDED_TOP_FIELD = 0x7fff };

static struct unpacked unpack_extended(long double real) {
  union extended bits = {real};
  int field = bits.top & EXTENDED_TOP_FIELD;
  if (field && !(bits.significand >> 63)) __scoopc_unsupported("a `long double` whose bits are no valid number");
  _Bool is_special = field == EXTENDED_TOP_FIELD, has_fraction = bits.significand << 1;
  return (struct unpacked){bits.significand, (field ? field - 1 : 0) + EXTENDED_LEAST_EXPONENT, bits.top >> 15,
                           is_special && !has_fraction, is_special && has_fraction};
}
static long double pack_extended(_Bool is_negative, int field, unsigned long long significand) {
  return (union extended){.significand = significand, .top = is_negative << 15 | field}.real;
}
static long double extended_infinity(_Bool is_negative) { return pack_extended(is_negative, EXTENDED_TOP_FIELD, 1ull << 63); }
/* The result of an invalid operation. */
static long double extended_indefinite(void) { return pack_extended(1, EXTENDED_TOP_FIELD, 3ull << 62); }
/* Of two NaNs, the x87 keeps the one with more in its significand, or else the positive one. */
static long double extended_nan(struct unpacked a, struct unpacked b) {
  if (!a.is_nan || (b.is_nan && (b.digits > a.digits || (b.digits == a.digits && !b.is_negative)))) a = b;
  return pack_extended(a.is_negative, EXTENDED_TOP_FIELD, a.digits | 1ull << 62);
}

static int bit_length(unsigned __int128 digits) {
  unsigned long long high = digits >> 64, low = digits;
  return high ? 128 - __builtin_clzll(high) : low ? 64 - __builtin_clzll(low) : 0;
}
/* The last bit is set if any that are shifted out is. */
static unsigned __int128 shift_right_sticky(unsigned __int128 digits, int distance) {
  if (distance >= 128) return digits != 0;
  return digits >> distance | (digits >> distance << distance != digits);
}
/* Gives at most `precision` digits, and changes the exponent to theirs. */
static unsigned long long round_digits(unsigned __int128 digits, int *exponent, int precision, int least) {
  int own = *exponent + bit_length(digits) - precision;
  if (own < least || !digits) own = least;
  /* Two more bits tell how the rest compares with a half. */
  int distance = digits ? own - 2 - *exponent : 0;
  digits = distance < 0 ? digits << -distance : shift_right_sticky(digits, distance);
  digits = (digits + 1 + (digits >> 2 & 1)) >> 2;
  int carry = digits >> precision;
  *exponent = own + carry;
  return digits >> carry;
}
static long double round_extended(_Bool is_negative, unsigned __int128 digits, int exponent) {
  unsigned long long significand = round_digits(digits, &exponent, 64, EXTENDED_LEAST_EXPONENT);
  int field = exponent - EXTENDED_LEAST_EXPONENT + (int)(significand >> 63);
  return field < EXTENDED_TOP_FIELD ? pack_extended(is_negative, field, significand) : extended_infinity(is_negative);
}

long double __scoopc_negate_long_double(long double real) {
  union extended bits = {real};
  bits.top ^= 0x8000;
  return bits.real;
}

static long double add_unpacked(struct unpacked a, struct unpacked b) {
  if (a.is_nan || b.is_nan) return extended_nan(a, b);
  if (a.is_infinite && b.is_infinite && a.is_negative != b.is_negative) return extended_indefinite();
  if (a.is_infinite || b.is_infinite) return extended_infinity(a.is_infinite ? a.is_negative : b.is_negative);
  int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
  unsigned __int128 first = shift_right_sticky((unsigned __int128)a.digits << 62, exponent - a.exponent);
  unsigned __int128 second = shift_right_sticky((unsigned __int128)b.digits << 62, exponent - b.exponent);
  if (a.is_negative == b.is_negative) return round_extended(a.is_negative, first + second, exponent - 62);
  if (first < second) return round_extended(b.is_negative, second - first, exponent - 62);
  return round_extended(a.is_negative && first != second, first - second, exponent - 62);
}
long double __scoopc_add_long_double(long double a, long double b) { return add_unpacked(unpack_extended(a), unpack_extended(b)); }
long double __scoopc_subtract_long_double(long double a, long double b) {
  struct unpacked negated = unpack_extended(b);
  negated.is_negative ^= !negated.is_nan;
  return add_unpacked(unpack_extended(a), negated);
}

long double __scoopc_multiply_long_double(long double first, long double second) {
  struct unpacked a = unpack_extended(first), b = unpack_extended(second);
  _Bool is_negative = a.is_negative != b.is_negative;
  if (a.is_nan || b.is_nan) return extended_nan(a, b);
  if (a.is_infinite || b.is_infinite) return a.digits && b.digits ? extended_infinity(is_negative) : extended_indefinite();
  return round_extended(is_negative, (unsigned __int128)a.digits * b.digits, a.exponent + b.exponent);
}

long double __scoopc_divide_long_double(long double dividend, long double divisor) {
  struct unpacked a = unpack_extended(dividend), b = unpack_extended(divisor);
  _Bool is_negative = a.is_negative != b.is_negative;
  if (a.is_nan || b.is_nan) return extended_nan(a, b);
  if ((a.is_infinite && b.is_infinite) || (!a.digits && !b.digits)) return extended_indefinite();
  if (a.is_infinite || !b.digits) return extended_infinity(is_negative);
  if (b.is_infinite || !a.digits) return pack_extended(is_negative, 0, 0);
  int shift = 120 - bit_length(a.digits);
  unsigned __int128 whole = (unsigned __int128)a.digits << shift, upper = whole / b.digits;
  int more = 120 - bit_length(upper);
  unsigned __int128 rest = (whole - upper * b.digits) << more, lower = rest / b.digits;
  return round_extended(is_negative, upper << more | lower | (lower * b.digits != rest), a.exponent - b.exponent - shift - more);
}

/* A number that compares with 0 as the first does with the second. */
double __scoopc_compare_long_double(long double first, long double second) {
  struct unpacked a = unpack_extended(first), b = unpack_extended(second);
  if (a.is_nan || b.is_nan) return __builtin_nan("");
  if (!a.digits && !b.digits) return 0;
  int order = a.is_negative != b.is_negative ? 1
              : a.exponent != b.exponent     ? a.exponent - b.exponent
                                             : (a.digits > b.digits) - (a.digits < b.digits);
  return a.is_negative ? -order : order;
}

long double __scoopc_long_double_of_integer(unsigned __int128 number, _Bool is_signed) {
  _Bool is_negative = is_signed && number >> 127;
  return round_extended(is_negative, is_negative ? -number : number, 0);
}
unsigned __int128 __scoopc_integer_of_long_double(long double real, int width, _Bool is_signed) {
  struct unpacked it = unpack_extended(real);
  unsigned __int128 size = it.exponent <= -64 || it.exponent > 64 ? 0
                           : it.exponent < 0                      ? it.digits >> -it.exponent
                                                                  : (unsigned __int128)it.digits << it.exponent;
  unsigned __int128 greatest = (unsigned __int128)-1 >> (128 - width + is_signed);
  if (it.is_negative) greatest = is_signed ? greatest + 1 : 0;
  __scoopc_defined(it.exponent <= 64 && size <= greatest, "a real that is too large for its integer type");
  return it.is_negative ? -size : size;
}

long double __scoopc_long_double_of_double(double real) {
  unsigned long long bits = (union { double real; unsigned long long bits; }){real}.bits, fraction = bits << 12 >> 12;
  int field = bits >> 52 & 0x7ff;
  if (field == 0x7ff) return pack_extended(bits >> 63, EXTENDED_TOP_FIELD, (fraction ? 3ull : 2ull) << 62 | fraction << 11);
  return round_extended(bits >> 63, field ? 1ull << 52 | fraction : fraction, (field ? field : 1) - 1075);
}
/* The bits of the nearest number in a format of IEEE 754. */
static unsigned long long narrow_extended(long double real, int width, int precision) {
  struct unpacked it = unpack_extended(real);
  unsigned long long top_field = (1 << (width - precision)) - 1, sign = (unsigned long long)it.is_negative << (width - 1);
  unsigned long long infinity = sign | top_field << (precision - 1);
  if (it.is_nan) return infinity | (it.digits << 1 | 1ull << 63) >> (65 - precision);
  int least = 2 - (int)top_field / 2 - precision, exponent = it.exponent;
  unsigned long long digits = round_digits(it.digits, &exponent, precision, least), field = exponent - least;
  return field + 1 >= top_field ? infinity : sign | ((field << (precision - 1)) + digits);
}
double __scoopc_double_of_long_double(long double real) {
  return (union { unsigned long long bits; double real; }){narrow_extended(real, 64, 53)}.real;
}
float __scoopc_float_of_long_double(long double real) { return (union { unsigned bits; float real; }){narrow_extended(real, 32, 24)}.real; }

double __scoopc_next_long_double(va_list rest) { return __builtin_va_arg(rest, long double); }

long double copysignl(long double size, long double sign) { return !__builtin_signbit(size) == !__builtin_signbit(sign) ? size : -size; }
long double fabsl(long double real) { return __builtin_signbit(real) ? -real : real; }
