/* Sockets and their connections. They join the program's own threads. What a peer outside does is an input. */

enum { FIRST_FREE_PORT = 40000 };

/* It is used in atomic regions. */
struct socket {
  int family, type;
  struct address own, peer;
  _Bool is_listening, is_connected, has_outside_peer, is_paired, has_stopped_sending;
  /* A bit for each option that is on. */
  unsigned switches;
  /* The nanoseconds that sending and receiving wait, or 0 for ever. */
  long long patience[2];
  /* The next that is bound, the first that waits to be accepted, and the next that does. */
  struct file *next_bound, *first_waiting, *next_waiting;
};

static struct file *bound_sockets;
static unsigned short ports_given;

static struct file *new_socket(int family, int type) {
  struct file *file = new_file(SOCKET, O_RDWR | (type & (SOCK_NONBLOCK | SOCK_CLOEXEC)));
  struct socket *socket = file->socket = NEW(struct socket);
  socket->family = socket->own.any.sa_family = socket->peer.any.sa_family = family;
  socket->own.length = family == AF_INET ? sizeof socket->own.in : family == AF_INET6 ? sizeof socket->own.in6 : sizeof(sa_family_t);
  socket->peer.length = socket->own.length;
  socket->type = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  file->in = new_channel(family == AF_UNIX ? UNIX_BUFFERS : socket->type == SOCK_STREAM ? TCP : UDP, socket->type != SOCK_STREAM);
  return file;
}
static void join_sockets(struct file *one, struct file *other) {
  one->out = other->in;
  other->out = one->in;
  one->socket->peer = other->socket->own;
  other->socket->peer = one->socket->own;
  one->socket->is_connected = other->socket->is_connected = 1;
}
static void shut_down(struct file *file, int how) {
  if (how != SHUT_WR) stop_reading(file->in);
  if (how != SHUT_RD && file->socket->type == SOCK_DGRAM) file->socket->has_stopped_sending = 1;
  else if (how != SHUT_RD && file->out) stop_writing(file->out);
}
static void hang_up(struct file *file, _Bool resets) {
  file->in->is_closed = 1;
  if (resets && file->out && file->socket->type != SOCK_DGRAM) file->in->is_reset = 1, file->out->error = ECONNRESET;
  shut_down(file, SHUT_RDWR);
}
static void close_socket(struct file *file) {
  hang_up(file, file->in->first != 0);
  for (struct file *waiting = file->socket->first_waiting; waiting; waiting = waiting->socket->next_waiting) hang_up(waiting, 1);
  /* A path stays taken. */
  if (is_path(&file->socket->own)) return;
  struct file **link = &bound_sockets;
  while (*link && *link != file) link = &(*link)->socket->next_bound;
  if (*link) *link = file->socket->next_bound;
}
static struct file *socket_file(int descriptor) {
  struct file *file = file_of(descriptor);
  return file && file->kind != SOCKET ? FAIL(ENOTSOCK), (struct file *)0 : file;
}

int socket(int family, int type, int protocol) {
  if (family != AF_UNIX && family != AF_INET && family != AF_INET6) __scoopc_unsupported("a socket of this family");
  return install(new_socket(family, type), 0);
}
int socketpair(int family, int type, int protocol, int descriptors[2]) {
  if (family != AF_UNIX) return FAIL(EOPNOTSUPP);
  struct file *one = new_socket(family, type), *other = new_socket(family, type);
  join_sockets(one, other);
  one->socket->is_paired = other->socket->is_paired = 1;
  descriptors[0] = install(one, 0);
  descriptors[1] = install(other, 0);
  return descriptors[1] < 0 ? -1 : 0;
}

/* Addresses. Of an internet address only the port counts, which both versions keep in one place. */

static _Bool is_path(struct address *address) { return address->any.sa_family == AF_UNIX && address->un.sun_path[0]; }

static void take_address(struct address *address, const struct sockaddr *given, socklen_t length) {
  *address = (struct address){0};
  address->any.sa_family = given->sa_family;
  if (given->sa_family == AF_UNIX) {
    const char *path = ((struct sockaddr_un *)given)->sun_path;
    size_t most = MIN(length, sizeof address->un) - sizeof(sa_family_t), size = *path ? strnlen(path, most) : most;
    memcpy(address->un.sun_path, path, size);
    address->length = sizeof(sa_family_t) + size + (*path != 0);
    if (*path) address->node = IF_USED(new_node, socket_node(address->un.sun_path), (struct node *)0);
  } else {
    memcpy(&address->any, given, address->length = MIN(length, sizeof address->in6));
  }
}
static int give_address(struct address *address, struct sockaddr *to, socklen_t *length) {
  struct address copy;
  ATOMICALLY((copy = *address).length);
  if (to) memcpy(to, &copy.any, MIN(*length, copy.length)), *length = copy.length;
  return 0;
}
static struct file *socket_at(struct address *address, int type) {
  for (struct file *file = bound_sockets; file; file = file->socket->next_bound) {
    struct address *own = &file->socket->own;
    if (file->socket->type != type || own->any.sa_family != address->any.sa_family) continue;
    if (own->any.sa_family != AF_UNIX ? own->in.sin_port == address->in.sin_port
                                      : own->node || address->node ? own->node == address->node
                                      : own->length == address->length && !memcmp(&own->un, &address->un, own->length))
      return file;
  }
  return 0;
}
static _Bool is_local(struct address *address) {
  if (address->any.sa_family == AF_INET) return address->in.sin_addr.s_addr == 0 || ntohl(address->in.sin_addr.s_addr) >> 24 == 127;
  return address->any.sa_family == AF_UNIX || !memcmp(&address->in6.sin6_addr, &in6addr_any, 15);
}
/* Gives an address that stands for any the one that the other side sees. */
static struct address *as_seen(struct address *address, _Bool is_from_outside) {
  enum { EXAMPLE = 0xcb0071c8 };
  if (address->any.sa_family == AF_INET && !address->in.sin_addr.s_addr) address->in.sin_addr.s_addr = htonl(is_from_outside ? EXAMPLE : INADDR_LOOPBACK);
  if (address->any.sa_family == AF_INET6 && is_local(address)) address->in6.sin6_addr.s6_addr[15] = 1;
  return address;
}
/* Of one that reaches the socket from outside. */
static void make_up_peer(struct socket *socket, struct address *peer) {
  if (socket->family == AF_UNIX) return;
  __scoopc_assume("A peer outside has one address and port.");
  peer->in.sin_port = htons(FIRST_FREE_PORT - 1);
  as_seen(peer, socket->family == AF_INET && ntohl(socket->own.in.sin_addr.s_addr) >> 24 != 127);
}
/* Why nobody answers at a local address. */
static int absence(struct address *address, struct file *bound) { return is_path(address) && !bound && !address->node ? ENOENT : ECONNREFUSED; }

static void add_binding(struct file *file) {
  struct socket *socket = file->socket;
  if (socket->family != AF_UNIX && !socket->own.in.sin_port) socket->own.in.sin_port = htons(FIRST_FREE_PORT + ports_given++);
  socket->next_bound = bound_sockets;
  bound_sockets = file;
}
static void bind_if_unbound(struct file *file) {
  if (file->socket->family != AF_UNIX && !file->socket->own.in.sin_port) add_binding(file);
}

int bind(int descriptor, const struct sockaddr *given, socklen_t length) {
  struct file *file = socket_file(descriptor);
  if (!file) return -1;
  struct address address;
  take_address(&address, given, length);
  int error = is_path(&address) ? IF_USED(new_node, make_node(address.un.sun_path, S_IFSOCK | 0777, &address.node)) : 0;
  if (error) return FAIL(error == EEXIST ? EADDRINUSE : error);
  __scoopc_assume("No other process has the addresses that the program binds.");
  /* A program that never reaches out is there for others. */
  _Bool is_server = !__scoopc_uses(connect) && (file->socket->type == SOCK_STREAM || !__scoopc_uses(sendto, sendmsg) || !is_local(&address) ||
                                                 (address.any.sa_family == AF_INET && address.in.sin_addr.s_addr == 0));
  if (__scoopc_uses(connect, sendto, sendmsg)) __scoopc_assume("No peer outside uses a socket that the program's own threads reach.");
  BEGIN;
  _Bool is_taken = socket_at(&address, file->socket->type);
  if (!is_taken) file->socket->own = address, file->socket->has_outside_peer = is_server, add_binding(file);
  END;
  return is_taken ? FAIL(EADDRINUSE) : 0;
}
int getsockname(int descriptor, struct sockaddr *to, socklen_t *length) {
  struct file *file = socket_file(descriptor);
  return file ? give_address(&file->socket->own, to, length) : -1;
}
int getpeername(int descriptor, struct sockaddr *to, socklen_t *length) {
  struct file *file = socket_file(descriptor);
  return !file ? -1 : ATOMICALLY(file->socket->is_connected) ? give_address(&file->socket->peer, to, length) : FAIL(ENOTCONN);
}

/* Connections */

int listen(int descriptor, int backlog) {
  struct file *file = socket_file(descriptor);
  if (!file) return -1;
  BEGIN;
  bind_if_unbound(file);
  file->socket->is_listening = 1;
  END;
  return 0;
}

static _Bool can_accept(struct file *file) { return file->socket->first_waiting || file->socket->has_outside_peer || file->in->has_no_reader; }

int accept4(int descriptor, struct sockaddr *to, socklen_t *length, int flags) {
  struct file *file = socket_file(descriptor);
  if (!file || !ATOMICALLY(file->socket->is_listening)) return file ? FAIL(EINVAL) : -1;
  struct socket *socket = file->socket;
  long long deadline = deadline_for(file, 0, 1);
  if (ATOMICALLY(socket->has_outside_peer) && !comes_from_outside(deadline)) return FAIL(EAGAIN);
  int error = AWAIT_FILE(can_accept(file), deadline);
  if (error) return FAIL(error);
  if (file->in->has_no_reader) return END, FAIL(EINVAL);
  struct file *accepted = socket->first_waiting;
  if (accepted) {
    socket->first_waiting = accepted->socket->next_waiting;
  } else {
    accepted = new_socket(socket->family, socket->type);
    accepted->socket->is_connected = accepted->socket->has_outside_peer = 1;
    accepted->socket->own = socket->own;
    make_up_peer(socket, &accepted->socket->peer);
  }
  accepted->socket->switches = socket->switches;
  accepted->flags |= flags;
  END;
  give_address(&accepted->socket->peer, to, length);
  return install(accepted, 0);
}
int accept(int descriptor, struct sockaddr *to, socklen_t *length) { return accept4(descriptor, to, length, 0); }

/* In an atomic region. Gives an error or 0. */
static int reach(struct file *file, struct address *address) {
  struct socket *socket = file->socket;
  struct file *other = is_local(address) ? socket_at(address, socket->type) : 0;
  if (socket->is_connected && socket->type != SOCK_DGRAM) return EISCONN;
  bind_if_unbound(file);
  as_seen(&socket->own, !is_local(address));
  as_seen(address, 0);
  if (other && socket->type == SOCK_DGRAM && !other->in->is_closed) {
    file->out = other->in;
  } else if (other && other->socket->is_listening && !other->in->has_no_reader) {
    struct file *accepted = new_socket(socket->family, socket->type), **link = &other->socket->first_waiting;
    accepted->socket->own = socket->family == AF_UNIX ? other->socket->own : *address;
    join_sockets(file, accepted);
    while (*link) link = &(*link)->socket->next_waiting;
    *link = accepted;
    NOTE_EDGE(other, POLLIN);
  } else if (other || (is_local(address) && __scoopc_uses(listen)) || __scoopc_rarely("whether the peer refuses the connection")) {
    return absence(address, other);
  } else {
    socket->has_outside_peer = 1;
  }
  socket->peer = *address;
  socket->is_connected = 1;
  return 0;
}
int connect(int descriptor, const struct sockaddr *given, socklen_t length) {
  ENTER(CANCELS);
  struct file *file = socket_file(descriptor);
  if (!file) return -1;
  struct address address;
  take_address(&address, given, length);
  int error = ATOMICALLY(reach(file, &address));
  if (!error && file->socket->family != AF_UNIX && file->socket->type == SOCK_STREAM && flags_of(file) & O_NONBLOCK) error = EINPROGRESS;
  return error ? FAIL(error) : 0;
}
int shutdown(int descriptor, int how) {
  struct file *file = socket_file(descriptor);
  if (!file || how < SHUT_RD || how > SHUT_RDWR) return file ? FAIL(EINVAL) : -1;
  BEGIN;
  _Bool is_idle = file->socket->family != AF_UNIX && !file->socket->is_connected && !file->socket->is_listening;
  if (!is_idle || file->socket->type == SOCK_DGRAM) shut_down(file, how);
  END;
  return is_idle ? FAIL(ENOTCONN) : 0;
}

/* Options. Only the time-outs have an effect. */

/* The bit of an option that is only on or off, or 0. */
static unsigned switch_for(int level, int name) {
  if (level == IPPROTO_TCP) return name == TCP_NODELAY;
  _Bool is_switch = name == SO_REUSEADDR || name == SO_KEEPALIVE || name == SO_BROADCAST || name == SO_REUSEPORT;
  return level == SOL_SOCKET && is_switch ? 1 << name : 0;
}

int setsockopt(int descriptor, int level, int name, const void *value, socklen_t length) {
  struct file *file = socket_file(descriptor);
  if (!file) return -1;
  discard(value, length);
  if (level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO)) {
    long long patience = nanoseconds_in(value);
    ATOMICALLY(file->socket->patience[name == SO_RCVTIMEO] = patience);
  }
  unsigned bit = switch_for(level, name);
  if (bit && length < sizeof(int)) return FAIL(EINVAL);
  if (bit && level == IPPROTO_TCP && file->socket->family == AF_UNIX) return FAIL(EOPNOTSUPP);
  _Bool is_on = bit && *(const int *)value;
  if (bit) ATOMICALLY(file->socket->switches = is_on ? file->socket->switches | bit : file->socket->switches & ~bit);
  _Bool has_effect = level == SOL_SOCKET ? name == SO_SNDBUF || name == SO_RCVBUF || name == SO_REUSEPORT || name == SO_LINGER || name == SO_RCVLOWAT
                                         : level == IPPROTO_TCP && name == TCP_CORK;
  if (has_effect) NO_PROOF("this option of a socket");
  return 0;
}
int getsockopt(int descriptor, int level, int name, void *value, socklen_t *length) {
  struct file *file = socket_file(descriptor);
  if (!file) return -1;
  memset(value, 0, *length);
  if (level == SOL_SOCKET && name == SO_TYPE) *(int *)value = file->socket->type;
  else if (level == SOL_SOCKET && (name == SO_SNDBUF || name == SO_RCVBUF)) *(int *)value = SOCKET_CAPACITY;
  else if (level == SOL_SOCKET && name == SO_ERROR) *(int *)value = ATOMICALLY(take_error(file->in));
  else if (switch_for(level, name)) *(int *)value = (ATOMICALLY(file->socket->switches) & switch_for(level, name)) != 0;
  else NO_PROOF("this option of a socket");
  return 0;
}
