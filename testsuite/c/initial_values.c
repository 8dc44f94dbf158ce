// check: => safe
// check: -D PAST=3 => memory
#include <assert.h>
struct list { int value; struct list *next; };
static struct list *chain = &(struct list){1, &(struct list){2, 0}};
static struct { int count; short items[]; } counted = {3, {4, 5, 6}};
static struct { char tag; char text[]; } named = {1, "ab"};
static const int base = 40, row[] = {0, 7};
static const struct list first = {5, 0};
static const char *const title = "title";
static const long double half = 0.5L;
static int derived = base + row[1] + row[0] + "a"[0];
static struct list copies[] = {first, first};
static const char *same_title = title;
static long double same_half = half, undefined = 0.0L / 0, endless = __builtin_infl() * -2;
union either { struct { int a, b; } first, second; };
enum flags { LOW = 1, TOP = 1ull << 63 };
enum mixed { BELOW = -1, ABOVE = 0x80000000 };
int main(void) {
  union either changed = {.first.a = 1, .second.b = 2};
  assert(chain->next->value == 2 && counted.items[2] == 6 && named.text[1] == 'b' && !named.text[2]);
  assert(derived == 144 && copies[1].value == 5 && same_title == title && same_half == 0.5 && undefined != undefined && endless < 0);
  assert(changed.first.a == 0 && changed.first.b == 2);
  assert(TOP >> 63 == 1 && sizeof LOW == 4 && sizeof ABOVE == 8 && -ABOVE < 0);
#ifdef PAST
  return counted.items[PAST];
#endif
}
