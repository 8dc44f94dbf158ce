// Threads count keys in a chained hash table with striped locks.
// Ten times the work: -D SIZE=5000000
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef SIZE
#define SIZE 500000
#endif
enum { THREADS = 4, BUCKETS = 1 << 14, STRIPES = 64 };
struct entry { struct entry *next; unsigned key; long count; };
static struct entry *buckets[BUCKETS];
static pthread_mutex_t stripes[STRIPES];

static void count(unsigned key) {
  unsigned index = key * 2654435761u >> 18;
  pthread_mutex_lock(&stripes[index % STRIPES]);
  struct entry *entry = buckets[index];
  while (entry && entry->key != key) entry = entry->next;
  if (!entry) {
    entry = malloc(sizeof *entry);
    *entry = (struct entry){buckets[index], key, 0};
    buckets[index] = entry;
  }
  entry->count++;
  pthread_mutex_unlock(&stripes[index % STRIPES]);
}

static void *work(void *argument) {
  unsigned state = 1 + (unsigned)(long)argument;
  for (int i = 0; i < SIZE; i++) {
    state = state * 1664525u + 1013904223u;
    count(state >> 16);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < STRIPES; i++) pthread_mutex_init(&stripes[i], NULL);
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  long checksum = 0;
  for (int i = 0; i < BUCKETS; i++)
    for (struct entry *entry = buckets[i]; entry; entry = entry->next) checksum += entry->key * entry->count;
  printf("%ld\n", checksum);
}
