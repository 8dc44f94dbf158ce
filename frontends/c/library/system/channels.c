/* Bytes on their way between threads: pipes, the halves of sockets, and `eventfd`. */

enum { PIPE_CAPACITY = 65536, SOCKET_CAPACITY = 212992, TCP_CAPACITY = 4 << 20 };
enum medium { PAGES, UNIX_BUFFERS, TCP, UDP };

/* A path's node is known only to a program that uses files. */
struct address {
  socklen_t length;
  struct node *node;
  union { struct sockaddr any; struct sockaddr_in in; struct sockaddr_in6 in6; struct sockaddr_un un; };
};

/* What one write has sent. Its bytes are copied outside atomic regions, so that the copies can race.
   Its charge is the memory that the kernel frees once it has been read. */
struct packet { struct packet *next; size_t size, claimed, copied, charge; struct address *sender; char bytes[]; };

/* It is used in atomic regions. */
struct channel {
  struct packet *first, *last;
  /* `room` is what the last page of a pipe has left. */
  size_t length, charged, capacity, room;
  enum medium medium;
  /* A reader that has only shut down is not closed. */
  _Bool keeps_messages, has_no_reader, has_no_writer, is_closed, is_reset;
  /* What the reader's socket has yet to report. */
  int error;
};

static struct channel *new_channel(enum medium medium, _Bool keeps_messages) {
  __scoopc_assume("The buffers of pipes and sockets have Linux's default sizes.");
  struct channel *channel = NEW(struct channel);
  channel->medium = medium;
  channel->capacity = medium == PAGES ? PIPE_CAPACITY : medium == TCP ? TCP_CAPACITY : SOCKET_CAPACITY;
  channel->keeps_messages = keeps_messages;
  return channel;
}

static void stop_reading(struct channel *channel) { channel->has_no_reader = 1, NOTE_EDGE(channel, POLLHUP); }
static void stop_writing(struct channel *channel) { channel->has_no_writer = 1, NOTE_EDGE(channel, POLLHUP); }

static _Bool can_receive(struct file *file) {
  return file->in->first || file->in->has_no_writer || IF_USED(new_socket, file->socket && (file->in->has_no_reader || file->in->error));
}
static _Bool is_broken(struct channel *channel) {
  return channel->has_no_writer || (channel->medium == TCP ? channel->is_closed : channel->has_no_reader);
}
/* Whether `poll` says so, and a writer that sleeps is woken. */
static _Bool is_writable(struct channel *channel) {
  if (channel->medium == UNIX_BUFFERS) return 4 * channel->charged <= channel->capacity || channel->is_closed;
  return channel->charged < channel->capacity || channel->medium == UDP;
}
static _Bool can_transmit(struct channel *channel, size_t size, _Bool was_full) {
  if (is_broken(channel) || is_writable(channel)) return 1;
  return channel->medium == PAGES ? size <= channel->room : !was_full && channel->charged < channel->capacity;
}

static size_t whole_pages(size_t size) { return (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES; }

/* In an atomic region. */
static void append_packet(struct channel *channel, struct packet *packet) {
  if (channel->medium != PAGES) {
    channel->charged += packet->charge = IF_USED(new_socket, charge_for(channel, packet->size));
  } else {
    /* A page is free once the last packet in it has been read. */
    if (packet->size <= channel->room) channel->last->charge = 0;
    else channel->charged += channel->room = PAGE_BYTES;
    channel->room -= packet->size;
    packet->charge = PAGE_BYTES;
  }
  *(channel->last ? &channel->last->next : &channel->first) = packet;
  channel->last = packet;
  channel->length += packet->size;
  NOTE_EDGE(channel, POLLIN);
}
static void remove_packet(struct channel *channel) {
  _Bool was_full = !is_writable(channel);
  channel->charged -= channel->first->charge;
  if (!(channel->first = channel->first->next)) channel->last = 0, channel->room = 0;
  if ((was_full || channel->medium == UNIX_BUFFERS) && is_writable(channel)) NOTE_EDGE(channel, POLLOUT);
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

static int take_error(struct channel *channel) {
  int error = channel->error;
  return channel->error = 0, error;
}

static ssize_t receive(struct file *file, char *bytes, size_t size, int flags, struct address *sender) {
  struct channel *channel = file->in;
  _Bool keeps_messages = IF_USED(new_socket, file->socket && file->socket->type != SOCK_STREAM);
  size_t length = 0;
  /* With MSG_PEEK: the packets that have been looked at. */
  for (int seen = 0; length < size || keeps_messages; seen += (flags & MSG_PEEK) != 0) {
    int error = AWAIT_FILE(can_receive(file), length && !(flags & MSG_WAITALL) ? -1 : deadline_for(file, flags, 1));
    if (error) return length ? length : FAIL(error);
    struct packet *packet = channel->first;
    for (int skipped = 0; packet && skipped < seen; skipped++) packet = packet->next;
    if (IF_USED(new_socket, channel->error && !length && (!packet || keeps_messages))) {
      error = take_error(channel);
      return END, error == EPIPE ? 0 : FAIL(error);
    }
    if (!packet) return END, length;
    size_t start = packet->claimed, count = MIN(packet->size - start, size - length);
    size_t used = keeps_messages ? packet->size : count;
    if (sender && packet->sender) *sender = *packet->sender;
    if (flags & MSG_PEEK) {
      memcpy(bytes + length, packet->bytes + start, count);
      END;
    } else {
      channel->length -= used;
      if ((packet->claimed += used) == packet->size) remove_packet(channel);
      END;
      memcpy(bytes + length, packet->bytes + start, count);
      if (ATOMICALLY((packet->copied += used) == packet->size)) free(packet);
    }
    length += count;
    if (keeps_messages) return flags & MSG_TRUNC ? used : count;
  }
  return length;
}

static int break_pipe(int flags) {
  if (!(flags & MSG_NOSIGNAL)) __builtin_choose_expr(__scoopc_uses(sigaction, pthread_sigmask), signal_self(SIGPIPE), _exit(128 + SIGPIPE));
  return FAIL(EPIPE);
}

/* How many of the bytes go into the next packet. */
static size_t packet_size(struct file *file, struct channel *channel, size_t size) {
  enum { LARGEST_BUFFER = 36544 };
  if (file->socket) return IF_USED(new_socket, file->socket->type == SOCK_STREAM ? MIN(size, LARGEST_BUFFER) : size);
  if (size <= PIPE_BUF) return size;
  size_t odd = size % PAGE_BYTES;
  return odd && odd <= ATOMICALLY(channel->room) ? odd : PAGE_BYTES;
}

static ssize_t transmit(struct file *file, struct channel *channel, const char *bytes, size_t size, int flags) {
  if (size == 0 && !file->socket) return 0;
  size_t length = 0;
  do {
    size_t count = packet_size(file, channel, size - length);
    struct packet *packet = malloc(sizeof *packet + count);
    *packet = (struct packet){.size = count, .sender = IF_USED(new_socket, file->socket ? &file->socket->own : 0)};
    memcpy(packet->bytes, bytes + length, count);
    _Bool was_full = IF_USED(new_socket, file->socket && ATOMICALLY(!can_transmit(channel, count, 0)));
    int error = AWAIT_FILE(can_transmit(channel, count, was_full), deadline_for(file, flags, 0));
    if (!error && (error = file->socket ? IF_USED(new_socket, refusal(file, channel)) : is_broken(channel) ? EPIPE : 0)) END;
    if (error) return free(packet), length ? length : error == EPIPE ? break_pipe(flags) : FAIL(error);
    if (IF_USED(new_socket, file->socket && is_lost(file, channel, count))) free(packet);
    else append_packet(channel, packet);
    END;
    length += count;
  } while (length < size);
  return length;
}

/* In an atomic region. */
static void close_pipe(struct file *file) {
  if (file->in) stop_reading(file->in);
  if (file->out) stop_writing(file->out);
}

int pipe2(int descriptors[2], int flags) {
  struct file *reader = new_file(PIPE, O_RDONLY | flags), *writer = new_file(PIPE, O_WRONLY | flags);
  reader->in = writer->out = new_channel(PAGES, 0);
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
  NOTE_EDGE(file, POLLOUT);
  END;
  *value = taken;
  return sizeof *value;
}
static ssize_t write_counter(struct file *file, const eventfd_t *value, size_t size) {
  eventfd_t added = size < sizeof *value ? -1 : *value;
  int error = added == (eventfd_t)-1 ? EINVAL : AWAIT_FILE(added < ~file->count, deadline_for(file, 0, 0));
  if (error) return FAIL(error);
  file->count += added;
  NOTE_EDGE(file, POLLIN);
  END;
  return sizeof *value;
}
int eventfd_read(int descriptor, eventfd_t *value) { return read(descriptor, value, sizeof *value) < 0 ? -1 : 0; }
int eventfd_write(int descriptor, eventfd_t value) { return write(descriptor, &value, sizeof value) < 0 ? -1 : 0; }
