/* Two threads write one cell of an array each. This is Figure 1 of Klumpp's "Partial Order Reduction
   for Trace Abstraction Refinement":

     scoopc check examples/traces/cells.c --engine tar --property assertion [-D APART | -D SIGN]

   As it stands, the two cells can be one. With APART they cannot, so the writes commute under the
   condition that the proof has found. With SIGN the assertion holds of either value, so they commute
   once they are abstracted. */

#include <assert.h>
#include <pthread.h>

int __VERIFIER_nondet_int(void);

int a[1000000], i, j;

void *first(void *unused) {
    a[i] = 0;
#ifdef SIGN
    assert(a[i] >= 0);
#else
    assert(a[i] == 0);
#endif
    return 0;
}

void *second(void *unused) {
    a[j] = 1;
    return 0;
}

int main(void) {
    i = __VERIFIER_nondet_int();
    j = __VERIFIER_nondet_int();
    if (i < 0 || i >= 999999 || j < 0 || j >= 1000000) return 0;
#ifdef APART
    j = i + 1;
#endif
    pthread_t one, other;
    pthread_create(&one, 0, first, 0);
    pthread_create(&other, 0, second, 0);
    pthread_join(one, 0);
    pthread_join(other, 0);
}
