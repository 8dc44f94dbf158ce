// check: => safe
// check: -D 'EXPR=big + one' => overflow
// check: -D 'EXPR=(-big - 1) / -one' => overflow
// check: -D 'EXPR=big / (one - 1)' => overflow
// check: -D 'EXPR=one << 32 * one' => overflow
// check: -D 'EXPR=wide * wide' => overflow
// check: -D 'EXPR=(long)big + one > 0' => safe
// check: -D 'EXPR=(long)big + one > 0' --data-model ilp32 => overflow
// check: -D 'EXPR=(char)(narrow + one)' => safe
#ifndef EXPR
#define EXPR (big + 1u) * 2
#endif
int big = 2147483647, one = 1;
unsigned short wide = 65535;
signed char narrow = 127;
int main(void) { volatile int result = EXPR; }
