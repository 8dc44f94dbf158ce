// run:
// out: 200000 quotients
#include <assert.h>
#include <stdio.h>
typedef unsigned __int128 wide;
unsigned long long state = 1;
// Of any length, and often with runs of equal bits, where a guessed digit is too large.
unsigned long long draw(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  unsigned long long bits = state >> 8 & 1 ? state : ~0ull << (state >> 20 & 63) ^ (state >> 30 & 3);
  return state >> 9 & 1 ? bits : bits >> (state >> 58);
}
int main(void) {
  int count = 0;
  for (; count < 200000; count++) {
    wide dividend = (wide)draw() << 64 | draw(), divisor = (wide)(count % 8 ? 0 : draw()) << 64 | draw() | 1;
    wide quotient = dividend / divisor, rest = dividend % divisor;
    assert(rest < divisor && quotient * divisor + rest == dividend && (divisor == 1 || quotient <= dividend / 2));
  }
  printf("%d quotients\n", count);
}
