// check: -D CASE=correct => safe
// check: -D CASE=rwlock_ends_held => memory
// check: -D CASE=spin_lock_ends_held => memory
// check: -D CASE=mutex_is_remade_held => memory
// check: -D CASE=mutex_ends_twice => memory
// check: -D CASE=spin_lock_is_not_made => memory
// check: -D CASE=barrier_is_not_made => memory
// check: -D CASE=barrier_has_ended => memory
// check: -D CASE=semaphore_has_ended => memory
// check: -D CASE=key_is_deleted => memory
// check: -D CASE=mutex_is_passed_by_value => memory
// says: a copy
// check: -D CASE=mutex_is_moved => memory
// check: -D CASE=semaphore_is_copied => memory
// check: -D CASE=condition_is_copied => memory
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

struct account { pthread_mutex_t mutex; int balance; };

static struct account account = {PTHREAD_MUTEX_INITIALIZER};
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin_lock;
static pthread_barrier_t barrier;
static pthread_cond_t condition;
static sem_t semaphore;
static pthread_key_t key;

static void use(pthread_mutex_t *mutex) { pthread_mutex_lock(mutex), pthread_mutex_unlock(mutex); }
static void use_copy(struct account copy) { use(&copy.mutex); }

/* A lock that nothing has set up or used is only a value. */
static void correct(void) {
  struct account fresh = account;
  use(&fresh.mutex);
  fresh.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  use(&fresh.mutex);
  account = fresh;
  pthread_mutex_init(&account.mutex, 0);
  use(&account.mutex);
  pthread_mutex_destroy(&account.mutex);
  pthread_spin_init(&spin_lock, 0), pthread_spin_lock(&spin_lock);
  assert(pthread_spin_trylock(&spin_lock) == EBUSY);
  pthread_spin_unlock(&spin_lock), pthread_spin_destroy(&spin_lock);
  assert(pthread_join(pthread_self(), 0) == EDEADLK);
}
static void rwlock_ends_held(void) { pthread_rwlock_rdlock(&rwlock), pthread_rwlock_destroy(&rwlock); }
static void spin_lock_ends_held(void) { pthread_spin_init(&spin_lock, 0), pthread_spin_lock(&spin_lock), pthread_spin_destroy(&spin_lock); }
static void mutex_is_remade_held(void) { pthread_mutex_lock(&account.mutex), pthread_mutex_init(&account.mutex, 0); }
static void mutex_ends_twice(void) { pthread_mutex_destroy(&account.mutex), pthread_mutex_destroy(&account.mutex); }
static void spin_lock_is_not_made(void) { pthread_spin_lock(&spin_lock); }
static void barrier_is_not_made(void) { pthread_barrier_wait(&barrier); }
static void barrier_has_ended(void) { pthread_barrier_init(&barrier, 0, 1), pthread_barrier_destroy(&barrier), pthread_barrier_wait(&barrier); }
static void semaphore_has_ended(void) { sem_init(&semaphore, 0, 1), sem_destroy(&semaphore), sem_post(&semaphore); }
static void key_is_deleted(void) { pthread_key_create(&key, 0), pthread_key_delete(key), pthread_getspecific(key); }
static void mutex_is_passed_by_value(void) { use(&account.mutex), use_copy(account); }
static void mutex_is_moved(void) {
  struct account *all = malloc(sizeof *all);
  pthread_mutex_init(&all->mutex, 0);
  all = realloc(all, 2 * sizeof *all);
  use(&all->mutex);
}
static void semaphore_is_copied(void) {
  sem_t copy;
  sem_init(&semaphore, 0, 1), memcpy(&copy, &semaphore, sizeof copy), sem_wait(&copy);
}
static void condition_is_copied(void) {
  pthread_cond_init(&condition, 0);
  pthread_cond_t copy = condition;
  pthread_cond_signal(&copy);
}

int main(void) { CASE(); }
