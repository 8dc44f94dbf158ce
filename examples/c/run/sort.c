// A merge sort that starts a thread for each half near the top.
// Ten times the work: -D SIZE=8700000
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef SIZE
#define SIZE 1000000
#endif
struct range { unsigned *items, *spare; size_t length; int forks; };

static void *sort(void *argument) {
  struct range *all = argument;
  if (all->length < 2) return NULL;
  size_t half = all->length / 2;
  struct range low = {all->items, all->spare, half, all->forks - 1};
  struct range high = {all->items + half, all->spare + half, all->length - half, all->forks - 1};
  pthread_t helper;
  if (all->forks > 0) pthread_create(&helper, NULL, sort, &low); else sort(&low);
  sort(&high);
  if (all->forks > 0) pthread_join(helper, NULL);
  for (size_t i = 0, j = half, k = 0; k < all->length; k++)
    all->spare[k] = j == all->length || (i < half && all->items[i] <= all->items[j]) ? all->items[i++] : all->items[j++];
  memcpy(all->items, all->spare, all->length * sizeof *all->items);
  return NULL;
}

int main(void) {
  struct range all = {malloc(SIZE * sizeof(unsigned)), malloc(SIZE * sizeof(unsigned)), SIZE, 3};
  unsigned state = 7;
  for (size_t i = 0; i < SIZE; i++) all.items[i] = state = state * 1664525u + 1013904223u;
  sort(&all);
  printf("%u %u %u\n", all.items[0], all.items[SIZE / 2], all.items[SIZE - 1]);
}
