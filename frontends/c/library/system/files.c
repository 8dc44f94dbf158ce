/* Files and their paths. One that the program may see is read from the disk when first needed. All changes stay in memory. */

enum { MODE = -1, SIZE = -2, MODIFIED = -3, FORBIDDEN = -1 };

/* Its members are used under its own lock. Until it is loaded, its bytes are on the disk at `source`. */
struct node {
  char lock;
  _Bool is_unlinked;
  mode_t mode;
  ino_t number;
  struct timespec modified;
  size_t size, allocated;
  char *bytes, *source;
  /* That of a folder which has been opened. It is used under the lock of the entries. */
  char *path;
  struct mapping *mappings;
  /* These are used in atomic regions. */
  struct fifo *fifo;
  int shared_locks, exclusive_locks;
};

/* The paths that have been looked up, each absolute and plain. They are used under the one lock. */
static struct entry { struct entry *next; char *path; struct node *node; _Bool is_unknown; } *entries;
static char entries_lock, *working_folder;
static ino_t node_count;

static char *read_disk(const char *path, size_t size) {
  char *bytes = malloc(size + 8);
  __scoopc_load_file(bytes, path, size);
  bytes[size] = 0;
  return bytes;
}

/* In a proof it is any number of 32 bits. One that is uninitialised costs nothing until it is used, unlike an input. */
static void set_time_part(void *part, long in_a_run) {
  unsigned time_of_a_file[1];
  *(long *)part = __scoopc_is_proof() ? 0 : in_a_run;
  if (__scoopc_is_proof()) memcpy(part, time_of_a_file, sizeof time_of_a_file);
}
static void set_time(struct timespec *time, struct timespec in_a_run) {
  set_time_part(&time->tv_sec, in_a_run.tv_sec);
  set_time_part(&time->tv_nsec, in_a_run.tv_nsec);
}
static void touch(struct node *node) { IF_USED(describe, set_time(&node->modified, timespec_of(__scoopc_is_proof() ? 0 : __scoopc_now()))); }

static struct node *new_node(mode_t mode) {
  struct node *node = NEW(struct node);
  node->mode = mode;
  node->number = ++node_count;
  touch(node);
  return node;
}

/* Takes its lock. */
static struct node *loaded(struct node *node) {
  __scoopc_lock(node);
  if (node->source) node->bytes = read_disk(node->source, node->allocated = node->size);
  node->source = 0;
  return node;
}

static void resize(struct node *node, size_t size) {
  IF_USED(map_file, cut_mappings(node, size));
  if (size > node->allocated) node->bytes = realloc(node->bytes, node->allocated = size + node->allocated);
  if (size > node->size) memset(node->bytes + node->size, 0, size - node->size);
  node->size = size;
}

/* Paths */

static void lock_entries(void) {
  __scoopc_lock(&entries_lock);
  if (!working_folder) working_folder = __scoopc_read_file("", MODE) > 0 ? read_disk("", __scoopc_read_file("", SIZE)) : "/";
}
static int unlock_entries(int error) {
  __scoopc_unlock(&entries_lock);
  return error ? FAIL(error) : 0;
}

/* A new string, without `.`, `..` or a last slash. */
static char *plain_path(const char *folder, const char *path) {
  char *plain = malloc(strlen(folder) + strlen(path) + 3), *end = *path == '/' || !folder[1] ? plain : stpcpy(plain, folder);
  for (size_t length; *(path += strspn(path, "/")); path += length) {
    length = strcspn(path, "/");
    if (length == 2 && !strncmp(path, "..", 2)) {
      while (end != plain && *--end != '/') {}
    } else if (length != 1 || *path != '.') {
      *end++ = '/';
      end = mempcpy(end, path, length);
    }
  }
  strcpy(end, end == plain ? "/" : "");
  return plain;
}

static _Bool is_within(const char *path, const char *folder) {
  size_t length = strlen(folder);
  return !strncmp(path, folder, length) && (!path[length] || path[length] == '/' || length == 1);
}

static struct entry *entry_at(const char *relative) {
  char *path = plain_path(working_folder, relative);
  struct entry *entry = entries;
  while (entry && strcmp(entry->path, path)) entry = entry->next;
  if (entry) return free(path), entry;
  entry = NEW(struct entry);
  *entry = (struct entry){entries, path};
  long long mode = __scoopc_read_file(path, MODE);
  if (mode > 0) {
    entry->node = new_node(mode);
    entry->node->size = __scoopc_read_file(path, SIZE);
    entry->node->modified.tv_sec = __scoopc_read_file(path, MODIFIED);
    entry->node->source = path;
  } else if (mode == FORBIDDEN) {
    static const char *const scratch[] = {"/tmp", "/var/tmp", "/dev/shm"};
    entry->is_unknown = 1;
    for (int index = 0; index < COUNT(scratch); index++) {
      if (is_within(path, scratch[index])) entry->is_unknown = 0;
      if (!strcmp(path, scratch[index])) entry->node = new_node(S_IFDIR | 0777);
    }
    __scoopc_assume("The folders for temporary files start empty, and every file can be written.");
  }
  return entries = entry;
}

/* The error of a path that leads through what is no folder, or 0. */
static int obstacle_in(const char *path) {
  int error = *path ? 0 : ENOENT;
  for (const char *slash = path; !error && (slash = strchr(slash + 1, '/'));) {
    char *above = memcpy(calloc(1, slash - path + 1), path, slash - path);
    struct entry *entry = entry_at(above);
    free(above);
    if (entry->node && !S_ISDIR(entry->node->mode)) error = ENOTDIR;
    /* The folders above those that the program may see only seem to be missing. */
    if (!entry->node && !entry->is_unknown && !strncmp(slash, "/..", 3) && !is_within(working_folder, entry->path)) error = ENOENT;
  }
  return error;
}
static int why_missing(const char *path) { return obstacle_in(path) ?: ENOENT; }

/* Null if there is none. */
static struct node *node_at(const char *path) {
  if (obstacle_in(path)) return 0;
  struct entry *entry = entry_at(path);
  if (entry->is_unknown) NO_PROOF("a path that is not below the working folder or an argument");
  return entry->node;
}

static void set_unlinked(struct node *node, _Bool is_unlinked) { __scoopc_lock(node), node->is_unlinked = is_unlinked, __scoopc_unlock(node); }

/* Gives an error, unless the folder for it exists. */
static int put_node(const char *path, struct node *node) {
  int error = obstacle_in(path);
  if (error) return error;
  struct entry *entry = entry_at(path);
  char *above = plain_path(entry->path, "..");
  struct entry *folder = entry_at(above);
  free(above);
  if (!folder->is_unknown && !folder->node) return ENOENT;
  if (folder->node) __scoopc_lock(folder->node), touch(folder->node), __scoopc_unlock(folder->node);
  if (entry->node) set_unlinked(entry->node, 1);
  if (node) set_unlinked(node, 0);
  entry->node = node;
  entry->is_unknown = 0;
  return 0;
}

static _Atomic mode_t creation_mask = 022;
mode_t umask(mode_t mask) { return __atomic_exchange_n(&creation_mask, mask & 0777, __ATOMIC_SEQ_CST); }
static mode_t masked(mode_t mode) { return mode & ~IF_USED(umask, creation_mask, 022); }

/* Gives an error or 0. */
static int make_node(const char *path, mode_t mode, struct node **made) {
  lock_entries();
  int error = node_at(path) || (*path && entry_at(path)->node) ? EEXIST : put_node(path, *made = new_node(masked(mode)));
  return unlock_entries(0), error;
}
/* Null for a path that the program cannot see, where a peer outside may listen. */
static struct node *socket_node(const char *path) {
  lock_entries();
  struct node *node = entry_at(path)->node;
  return unlock_entries(0), node;
}

char *getcwd(char *buffer, size_t size) {
  lock_entries();
  char *folder = working_folder;
  if (unlock_entries(size && strlen(folder) >= size ? ERANGE : 0)) return 0;
  return strcpy(buffer ? buffer : __scoopc_users_malloc(size ? size : strlen(folder) + 1), folder);
}
int chdir(const char *path) {
  lock_entries();
  struct node *node = strcmp(path, "/") ? node_at(path) : new_node(S_IFDIR);
  if (node && S_ISDIR(node->mode)) working_folder = entry_at(path)->path;
  return unlock_entries(!node ? why_missing(path) : S_ISDIR(node->mode) ? 0 : ENOTDIR);
}
char *realpath(const char *path, char *buffer) {
  lock_entries();
  char *plain = entry_at(path)->path;
  return unlock_entries(node_at(path) ? 0 : why_missing(path)) ? 0 : buffer ? strcpy(buffer, plain) : strdup(plain);
}

/* Opening */

static int open_device(const char *path, int flags) {
  static const struct { const char *name; enum kind kind; } devices[] = {
      {"/dev/null", NULL_DEVICE}, {"/dev/zero", ZERO_DEVICE}, {"/dev/random", RANDOM_DEVICE}, {"/dev/urandom", RANDOM_DEVICE},
      {"/dev/stdin", CONSOLE},    {"/dev/stdout", CONSOLE},   {"/dev/stderr", CONSOLE},       {"/dev/tty", CONSOLE}};
  for (int index = 0; index < COUNT(devices); index++)
    if (!strcmp(path, devices[index].name)) return install(new_file(devices[index].kind, flags), 0);
  return -1;
}

static int open_node(struct node *node, int flags) {
  struct file *file = new_file(S_ISDIR(node->mode) ? FOLDER : REGULAR, flags & ~(O_CREAT | O_EXCL | O_TRUNC));
  file->node = node;
  if (flags & O_TRUNC) {
    __scoopc_lock(node);
    node->source = 0;
    resize(node, 0);
    touch(node);
    __scoopc_unlock(node);
  }
  return install(file, 0);
}

/* Whether it succeeds depends on who runs the program. The rights are those of `access`. */
static void require_rights(struct node *node, int rights) {
  if (node && rights << 6 & ~node->mode & S_IRWXU) NO_PROOF("an access that the rights of a file deny");
}

static int open_path(const char *path, int flags, mode_t mode) {
  ENTER(CANCELS);
  int device = open_device(path, flags), error = 0;
  if (device >= 0) return device;
  lock_entries();
  /* What is about to be replaced does not matter. */
  _Bool replaces = (flags & (O_CREAT | O_TRUNC | O_EXCL)) == (O_CREAT | O_TRUNC);
  struct node *node = replaces && !obstacle_in(path) ? entry_at(path)->node : node_at(path);
  if (flags & O_CREAT && *path && path[strlen(path) - 1] == '/') error = EISDIR;
  else if (!node) error = flags & O_CREAT ? put_node(path, node = new_node(S_IFREG | masked(mode & 07777))) : why_missing(path);
  else if (flags & O_CREAT && flags & O_EXCL) error = EEXIST;
  else if (S_ISDIR(node->mode) && (flags & O_ACCMODE) != O_RDONLY) error = EISDIR;
  else if (!S_ISDIR(node->mode) && flags & O_DIRECTORY) error = ENOTDIR;
  else if (S_ISSOCK(node->mode)) error = ENXIO;
  else require_rights(node, ((flags & O_ACCMODE) != O_WRONLY ? R_OK : 0) | ((flags & O_ACCMODE) != O_RDONLY ? W_OK : 0));
  _Bool is_fifo = !error && S_ISFIFO(node->mode);
  if (!error && S_ISDIR(node->mode)) node->path = entry_at(path)->path;
  if (unlock_entries(error)) return -1;
  return is_fifo ? IF_USED(mkfifo, open_fifo(node, flags), (__scoopc_unsupported("a named pipe of another process"), -1)) : open_node(node, flags);
}

/* The path from a folder's descriptor, as a new string. Null after an error. */
static char *path_from(int folder, const char *path) {
  struct file *file = folder == AT_FDCWD || *path == '/' || !*path ? 0 : file_of(folder);
  if (!file && folder != AT_FDCWD && *path && *path != '/') return 0;
  if (file && file->kind != FOLDER) return FAIL(ENOTDIR), (char *)0;
  lock_entries();
  const char *above = file ? file->node->path : "";
  unlock_entries(0);
  char *whole = malloc(strlen(above) + strlen(path) + 2);
  return strcpy(stpcpy(stpcpy(whole, above), file ? "/" : ""), path), whole;
}
/* Evaluates a call that takes `whole`. */
#define AT_PATH(folder, path, call) ({ char *whole = path_from(folder, path); int result_ = whole ? (call) : -1; free(whole); result_; })

int open(const char *path, int flags, ...) { return open_path(path, flags, flags & O_CREAT ? OPTIONAL(flags, mode_t) : 0); }
int openat(int folder, const char *path, int flags, ...) {
  mode_t mode = flags & O_CREAT ? OPTIONAL(flags, mode_t) : 0;
  return AT_PATH(folder, path, open_path(whole, flags, mode));
}
int creat(const char *path, mode_t mode) { return open_path(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }
int memfd_create(const char *name, unsigned flags) {
  lock_entries();
  struct node *node = new_node(S_IFREG | 0600);
  return unlock_entries(0), open_node(node, O_RDWR);
}

/* Fills in the last six letters. */
static int choose_name(char *pattern) {
  static _Atomic unsigned count;
  size_t length = strlen(pattern);
  if (length < 6 || strcmp(pattern + length - 6, "XXXXXX")) return FAIL(EINVAL);
  return sprintf(pattern + length - 6, "t%05u", count++ % 100000), 0;
}
int mkstemp(char *pattern) { return choose_name(pattern) ? -1 : open_path(pattern, O_RDWR | O_CREAT | O_TRUNC, 0600); }
char *mkdtemp(char *pattern) { return choose_name(pattern) || mkdir(pattern, 0700) ? 0 : pattern; }

/* Contents. An offset of -1 stands for the file's own. */

static ssize_t read_node(struct file *file, void *bytes, size_t size, long long offset) {
  struct node *node = loaded(file->node);
  long long start = offset < 0 ? file->offset : offset;
  size_t count = start < node->size ? MIN(size, node->size - start) : 0;
  IF_USED(map_file, read_mappings(node, start, count));
  if (count) memcpy(bytes, node->bytes + start, count);
  if (offset < 0) file->offset += count;
  __scoopc_unlock(node);
  return count;
}
static ssize_t write_node(struct file *file, const void *bytes, size_t size, long long offset) {
  _Bool appends = flags_of(file) & O_APPEND;
  struct node *node = loaded(file->node);
  long long start = appends ? node->size : offset < 0 ? file->offset : offset;
  if (size && start + size > node->size) resize(node, start + size);
  if (size) memcpy(node->bytes + start, bytes, size), touch(node);
  IF_USED(map_file, write_mappings(node, start, size));
  if (offset < 0) file->offset = start + size;
  __scoopc_unlock(node);
  return size;
}

static struct file *regular_file(int descriptor, int error) {
  struct file *file = file_of(descriptor);
  return file && file->kind != REGULAR ? FAIL(error), (struct file *)0 : file;
}
ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset) {
  struct file *file = regular_file(descriptor, ESPIPE);
  return !file ? -1 : offset < 0 ? FAIL(EINVAL) : read_node(file, bytes, size, offset);
}
ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
  struct file *file = regular_file(descriptor, ESPIPE);
  return !file ? -1 : offset < 0 ? FAIL(EINVAL) : write_node(file, bytes, size, offset);
}
off_t lseek(int descriptor, off_t offset, int whence) {
  struct file *file = regular_file(descriptor, ESPIPE);
  if (!file) return -1;
  __scoopc_lock(file->node);
  long long target = offset + (whence == SEEK_CUR ? file->offset : whence == SEEK_END ? (long long)file->node->size : 0);
  if (target >= 0) file->offset = target;
  __scoopc_unlock(file->node);
  return target < 0 ? FAIL(EINVAL) : target;
}
int ftruncate(int descriptor, off_t size) {
  struct file *file = regular_file(descriptor, EINVAL);
  if (!file || size < 0 || (flags_of(file) & O_ACCMODE) == O_RDONLY) return file ? FAIL(EINVAL) : -1;
  resize(loaded(file->node), size);
  touch(file->node);
  __scoopc_unlock(file->node);
  return 0;
}
int truncate(const char *path, off_t size) {
  int descriptor = open_path(path, O_WRONLY | O_NONBLOCK, 0);
  return descriptor < 0 ? -1 : ftruncate(descriptor, size) | close(descriptor);
}
int posix_fallocate(int descriptor, off_t offset, off_t size) {
  struct file *file = file_of(descriptor);
  if (!file || (flags_of(file) & O_ACCMODE) == O_RDONLY) return EBADF;
  if (offset < 0 || size <= 0 || file->kind != REGULAR) return offset < 0 || size <= 0 ? EINVAL : file->kind == PIPE ? ESPIPE : ENODEV;
  struct node *node = loaded(file->node);
  if (offset + size > node->size) resize(node, offset + size), touch(node);
  __scoopc_unlock(node);
  return 0;
}
ssize_t sendfile(int to, int from, off_t *offset, size_t size) {
  char *bytes = malloc(size = MIN(size, PIPE_CAPACITY));
  ssize_t count = offset ? pread(from, bytes, size, *offset) : read(from, bytes, size);
  if (count > 0) count = write(to, bytes, count);
  if (count > 0 && offset) *offset += count;
  return free(bytes), count;
}

static int look_at(int descriptor) { return file_of(descriptor) ? 0 : -1; }
int fsync(int descriptor) {
  struct file *file = file_of(descriptor);
  if (file && file->kind == CONSOLE) NO_PROOF("an `fsync` of the console");
  return !file ? -1 : file->kind == REGULAR || file->kind == FOLDER || file->kind == CONSOLE ? 0 : FAIL(EINVAL);
}
int fdatasync(int descriptor) { return fsync(descriptor); }
int posix_fadvise(int descriptor, off_t offset, off_t size, int advice) { return 0; }

/* Locks. Those of `flock` belong to an open file, so threads can contend for them. Those of `lockf` belong to the process. */

/* In an atomic region. */
static void unlock_file(struct file *file) {
  if (file->lock) --*(file->lock == LOCK_EX ? &file->node->exclusive_locks : &file->node->shared_locks);
  file->lock = 0;
}
int flock(int descriptor, int operation) {
  __scoopc_assume("No other process locks a file.");
  struct file *file = file_of(descriptor);
  int wanted = operation & ~LOCK_NB;
  if (!file || (wanted != LOCK_SH && wanted != LOCK_EX && wanted != LOCK_UN)) return file ? FAIL(EINVAL) : -1;
  if (!file->node) __scoopc_unsupported("a lock on what has no path");
  if (ATOMICALLY(file->lock == wanted || (unlock_file(file), wanted == LOCK_UN))) return 0;
  struct node *node = file->node;
  int error = AWAIT_FILE(file->lock == wanted || !(node->exclusive_locks || (wanted == LOCK_EX && node->shared_locks)), operation & LOCK_NB ? -1 : NEVER);
  if (error) return FAIL(error);
  unlock_file(file);
  file->lock = wanted;
  ++*(wanted == LOCK_EX ? &node->exclusive_locks : &node->shared_locks);
  return END, 0;
}
int lockf(int descriptor, int command, off_t size) {
  __scoopc_assume("No other process locks a file.");
  struct file *file = file_of(descriptor);
  if (!file || command < F_ULOCK || command > F_TEST) return file ? FAIL(EINVAL) : -1;
  return (command == F_LOCK || command == F_TLOCK) && (flags_of(file) & O_ACCMODE) == O_RDONLY ? FAIL(EBADF) : 0;
}
