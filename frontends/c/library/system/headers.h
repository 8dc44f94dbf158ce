/* The files in this folder are one unit, which starts with this. It is compiled against the system's
   headers, so its numbers and records are those that the program sees. Nothing in it reaches the world. */

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <getopt.h>
#include <linux/futex.h>
#include <locale.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#define BEGIN __VERIFIER_atomic_begin()
#define END __VERIFIER_atomic_end()
#define ATOMICALLY(value) ({ BEGIN; __auto_type result_ = (value); END; result_; })
#define IF_USED __scoopc_if_used
#define FAIL __scoopc_fail
#define NEW(type) ((type *)calloc(1, sizeof(type)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
/* What follows is only one of the things that can happen, or is close to it. A single run goes on. */
#define NO_PROOF(what) do { if (__scoopc_is_proof()) __scoopc_unsupported(what); } while (0)
/* The argument after the last named one. */
#define OPTIONAL(last, type) ({ va_list rest_; va_start(rest_, last); va_arg(rest_, type); })

typedef unsigned long long signal_set;

/* In an atomic region: the kernel would wake those who wait for these events of a file or a channel. */
#define NOTE_EDGE(subject, events) IF_USED(epoll_ctl, note_edge(subject, events))

#define PAGE_BYTES 4096
#define SECOND 1000000000ll
#define NEVER 0x7fffffffffffffffll

/* How a call that blocks takes interruptions. */
enum manner {
  CANCELS = 1,
  /* It fails with ECANCELED instead, so that the caller can tidy up. */
  DEFERS_CANCELLATION = 2,
  /* A handler makes it fail with EINTR: always, or unless the handler has SA_RESTART. */
  BREAKS = 4,
  RESTARTS = 8,
};

#define IS_INTERRUPTED(manner) IF_USED(__scoopc_interrupt, is_interrupted(manner))
#define TAKE_INTERRUPTIONS(manner) IF_USED(__scoopc_interrupt, __scoopc_take_interruptions(manner))
/* A signal that has come before a call does not make it fail. */
#define ENTER(manner) TAKE_INTERRUPTIONS((manner) & ~(BREAKS | RESTARTS))

/* Waits until `is_ready`, and gives 0 within an atomic region. Or else it gives an error. */
#define AWAIT(is_ready, deadline, manner)                                                      \
  ({                                                                                           \
    int error_ = ENTER(manner);                                                                \
    for (long long pause_ = 0; !error_;) {                                                     \
      BEGIN;                                                                                   \
      if ((deadline) == NEVER) __scoopc_await((is_ready) || IS_INTERRUPTED(manner));           \
      if (is_ready) break;                                                                     \
      END;                                                                                     \
      error_ = TAKE_INTERRUPTIONS(manner);                                                     \
      if (!error_ && (deadline) != NEVER && !(pause_ = pause_before(deadline, pause_))) error_ = ETIMEDOUT; \
    }                                                                                          \
    error_;                                                                                    \
  })

/* The same for an attempt that does not block, and without a region. */
#define RETRY(succeeds, time, manner)                                                          \
  ({                                                                                           \
    int error_ = ENTER(manner);                                                                \
    for (long long pause_ = 0; !error_ && !(succeeds);) {                                      \
      error_ = is_valid(time) ? TAKE_INTERRUPTIONS(manner) : EINVAL;                           \
      if (!error_ && !(pause_ = pause_before(deadline_at(time), pause_))) error_ = ETIMEDOUT;  \
    }                                                                                          \
    error_;                                                                                    \
  })
