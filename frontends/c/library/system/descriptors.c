/* File descriptors, and the calls that take any kind of them. */

enum { MAX_DESCRIPTORS = 1024 };
enum kind { CONSOLE, NULL_DEVICE, ZERO_DEVICE, RANDOM_DEVICE, REGULAR, FOLDER, PIPE, SOCKET, COUNTER, EPOLL, SIGNALS };

/* An open file. What can change in it is used in atomic regions, or under its node's lock. It is never
   freed, since a call may still be blocked on it. */
struct file {
  enum kind kind;
  int flags, descriptors;
  /* What has a path. `lock` is how `flock` holds it. */
  struct node *node;
  long long offset;
  int lock;
  /* A pipe or a socket. */
  struct channel *in, *out;
  struct socket *socket;
  /* An `eventfd` or a `timerfd`, or the mask of a `signalfd`. */
  unsigned long long count;
  _Bool counts_down;
  struct timer *timer;
  /* An `epoll`. */
  struct interest *interests;
};

static struct file console = {CONSOLE, O_RDWR, .descriptors = 3};
static struct file *files[MAX_DESCRIPTORS] = {&console, &console, &console};
static _Bool closes_on_exec[MAX_DESCRIPTORS];

/* A function that can lead the standard streams elsewhere, or act in a call that prints, calls this. Then
   they are streams like any other. */
void __scoopc_watch_console(void) { (void)__scoopc_stream(stdout); }

static struct file *file_of(int descriptor) {
  struct file *file = descriptor >= 0 && descriptor < MAX_DESCRIPTORS ? ATOMICALLY(files[descriptor]) : 0;
  if (!file) FAIL(EBADF);
  return file;
}

static struct file *new_file(enum kind kind, int flags) {
  struct file *file = NEW(struct file);
  file->kind = kind;
  file->flags = flags;
  return file;
}

/* Gives the file the first free descriptor from `least` on. */
static int install(struct file *file, int least) {
  int descriptor = least;
  BEGIN;
  while (descriptor < MAX_DESCRIPTORS && files[descriptor]) descriptor++;
  if (descriptor < MAX_DESCRIPTORS) {
    files[descriptor] = file;
    IF_USED(fcntl, closes_on_exec[descriptor] = file->descriptors == 0 && file->flags & O_CLOEXEC);
    file->descriptors++;
  }
  END;
  if (descriptor < 3 && !__scoopc_uses(__scoopc_watch_console)) NO_PROOF("a file in the place of a standard stream");
  return descriptor < MAX_DESCRIPTORS ? descriptor : FAIL(EMFILE);
}

/* In an atomic region. */
static void release_descriptor(int descriptor) {
  struct file *file = files[descriptor];
  files[descriptor] = 0;
  if (!file || --file->descriptors > 0) return;
  if (file->kind == PIPE && !file->node) IF_USED(pipe2, close_pipe(file));
  if (file->kind == PIPE && file->node) IF_USED(mkfifo, close_fifo(file));
  IF_USED(flock, unlock_file(file));
  IF_USED(timerfd_create, file->timer ? file->timer->setting = 0 : 0);
  IF_USED(new_socket, file->socket ? close_socket(file), 0 : 0);
}

int close(int descriptor) {
  ENTER(CANCELS);
  struct file *file = file_of(descriptor);
  if (!file) return -1;
  if (file == &console && (descriptor == 1 || descriptor == 2) && !__scoopc_uses(__scoopc_watch_console))
    NO_PROOF("the closing of a standard stream that is not named in the call");
  BEGIN;
  release_descriptor(descriptor);
  END;
  return 0;
}
int dup(int descriptor) {
  struct file *file = file_of(descriptor);
  return file ? install(file, 0) : -1;
}
int dup2(int descriptor, int other) {
  __scoopc_watch_console();
  struct file *file = file_of(descriptor);
  if (!file || other < 0 || other >= MAX_DESCRIPTORS) return FAIL(EBADF);
  if (other == descriptor) return other;
  BEGIN;
  release_descriptor(other);
  install(file, other);
  END;
  return other;
}
int dup3(int descriptor, int other, int flags) { return other == descriptor ? FAIL(EINVAL) : dup2(descriptor, other); }

static int flags_of(struct file *file) { return ATOMICALLY(file->flags); }
static int change_flags(struct file *file, int changeable, int flags) {
  ATOMICALLY(file->flags = (file->flags & ~changeable) | (flags & changeable));
  return 0;
}

int fcntl(int descriptor, int command, ...) {
  struct file *file = file_of(descriptor);
  if (!file) return -1;
  if (command == F_GETFL) return flags_of(file) & ~O_CLOEXEC;
  if (command == F_GETFD) return ATOMICALLY(closes_on_exec[descriptor]);
  if (command == F_GETPIPE_SZ) return PIPE_CAPACITY;
  /* Only another process could hold a lock on a record. */
  if (command == F_SETLK || command == F_SETLKW) return __scoopc_assume("No other process locks a file."), 0;
  int argument = OPTIONAL(command, int);
  if (command == F_SETFL) return change_flags(file, O_NONBLOCK | O_APPEND, argument);
  if (command == F_SETFD) return ATOMICALLY(closes_on_exec[descriptor] = argument & FD_CLOEXEC), 0;
  if (command != F_DUPFD && command != F_DUPFD_CLOEXEC) __scoopc_unsupported("this command of `fcntl`");
  return install(file, argument);
}
int ioctl(int descriptor, unsigned long request, ...) {
  struct file *file = file_of(descriptor);
  if (!file) return -1;
  if (request == FIOCLEX || request == FIONCLEX) return fcntl(descriptor, F_SETFD, request == FIOCLEX);
  if (request == FIONBIO) return change_flags(file, O_NONBLOCK, *OPTIONAL(request, int *) ? O_NONBLOCK : 0);
  if (request == FIONREAD && file->in) return *OPTIONAL(request, int *) = ATOMICALLY(file->in->keeps_messages && file->in->first ? file->in->first->size : file->in->length), 0;
  NO_PROOF("this request of `ioctl`");
  return FAIL(ENOTTY);
}
int isatty(int descriptor) {
  struct file *file = file_of(descriptor);
  if (file && file->kind == CONSOLE && __scoopc_rarely("whether the console is a terminal")) return 1;
  return file ? FAIL(ENOTTY), 0 : 0;
}

/* Reading and writing */

static ssize_t read_console(char *bytes, size_t size) {
  size_t length = 0;
  for (int letter = 0; length < size && letter != '\n' && (letter = __scoopc_character(-1, 255, "a character of the input")) >= 0;)
    bytes[length++] = letter;
  return length;
}
ssize_t getrandom(void *bytes, size_t size, unsigned flags) {
  for (size_t at = 0; at < size; at++) ((char *)bytes)[at] = __scoopc_any(0, 255, "a random byte");
  return size;
}
int getentropy(void *bytes, size_t size) { return getrandom(bytes, size, 0), 0; }

ssize_t read(int descriptor, void *bytes, size_t size) {
  ENTER(CANCELS);
  struct file *file = file_of(descriptor);
  if (!file || (flags_of(file) & O_ACCMODE) == O_WRONLY) return FAIL(EBADF);
  switch (file->kind) {
  case CONSOLE: return read_console(bytes, size);
  case NULL_DEVICE: return 0;
  case ZERO_DEVICE: return memset(bytes, 0, size), size;
  case RANDOM_DEVICE: return IF_USED(open_path, getrandom(bytes, size, 0));
  case REGULAR: return IF_USED(new_node, read_node(file, bytes, size, -1));
  case FOLDER: return FAIL(EISDIR);
  case PIPE: return IF_USED(new_channel, receive(file, bytes, size, 0, 0));
  case SOCKET: return IF_USED(new_socket, size ? recv(descriptor, bytes, size, 0) : 0);
  case COUNTER: return IF_USED(new_counter, read_counter(file, bytes, size));
  case SIGNALS: return IF_USED(signalfd, read_signals(file, bytes, size));
  default: return FAIL(EINVAL);
  }
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
  ENTER(CANCELS);
  struct file *file = file_of(descriptor);
  if (!file || (flags_of(file) & O_ACCMODE) == O_RDONLY) return FAIL(EBADF);
  switch (file->kind) {
  case CONSOLE:
    for (size_t at = 0; at < size; at++) __scoopc_output(((char *)bytes)[at]);
    return size;
  case NULL_DEVICE: case ZERO_DEVICE: case RANDOM_DEVICE: return discard(bytes, size);
  case REGULAR: return IF_USED(new_node, write_node(file, bytes, size, -1));
  case PIPE: return IF_USED(new_channel, transmit(file, file->out, bytes, size, 0));
  case SOCKET: return IF_USED(new_socket, send(descriptor, bytes, size, 0));
  case COUNTER: return file->timer ? FAIL(EINVAL) : IF_USED(eventfd, write_counter(file, bytes, size));
  default: return FAIL(EINVAL);
  }
}

/* Reads the bytes, as the kernel would. */
static ssize_t discard(const void *bytes, size_t size) {
  free(memcpy(malloc(size), bytes, size));
  return size;
}

/* A block for all the parts, and its size. */
static char *gathered(const struct iovec *parts, int count, _Bool copies, size_t *size) {
  *size = 0;
  for (int part = 0; part < count; part++) *size += parts[part].iov_len;
  char *whole = malloc(*size), *at = whole;
  for (int part = 0; copies && part < count; part++) at = mempcpy(at, parts[part].iov_base, parts[part].iov_len);
  return whole;
}
/* Frees the block. */
static ssize_t scatter(char *whole, ssize_t length, const struct iovec *parts, int count) {
  for (ssize_t at = 0, part = 0; at < length && part < count; at += parts[part++].iov_len)
    memcpy(parts[part].iov_base, whole + at, MIN(parts[part].iov_len, (size_t)(length - at)));
  free(whole);
  return length;
}
ssize_t readv(int descriptor, const struct iovec *parts, int count) {
  size_t size;
  char *whole = gathered(parts, count, 0, &size);
  return scatter(whole, read(descriptor, whole, size), parts, count);
}
ssize_t writev(int descriptor, const struct iovec *parts, int count) {
  size_t size;
  char *whole = gathered(parts, count, 1, &size);
  return scatter(whole, write(descriptor, whole, size), 0, 0);
}

int vdprintf(int descriptor, const char *format, va_list rest) {
  char *text;
  int length = __scoopc_format_text(&text, format, rest);
  return scatter(text, write(descriptor, text, length), 0, 0);
}
int dprintf(int descriptor, const char *format, ...) { va_list rest; va_start(rest, format); return vdprintf(descriptor, format, rest); }
