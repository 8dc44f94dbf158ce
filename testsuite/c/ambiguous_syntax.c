// run:
// out: 44 255 3 1 14 4 7
// out: 8 4 1 2 3
// out: 6 one
#include <stddef.h>
#include <stdio.h>
typedef unsigned char T;
typedef int *P;
struct node { int key; int : 4; int flag : 3; struct node *next; };
#define container_of(p, type, member) ({ const typeof(((type *)0)->member) *m = (p); (type *)((char *)m - offsetof(type, member)); })
int main(void) {
  int x = 300, a = 2, b = 3, c = 4, *p = &b;
  printf("%d %d %d %d %d ", (T)(x), (T)-1, (T)*p, (P)&b == p, (a)+(b)*c);
  { int T = 5; printf("%d %d\n", (int)sizeof(T), (T)+(a)); }
  struct node n = {.flag = 3, .key = 2};
  _Atomic(int) shared = 4;
  printf("%d %d %d ", (int)__builtin_offsetof(struct node, next), shared, (int)sizeof(T));
  printf("%d %d\n", container_of(&n.next, struct node, next)->key, n.flag);
  int price$ = 5;
  ((char *)&price$)[0]++;
  switch (price$) { case 1 ... 9: printf("%d one\n", price$); break; default: puts("more"); }
}
