/* Files and folders. One that the program may see is read from the disk when first needed. All changes stay in memory. */

enum { MODE = -1, SIZE = -2, MODIFIED = -3, FORBIDDEN = -1 };

/* Its members are used under its own lock. Until it is loaded, its bytes are on the disk at `source`. */
struct node { char lock; mode_t mode; ino_t number; time_t modified; size_t size, allocated; char *bytes, *source; };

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

static struct node *new_node(mode_t mode) {
  struct node *node = NEW(struct node);
  node->mode = mode;
  node->number = ++node_count;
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
    entry->node->modified = __scoopc_read_file(path, MODIFIED);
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

/* Null if there is none. */
static struct node *node_at(const char *path) {
  if (!*path) return 0;
  struct entry *entry = entry_at(path);
  if (entry->is_unknown) NO_PROOF("a path that is not below the working folder or an argument");
  return entry->node;
}

/* Gives an error, unless the folder for it exists. */
static int put_node(const char *path, struct node *node) {
  struct entry *entry = entry_at(path);
  char *above = plain_path(entry->path, "..");
  struct entry *folder = entry_at(above);
  free(above);
  if (!*path || (!folder->is_unknown && !folder->node)) return ENOENT;
  if (folder->node && !S_ISDIR(folder->node->mode)) return ENOTDIR;
  entry->node = node;
  entry->is_unknown = 0;
  return 0;
}

char *getcwd(char *buffer, size_t size) {
  lock_entries();
  char *folder = working_folder;
  if (unlock_entries(size && strlen(folder) >= size ? ERANGE : 0)) return 0;
  return strcpy(buffer ? buffer : malloc(size ? size : strlen(folder) + 1), folder);
}
int chdir(const char *path) {
  lock_entries();
  struct node *node = strcmp(path, "/") ? node_at(path) : new_node(S_IFDIR);
  if (node && S_ISDIR(node->mode)) working_folder = entry_at(path)->path;
  return unlock_entries(!node ? ENOENT : S_ISDIR(node->mode) ? 0 : ENOTDIR);
}
char *realpath(const char *path, char *buffer) {
  lock_entries();
  char *plain = entry_at(path)->path;
  return unlock_entries(node_at(path) ? 0 : ENOENT) ? 0 : buffer ? strcpy(buffer, plain) : strdup(plain);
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
    node->size = 0;
    __scoopc_unlock(node);
  }
  return install(file, 0);
}

static int open_path(const char *path, int flags, mode_t mode) {
  ENTER(CANCELS);
  int device = open_device(path, flags), error = 0;
  if (device >= 0) return device;
  lock_entries();
  /* What is about to be replaced does not matter. */
  _Bool replaces = (flags & (O_CREAT | O_TRUNC | O_EXCL)) == (O_CREAT | O_TRUNC);
  struct node *node = replaces ? entry_at(path)->node : node_at(path);
  if (!node) error = flags & O_CREAT ? put_node(path, node = new_node(S_IFREG | (mode & 0755))) : ENOENT;
  else if (flags & O_CREAT && flags & O_EXCL) error = EEXIST;
  else if (S_ISDIR(node->mode) && (flags & O_ACCMODE) != O_RDONLY) error = EISDIR;
  else if (!S_ISDIR(node->mode) && flags & O_DIRECTORY) error = ENOTDIR;
  return unlock_entries(error) ? -1 : open_node(node, flags);
}
int open(const char *path, int flags, ...) { return open_path(path, flags, flags & O_CREAT ? OPTIONAL(flags, mode_t) : 0); }
int openat(int folder, const char *path, int flags, ...) {
  if (folder != AT_FDCWD && *path != '/') __scoopc_unsupported("a path from a folder's descriptor");
  return open_path(path, flags, flags & O_CREAT ? OPTIONAL(flags, mode_t) : 0);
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
  if (size) memcpy(node->bytes + start, bytes, size);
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
  if (!file || size < 0) return file ? FAIL(EINVAL) : -1;
  resize(loaded(file->node), size);
  __scoopc_unlock(file->node);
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
int fsync(int descriptor) { return look_at(descriptor); }
int fdatasync(int descriptor) { return look_at(descriptor); }
int posix_fadvise(int descriptor, off_t offset, off_t size, int advice) { return 0; }

/* Status. Links are followed. Owners, rights and times are kept as they were. */

static int describe(struct node *node, struct stat *status) {
  __scoopc_lock(node);
  *status = (struct stat){.st_dev = 1, .st_ino = node->number, .st_mode = node->mode, .st_nlink = 1, .st_size = node->size,
                          .st_blksize = 4096, .st_blocks = (node->size + 511) / 512, .st_mtime = node->modified};
  __scoopc_unlock(node);
  return 0;
}
int stat(const char *path, struct stat *status) {
  lock_entries();
  struct node *node = node_at(path);
  return unlock_entries(node ? 0 : ENOENT) ? -1 : describe(node, status);
}
int lstat(const char *path, struct stat *status) { return stat(path, status); }
int fstat(int descriptor, struct stat *status) {
  struct file *file = file_of(descriptor);
  if (!file || file->node) return file ? describe(file->node, status) : -1;
  mode_t type = file->kind == SOCKET ? S_IFSOCK : file->kind == PIPE || file->kind == CONSOLE ? S_IFIFO : S_IFCHR;
  *status = (struct stat){.st_mode = type | 0600, .st_nlink = 1, .st_blksize = 4096};
  return 0;
}
int access(const char *path, int rights) { return stat(path, &(struct stat){0}); }
ssize_t readlink(const char *path, char *buffer, size_t size) { return access(path, F_OK) ? -1 : FAIL(EINVAL); }
int chmod(const char *path, mode_t mode) { return access(path, F_OK); }
int chown(const char *path, uid_t user, gid_t group) { return access(path, F_OK); }
int utimes(const char *path, const struct timeval times[2]) { return access(path, F_OK); }
int utime(const char *path, const void *times) { return access(path, F_OK); }
int fchmod(int descriptor, mode_t mode) { return look_at(descriptor); }
int fchown(int descriptor, uid_t user, gid_t group) { return look_at(descriptor); }
int utimensat(int folder, const char *path, const struct timespec times[2], int flags) { return access(path, F_OK); }
int futimens(int descriptor, const struct timespec times[2]) { return look_at(descriptor); }
dev_t gnu_dev_makedev(unsigned major, unsigned minor) {
  return (major & 0xfffull) << 8 | (major & ~0xfffull) << 32 | (minor & 0xff) | (minor & ~0xffull) << 12;
}
mode_t umask(mode_t mask) { return 022; }
long pathconf(const char *path, int name) { return name == _PC_NAME_MAX ? NAME_MAX : name == _PC_PATH_MAX ? PATH_MAX : FAIL(EINVAL); }

/* Folders */

/* Looks up all that the disk has in the folder. */
static void list_folder(struct entry *folder) {
  struct node *node = loaded(folder->node);
  for (size_t at = 0; at < node->size; at += strlen(node->bytes + at) + 1) {
    char *path = plain_path(folder->path, node->bytes + at);
    entry_at(path);
    free(path);
  }
  __scoopc_unlock(node);
}
/* The entry's name, if it exists right in the folder. */
static char *name_in(struct entry *folder, struct entry *entry) {
  char *name = strrchr(entry->path, '/') + 1;
  size_t length = strlen(folder->path);
  return entry->node && entry != folder && is_within(entry->path, folder->path) && name == entry->path + length + (length > 1) ? name : 0;
}

int mkdir(const char *path, mode_t mode) {
  lock_entries();
  return unlock_entries(node_at(path) ? EEXIST : put_node(path, new_node(S_IFDIR | (mode & 0755))));
}
static int remove_node(const char *path, _Bool may_be_file, _Bool may_be_folder) {
  lock_entries();
  struct node *node = node_at(path);
  int error = !node ? ENOENT : S_ISDIR(node->mode) ? (may_be_folder ? 0 : EISDIR) : may_be_file ? 0 : ENOTDIR;
  if (!error && S_ISDIR(node->mode)) {
    struct entry *folder = entry_at(path);
    list_folder(folder);
    for (struct entry *entry = entries; entry; entry = entry->next)
      if (name_in(folder, entry)) error = ENOTEMPTY;
  }
  return unlock_entries(error ? error : put_node(path, 0));
}
int unlink(const char *path) { return remove_node(path, 1, 0); }
int rmdir(const char *path) { return remove_node(path, 0, 1); }
int remove(const char *path) { return remove_node(path, 1, 1); }
int rename(const char *old, const char *new) {
  lock_entries();
  struct node *node = node_at(old);
  if (node && S_ISDIR(node->mode)) __scoopc_unsupported("the renaming of a folder");
  int error = node ? put_node(new, node) : ENOENT;
  return unlock_entries(error || entry_at(old) == entry_at(new) ? error : put_node(old, 0));
}

struct __dirstream { size_t count, position; struct dirent *items; };

static void add_item(DIR *listing, const char *name, struct node *node) {
  listing->items = realloc(listing->items, (listing->count + 1) * sizeof(struct dirent));
  struct dirent *item = &listing->items[listing->count++];
  *item = (struct dirent){.d_ino = node->number, .d_reclen = sizeof *item, .d_type = S_ISDIR(node->mode) ? DT_DIR : DT_REG};
  strncpy(item->d_name, name, NAME_MAX);
}
DIR *opendir(const char *path) {
  __scoopc_assume("A folder lists its names in one order.");
  lock_entries();
  struct node *node = node_at(path);
  if (!node || !S_ISDIR(node->mode)) return unlock_entries(node ? ENOTDIR : ENOENT), (DIR *)0;
  struct entry *folder = entry_at(path);
  DIR *listing = NEW(DIR);
  list_folder(folder);
  add_item(listing, ".", node);
  add_item(listing, "..", node);
  for (struct entry *entry = entries; entry; entry = entry->next)
    if (name_in(folder, entry)) add_item(listing, name_in(folder, entry), entry->node);
  unlock_entries(0);
  return listing;
}
struct dirent *readdir(DIR *listing) { return listing->position < listing->count ? &listing->items[listing->position++] : 0; }
int alphasort(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }
int scandir(const char *path, struct dirent ***items, int (*is_wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **)) {
  DIR *listing = opendir(path);
  if (!listing) return -1;
  int count = 0;
  *items = malloc(listing->count * sizeof **items);
  for (struct dirent *item; (item = readdir(listing));)
    if (!is_wanted || is_wanted(item)) (*items)[count++] = memcpy(malloc(sizeof *item), item, sizeof *item);
  if (compare) qsort(*items, count, sizeof **items, (void *)compare);
  return closedir(listing), count;
}
void rewinddir(DIR *listing) { listing->position = 0; }
int closedir(DIR *listing) { return free(listing->items), free(listing), 0; }
