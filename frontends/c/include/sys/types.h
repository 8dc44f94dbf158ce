#pragma once
#include <stddef.h>
#include <stdint.h>
typedef __PTRDIFF_TYPE__ ssize_t;
typedef long time_t, clock_t, off_t, suseconds_t;
typedef int pid_t, clockid_t;
typedef unsigned useconds_t, mode_t, uid_t, gid_t, uint;
typedef unsigned long ulong;
