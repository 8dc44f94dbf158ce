// check: -D CASE=correct => safe
// check: -D CASE=changes_literal_constant => memory
// check: -D CASE=changes_constant_table => memory
// check: -D CASE=changes_computed_constant => memory
// says: `limit`
// check: -D CASE=outlives_scope => memory
#include <assert.h>

static int *kept, source = 3;
static void set(const int *number) { *(int *)number = 20; }

static void correct(void) {
  const int limit = source, *own = &limit;
again:
  assert(!kept || *kept == *own);
  int number = 3;
  if (!kept) {
    kept = &number;
    goto again;
  }
  assert(kept == &number);
}
static void changes_literal_constant(void) { const int limit = 10; set(&limit); }
static void changes_constant_table(void) { const int limits[] = {1, 2}; set(limits); }
static void changes_computed_constant(void) { const int limit = source; set(&limit); }
static void outlives_scope(void) {
  correct();
  source = *kept;
}

int main(void) { CASE(); }
