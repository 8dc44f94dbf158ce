#pragma once
#include <sys/types.h>
typedef int sig_atomic_t;
#define SIGINT 2
#define SIGALRM 14
#define SIGTERM 15
void (*signal(int, void (*)(int)))(int);
