#ifndef EXPR
#define EXPR (big + 1u) * 2
#endif
int big = 2147483647, one = 1;
unsigned short wide = 65535;
signed char narrow = 127;
int main(void) { return EXPR; }
