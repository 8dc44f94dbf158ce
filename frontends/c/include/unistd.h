#pragma once
#include <sys/types.h>
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define _SC_NPROCESSORS_ONLN 84
unsigned sleep(unsigned);
int usleep(useconds_t);
pid_t getpid(void);
void _exit(int);
long sysconf(int);
#define _SC_NPROCESSORS_CONF 83
ssize_t write(int, const void *, size_t);
