// check: -D PASS=atomic_fetch_add_explicit => safe
// check: -D PASS=atomic_store_explicit => data-race
#include <pthread.h>
#include <stdatomic.h>
atomic_int stage;
int parcel;
void *pack(void *unused) {
  parcel = 1;
  atomic_store_explicit(&stage, 1, memory_order_release);
  return 0;
}
// An update carries on the release that it reads from, and a store does not.
void *forward(void *unused) {
  while (atomic_load_explicit(&stage, memory_order_relaxed) != 1) {}
  PASS(&stage, 2, memory_order_relaxed);
  return 0;
}
int main(void) {
  pthread_t packer, forwarder;
  pthread_create(&packer, 0, pack, 0);
  pthread_create(&forwarder, 0, forward, 0);
  while (atomic_load_explicit(&stage, memory_order_relaxed) < 2) {}
  atomic_load_explicit(&stage, memory_order_acquire);
  return parcel - 1;
}
