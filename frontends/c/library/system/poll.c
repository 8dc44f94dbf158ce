/* `poll`, `select` and `epoll`. */

/* In an atomic region. The bits of `poll` are those of `epoll`. */
static int events_of(struct file *file) {
  int events = 0;
  if (file->kind == COUNTER) return (file->count ? POLLIN : 0) | (file->timer ? 0 : POLLOUT);
  if (file->kind == SIGNALS) return IF_USED(signalfd, pending_signals() & file->count) ? POLLIN : 0;
  if (file->kind == EPOLL) return IF_USED(epoll_ctl, has_events(file)) ? POLLIN : 0;
  if (file->kind == SOCKET) return IF_USED(new_socket, socket_events(file));
  if (file->kind != PIPE) return POLLIN | POLLOUT;
  if (file->in) events |= (file->in->first ? POLLIN : 0) | (file->in->has_no_writer && !IF_USED(mkfifo, awaits_first_writer(file)) ? POLLHUP : 0);
  if (file->out) events |= (is_writable(file->out) ? POLLOUT : 0) | (file->out->has_no_reader ? POLLERR : 0);
  return events;
}

/* What the world outside does may come too late for a call that has a deadline. */
static _Bool is_outside(struct file *file) { return file->kind == CONSOLE || (file->socket && file->socket->has_outside_peer); }
static int wanted_events(struct file *file, int wanted, _Bool outside_is_silent) {
  int events = events_of(file) & ~(outside_is_silent && is_outside(file) ? POLLIN : 0);
  events |= (events & POLLIN ? POLLRDNORM : 0) | (events & POLLOUT ? POLLWRNORM : 0);
  return events & (wanted | POLLERR | POLLHUP);
}

/* As AWAIT, for so many nanoseconds, or for ever if they are negative. */
#define AWAIT_EVENTS(is_ready, time)                                                                    \
  ({                                                                                                    \
    long long deadline_ = (time) < 0 ? NEVER : deadline_after(time);                                    \
    AWAIT((time) == 0 || (is_ready), deadline_, CANCELS | BREAKS);                                      \
  })
static _Bool is_outside_silent(long long time) { return time >= 0 && __scoopc_any(0, 1, "whether the world outside is silent"); }

/* `found` takes the events, unless it is null. */
static int count_events(struct pollfd *wanted, nfds_t count, _Bool is_silent, struct pollfd *found) {
  int ready = 0;
  for (nfds_t index = 0; index < count; index++) {
    int descriptor = wanted[index].fd;
    struct file *file = descriptor >= 0 && descriptor < MAX_DESCRIPTORS ? files[descriptor] : 0;
    int events = file ? wanted_events(file, wanted[index].events, is_silent) : descriptor < 0 ? 0 : POLLNVAL;
    if (found) found[index].revents = events;
    ready += events != 0;
  }
  return ready;
}

/* Waits for so many nanoseconds, or for ever if they are negative. */
static int poll_for(struct pollfd *wanted, nfds_t count, long long time) {
  _Bool has_outside = 0;
  for (nfds_t index = 0; index < count; index++) {
    struct file *file = wanted[index].fd >= 0 && wanted[index].fd < MAX_DESCRIPTORS ? ATOMICALLY(files[wanted[index].fd]) : 0;
    has_outside |= file && ATOMICALLY(is_outside(file));
    wanted[index].revents = 0;
  }
  _Bool is_silent = has_outside && is_outside_silent(time);
  int error = AWAIT_EVENTS(count_events(wanted, count, is_silent, 0), time);
  if (error) return error == ETIMEDOUT ? 0 : FAIL(error);
  int ready = count_events(wanted, count, is_silent, wanted);
  END;
  return ready;
}
int poll(struct pollfd *wanted, nfds_t count, int milliseconds) { return poll_for(wanted, count, milliseconds * 1000000ll); }

static void refuse_mask(const sigset_t *mask) {
  if (mask) IF_USED(post_signal, __scoopc_unsupported("a wait for files with a mask of signals"));
}
int ppoll(struct pollfd *wanted, nfds_t count, const struct timespec *time, const sigset_t *mask) {
  return refuse_mask(mask), poll_for(wanted, count, time ? nanoseconds_of(time) : -1);
}

static int select_for(int count, fd_set *sets[3], long long time) {
  static const short events[3] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
  struct pollfd *wanted = calloc(3 * count + 1, sizeof *wanted);
  int length = 0, ready = 0;
  for (int set = 0; set < 3; set++)
    for (int descriptor = 0; sets[set] && descriptor < count; descriptor++)
      if (FD_ISSET(descriptor, sets[set])) wanted[length++] = (struct pollfd){descriptor, events[set]};
  if (poll_for(wanted, length, time) < 0) ready = -1;
  for (struct pollfd *item = wanted; ready >= 0 && item < wanted + length; item++) {
    if (item->revents & POLLNVAL) ready = FAIL(EBADF);
    else if (item->revents & item->events) ready++;
    else FD_CLR(item->fd, sets[item->events & POLLIN ? 0 : item->events & POLLOUT ? 1 : 2]);
  }
  return free(wanted), ready;
}
int select(int count, fd_set *readable, fd_set *writable, fd_set *urgent, struct timeval *time) {
  int ready = select_for(count, (fd_set *[]){readable, writable, urgent}, time ? nanoseconds_in(time) : -1);
  if (time && ready == 0) *time = (struct timeval){0};
  return ready;
}
int pselect(int count, fd_set *readable, fd_set *writable, fd_set *urgent, const struct timespec *time, const sigset_t *mask) {
  return refuse_mask(mask), select_for(count, (fd_set *[]){readable, writable, urgent}, time ? nanoseconds_of(time) : -1);
}

/* epoll. Its list is used in atomic regions. */

struct interest {
  struct interest *next, *next_on_edge;
  int descriptor;
  struct file *file;
  struct epoll_event event;
  /* It has been reported, and waits for the next edge, or with EPOLLONESHOT for a change. */
  _Bool awaits_edge, is_spent;
};

/* Those that wait for an edge, in any `epoll`. */
static struct interest *edge_waiters;

/* POLLHUP wakes all. The subject of a signal is null. */
static void note_edge(void *subject, int events) {
  for (struct interest *interest, **link = &edge_waiters; (interest = *link);) {
    struct file *file = interest->file;
    _Bool is_about_it = subject ? file == subject || (events != POLLOUT && file->in == subject) || (events != POLLIN && file->out == subject)
                                : file->kind == SIGNALS;
    int heeded = interest->event.events | POLLHUP | (interest->event.events & POLLRDNORM ? POLLIN : 0) | (interest->event.events & POLLWRNORM ? POLLOUT : 0);
    if (is_about_it && events & heeded) *link = interest->next_on_edge, interest->next_on_edge = 0, interest->awaits_edge = 0;
    else link = &interest->next_on_edge;
  }
}
static void await_edge(struct interest *interest) {
  if (interest->awaits_edge) return;
  interest->awaits_edge = 1;
  interest->next_on_edge = edge_waiters;
  edge_waiters = interest;
}
static void stop_awaiting_edge(struct interest *interest) {
  struct interest **link = &edge_waiters;
  while (*link && *link != interest) link = &(*link)->next_on_edge;
  if (*link) *link = interest->next_on_edge;
}

static int events_due(struct interest *interest, _Bool is_silent) {
  struct file *file = interest->file;
  if (interest->is_spent || file->descriptors == 0) return 0;
  if (interest->awaits_edge && (is_silent || !is_outside(file) || !(interest->event.events & EPOLLIN))) return 0;
  return wanted_events(file, interest->event.events, is_silent);
}
static _Bool has_events_unless_silent(struct file *epoll, _Bool is_silent) {
  for (struct interest *interest = epoll->interests; interest; interest = interest->next)
    if (events_due(interest, is_silent)) return 1;
  return 0;
}
static _Bool has_events(struct file *epoll) { return has_events_unless_silent(epoll, 0); }

int epoll_create1(int flags) { return install(new_file(EPOLL, O_RDWR | flags), 0); }
int epoll_create(int size) { return size > 0 ? epoll_create1(0) : FAIL(EINVAL); }

int epoll_ctl(int descriptor, int operation, int watched, struct epoll_event *event) {
  struct file *epoll = file_of(descriptor), *file = file_of(watched);
  if (!epoll || !file) return -1;
  if (epoll->kind != EPOLL || file == epoll) return FAIL(EINVAL);
  if (file->node && file->kind != PIPE) return FAIL(EPERM);
  struct interest fresh = {.descriptor = watched, .file = file};
  if (operation != EPOLL_CTL_DEL) fresh.event = *event;
  if (file->kind == EPOLL && fresh.event.events & EPOLLET) __scoopc_unsupported("a wait for the edges of an `epoll`");
  BEGIN;
  struct interest **link = &epoll->interests;
  while (*link && ((*link)->descriptor != watched || (*link)->file != file)) link = &(*link)->next;
  int error = operation == EPOLL_CTL_ADD ? (*link ? EEXIST : 0) : *link ? 0 : ENOENT;
  fresh.next = *link ? (*link)->next : 0;
  if (!error && operation == EPOLL_CTL_ADD) *link = NEW(struct interest);
  else if (!error) stop_awaiting_edge(*link);
  if (!error && operation == EPOLL_CTL_DEL) *link = fresh.next;
  else if (!error) **link = fresh;
  END;
  return error ? FAIL(error) : 0;
}

int epoll_wait(int descriptor, struct epoll_event *events, int most, int milliseconds) {
  struct file *epoll = file_of(descriptor);
  if (!epoll || epoll->kind != EPOLL || most <= 0) return epoll ? FAIL(EINVAL) : -1;
  long long time = milliseconds * 1000000ll;
  _Bool is_silent = __scoopc_uses(socket) && is_outside_silent(time);
  int error = AWAIT_EVENTS(has_events_unless_silent(epoll, is_silent), time), count = 0;
  if (error) return error == ETIMEDOUT ? 0 : FAIL(error);
  struct interest *reported = 0, **reported_end = &reported, **link = &epoll->interests;
  for (struct interest *interest; (interest = *link);) {
    int due = count < most ? events_due(interest, is_silent) : 0;
    if (!due) {
      link = &interest->next;
      continue;
    }
    events[count++] = (struct epoll_event){due, interest->event.data};
    interest->is_spent = interest->event.events & EPOLLONESHOT;
    if (interest->event.events & EPOLLET) await_edge(interest);
    /* It goes to the end, so that none starves. */
    *link = interest->next;
    interest->next = 0;
    *reported_end = interest;
    reported_end = &interest->next;
  }
  if (reported) *link = reported;
  END;
  return count;
}
int epoll_pwait(int descriptor, struct epoll_event *events, int most, int milliseconds, const sigset_t *mask) {
  return refuse_mask(mask), epoll_wait(descriptor, events, most, milliseconds);
}
