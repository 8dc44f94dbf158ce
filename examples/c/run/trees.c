// Small allocations and calls: threads build binary trees, measure them and free them.
// Ten times the work: -D SIZE=1000
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef SIZE
#define SIZE 100
#endif
enum { THREADS = 4, DEPTH = 12 };
struct node { struct node *left, *right; int value; };

static struct node *build(int depth, int value) {
  struct node *node = malloc(sizeof *node);
  node->value = value;
  node->left = depth ? build(depth - 1, 2 * value) : NULL;
  node->right = depth ? build(depth - 1, 2 * value + 1) : NULL;
  return node;
}

static long sum(const struct node *node) { return node ? node->value + sum(node->left) + sum(node->right) : 0; }

static void destroy(struct node *node) {
  if (!node) return;
  destroy(node->left);
  destroy(node->right);
  free(node);
}

static void *work(void *argument) {
  long *total = argument;
  for (int round = 0; round < SIZE; round++) {
    struct node *tree = build(DEPTH, round % 7);
    *total += sum(tree);
    destroy(tree);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  long totals[THREADS] = {0};
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &totals[i]);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  printf("%ld\n", totals[0] + totals[1] + totals[2] + totals[3]);
}
