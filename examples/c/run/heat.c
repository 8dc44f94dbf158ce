// Barriers: threads spread heat over their rows of a grid, and meet after each sweep.
// Ten times the work: -D SIZE=10000
#include <pthread.h>
#include <stdio.h>
#ifndef SIZE
#define SIZE 1000
#endif
enum { THREADS = 4, SIDE = 130 };
static float grids[2][SIDE][SIDE];
static pthread_barrier_t barrier;

static void *sweep(void *argument) {
  long part = (long)argument, rows = (SIDE - 2) / THREADS;
  for (int step = 0; step < SIZE; step++) {
    float (*old)[SIDE] = grids[step % 2], (*new)[SIDE] = grids[1 - step % 2];
    for (long row = 1 + part * rows; row <= (part + 1) * rows; row++)
      for (int column = 1; column < SIDE - 1; column++)
        new[row][column] = (old[row - 1][column] + old[row + 1][column] + old[row][column - 1] + old[row][column + 1]) / 4;
    pthread_barrier_wait(&barrier);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++) grids[0][row][column] = grids[1][row][column] = row ? 1 : 100;
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, sweep, (void *)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  printf("%.4f\n", grids[0][10][SIDE / 2]);
}
