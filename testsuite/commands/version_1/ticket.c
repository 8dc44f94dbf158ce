/* A ticket lock, for any number of threads and tickets:

     scoopc check examples/ticket/ticket.c --engine cover --property assertion

   Without `overflow` among the properties, an int stands for any integer.
   With -D SPLIT, taking a ticket is two steps, and two threads can get the same one. */

#include <assert.h>
#include <pthread.h>

void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);

int s = 1; /* the ticket that is being served */
int t = 1; /* the next one to hand out */

void *customer(void *unused) {
    for (;;) {
        __VERIFIER_atomic_begin();
        int l = t;
#ifdef SPLIT
        __VERIFIER_atomic_end();
        __VERIFIER_atomic_begin();
#endif
        t = l + 1;
        __VERIFIER_atomic_end();

        while (l != s) {
        }

        /* If two threads were here, the second to leave would no longer be served. */
        __VERIFIER_atomic_begin();
        assert(l == s);
        s++;
        __VERIFIER_atomic_end();
    }
}

int main(void) {
    for (;;) {
        pthread_t thread;
        pthread_create(&thread, 0, customer, 0);
    }
}
