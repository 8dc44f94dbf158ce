/* Two threads add up the same array, of any length, and must agree:

     scoopc check examples/traces/sums.c --engine tar --property assertion

   No linear invariant says what one thread has computed while the other has not begun. But their
   steps commute, so it is enough to prove the runs in which they take turns. */

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

int length, *numbers, sums[2];

void *upwards(void *unused) {
    for (int i = 0; i < length; i++)
        sums[0] += numbers[i];
    return 0;
}

void *counting_down(void *unused) {
    for (int left = length; left > 0; left--)
        sums[1] += numbers[length - left];
    return 0;
}

int main(void) {
    length = __VERIFIER_nondet_int();
    if (length < 0 || length > 100000000)
        return 0;
    numbers = malloc(length * sizeof *numbers);
    for (int i = 0; i < length; i++)
        numbers[i] = __VERIFIER_nondet_int();

    pthread_t first, second;
    pthread_create(&first, 0, upwards, 0);
    pthread_create(&second, 0, counting_down, 0);
    pthread_join(first, 0);
    pthread_join(second, 0);
    assert(sums[0] == sums[1]);
}
