/* A readers-writers lock from a mutex and a condition variable, for any number of threads. */
#include <assert.h>
#include <pthread.h>

_Bool __VERIFIER_nondet_bool(void);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int readers, is_writing, document;

static void *reader(void *unused) {
  pthread_mutex_lock(&mutex);
  while (is_writing) pthread_cond_wait(&changed, &mutex);
  readers++;
  pthread_mutex_unlock(&mutex);

  int seen = document;
  assert(document == seen);

  pthread_mutex_lock(&mutex);
  if (--readers == 0) pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
  return 0;
}

static void *writer(void *unused) {
  pthread_mutex_lock(&mutex);
  while (is_writing || readers > 0) pthread_cond_wait(&changed, &mutex);
  is_writing = 1;
  pthread_mutex_unlock(&mutex);

  document = !document;

  pthread_mutex_lock(&mutex);
  is_writing = 0;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
  return 0;
}

int main(void) {
  for (;;) {
    pthread_t thread;
    if (__VERIFIER_nondet_bool()) pthread_create(&thread, 0, reader, 0);
    else pthread_create(&thread, 0, writer, 0);
  }
}
