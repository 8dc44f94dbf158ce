/* The streams of stdio.h. They buffer as glibc's do, since a thread may wait for what has not been flushed. */

enum { BUFFER_SIZE = 4096 };

/* Its members are used under its lock. The buffer holds what has been read ahead, or else what is unwritten. */
struct stream {
  unsigned further_holds;
  int descriptor, buffering, given_back;
  _Bool can_read, can_write, is_at_end, has_failed;
  size_t start, end, unwritten;
  char *buffer;
  /* In an atomic region. */
  struct stream *next;
};

extern char __scoopc_standard_streams[3];
static struct stream standard_streams[3] = {
    {0, 0, _IONBF, EOF, .can_read = 1}, {0, 1, _IONBF, EOF, .can_write = 1}, {0, 2, _IONBF, EOF, .can_write = 1}};
static struct stream *open_streams;

struct stream *__scoopc_stream(FILE *given) {
  if (__scoopc_same_object(given, __scoopc_standard_streams)) return &standard_streams[(char *)given - __scoopc_standard_streams];
  return (struct stream *)given;
}

void flockfile(FILE *given) {
  struct stream *stream = __scoopc_stream(given);
  if (__scoopc_holds(stream)) stream->further_holds++;
  else __scoopc_lock(stream);
}
int ftrylockfile(FILE *given) {
  struct stream *stream = __scoopc_stream(given);
  return __scoopc_holds(stream) ? stream->further_holds++, 0 : !__scoopc_try_lock(stream);
}
void funlockfile(FILE *given) {
  struct stream *stream = __scoopc_stream(given);
  if (__scoopc_holds(stream) && stream->further_holds) stream->further_holds--;
  else __scoopc_unlock(stream);
}

static void unlock_stream(void *stream) { funlockfile(stream); }

/* Evaluates `work` with `stream` locked. A cancellation within it gives the lock up. */
#define WITH_STREAM(given, work)                                                           \
  ({                                                                                       \
    struct stream *stream = __scoopc_stream(given);                                        \
    void *cleanup_[3];                                                                     \
    flockfile(given);                                                                      \
    IF_USED(pthread_cancel, __scoopc_push_cleanup(cleanup_, unlock_stream, given));        \
    __auto_type value_ = (work);                                                           \
    IF_USED(pthread_cancel, __pthread_unregister_cancel((void *)cleanup_));                \
    funlockfile(given);                                                                    \
    value_;                                                                                \
  })

/* Writing */

static size_t write_fully(struct stream *stream, const char *bytes, size_t size) {
  size_t length = 0;
  for (ssize_t count; length < size; length += count)
    if ((count = write(stream->descriptor, bytes + length, size - length)) < 0) return stream->has_failed = 1, length;
  return length;
}

/* Empties the buffer, whatever it holds. */
static int settle(struct stream *stream) {
  size_t unwritten = stream->unwritten, unread = stream->end - stream->start + (stream->given_back != EOF);
  stream->unwritten = 0;
  if (unread && IF_USED(new_node, lseek(stream->descriptor, -(off_t)unread, SEEK_CUR), -1) >= 0)
    stream->start = stream->end = 0, stream->given_back = EOF;
  return unwritten && write_fully(stream, stream->buffer, unwritten) < unwritten ? EOF : 0;
}

static size_t put_bytes(struct stream *stream, const char *bytes, size_t size) {
  if (!stream->can_write) return stream->has_failed = 1, FAIL(EBADF), 0;
  if ((!stream->unwritten || stream->unwritten + size > BUFFER_SIZE) && settle(stream)) return 0;
  if (stream->buffering == _IONBF || size >= BUFFER_SIZE || stream->start < stream->end) return write_fully(stream, bytes, size);
  if (!stream->buffer) stream->buffer = calloc(1, BUFFER_SIZE);
  memcpy(stream->buffer + stream->unwritten, bytes, size);
  stream->unwritten += size;
  return stream->buffering == _IOLBF && memchr(bytes, '\n', size) && settle(stream) ? 0 : size;
}

size_t __scoopc_write_stream(FILE *given, const char *bytes, size_t size) {
  /* The console takes no lock, so that printing orders nothing. Whether it is a point of cancellation depends on the buffer. */
  if (__scoopc_same_object(given, __scoopc_standard_streams) && (void *)given != __scoopc_standard_streams) {
    struct file *file = file_of(__scoopc_stream(given)->descriptor);
    if (file && file->kind == CONSOLE) {
      if (IF_USED(pthread_cancel, is_cancellation_due(CANCELS)) && !__scoopc_rarely("whether the output is only buffered")) pthread_testcancel();
      for (size_t at = 0; at < size; at++) __scoopc_output(bytes[at]);
      return size;
    }
  }
  return WITH_STREAM(given, put_bytes(stream, bytes, size));
}
int __scoopc_flush(FILE *given) {
  if (given) return WITH_STREAM(given, settle(stream));
  int result = 0;
  for (struct stream *open = ATOMICALLY(open_streams); open; open = ATOMICALLY(open->next))
    result |= WITH_STREAM((FILE *)open, stream->unwritten ? settle(stream) : 0);
  return result;
}
int __scoopc_set_buffering(FILE *given, int mode) {
  return __scoopc_same_object(given, __scoopc_standard_streams) ? 0 : WITH_STREAM(given, (stream->buffering = mode, 0));
}

/* Reading */

static size_t get_bytes(struct stream *stream, char *bytes, size_t size) {
  if (!stream->can_read) return stream->has_failed = 1, FAIL(EBADF), 0;
  if (stream->unwritten && settle(stream)) return 0;
  size_t length = 0;
  if (size && stream->given_back != EOF) bytes[length++] = stream->given_back, stream->given_back = EOF;
  while (length < size && (stream->start < stream->end || !stream->is_at_end)) {
    ssize_t count = MIN(stream->end - stream->start, size - length);
    if (count > 0) {
      memcpy(bytes + length, stream->buffer + stream->start, count);
      stream->start += count;
      length += count;
    } else if (stream->buffering == _IONBF || size - length >= BUFFER_SIZE) {
      if ((count = read(stream->descriptor, bytes + length, size - length)) > 0) length += count;
    } else {
      if (!stream->buffer) stream->buffer = calloc(1, BUFFER_SIZE);
      if ((count = read(stream->descriptor, stream->buffer, BUFFER_SIZE)) > 0) stream->start = 0, stream->end = count;
    }
    if (count < 0) return stream->has_failed = 1, length;
    if (count == 0) stream->is_at_end = 1;
  }
  return length;
}
static int get_letter(struct stream *stream) {
  unsigned char letter;
  return get_bytes(stream, (char *)&letter, 1) ? letter : EOF;
}

size_t fread(void *bytes, size_t size, size_t count, FILE *given) { return size ? WITH_STREAM(given, get_bytes(stream, bytes, size * count)) / size : 0; }
int __scoopc_read_letter(FILE *given) {
  return WITH_STREAM(given, stream->start < stream->end && stream->given_back == EOF ? (unsigned char)stream->buffer[stream->start++] : get_letter(stream));
}
int __scoopc_unread(FILE *given, int letter) {
  return letter == EOF ? EOF : WITH_STREAM(given, (stream->is_at_end = 0, stream->given_back = (unsigned char)letter));
}

static ssize_t get_line(struct stream *stream, char **line, size_t *size, int delimiter) {
  size_t length = 0;
  for (int letter = EOF; (length == 0 || letter != delimiter) && (letter = get_letter(stream)) != EOF; (*line)[length] = 0) {
    if (!*line || length + 2 > *size) *line = realloc(*line, *size = 2 * length + 120);
    (*line)[length++] = letter;
  }
  return length ? length : -1;
}
ssize_t getdelim(char **line, size_t *size, int delimiter, FILE *given) { return WITH_STREAM(given, get_line(stream, line, size, delimiter)); }
ssize_t getline(char **line, size_t *size, FILE *given) { return getdelim(line, size, '\n', given); }

/* Opening and closing */

static int flags_for(const char *mode) {
  int flags = *mode == 'r' ? 0 : O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
  return flags | (strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY) | (strchr(mode, 'x') ? O_EXCL : 0);
}
static void set_up(struct stream *stream, int descriptor, const char *mode) {
  int access = flags_for(mode) & O_ACCMODE;
  stream->descriptor = descriptor;
  stream->given_back = EOF;
  stream->can_read = access != O_WRONLY;
  stream->can_write = access != O_RDONLY;
  stream->is_at_end = stream->has_failed = stream->start = stream->end = 0;
}

FILE *fdopen(int descriptor, const char *mode) {
  struct file *file = descriptor < 0 ? 0 : file_of(descriptor);
  if (!file) return 0;
  struct stream *stream = __scoopc_stream((FILE *)NEW(struct stream));
  set_up(stream, descriptor, mode);
  stream->buffering = file->kind == CONSOLE || file->kind == RANDOM_DEVICE ? _IONBF : _IOFBF;
  BEGIN;
  stream->next = open_streams;
  open_streams = stream;
  END;
  return (FILE *)stream;
}
FILE *fopen(const char *path, const char *mode) { return fdopen(open_path(path, flags_for(mode), 0666), mode); }
FILE *tmpfile(void) { return fdopen(memfd_create("", 0), "w+"); }

FILE *freopen(const char *path, const char *mode, FILE *given) {
  if (!path) return given;
  int descriptor = (__scoopc_flush(given), open_path(path, flags_for(mode), 0666));
  if (descriptor < 0) return 0;
  WITH_STREAM(given, (set_up(stream, dup2(descriptor, stream->descriptor), mode), close(descriptor)));
  return given;
}

int fclose(FILE *given) {
  int result = WITH_STREAM(given, settle(stream) | close(stream->descriptor));
  if (__scoopc_same_object(given, __scoopc_standard_streams)) return result;
  struct stream *stream = (struct stream *)given, **link = &open_streams;
  BEGIN;
  while (*link != stream) link = &(*link)->next;
  *link = stream->next;
  END;
  free(stream->buffer);
  free(stream);
  return result;
}

/* Positions and state */

static int seek(struct stream *stream, off_t offset, int whence) {
  if (settle(stream) || lseek(stream->descriptor, offset, whence) < 0) return -1;
  return stream->is_at_end = 0;
}
static off_t position(struct stream *stream) {
  off_t offset = stream->unwritten && settle(stream) ? -1 : lseek(stream->descriptor, 0, SEEK_CUR);
  return offset < 0 ? -1 : offset - (stream->end - stream->start) - (stream->given_back != EOF);
}
int fseeko(FILE *given, off_t offset, int whence) { return WITH_STREAM(given, seek(stream, offset, whence)); }
int fseek(FILE *given, long offset, int whence) { return fseeko(given, offset, whence); }
off_t ftello(FILE *given) { return WITH_STREAM(given, position(stream)); }
long ftell(FILE *given) { return ftello(given); }
int fgetpos(FILE *given, fpos_t *place) { return (place->__pos = ftello(given)) < 0 ? -1 : 0; }
int fsetpos(FILE *given, const fpos_t *place) { return fseeko(given, place->__pos, SEEK_SET); }
void rewind(FILE *given) { fseeko(given, 0, SEEK_SET), clearerr(given); }
int feof(FILE *given) { return WITH_STREAM(given, stream->is_at_end); }
int ferror(FILE *given) { return WITH_STREAM(given, stream->has_failed); }
void clearerr(FILE *given) { WITH_STREAM(given, stream->is_at_end = stream->has_failed = 0); }
int fileno(FILE *given) { return __scoopc_stream(given)->descriptor; }
