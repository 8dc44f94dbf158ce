// native:
// check: => safe
// check: -D THEN=sem_post(named) => memory
// check: -D THEN=strerror(1) => unknown
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>

int main(void) {
  struct timespec deadline = {0, 1000000000};
  sem_t *named = sem_open("/refused", O_CREAT, 0600, 1);
  sem_unlink("/refused");
  assert(sem_timedwait(named, &deadline) < 0 && errno == EINVAL);
  sem_close(named);
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  assert(pthread_rwlock_timedrdlock(&lock, &deadline) == EINVAL);
  assert(pthread_setname_np(pthread_self(), "a name that is too long") == ERANGE);
#ifdef THEN
  THEN;
#endif
}
