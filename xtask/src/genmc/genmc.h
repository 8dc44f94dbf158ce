/* What the annotations in the tests of GenMC mean in plain C. */
#include <stdint.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <assert.h>
void __VERIFIER_assume(_Bool);
int __VERIFIER_nondet_int(void);
typedef pthread_t __VERIFIER_thread_t;
static inline pthread_t __VERIFIER_spawn(void *(*f)(void *), void *a) { pthread_t t; pthread_create(&t, 0, f, a); return t; }
#define __VERIFIER_spawn_symmetric(f, a, t) __VERIFIER_spawn(f, a)
#define __VERIFIER_thread_create(n, f, a) __VERIFIER_spawn(f, a)
static inline void *__VERIFIER_join(pthread_t t) { void *r; pthread_join(t, &r); return r; }
#define __VERIFIER_join_symmetric(t) pthread_join(t, 0)
#define __VERIFIER_local_write(s) s
#define __VERIFIER_final_write(s) s
#define __VERIFIER_helped_CAS(s) s
#define __VERIFIER_helping_CAS(s) s
#define __VERIFIER_speculative_read(s) (s)
#define __VERIFIER_confirming_read(s) (s)
#define __VERIFIER_confirming_CAS(s) (s)
#define __VERIFIER_final_CAS(s) (s)
#define __VERIFIER_optional(s) do { if (__VERIFIER_nondet_bool()) { s; __VERIFIER_assume(0); } } while (0)
#define __VERIFIER_loop_begin()
#define __VERIFIER_spin_start()
#define __VERIFIER_spin_end(b) __VERIFIER_assume(b)
#define __VERIFIER_malloc malloc
#define __VERIFIER_free free
typedef int __VERIFIER_hp_t;
#define __VERIFIER_hp_alloc() ((int *)0)
#define __VERIFIER_hp_protect(hp, p) __atomic_load_n((void **)p, __ATOMIC_ACQUIRE)
#define __VERIFIER_hp_clear(hp)
#define __VERIFIER_hp_free(hp)
#define __VERIFIER_hp_retire(p)
