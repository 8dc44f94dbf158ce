#pragma once
#include <time.h>
#ifndef __timeval_defined
#define __timeval_defined 1
struct timeval { time_t tv_sec; suseconds_t tv_usec; };
#endif
int gettimeofday(struct timeval *, void *);
