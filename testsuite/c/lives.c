// check: => safe
// check: -D CASE=1 => memory
// says: after the end of its scope
// check: -D CASE=2 => memory
// says: after the end of its scope
// check: -D CASE=3 => memory
// check: -D CASE=4 => memory
// says: after its free
// check: -D CASE=5 => memory
// says: was joined before
// check: -D CASE=6 => data-race
// check: -D CASE=7 => data-race
// check: -D CASE=8 => safe
// check: -D CASE=9 => memory
// check: -D CASE=10 => memory
// says: never initialised
#include <alloca.h>
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#ifndef CASE
#define CASE 0
#endif
struct pair { int cells[2]; };
struct pair pair(void) { return (struct pair){{1, 2}}; }
int *scratch(void) { int *cell; { cell = alloca(sizeof *cell); } *cell = 1; return cell; }
pthread_mutex_t lock;
void *work(void *unused) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); return 0; }
int main(void) {
  pthread_t first, second;
  sem_t *semaphore = malloc(sizeof *semaphore);
  int *gone = scratch(), *inside = pair().cells, cells[2], *_Atomic next = cells;
  int count = 0, counts[] = {count, ++count, ++count};
  assert(counts[0] == 0 && counts[1] == 1 && counts[2] == 2);
  next++;
  assert(next == &cells[1] && pair().cells[1] == 2);
  pthread_mutex_init(&lock, 0);
  pthread_create(&first, 0, work, 0);
  switch (CASE) {
    case 1: return *gone;
    case 2: return *inside;
    case 3: return pthread_cond_init((pthread_cond_t *)malloc(sizeof(pthread_cond_t *)), 0);
    case 4: free(semaphore); return sem_destroy(semaphore);
    case 6: pthread_mutex_init(&lock, 0); break;
    case 7: return pthread_mutex_destroy(&lock);
    case 9: if ((inside = pair().cells)) return *inside; break;
    case 10: return pthread_mutex_lock(malloc(sizeof lock));
    case 8: for (int turn = 0; turn < 2; turn++) gone = alloca(1);
  }
  pthread_join(first, 0);
  pthread_create(&second, 0, work, 0);
  pthread_join(CASE == 5 ? first : second, 0);
  return pthread_mutex_destroy(&lock);
}
