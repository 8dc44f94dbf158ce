// check: => safe
struct sem { int count; };
void sem_destroy(struct sem *semaphore) { if (semaphore) semaphore->count = 0; }
int main(void) {
  struct sem *none = 0;
  void (*mtx_destroy)(struct sem *) = sem_destroy;
  sem_destroy(none);
  mtx_destroy(none);
}
