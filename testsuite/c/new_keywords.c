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
int main(void) {
  bool größer = true;
  assert(größer && !false && sizeof größer == BOOL_SIZE && !nullptr);
}
