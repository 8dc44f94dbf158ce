#pragma once
#include <time.h>
typedef struct { unsigned __count, __rest[sizeof(long) - 1]; } sem_t;
int sem_init(sem_t *, int, unsigned), sem_destroy(sem_t *), sem_getvalue(sem_t *, int *);
int sem_post(sem_t *), sem_wait(sem_t *), sem_trywait(sem_t *), sem_timedwait(sem_t *, const struct timespec *);
