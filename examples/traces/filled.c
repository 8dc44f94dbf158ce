// One thread fills an array of any length, and `main` then reads it. The proof must speak of all cells:
// each one that is filled holds a number from 0 to 9.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#ifndef LIMIT
#define LIMIT 9
#endif

int nondet_int(void);

int *digits, length;

void *fill(void *unused) {
  for (int index = 0; index < length; index++) {
    int digit = nondet_int();
    digits[index] = digit < 0 || digit > LIMIT ? 0 : digit;
  }
  return 0;
}

int main(void) {
  length = nondet_int();
  if (length < 1 || length > 1000000) return 0;
  digits = malloc(length * sizeof *digits);
  pthread_t filler;
  pthread_create(&filler, 0, fill, 0);
  pthread_join(filler, 0);
  for (int index = 0; index < length; index++) assert(digits[index] <= 9);
  free(digits);
}
