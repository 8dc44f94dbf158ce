// check: => safe
// check: -D CASE=1 => memory
// says: a null pointer
// check: -D CASE=2 => memory
// says: an index outside an array of 4
// check: -D CASE=3 => memory
// says: after its free
// check: -D CASE=4 => memory
// says: a second free
// check: -D CASE=5 => memory
// says: after the end of its scope
// check: -D CASE=6 => memory
// says: that no allocation gave
// check: -D CASE=7 => memory
// check: -D CASE=8 => memory
// check: -D CASE=9 => memory
// says: does not hold
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#ifndef CASE
#define CASE 0
#endif
int *dangling(void) { int local = 1; int *address = &local; return address; }
pthread_mutex_t lock;
int main(void) {
  int cells[4] = {0}, *heap = malloc(sizeof *heap), *nothing = 0;
  char name[4], *constant = "abc";
  *heap = 1;
  switch (CASE) {
    case 1: return *nothing;
    case 2: for (int i = 0; i <= 4; i++) cells[i] = i; break;
    case 3: free(heap); return *heap;
    case 4: free(heap); break;
    case 5: return *dangling();
    case 6: free(cells); break;
    case 7: strcpy(name, "four"); break;
    case 8: constant[0] = 'x'; break;
    case 9: pthread_mutex_unlock(&lock);
  }
  free(heap);
}
