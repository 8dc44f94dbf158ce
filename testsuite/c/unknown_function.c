// check: => unknown
// says: a call of `mystery`, which has no definition
// check: -D NEVER => safe
void mystery(int *);
int main(void) {
  int cell = 0;
#ifdef NEVER
  if (cell)
#endif
    mystery(&cell);
}
