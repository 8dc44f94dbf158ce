// check: => data-race
#include <pthread.h>

static int hits[16];

static unsigned first_byte(void *bytes) { return *(unsigned char *)bytes; }

static void *work(void *unused) {
  pthread_t own = pthread_self();
  hits[first_byte(&own) % 16]++;
  return unused;
}

int main(void) {
  pthread_t workers[2];
  for (int i = 0; i < 2; i++) pthread_create(&workers[i], 0, work, 0);
  for (int i = 0; i < 2; i++) pthread_join(workers[i], 0);
}
