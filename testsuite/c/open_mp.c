// check: => safe
// check: -D PRAGMA => unknown
// says: #pragma omp
// says: open_mp.c:15
// check: -D OPERATOR => unknown
// says: open_mp.c:18
int sum;
#pragma omp threadprivate(sum)
void unused(void) {
#pragma omp barrier
}
int main(void) {
  if (!sum)
#if defined PRAGMA
#pragma omp parallel for
    for (int index = 0; index < 4; index++)
#elif defined OPERATOR
    _Pragma("omp atomic")
#endif
      sum++;
  else
    unused();
}
