// Threads multiply disjoint rows of two matrices.
// Ten times the work: -D SIZE=862
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef THREADS
#define THREADS 4
#endif
#ifndef SIZE
#define SIZE 400
#endif
static int *left, *right, *product;

static void *multiply(void *argument) {
  long part = (long)argument;
  for (long row = part * SIZE / THREADS; row < (part + 1) * SIZE / THREADS; row++)
    for (int column = 0; column < SIZE; column++) {
      int sum = 0;
      for (int k = 0; k < SIZE; k++) sum += left[row * SIZE + k] * right[k * SIZE + column];
      product[row * SIZE + column] = sum;
    }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  left = malloc(SIZE * SIZE * sizeof *left);
  right = malloc(SIZE * SIZE * sizeof *right);
  product = malloc(SIZE * SIZE * sizeof *product);
  for (int i = 0; i < SIZE * SIZE; i++) left[i] = i % 7, right[i] = i % 5;
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, multiply, (void *)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  long total = 0;
  for (int i = 0; i < SIZE * SIZE; i++) total += product[i];
  printf("%ld\n", total);
}
