// check: => safe
// check: -D MOVES => safe
// check: -D MOVES --memory-model sc => safe
// check: -D UNLOCKED => assertion
#include <assert.h>
#include <pthread.h>
static unsigned long lock;
static int guarded, counted;
static int try_to_take(void) {
  unsigned char is_taken;
  __asm__ volatile("lock; cmpxchgq %3, %1; sete %0" : "=a"(is_taken) : "m"(lock), "a"(0ul), "r"(1ul) : "cc", "memory");
  return is_taken;
}
static void *work(void *unused) {
  while (!try_to_take()) __asm__("pause");
  guarded++;
  unsigned long none = 0;
#ifdef MOVES
  __asm__ volatile("movq %1, %0" : "=m"(lock) : "r"(none) : "memory");
#else
  __asm__ volatile("xchgq %0, %1" : "+m"(lock), "+r"(none) : : "memory");
#endif
#ifdef UNLOCKED
  __asm__ volatile("incl %0" : "+m"(counted) : : "memory");
#else
  __asm__ volatile("lock incl %0" : "+m"(counted) : : "memory");
#endif
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  work(0);
  pthread_join(thread, 0);
  assert(guarded == 2 && counted == 2);
}
