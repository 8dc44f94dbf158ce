// check: => safe
// check: -D TOO_WIDE => overflow
#include <assert.h>
struct __attribute__((packed)) bytes { char a : 5, b : 5, c : 5; };
struct member { char tag; __attribute__((packed)) int number; _Alignas(32) char last; };
struct __attribute__((packed)) gap { char tag; int : 0; char next; };
#pragma pack(push, 2)
struct words { int a : 21, b : 21, c : 21; };
#pragma pack(pop)
struct wide { unsigned long count : 40; long offset : 40; unsigned long half : 32; };
int main(void) {
  struct member member;
  _Alignas(64) char line[2];
  assert(sizeof(struct bytes) == 2 && sizeof(struct words) == 8 && sizeof(struct gap) == 5);
  assert(__builtin_offsetof(struct member, number) == 1 && __alignof__ member.last == 32 && __alignof__(line[0]) == 1);
  struct wide wide = {(1ul << 40) - 1, -(1l << 39), 0xffffffff};
  assert(wide.count + 1 == 0 && wide.count + 1l == 1l << 40 && wide.count << 8 == 0xffffffff00 && ~wide.count == 0 && wide.count == -1);
  assert(wide.offset + 1 < 0 && wide.half + 1 == 0);
#ifdef TOO_WIDE
  return wide.offset - 1 > 0;
#endif
}
