/* What sockets send and receive. */

/* The kernel's buffers. These functions are used in atomic regions. */

/* A buffer has a head, whose size is a power of two, and pages for what the largest head cannot hold. */
static size_t charge_for(struct channel *channel, size_t size) {
  enum { BOOKKEEPING = 256, TRAILER = 320, SMALLEST_HEAD = 512 };
  if (channel->medium == TCP) return size;
  size_t largest = (channel->keeps_messages ? 4 * PAGE_BYTES : PAGE_BYTES) - TRAILER;
  size_t paged = size > largest ? whole_pages(size - largest) : 0, head = SMALLEST_HEAD;
  while (head + paged < size + TRAILER) head *= 2;
  return BOOKKEEPING + head + paged;
}

/* The error of an attempt to send, or 0. */
static int refusal(struct file *file, struct channel *channel) {
  if (channel->medium != UNIX_BUFFERS) return file->in->error ? take_error(file->in) : channel->has_no_writer || channel->is_reset ? EPIPE : 0;
  if (!channel->is_closed || file->socket->type != SOCK_DGRAM) return is_broken(channel) ? EPIPE : 0;
  if (file->out == channel) file->out = 0, file->socket->is_connected = 0;
  return ECONNREFUSED;
}

/* Whether what has been sent goes nowhere. The sender learns of a peer that has gone only from its answer. */
static _Bool is_lost(struct file *file, struct channel *channel, size_t size) {
  enum { SURE_TO_FIT = 65536, SHORTEST_QUEUE = 10 };
  size_t sure = channel->medium != UNIX_BUFFERS ? SURE_TO_FIT : file->socket->type == SOCK_DGRAM && !file->socket->is_paired ? SHORTEST_QUEUE * charge_for(channel, 1) : -1;
  if (channel->charged > sure) NO_PROOF("more unread data than a socket holds on every machine");
  if (size == 0 && !channel->keeps_messages) return 1;
  if (channel->medium == UNIX_BUFFERS) return 0;
  if (!channel->is_closed) return channel->medium == UDP && channel->charged >= channel->capacity;
  channel->is_reset = channel->medium == TCP;
  if (file->out == channel) file->in->error = channel->is_reset ? EPIPE : ECONNREFUSED, NOTE_EDGE(file, POLLHUP);
  return 1;
}

static int socket_events(struct file *file) {
  struct channel *in = file->in, *out = file->out;
  if (file->socket->is_listening) return can_accept(file) ? POLLIN : 0;
  if (file->socket->has_outside_peer) return POLLIN | POLLOUT;
  _Bool has_ended = in->has_no_writer || in->has_no_reader;
  int events = (in->first || has_ended ? POLLIN : 0) | (has_ended ? POLLRDHUP : 0) | (in->error ? POLLERR : 0);
  if (!out) return events | POLLOUT | (file->socket->type == SOCK_DGRAM ? 0 : POLLHUP);
  _Bool cannot_send = out->has_no_writer || out->is_reset || (out->medium == UNIX_BUFFERS && out->has_no_reader);
  return events | (is_writable(out) || out->is_reset ? POLLOUT : 0) | (has_ended && cannot_send ? POLLHUP : 0);
}

/* The calls */

/* A peer outside takes its time. False if that is more than the call waits. */
static _Bool comes_from_outside(long long deadline) {
  __scoopc_note_input();
  if (deadline != NEVER && __scoopc_any(0, 1, "whether the peer is silent")) return 0;
  usleep(1000);
  return 1;
}
static ssize_t receive_from_outside(struct file *file, char *bytes, size_t size, int flags) {
  if (ATOMICALLY(file->in->has_no_reader)) return 0;
  if (!comes_from_outside(deadline_for(file, flags, 1))) return FAIL(EAGAIN);
  if (__scoopc_rarely("whether the peer resets the connection")) return FAIL(ECONNRESET);
  size_t length = 0;
  while (length < size && (length ? __scoopc_any(0, 63, "whether the peer sends more") : __scoopc_any(0, 3, "whether the peer sends anything")))
    bytes[length++] = __scoopc_any(0, 255, "a byte from the peer");
  return flags & MSG_TRUNC && length == size && __scoopc_rarely("whether the message is longer") ? __scoopc_any(1, 65507, "the bytes that are cut off") + size : length;
}

ssize_t recvfrom(int descriptor, void *bytes, size_t size, int flags, struct sockaddr *to, socklen_t *length) {
  struct file *file = socket_file(descriptor);
  if (!file) return -1;
  struct socket *socket = file->socket;
  struct address sender;
  BEGIN;
  _Bool has_peer = socket->is_connected || socket->type == SOCK_DGRAM, is_outside = socket->has_outside_peer && !file->in->first;
  sender = socket->peer;
  END;
  if (!has_peer) return FAIL(ENOTCONN);
  if (flags & MSG_OOB || (flags & MSG_TRUNC && socket->type == SOCK_STREAM)) __scoopc_unsupported("this flag of `recv`");
  if (is_outside && to && socket->type == SOCK_DGRAM && !sender.in.sin_port) ATOMICALLY((make_up_peer(socket, &sender), 0));
  ssize_t count = is_outside ? receive_from_outside(file, bytes, size, flags) : receive(file, bytes, size, flags, &sender);
  if (count >= 0 && to) give_address(as_seen(&sender, 0), to, length);
  return count;
}
ssize_t recv(int descriptor, void *bytes, size_t size, int flags) { return recvfrom(descriptor, bytes, size, flags, 0, 0); }

static ssize_t send_to(int descriptor, const void *bytes, size_t size, int flags, const struct sockaddr *given, socklen_t length) {
  ENTER(CANCELS);
  struct file *file = socket_file(descriptor);
  if (!file) return -1;
  struct socket *socket = file->socket;
  struct address address;
  _Bool is_addressed = given && socket->type == SOCK_DGRAM;
  if (is_addressed) take_address(&address, given, length);
  if (flags & MSG_OOB) __scoopc_unsupported("this flag of `send`");
  if (socket->type != SOCK_STREAM) {
    if (size > (socket->family == AF_UNIX ? SOCKET_CAPACITY - 32 : socket->family == AF_INET ? 65507 : 65527)) return FAIL(EMSGSIZE);
    flags |= MSG_NOSIGNAL;
  }
  BEGIN;
  struct file *other = is_addressed && is_local(&address) ? socket_at(&address, SOCK_DGRAM) : 0;
  struct channel *channel = is_addressed ? (other ? other->in : 0) : file->out;
  if (is_addressed) bind_if_unbound(file), socket->has_outside_peer |= !other && !(is_local(&address) && __scoopc_uses(bind));
  int error = socket->has_stopped_sending ? EPIPE : 0;
  if (!is_addressed && !socket->is_connected) error = socket->family == AF_UNIX ? ENOTCONN : socket->type == SOCK_STREAM ? EPIPE : EDESTADDRREQ;
  if (is_addressed && socket->family == AF_UNIX && !other && __scoopc_uses(bind)) error = absence(&address, 0);
  END;
  if (error) return error == EPIPE ? break_pipe(flags) : FAIL(error);
  if (channel) return transmit(file, channel, bytes, size, flags);
  return socket->type == SOCK_STREAM && __scoopc_rarely("whether the peer has gone") ? break_pipe(flags) : discard(bytes, size);
}
ssize_t send(int descriptor, const void *bytes, size_t size, int flags) { return send_to(descriptor, bytes, size, flags, 0, 0); }
ssize_t sendto(int descriptor, const void *bytes, size_t size, int flags, const struct sockaddr *given, socklen_t length) {
  return send_to(descriptor, bytes, size, flags, given, length);
}

ssize_t recvmsg(int descriptor, struct msghdr *message, int flags) {
  size_t size;
  char *whole = gathered(message->msg_iov, message->msg_iovlen, 0, &size);
  struct file *file = socket_file(descriptor);
  int truncates = file && file->socket->type != SOCK_STREAM ? MSG_TRUNC : 0;
  ssize_t length = recvfrom(descriptor, whole, size, flags | truncates, message->msg_name, &message->msg_namelen);
  message->msg_flags = length > (ssize_t)size ? MSG_TRUNC : 0;
  message->msg_controllen = 0;
  ssize_t kept = scatter(whole, MIN(length, (ssize_t)size), message->msg_iov, message->msg_iovlen);
  return flags & MSG_TRUNC ? length : kept;
}
ssize_t sendmsg(int descriptor, const struct msghdr *message, int flags) {
  if (message->msg_controllen) __scoopc_unsupported("a control message on a socket");
  size_t size;
  char *whole = gathered(message->msg_iov, message->msg_iovlen, 1, &size);
  return scatter(whole, send_to(descriptor, whole, size, flags, message->msg_name, message->msg_namelen), 0, 0);
}
