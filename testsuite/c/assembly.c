// check: --memory-model sc => safe
// check: => unknown
// check: --memory-model sc -D REFUSED => unknown
// says: `cpuid`
// check: --memory-model sc -D EARLY => unknown
// says: without `&`
#include <assert.h>
static void barriers(void) {
  int whole = 1, kept = 2, copy;
  double real = 0.5;
  __asm__ volatile("" : "+r"(whole), "+x"(real), "=r"(copy) : "m"(kept), "2"(kept + 1) : "memory");
  __asm__("pause\n\trep; nop; mfence");
  __asm__("lock; addl $0,(%rsp)");
  __asm__ volatile("lock orq $0, -8(%%rsp) # a fence" ::: "memory", "cc");
  assert(whole == 1 && real == 0.5 && copy == 3);
}
static void arithmetic(void) {
  long value = 5, step = -7;
  unsigned char is_zero, carry;
  _Bool is_negative;
  __asm__("lock xaddq %[step], %[value]" : [value] "+m"(value), [step] "+r"(step), "=@ccs"(is_negative) : : "memory");
  assert(value == -2 && step == 5 && is_negative);
  __asm__("lock; addq %3, %0; setz %1; setc %2" : "+m"(value), "=m"(is_zero), "=q"(carry) : "er"(2) : "memory");
  assert(value == 0 && is_zero && carry);
  short small = 1;
  __asm__("lock decw (%1)\n sete %0" : "=q"(is_zero) : "r"(&small) : "memory");
  __asm__("lock orw $0x0f, %0; lock andw $-2, %0; lock xorw $4, %0; lock negw %0; lock notw %0; lock subw $2, %0; incw %0" : "+m"(small));
  assert(is_zero && small == 8);
  unsigned words[2] = {0, 4};
  __asm__("lock btsl %2, %0; setc %1" : "+m"(words), "=q"(carry) : "r"(33) : "memory");
  assert(!carry && words[1] == 6);
  __asm__("lock btrl $34, %0" : "+m"(words[1]), "=@ccc"(carry) : : "memory");
  assert(carry && words[1] == 2);
}
static void exchanges(void) {
  int first, second, *pointer = &first, *seen = &second, is_swapped;
  __asm__("xchg %0, %1" : "+r"(seen), "+m"(pointer) : : "memory");
  assert(seen == &first && pointer == &second);
  __asm__("lock cmpxchgq %3, %1" : "=a"(seen), "+m"(pointer), "=@ccz"(is_swapped) : "r"(&first), "0"(&first) : "memory");
  assert(!is_swapped && seen == &second);
  __asm__("xorl %k0, %k0; lock cmpxchg %3, %1; sete %b0" : "=&q"(is_swapped), "+m"(pointer), "+a"(seen) : "r"(&first) : "memory");
  assert(is_swapped == 1 && pointer == &first);
  __asm__("movq %1, %0" : "=r"(seen) : "m"(pointer) : "memory");
  __asm__("movl %1, %0" : "=m"(*seen) : "ir"(9) : "memory");
  assert(first == 9);
  struct { int *pointer; long count; } __attribute__((aligned(16))) pair = {&first, 1}, old = {&first, 0};
  for (int round = 0; round < 2; round++) {
    _Bool done;
    __asm__("lock cmpxchg16b %0; setz %1" : "+m"(pair), "=q"(done), "+a"(old.pointer), "+d"(old.count) : "b"(&second), "c"(old.count + 1) : "memory");
    assert(done == round && old.count == 1);
  }
  assert(pair.pointer == &second && pair.count == 2);
}
static void others(unsigned bits) {
  unsigned low, high;
  __asm__("bsrl %1, %0" : "=r"(high) : "rm"(bits));
  __asm__("bsf %1, %0" : "=r"(low) : "r"(bits));
  __asm__("bswap %0" : "+r"(bits));
  assert(high == 11 && low == 4 && bits == 0xf00f0000);
  unsigned long stamp;
  __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
  __asm__ volatile("rdtscp; shl $32, %%rdx; or %%rdx, %%rax" : "=a"(stamp) : : "%rcx", "rdx");
  stamp = __builtin_ia32_rdtsc();
#if defined REFUSED
  __asm__("cpuid");
#elif defined EARLY
  __asm__("movl $1, %0; addl %1, %0" : "=r"(low) : "r"(bits));
#endif
}
int main(void) {
  barriers();
  arithmetic();
  exchanges();
  others(0xff0);
}
