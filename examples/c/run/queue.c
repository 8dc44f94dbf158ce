// Condition variables: producers and consumers pass records through a short queue.
// Ten times the work: -D SIZE=1000000
#include <pthread.h>
#include <stdio.h>
#ifndef SIZE
#define SIZE 100000
#endif
enum { PAIRS = 2, SLOTS = 16 };
struct message { long sender, number, payload[2]; };
static struct message slots[SLOTS];
static int first, count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER, has_message = PTHREAD_COND_INITIALIZER;

static void send_message(struct message message) {
  pthread_mutex_lock(&lock);
  while (count == SLOTS) pthread_cond_wait(&has_room, &lock);
  slots[(first + count++) % SLOTS] = message;
  pthread_cond_signal(&has_message);
  pthread_mutex_unlock(&lock);
}

static struct message receive_message(void) {
  pthread_mutex_lock(&lock);
  while (count == 0) pthread_cond_wait(&has_message, &lock);
  struct message message = slots[first];
  first = (first + 1) % SLOTS, count--;
  pthread_cond_signal(&has_room);
  pthread_mutex_unlock(&lock);
  return message;
}

static void *produce(void *argument) {
  for (long i = 0; i < SIZE; i++) send_message((struct message){(long)argument, i, {i % 3, i % 5}});
  return NULL;
}

static void *consume(void *argument) {
  long *total = argument;
  for (long i = 0; i < SIZE; i++) {
    struct message message = receive_message();
    *total += message.sender + message.number + message.payload[1];
  }
  return NULL;
}

int main(void) {
  pthread_t producers[PAIRS], consumers[PAIRS];
  long totals[PAIRS] = {0};
  for (long i = 0; i < PAIRS; i++) {
    pthread_create(&producers[i], NULL, produce, (void *)i);
    pthread_create(&consumers[i], NULL, consume, &totals[i]);
  }
  for (int i = 0; i < PAIRS; i++) pthread_join(producers[i], NULL), pthread_join(consumers[i], NULL);
  printf("%ld\n", totals[0] + totals[1]);
}
