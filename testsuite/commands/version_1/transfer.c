// Two transfers in opposite directions. Each locks its source first, so they can deadlock.
#include <assert.h>
#include <pthread.h>

struct account {
    pthread_mutex_t lock;
    int balance;
};

struct account alice = {PTHREAD_MUTEX_INITIALIZER, 100};
struct account bob = {PTHREAD_MUTEX_INITIALIZER, 50};

static void transfer(struct account *from, struct account *to, int amount) {
#ifdef ORDERED
    struct account *first = &alice, *second = &bob;
#else
    struct account *first = from, *second = to;
#endif
    pthread_mutex_lock(&first->lock);
    pthread_mutex_lock(&second->lock);
    from->balance -= amount;
    to->balance += amount;
    pthread_mutex_unlock(&second->lock);
    pthread_mutex_unlock(&first->lock);
}

static void *pay_bob(void *unused) {
    transfer(&alice, &bob, 30);
    return NULL;
}

static void *pay_alice(void *unused) {
    transfer(&bob, &alice, 20);
    return NULL;
}

int main(void) {
    pthread_t first, second;
    pthread_create(&first, NULL, pay_bob, NULL);
    pthread_create(&second, NULL, pay_alice, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    assert(alice.balance + bob.balance == 150);
    return 0;
}
