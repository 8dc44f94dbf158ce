/* Bytes on their way between threads: pipes, the halves of sockets, and `eventfd`. */

enum { PIPE_CAPACITY = 65536, SOCKET_CAPACITY = 212992 };

struct address { socklen_t length; union { struct sockaddr any; struct sockaddr_in in; struct sockaddr_in6 in6; struct sockaddr_un un; }; };

/* What one write has sent. Its bytes are copied outside atomic regions, so that the copies can race. */
struct packet { struct packet *next; size_t size, claimed, copied; struct address *sender; char bytes[]; };

/* It is used in atomic regions. */
struct channel {
  struct packet *first, *last;
  size_t length, capacity;
  _Bool keeps_messages, has_no_reader, has_no_writer;
  unsigned changes;
};

static struct channel *new_channel(size_t capacity, _Bool keeps_messages) {
  struct channel *channel = NEW(struct channel);
  channel->capacity = capacity;
  channel->keeps_messages = keeps_messages;
  return channel;
}

static int close_channels(struct file *file, int how) {
  if (file->in && how != SHUT_WR) file->in->has_no_reader = 1, NOTE_CHANGE(file->in);
  if (file->out && how != SHUT_RD) file->out->has_no_writer = 1, NOTE_CHANGE(file->out);
  return 0;
}

static _Bool can_receive(struct file *file) {
  return file->in->first || file->in->has_no_writer || (file->kind == SOCKET && file->in->has_no_reader);
}
static _Bool can_transmit(struct channel *channel, size_t size) {
  return channel->has_no_reader || channel->length == 0 || channel->length + size <= channel->capacity;
}

/* How long a call on the file waits. -1 stands for not at all. */
static long long deadline_for(struct file *file, int flags, _Bool receives) {
  if (flags & MSG_DONTWAIT || flags_of(file) & O_NONBLOCK) return -1;
  long long patience = IF_USED(setsockopt, file->socket ? ATOMICALLY(file->socket->patience[receives]) : 0);
  return patience ? deadline_after(patience) : NEVER;
}

/* As AWAIT, with the errors of a call on a file. */
#define AWAIT_FILE(is_ready, deadline)                                                        \
  ({                                                                                          \
    long long deadline_ = (deadline);                                                         \
    int failure_ = AWAIT(deadline_ < 0 || (is_ready), deadline_, CANCELS | RESTARTS);         \
    if (!failure_ && !(is_ready)) END, failure_ = EAGAIN;                                     \
    failure_ == ETIMEDOUT ? EAGAIN : failure_;                                                \
  })

static ssize_t receive(struct file *file, char *bytes, size_t size, int flags, struct address *sender) {
  struct channel *channel = file->in;
  size_t length = 0;
  /* With MSG_PEEK: the packets that have been looked at. */
  for (int seen = 0; length < size; seen += (flags & MSG_PEEK) != 0) {
    int error = AWAIT_FILE(can_receive(file), length && !(flags & MSG_WAITALL) ? -1 : deadline_for(file, flags, 1));
    if (error) return length ? length : FAIL(error);
    struct packet *packet = channel->first;
    for (int skipped = 0; packet && skipped < seen; skipped++) packet = packet->next;
    if (!packet) return END, length;
    size_t start = packet->claimed, count = MIN(packet->size - start, size - length);
    size_t used = channel->keeps_messages ? packet->size : count;
    _Bool is_last = channel->keeps_messages;
    if (sender && packet->sender) *sender = *packet->sender;
    if (flags & MSG_PEEK) {
      memcpy(bytes + length, packet->bytes + start, count);
      END;
    } else {
      channel->length -= used;
      if ((packet->claimed += used) == packet->size && !(channel->first = packet->next)) channel->last = 0;
      NOTE_CHANGE(channel);
      END;
      memcpy(bytes + length, packet->bytes + start, count);
      if (ATOMICALLY((packet->copied += used) == packet->size)) free(packet);
    }
    length += count;
    if (is_last) break;
  }
  return length;
}

static int break_pipe(int flags) {
  if (!(flags & MSG_NOSIGNAL)) __builtin_choose_expr(__scoopc_uses(sigaction, pthread_sigmask), raise(SIGPIPE), _exit(128 + SIGPIPE));
  return FAIL(EPIPE);
}

static ssize_t transmit(struct file *file, struct channel *channel, const char *bytes, size_t size, int flags) {
  size_t length = 0;
  while (length < size) {
    size_t count = channel->keeps_messages ? size : MIN(size - length, PIPE_BUF);
    struct packet *packet = malloc(sizeof *packet + count);
    *packet = (struct packet){.size = count, .sender = IF_USED(new_socket, file->socket ? &file->socket->own : 0)};
    memcpy(packet->bytes, bytes + length, count);
    int error = AWAIT_FILE(can_transmit(channel, count), deadline_for(file, flags, 0));
    if (!error && (channel->has_no_reader || channel->has_no_writer)) END, error = EPIPE;
    if (error) return free(packet), length ? length : error == EPIPE ? break_pipe(flags) : FAIL(error);
    *(channel->last ? &channel->last->next : &channel->first) = packet;
    channel->last = packet;
    channel->length += count;
    NOTE_CHANGE(channel);
    END;
    length += count;
  }
  return length;
}

int pipe2(int descriptors[2], int flags) {
  struct file *reader = new_file(PIPE, O_RDONLY | flags), *writer = new_file(PIPE, O_WRONLY | flags);
  reader->in = writer->out = new_channel(PIPE_CAPACITY, 0);
  descriptors[0] = install(reader, 0);
  descriptors[1] = install(writer, 0);
  return descriptors[1] < 0 ? -1 : 0;
}
int pipe(int descriptors[2]) { return pipe2(descriptors, 0); }

static struct file *new_counter(int flags) { return new_file(COUNTER, O_RDWR | flags); }
int eventfd(unsigned count, int flags) {
  struct file *file = new_counter(flags & ~EFD_SEMAPHORE);
  file->count = count;
  file->counts_down = flags & EFD_SEMAPHORE;
  return install(file, 0);
}
static ssize_t read_counter(struct file *file, eventfd_t *value, size_t size) {
  int error = size < sizeof *value ? EINVAL : AWAIT_FILE(file->count > 0, deadline_for(file, 0, 1));
  if (error) return FAIL(error);
  eventfd_t taken = file->counts_down ? 1 : file->count;
  file->count -= taken;
  END;
  *value = taken;
  return sizeof *value;
}
static ssize_t write_counter(struct file *file, const eventfd_t *value, size_t size) {
  eventfd_t added = size < sizeof *value ? -1 : *value;
  int error = added == (eventfd_t)-1 ? EINVAL : AWAIT_FILE(added < ~file->count, deadline_for(file, 0, 0));
  if (error) return FAIL(error);
  file->count += added;
  NOTE_CHANGE(file);
  END;
  return sizeof *value;
}
int eventfd_read(int descriptor, eventfd_t *value) { return read(descriptor, value, sizeof *value) < 0 ? -1 : 0; }
int eventfd_write(int descriptor, eventfd_t value) { return write(descriptor, &value, sizeof value) < 0 ? -1 : 0; }
