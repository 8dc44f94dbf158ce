// check: => safe
#include <assert.h>
struct general { int family; };
struct special { int family, port; };
typedef union { struct general *general; struct special *special; } address __attribute__((__transparent_union__));
union number { int whole; double real; struct general record; };
static int family_of(address it) { return it.general ? it.general->family : -1; }
static int port_of(address it) { return family_of(it) + it.special->port; }
static double real_of(union number it) { return it.real; }
int main(void) {
  struct special special = {2, 80};
  int (*indirect)(address) = port_of;
  assert(family_of(&special) == 2 && family_of((void *)0) == -1 && indirect(&special) == 82);
  union number number = (union number)7;
  assert(number.whole == 7 && real_of((union number)2.5) == 2.5 && ((union number)(struct general){3}).whole == 3);
}
