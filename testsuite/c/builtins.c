// check: => safe
// check: -D ZERO => overflow
#include <assert.h>
enum { SHIFT = __builtin_ctz(64), LENGTH = __builtin_strlen("four") };
static const unsigned short port = __builtin_bswap16(0x1234);
static double endless = __builtin_inf();
#define CLASS(x) __builtin_fpclassify(0, 1, 2, 3, 4, x)
static void overflows(int minus_one, unsigned long long greatest) {
  unsigned char byte;
  unsigned word;
  long long wide;
  int whole;
  assert(__builtin_add_overflow(200, 100, &byte) && byte == 44 && !__builtin_add_overflow(minus_one, 1u, &word) && word == 0);
  assert(__builtin_sub_overflow(0u, 1u, &word) && !__builtin_sub_overflow(0u, 1u, &whole) && whole == -1);
  assert(__builtin_mul_overflow(greatest, greatest, &wide) && wide == 1 && __builtin_mul_overflow(~0u, ~0u, &whole) && whole == 1);
  assert(!__builtin_mul_overflow(greatest / 2 + 1, minus_one, &wide) && wide < 0 && __builtin_mul_overflow(~0u, ~0u, &wide));
  assert(__builtin_add_overflow_p(2147483647, 1, 0) && !__builtin_add_overflow_p(2147483647, 1, 0u));
  assert(__builtin_uadd_overflow(minus_one, 1, &word) && !__builtin_ssub_overflow(minus_one, 1, &whole) && whole == -2);
  assert(__builtin_smulll_overflow(1ll << 62, 2, &wide) && !__builtin_umul_overflow(3, 4, &word) && word == 12);
  __int128 huge;
  assert(__builtin_mul_overflow(greatest, greatest, &huge) && !__builtin_add_overflow(huge, (unsigned __int128)1 << 127, &huge));
  whole = 2147483647;
  assert(__builtin_add_overflow(whole, 1, &whole) && whole < 0);
}
static void reals(double zero) {
  float tiny = 0x1p-140f;
  _Float32 single = 1.5f32;
  _Float64 twice = 0x1.8p1f64;
  _Float32x same = 3.0f32x;
  assert(sizeof single == 4 && twice == same && sizeof(1.0f64x) == sizeof(long double) && 0x.8p0 == 0.5 && 0x1.fffffffffffff8p0 == 2);
  assert(__builtin_isnan(zero / zero) && __builtin_isnan(__builtin_nanf("")) && !__builtin_isnan(endless));
  assert(__builtin_isinf_sign(-endless) == -1 && __builtin_isinf(__builtin_huge_valf()) && !__builtin_isfinite(endless) && __builtin_isfinite(tiny));
  assert(__builtin_signbit(-zero) && !__builtin_signbit(zero) && __builtin_signbit(-tiny) && !__builtin_isnormal(tiny));
  assert(CLASS(zero / zero) == 0 && CLASS(endless) == 1 && CLASS((double)tiny) == 2 && CLASS(tiny) == 3 && CLASS(zero) == 4);
  assert(__builtin_isgreater(1.0, zero) && !__builtin_islessgreater(zero, zero / zero) && __builtin_isunordered(zero, zero / zero));
}
static void bits(unsigned value) {
  assert(__builtin_popcount(value) == 4 && __builtin_clz(value) == 20 && __builtin_ctzll(value) == 8 && __builtin_clzll(value) == 52);
  assert(__builtin_ffs(value) == 9 && __builtin_ffs(0) == 0 && __builtin_parity(value + 1) && __builtin_clrsb(-value) == 19 && __builtin_clrsb(0) == 31);
  assert(__builtin_bswap32(value) == 0xf0000 && __builtin_bswap64(0x0102030405060708 + value) == 0x0816060504030201);
#ifdef ZERO
  __builtin_clz(value & 1);
#endif
}
int main(void) {
  int count = 0, *pointer = &count;
  assert(SHIFT == 6 && LENGTH == 4 && port == 0x3412);
  overflows(-1, -1);
  reals(0);
  bits(0xf00);
  assert(__builtin_expect_with_probability(5, 0, 0.5) == 5 && __builtin_assume_aligned(pointer, 4) == &count);
  assert(__builtin_object_size(pointer, 0) >= 4 && __builtin_object_size(pointer, 2) <= 4);
  assert(__builtin_classify_type(count) == 1 && __builtin_classify_type(pointer) == 5 && __builtin_classify_type(1.0) == 8);
  assert(!__builtin_constant_p((count++, 1)) && __builtin_constant_p(1 + 2));
}
