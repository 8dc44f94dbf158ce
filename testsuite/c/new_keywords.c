// check: => safe
// check: -D DECLARED => safe
int assert(int);
#ifdef DECLARED
typedef enum { false, true } bool;
static int thread_local, alignas;
#define BOOL_SIZE 4
#else
static thread_local alignas(8) bool flag = true;
static_assert(alignof(bool) == 1);
#define BOOL_SIZE 1
#endif
[[maybe_unused]] static struct [[gnu::packed, deprecated("no")]] { char tag; int number; } record;
[[nodiscard]] int main(void) {
  bool größer = true;
  assert(sizeof record == 5 && größer && !false && sizeof größer == BOOL_SIZE && !nullptr);
}
