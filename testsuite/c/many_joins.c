// check: -D COUNT=42 -D SLIP=0 => safe
// check: -D COUNT=42 -D SLIP=1 => memory
// says: was joined before
// check: -D COUNT=300 -D SLIP=1 --engine explicit => memory
// check: -D COUNT=300 -D SLIP=0 --engine explicit --no-reduce => unknown
// says: a second join is not seen
// check: -D COUNT=300 -D SLIP=0 --engine explicit --property deadlock => safe
#include <pthread.h>
pthread_t threads[COUNT];
void *work(void *unused) { return 0; }
int main(void) {
  for (int i = 0; i < COUNT; i++) {
    pthread_create(&threads[i], 0, work, 0);
    pthread_join(threads[i == COUNT - 1 ? i - SLIP : i], 0);
  }
}
