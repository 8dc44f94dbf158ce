/* The streams of stdio.h. They buffer as glibc's do, since a thread may wait for what has not been flushed. */

enum { BUFFER_SIZE = 4096 };

/* Its members are used under its lock. The buffer holds what has been read ahead, or else what is unwritten. */
struct stream {
  char lock;
  unsigned further_holds;
  int descriptor, buffering, given_back;
  _Bool can_read, can_write, is_at_end, has_failed;
  size_t start, end, unwritten;
  char *buffer;
  /* That of a buffer which the program has lent, or 0. */
  size_t lent_size;
  /* What takes the place of the descriptor, for `fmemopen` and `open_memstream`. */
  struct memory *memory;
  /* In an atomic region. */
  struct stream *next;
};

extern char __scoopc_standard_streams[3];
static struct stream standard_streams[3] = {
    {.descriptor = 0, _IONBF, EOF, .can_read = 1}, {.descriptor = 1, _IOFBF, EOF, .can_write = 1}, {.descriptor = 2, _IONBF, EOF, .can_write = 1}};
static struct stream *open_streams;
/* While it is held, no stream leaves that list. */
static char open_streams_lock;

static _Bool is_standard(struct stream *stream) { return __scoopc_same_object(stream, standard_streams); }

struct stream *__scoopc_stream(FILE *given) {
  __scoopc_require_stream(given);
  if (__scoopc_same_object(given, __scoopc_standard_streams)) return &standard_streams[(char *)given - __scoopc_standard_streams];
  return (struct stream *)given;
}

static void lock_stream(struct stream *stream) {
  if (__scoopc_holds(stream)) stream->further_holds++;
  else __scoopc_lock(stream);
}
static _Bool try_lock_stream(struct stream *stream) { return __scoopc_holds(stream) ? stream->further_holds++, 1 : __scoopc_try_lock(stream); }
static void unlock_stream(void *held) {
  struct stream *stream = held;
  if (__scoopc_holds(stream) && stream->further_holds) stream->further_holds--;
  else __scoopc_unlock(stream);
}

/* A function that lets the program tell whether printing takes a lock calls this. Otherwise it takes none, and orders nothing. */
static struct stream *with_visible_lock(FILE *given) { return __scoopc_watch_console(), __scoopc_stream(given); }

void flockfile(FILE *given) { lock_stream(with_visible_lock(given)); }
int ftrylockfile(FILE *given) { return try_lock_stream(with_visible_lock(given)) ? 0 : EBUSY; }
void funlockfile(FILE *given) { unlock_stream(with_visible_lock(given)); }

/* Evaluates `work` with `stream` locked. A cancellation within it gives the lock up. */
#define WITH_STREAM(given, work)                                                           \
  ({                                                                                       \
    struct stream *stream = __scoopc_stream(given);                                        \
    void *cleanup_[3];                                                                     \
    lock_stream(stream);                                                                   \
    IF_USED(pthread_cancel, __scoopc_push_cleanup(cleanup_, unlock_stream, stream));       \
    __auto_type value_ = (work);                                                           \
    IF_USED(pthread_cancel, __pthread_unregister_cancel((void *)cleanup_));                \
    unlock_stream(stream);                                                                 \
    value_;                                                                                \
  })

static size_t buffer_size(struct stream *stream) { return IF_USED(__scoopc_borrow_buffer, stream->lent_size) ?: BUFFER_SIZE; }

#define ON_MEMORY(stream, in_memory, on_file) (IF_USED(open_memory, (stream)->memory != 0) ? IF_USED(open_memory, in_memory) : (on_file))

static ssize_t read_below(struct stream *stream, char *bytes, size_t size) {
  return ON_MEMORY(stream, read_memory(stream->memory, bytes, size), read(stream->descriptor, bytes, size));
}
static off_t seek_below(struct stream *stream, off_t offset, int whence) {
  return ON_MEMORY(stream, seek_memory(stream->memory, offset, whence), IF_USED(new_node, lseek(stream->descriptor, offset, whence), FAIL(ESPIPE)));
}

/* Writing */

static size_t write_fully(struct stream *stream, const char *bytes, size_t size) {
  size_t length = size ? ON_MEMORY(stream, write_memory(stream->memory, bytes, size), 0) : 0;
  for (ssize_t count; length < size; length += count)
    if (stream->memory || (count = write(stream->descriptor, bytes + length, size - length)) < 0) return stream->has_failed = 1, length;
  return length;
}

/* Empties the buffer, whatever it holds. */
static int settle(struct stream *stream) {
  size_t unwritten = stream->unwritten, unread = stream->end - stream->start + (stream->given_back != EOF);
  stream->unwritten = 0;
  if (unread && seek_below(stream, -(off_t)unread, SEEK_CUR) >= 0)
    stream->start = stream->end = 0, stream->given_back = EOF;
  return unwritten && write_fully(stream, stream->buffer, unwritten) < unwritten ? EOF : 0;
}

static void keep(struct stream *stream, const char *bytes, size_t size) {
  if (!stream->buffer) stream->buffer = calloc(1, BUFFER_SIZE);
  memcpy(stream->buffer + stream->unwritten, bytes, size);
  stream->unwritten += size;
}

/* It fills the buffer. If there is more, it writes that and all whole blocks, and keeps the rest. */
static size_t put_bytes(struct stream *stream, const char *bytes, size_t size) {
  enum { SMALLEST_BLOCK = 128 };
  if (!stream->can_write) return stream->has_failed = 1, FAIL(EBADF), 0;
  if (!stream->unwritten) settle(stream);
  size_t block = buffer_size(stream), kept = 0, direct = size;
  if (stream->buffering != _IONBF && stream->start == stream->end) {
    const char *line_end = stream->buffering == _IOLBF ? memrchr(bytes, '\n', size) : 0;
    kept = stream->unwritten || size < block ? MIN(size, block - stream->unwritten) : 0;
    if (line_end && kept == size) kept = line_end + 1 - bytes;
    keep(stream, bytes, kept);
    if (kept == size && !line_end) return size;
    direct = block < SMALLEST_BLOCK ? size - kept : (size - kept) / block * block;
    if (line_end && line_end >= bytes + kept + direct) direct = line_end + 1 - bytes - kept;
  }
  if (stream->unwritten && settle(stream)) return 0;
  size_t length = kept + write_fully(stream, bytes + kept, direct);
  if (length < kept + direct) return length;
  if (length < size) keep(stream, bytes + length, size - length);
  return size;
}

static _Bool prints_at_once(FILE *given) {
  if (!__scoopc_same_object(given, __scoopc_standard_streams) || (void *)given == __scoopc_standard_streams) return 0;
  struct file *file = __scoopc_uses(with_visible_lock) ? 0 : file_of(__scoopc_stream(given)->descriptor);
  return file && file->kind == CONSOLE;
}
/* Whether it is a point of cancellation depends on the buffer. */
static size_t print_bytes(const char *bytes, size_t size) {
  if (IF_USED(pthread_cancel, is_cancellation_due(CANCELS)) && !__scoopc_rarely("whether the output is only buffered")) pthread_testcancel();
  for (size_t at = 0; at < size; at++) __scoopc_output(bytes[at]);
  return size;
}
static size_t put_or_print(struct stream *stream, const char *bytes, size_t size) {
  _Bool buffers_console = stream->buffering != _IONBF && (!is_standard(stream) || stream->lent_size);
  if (!__scoopc_uses(with_visible_lock) || buffers_console || !stream->can_write || stream->memory) return put_bytes(stream, bytes, size);
  /* The real one would write to its buffer, which can race. */
  stream->unwritten += 0;
  struct file *file = file_of(stream->descriptor);
  return file && file->kind == CONSOLE ? print_bytes(bytes, size) : put_bytes(stream, bytes, size);
}

size_t __scoopc_write_stream(FILE *given, const char *bytes, size_t size) {
  return prints_at_once(given) ? print_bytes(bytes, size) : WITH_STREAM(given, put_or_print(stream, bytes, size));
}
static int flush(struct stream *stream) { return settle(stream) | ON_MEMORY(stream, publish_memory(stream->memory), 0); }
/* Calls `work` on each stream that may have something unwritten. */
static int on_all_streams(int work(FILE *)) {
  int result = IF_USED(__scoopc_watch_console, work(stdout) | work(stderr));
  __scoopc_lock(&open_streams_lock);
  for (struct stream *open = ATOMICALLY(open_streams); open; open = ATOMICALLY(open->next)) result |= work((FILE *)open);
  __scoopc_unlock(&open_streams_lock);
  return result;
}
static int flush_unwritten(FILE *given) { return WITH_STREAM(given, stream->unwritten ? flush(stream) : 0); }
int __scoopc_flush(FILE *given) { return given ? WITH_STREAM(given, flush(stream)) : on_all_streams(flush_unwritten); }

/* The end of the program empties the buffers, and waits for no stream's lock. */
static int empty_buffer(FILE *given) {
  struct stream *stream = __scoopc_stream(given);
  if (!try_lock_stream(stream)) return 0;
  if (stream->unwritten && !stream->memory) settle(stream);
  return unlock_stream(stream), 0;
}
/* Nobody would see it in a file, unless the buffer is lent. */
void __scoopc_flush_at_exit(void) { __builtin_choose_expr(__scoopc_uses(__scoopc_watch_console, pipe2, new_socket), on_all_streams(empty_buffer), 0); }

/* A standard stream that shows on the console has no buffer, unless it is lent one. */
int __scoopc_set_buffering(FILE *given, int mode) {
  if (is_standard(__scoopc_stream(given)) && !__scoopc_uses(__scoopc_watch_console)) return 0;
  return WITH_STREAM(given, stream == standard_streams && !stream->lent_size ? 0 : (stream->buffering = mode, settle(stream)));
}

static int replace_buffer(struct stream *stream, char *buffer, size_t size) {
  settle(stream);
  if (!stream->lent_size) free(stream->buffer);
  stream->buffer = buffer;
  stream->lent_size = size;
  return stream->start = stream->end = 0;
}
void __scoopc_borrow_buffer(FILE *given, char *buffer, size_t size) {
  with_visible_lock(given);
  WITH_STREAM(given, replace_buffer(stream, buffer, size));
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
    } else if (stream->buffering == _IONBF || size - length >= buffer_size(stream)) {
      if ((count = read_below(stream, bytes + length, size - length)) > 0) length += count;
    } else {
      if (!stream->buffer) stream->buffer = calloc(1, BUFFER_SIZE);
      if ((count = read_below(stream, stream->buffer, buffer_size(stream))) > 0) stream->start = 0, stream->end = count;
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

size_t fread(void *bytes, size_t size, size_t count, FILE *given) { return WITH_STREAM(given, get_bytes(stream, bytes, size * count)) / (size ?: 1); }
int __scoopc_next_letter(FILE *given) {
  struct stream *stream = __scoopc_stream(given);
  return stream->start < stream->end && stream->given_back == EOF ? (unsigned char)stream->buffer[stream->start++] : get_letter(stream);
}
int __scoopc_read_letter(FILE *given) { return WITH_STREAM(given, __scoopc_next_letter(given)); }
char *__scoopc_read_line(char *line, int size, FILE *given) { return WITH_STREAM(given, __scoopc_get_line(line, size, given)); }
int __scoopc_unread(FILE *given, int letter) {
  return letter == EOF ? EOF : WITH_STREAM(given, (stream->is_at_end = 0, stream->given_back = (unsigned char)letter));
}

static ssize_t get_line(struct stream *stream, char **line, size_t *size, int delimiter) {
  size_t length = 0;
  for (int letter = EOF; (length == 0 || letter != delimiter) && (letter = get_letter(stream)) != EOF; (*line)[length] = 0) {
    if (!*line || length + 2 > *size) *line = __scoopc_users_realloc(*line, *size = 2 * length + 120);
    (*line)[length++] = letter;
  }
  return length ? length : -1;
}
ssize_t getdelim(char **line, size_t *size, int delimiter, FILE *given) { return WITH_STREAM(given, get_line(stream, line, size, delimiter)); }
ssize_t getline(char **line, size_t *size, FILE *given) { return getdelim(line, size, '\n', given); }

/* Opening and closing */

static _Bool is_mode(const char *mode) { return *mode == 'r' || *mode == 'w' || *mode == 'a'; }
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

static FILE *new_stream(int descriptor, const char *mode, int buffering, struct memory *memory) {
  struct stream *stream = __scoopc_stream((FILE *)NEW(struct stream));
  set_up(stream, descriptor, mode);
  stream->buffering = buffering;
  stream->memory = memory;
  BEGIN;
  stream->next = open_streams;
  open_streams = stream;
  END;
  return (FILE *)stream;
}
static int open_for_stream(const char *path, const char *mode) {
  int descriptor = is_mode(mode) ? open_path(path, flags_for(mode), 0666) : FAIL(EINVAL);
  if (descriptor >= 0 && *mode == 'a' && !strchr(mode, '+') && file_of(descriptor)->kind == REGULAR) lseek(descriptor, 0, SEEK_END);
  return descriptor;
}
FILE *fdopen(int descriptor, const char *mode) {
  struct file *file = file_of(descriptor);
  if (!file) return 0;
  int flags = flags_of(file), access = flags & O_ACCMODE;
  if (!is_mode(mode) || (access != O_RDWR && access != (flags_for(mode) & O_ACCMODE))) return FAIL(EINVAL), (FILE *)0;
  if (*mode == 'a' && file->kind == REGULAR && !(flags & O_APPEND)) {
    ATOMICALLY(file->flags |= O_APPEND);
    if (!strchr(mode, '+')) lseek(descriptor, 0, SEEK_END);
  }
  return new_stream(descriptor, mode, file->kind == CONSOLE || file->kind == RANDOM_DEVICE ? _IONBF : _IOFBF, 0);
}
FILE *fopen(const char *path, const char *mode) {
  int descriptor = open_for_stream(path, mode);
  return descriptor < 0 ? 0 : fdopen(descriptor, mode);
}
FILE *tmpfile(void) { return fdopen(memfd_create("", 0), "w+"); }

FILE *freopen(const char *path, const char *mode, FILE *given) {
  __scoopc_require_stream(given);
  if (!path) return given;
  int descriptor = (__scoopc_flush(given), open_for_stream(path, mode));
  if (descriptor < 0) return 0;
  WITH_STREAM(given, (set_up(stream, dup2(descriptor, stream->descriptor), mode), close(descriptor), stream->buffering = _IOFBF));
  return given;
}

int fclose(FILE *given) {
  int result = WITH_STREAM(given, flush(stream) | ON_MEMORY(stream, close_memory(stream->memory), close(stream->descriptor)));
  if (is_standard(__scoopc_stream(given))) return WITH_STREAM(given, stream->can_read = stream->can_write = 0), result;
  struct stream *stream = (struct stream *)given, **link = &open_streams;
  IF_USED(on_all_streams, __scoopc_lock(&open_streams_lock));
  BEGIN;
  while (*link != stream) link = &(*link)->next;
  *link = stream->next;
  END;
  IF_USED(on_all_streams, __scoopc_unlock(&open_streams_lock));
  if (!stream->lent_size) free(stream->buffer);
  free(stream);
  return result;
}

/* Positions and state */

static int seek(struct stream *stream, off_t offset, int whence) {
  if (settle(stream) || seek_below(stream, offset, whence) < 0) return -1;
  return stream->is_at_end = 0;
}
static off_t position(struct stream *stream) {
  struct file *file = stream->unwritten && !stream->memory ? file_of(stream->descriptor) : 0;
  off_t offset = seek_below(stream, 0, file && flags_of(file) & O_APPEND ? SEEK_END : SEEK_CUR);
  return offset < 0 ? -1 : offset + (off_t)stream->unwritten - (stream->end - stream->start) - (stream->given_back != EOF);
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

/* The same without the lock */

#undef fread_unlocked
#undef fwrite_unlocked

size_t fwrite_unlocked(const void *bytes, size_t size, size_t count, FILE *given) { return put_or_print(with_visible_lock(given), bytes, size * count) / (size ?: 1); }
int fputc_unlocked(int letter, FILE *given) { return put_or_print(with_visible_lock(given), &(char){letter}, 1) ? (unsigned char)letter : EOF; }
int putc_unlocked(int letter, FILE *given) { return fputc_unlocked(letter, given); }
int putchar_unlocked(int letter) { return fputc_unlocked(letter, stdout); }
int fputs_unlocked(const char *text, FILE *given) { return put_or_print(with_visible_lock(given), text, strlen(text)) < strlen(text) ? EOF : 1; }
int fflush_unlocked(FILE *given) { return given ? flush(with_visible_lock(given)) : fflush(0); }
size_t fread_unlocked(void *bytes, size_t size, size_t count, FILE *given) { return get_bytes(__scoopc_stream(given), bytes, size * count) / (size ?: 1); }
int fgetc_unlocked(FILE *given) { return __scoopc_stream(given)->unwritten += 0, __scoopc_next_letter(given); }
int getc_unlocked(FILE *given) { return fgetc_unlocked(given); }
int getchar_unlocked(void) { return fgetc_unlocked(stdin); }
char *fgets_unlocked(char *line, int size, FILE *given) { return __scoopc_stream(given)->unwritten += 0, __scoopc_get_line(line, size, given); }
int feof_unlocked(FILE *given) { return __scoopc_stream(given)->is_at_end; }
int ferror_unlocked(FILE *given) { return __scoopc_stream(given)->has_failed; }
void clearerr_unlocked(FILE *given) { __scoopc_stream(given)->is_at_end = __scoopc_stream(given)->has_failed = 0; }
int fileno_unlocked(FILE *given) { return fileno(given); }
