// check: => safe
// check: -D AS=(uintptr_t) => safe
// check: -D CARELESS => deadlock
// check: -D EXPECTS=1 => assertion
// check: -D EXPECTS=0 => assertion
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#ifndef AS
#define AS
#endif
struct account { pthread_mutex_t lock; int balance; } savings, pair[2], *loan;
void transfer(struct account *from, struct account *to) {
  int is_forward = AS from < AS to;
#ifdef CARELESS
  is_forward |= from == loan || to == loan;
#endif
  pthread_mutex_lock(is_forward ? &from->lock : &to->lock);
  pthread_mutex_lock(is_forward ? &to->lock : &from->lock);
  from->balance--, to->balance++;
  pthread_mutex_unlock(&from->lock);
  pthread_mutex_unlock(&to->lock);
}
void *borrow(void *unused) { transfer(loan, &savings); transfer(&pair[1], &pair[0]); return 0; }
void *spend(void *unused) { transfer(&savings, &pair[0]); return 0; }
int main(void) {
  pthread_t first, second;
  loan = calloc(1, sizeof *loan);
  pthread_create(&first, 0, borrow, 0);
  pthread_create(&second, 0, spend, 0);
  transfer(&pair[0], loan);
  transfer(&savings, loan);
  pthread_join(first, 0);
  pthread_join(second, 0);
#ifdef EXPECTS
  assert((loan >= &savings) == EXPECTS);
#endif
}
