/* Named pipes. */

/* It is used in atomic regions. Each pair is of the readers and the writers. */
struct fifo { struct channel *channel; int open[2]; unsigned arrivals[2]; };

int mkfifo(const char *path, mode_t mode) {
  __scoopc_assume("No other process opens the named pipes that the program makes.");
  int error = make_node(path, S_IFIFO | (mode & 0777), &(struct node *){0});
  return error ? FAIL(error) : 0;
}

/* In an atomic region. */
static void count_ends(struct file *file, int change) {
  struct fifo *fifo = file->node->fifo;
  fifo->channel->has_no_reader = !(fifo->open[0] += file->in ? change : 0);
  fifo->channel->has_no_writer = !(fifo->open[1] += file->out ? change : 0);
}
static void close_fifo(struct file *file) {
  count_ends(file, -1);
  NOTE_EDGE(file->node->fifo->channel, POLLHUP);
}
/* A reader that has not waited for a writer sees no hang-up before one has come. It counts them in its offset. */
static _Bool awaits_first_writer(struct file *file) { return file->node && file->offset == file->node->fifo->arrivals[1]; }

static int open_fifo(struct node *node, int flags) {
  struct file *file = new_file(PIPE, flags & ~(O_CREAT | O_EXCL | O_TRUNC));
  _Bool reads = (flags & O_ACCMODE) != O_WRONLY, writes = (flags & O_ACCMODE) != O_RDONLY;
  file->node = node;
  BEGIN;
  struct fifo *fifo = node->fifo = node->fifo ?: NEW(struct fifo);
  if (!reads && flags & O_NONBLOCK && !fifo->open[0]) return END, FAIL(ENXIO);
  if (!fifo->open[0] && !fifo->open[1]) fifo->channel = new_channel(PAGES, 0);
  if (reads) file->in = fifo->channel, fifo->arrivals[0]++;
  if (writes) file->out = fifo->channel, fifo->arrivals[1]++;
  count_ends(file, 1);
  unsigned arrivals = fifo->arrivals[reads];
  _Bool has_partner = fifo->open[reads] > 0;
  file->offset = has_partner ? -1ll : arrivals;
  END;
  int error = AWAIT(has_partner || flags & O_NONBLOCK || fifo->arrivals[reads] != arrivals, NEVER, CANCELS | DEFERS_CANCELLATION | RESTARTS);
  if (error) BEGIN, close_fifo(file);
  END;
  if (error == ECANCELED) pthread_testcancel();
  return error ? FAIL(error) : install(file, 0);
}
