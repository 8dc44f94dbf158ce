// Strings: threads split their part of a text into words, and count those in tables of their own.
// Ten times the work: -D SIZE=60000000
#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef SIZE
#define SIZE 6000000
#endif
enum { THREADS = 4, BUCKETS = 4096 };
struct word { struct word *next; char *text; int count; };
struct part { const char *start, *end; struct word *buckets[BUCKETS]; };

static void count(struct part *part, const char *text) {
  unsigned hash = 5381;
  for (const char *letter = text; *letter; letter++) hash = hash * 33 + *letter;
  struct word **link = &part->buckets[hash % BUCKETS];
  while (*link && strcmp((*link)->text, text) != 0) link = &(*link)->next;
  if (!*link) {
    *link = calloc(1, sizeof **link);
    (*link)->text = strdup(text);
  }
  (*link)->count++;
}

static void *split(void *argument) {
  struct part *part = argument;
  char word[64];
  size_t length = 0;
  for (const char *at = part->start; at < part->end; at++) {
    if (isalpha((unsigned char)*at) && length + 1 < sizeof word) {
      word[length++] = tolower((unsigned char)*at);
    } else if (length) {
      word[length] = 0, length = 0;
      count(part, word);
    }
  }
  return NULL;
}

int main(void) {
  static const char *syllables[] = {"ka", "Lo", "mi", "ne", "Ru", "sa", "ti", "vo", " ", ", ", ". ", " "};
  char *text = malloc(SIZE + 4), summary[80];
  size_t length = 0;
  for (unsigned state = 1; length < SIZE; length += strlen(text + length)) {
    state = state * 1664525u + 1013904223u;
    strcpy(text + length, syllables[(state >> 16) % 12]);
  }
  static struct part parts[THREADS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    parts[i].start = text + length * i / THREADS, parts[i].end = text + length * (i + 1) / THREADS;
    pthread_create(&threads[i], NULL, split, &parts[i]);
  }
  size_t letters = 0;
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    for (int bucket = 0; bucket < BUCKETS; bucket++)
      for (struct word *word = parts[i].buckets[bucket]; word; word = word->next)
        letters += snprintf(summary, sizeof summary, "%s: %d", word->text, word->count);
  }
  printf("%zu\n", letters);
}
