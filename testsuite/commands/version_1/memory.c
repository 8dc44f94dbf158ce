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
