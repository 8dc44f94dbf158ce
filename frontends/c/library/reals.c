/* Reals from text, rounded to the nearest as glibc does. */

enum { MOST_DIGITS = 700, GREATEST_POWER = 5000, MOST_LIMBS = 640 };

/* A whole number, from its lowest 32 bits on. The last limb is not 0. */
struct natural { int length; unsigned limbs[MOST_LIMBS]; };

static void multiply_and_add(struct natural *number, unsigned factor, unsigned long long carry) {
  for (int at = 0; at < number->length; at++, carry >>= 32) number->limbs[at] = carry += (unsigned long long)number->limbs[at] * factor;
  if (carry) number->limbs[number->length++] = carry;
}
static int compare_naturals(struct natural *a, struct natural *b) {
  if (a->length != b->length) return a->length - b->length;
  for (int at = a->length - 1; at >= 0; at--)
    if (a->limbs[at] != b->limbs[at]) return a->limbs[at] < b->limbs[at] ? -1 : 1;
  return 0;
}
static void subtract_natural(struct natural *a, struct natural *b) {
  long long carry = 0;
  for (int at = 0; at < a->length; at++, carry >>= 32) a->limbs[at] = carry += (long long)a->limbs[at] - (at < b->length ? b->limbs[at] : 0);
  while (a->length && !a->limbs[a->length - 1]) a->length--;
}

/* `count` digits from `first`, perhaps with a point among them, times a power of ten. `value` is close to the digits. */
struct decimal { const char *first; int count, power; double sign, value; };

static struct decimal parse_decimal(const char *text, char **end) {
  const char *at = text;
  while (is_space(*at)) at++;
  double sign = *at == '-' ? -1 : 1;
  if (*at == '-' || *at == '+') at++;
  if (!compare_texts((byte *)at, (byte *)"inf", 3, 1) || !compare_texts((byte *)at, (byte *)"nan", 3, 1) ||
      !compare_texts((byte *)at, (byte *)"0x", 2, 1))
    __scoopc_unsupported("the conversion of a real that is not decimal");
  struct decimal real = {at};
  for (_Bool has_point = 0; digit_value(*at) < 10 || (*at == '.' && !has_point); at++) {
    if (*at == '.') has_point = 1;
    else real.value = real.value * 10 + digit_value(*at), real.count++, real.power -= has_point;
  }
  if (real.count && (*at | 32) == 'e' && digit_value(at[1 + (at[1] == '-' || at[1] == '+')]) < 10)
    real.power += (long long)parse_integer(at + 1, (char **)&at, 10, 9999, 1);
  if (end) *end = (char *)(real.count ? at : text);
  real.sign = real.count ? sign : 1;
  return real;
}

/* (`bits` + `rounds_up`) times a power of two. */
struct binary { unsigned long long bits; _Bool rounds_up; int power; };

/* Long division, to `precision` bits of which none is worth less than 2 to the `least_power`. */
static struct binary nearest(struct decimal real, int precision, int least_power) {
  if (real.count > MOST_DIGITS) __scoopc_unsupported("the conversion of a real with over 700 digits");
  if (!real.value || real.power + real.count < -GREATEST_POWER) return (struct binary){0};
  if (real.power > GREATEST_POWER) return (struct binary){1, 0, 4 * GREATEST_POWER};
  struct natural above, below;
  above.length = 0, below.length = below.limbs[0] = 1;
  for (; real.count; real.first++)
    if (*real.first != '.') multiply_and_add(&above, 10, digit_value(*real.first)), real.count--;
  for (int left = abs(real.power); left > 0; left--) multiply_and_add(real.power < 0 ? &below : &above, 10, 0);
  struct binary result = {0};
  for (; compare_naturals(&above, &below) >= 0; result.power++) multiply_and_add(&below, 2, 0);
  for (; compare_naturals(&above, &below) < 0; result.power--) multiply_and_add(&above, 2, 0);
  if (result.power < least_power - 1) return (struct binary){0};
  for (result.power++; precision > 0 && result.power > least_power; precision--, result.power--) {
    _Bool fits = compare_naturals(&above, &below) >= 0;
    if (fits) subtract_natural(&above, &below);
    result.bits = 2 * result.bits + fits;
    multiply_and_add(&above, 2, 0);
  }
  int excess = compare_naturals(&above, &below);
  result.rounds_up = excess > 0 || (excess == 0 && result.bits & 1);
  /* Bits are lost to the least power. That is an underflow, unless full precision would round up to a normal number. */
  if (precision > 0 && above.length) {
    _Bool is_just_below_normal = precision == 1 && !(result.bits & (result.bits + 1));
    multiply_and_add(&above, 2, 0), multiply_and_add(&below, 3, 0);
    if (!is_just_below_normal || compare_naturals(&above, &below) < 0) __scoopc_fail(ERANGE);
  }
  return result;
}

static double parse_real(const char *text, char **end, _Bool is_float) {
  int precision = is_float ? 24 : 53, least_power = is_float ? -149 : -1074, exact_powers = is_float ? 10 : 22;
  struct decimal real = parse_decimal(text, end);
  double size = 1;
  if (real.value < 1ll << precision && abs(real.power) <= exact_powers) {
    /* The digits and the power of ten are exact, so one operation rounds rightly. */
    for (int left = abs(real.power); left > 0; left--) size *= 10;
    size = real.power < 0 ? real.value / size : real.value * size;
  } else {
    struct binary rounded = nearest(real, precision, least_power);
    size = rounded.bits + rounded.rounds_up;
    for (int left = abs(rounded.power); left > 0; left--) size *= rounded.power < 0 ? 0.5 : 2;
  }
  if (is_float) size = (float)size;
  return __scoopc_math_result(real.sign * size, 0, 0, real.value != 0);
}
double strtod(const char *text, char **end) { return parse_real(text, end, 0); }
double atof(const char *text) { return strtod(text, 0); }
float strtof(const char *text, char **end) { return parse_real(text, end, 1); }
long double strtold(const char *text, char **end) {
  struct decimal real = parse_decimal(text, end);
  struct binary rounded = nearest(real, 64, -16445);
  long double size = (long double)rounded.bits + rounded.rounds_up;
  for (int left = abs(rounded.power); left > 0; left--) size *= rounded.power < 0 ? 0.5 : 2;
  if (real.value && (size == 0 || size - size != 0)) __scoopc_fail(ERANGE);
  return real.sign * size;
}
