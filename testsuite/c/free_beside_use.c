// check: --property memory => memory
// check: --property data-race => data-race
// check: --property data-race -D JOIN => safe
// check: --property memory -D JOIN => safe
#include <pthread.h>
#include <stdlib.h>
void *use(void *cell) { *(int *)cell = 1; return 0; }
int main(void) {
  pthread_t user;
  int *cell = malloc(sizeof *cell);
  pthread_create(&user, 0, use, cell);
#ifdef JOIN
  pthread_join(user, 0);
#endif
  free(cell);
  pthread_exit(0);
}
