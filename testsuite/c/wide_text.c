// check: => safe
// check: --data-model ilp32 => safe
// check: -D WRITES => memory
#include <assert.h>
#include <stddef.h>
static const wchar_t greeting[] = L"hé" "\x1234";
static struct { unsigned short text[4]; } pair = {u"😀"};
int main(void) {
  unsigned local[] = U"\U0001F600z";
  wchar_t *literal = "a" L"€";
  assert(sizeof greeting == 16 && greeting[1] == 0xe9 && greeting[2] == 0x1234 && !greeting[3]);
  assert(pair.text[0] == 0xd83d && pair.text[1] == 0xde00 && !pair.text[2]);
  assert(sizeof local == 12 && local[0] == U'😀' && literal[1] == 0x20ac && !literal[2]);
  assert(L'\xffffffff' < 0 && U'\xffffffff' > 0 && sizeof u'a' == 2 && sizeof u8"é" == 3);
#ifdef WRITES
  literal[0] = 0;
#endif
}
