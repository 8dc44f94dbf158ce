/* The status of files. Links are followed. */

static int describe(struct node *node, struct stat *status) {
  __scoopc_lock(node);
  *status = (struct stat){.st_dev = 1, .st_ino = node->number, .st_mode = node->mode, .st_nlink = !node->is_unlinked, .st_size = node->size,
                          .st_blksize = 4096, .st_blocks = (node->size + 511) / 512, .st_mtim = node->modified};
  __scoopc_unlock(node);
  if (__scoopc_is_proof()) set_time(&status->st_atim, (struct timespec){0}), set_time(&status->st_ctim, (struct timespec){0});
  else status->st_atim = status->st_ctim = status->st_mtim;
  return 0;
}

/* Null after an error. */
static struct node *existing_node(const char *path) {
  lock_entries();
  struct node *node = node_at(path);
  return unlock_entries(node ? 0 : why_missing(path)), node;
}

int stat(const char *path, struct stat *status) {
  struct node *node = existing_node(path);
  return node ? describe(node, status) : -1;
}
int lstat(const char *path, struct stat *status) { return stat(path, status); }
int fstat(int descriptor, struct stat *status) {
  struct file *file = file_of(descriptor);
  if (!file || file->node) return file ? describe(file->node, status) : -1;
  mode_t type = file->kind == SOCKET ? S_IFSOCK : file->kind == PIPE || file->kind == CONSOLE ? S_IFIFO : S_IFCHR;
  *status = (struct stat){.st_mode = type | 0600, .st_nlink = 1, .st_blksize = 4096};
  return 0;
}
int fstatat(int folder, const char *path, struct stat *status, int flags) {
  return !*path && flags & AT_EMPTY_PATH ? fstat(folder, status) : AT_PATH(folder, path, stat(whole, status));
}
int access(const char *path, int rights) {
  struct node *node = existing_node(path);
  lock_entries();
  require_rights(node, rights);
  unlock_entries(0);
  return node ? 0 : -1;
}
int faccessat(int folder, const char *path, int rights, int flags) { return AT_PATH(folder, path, access(whole, rights)); }
ssize_t readlink(const char *path, char *buffer, size_t size) { return access(path, F_OK) ? -1 : FAIL(EINVAL); }
int chown(const char *path, uid_t user, gid_t group) { return access(path, F_OK); }
int fchown(int descriptor, uid_t user, gid_t group) { return look_at(descriptor); }

/* Paths read the mode under the lock of the entries. */
static int set_rights(struct node *node, mode_t mode) {
  if (!node) return -1;
  lock_entries();
  __scoopc_lock(node);
  node->mode = (node->mode & S_IFMT) | (mode & 07777);
  __scoopc_unlock(node);
  return unlock_entries(0);
}
int chmod(const char *path, mode_t mode) { return set_rights(existing_node(path), mode); }
int fchmod(int descriptor, mode_t mode) {
  struct file *file = file_of(descriptor);
  return !file ? -1 : file->node ? set_rights(file->node, mode) : 0;
}

static int set_times(struct node *node, const struct timespec times[2]) {
  if (!node) return -1;
  __scoopc_lock(node);
  if (!times || times[1].tv_nsec == UTIME_NOW) touch(node);
  else if (times[1].tv_nsec != UTIME_OMIT) node->modified = times[1];
  __scoopc_unlock(node);
  return 0;
}
int utimensat(int folder, const char *path, const struct timespec times[2], int flags) { return AT_PATH(folder, path, set_times(existing_node(whole), times)); }
int utimes(const char *path, const struct timeval times[2]) {
  return set_times(existing_node(path), times ? (struct timespec[2]){[1] = {times[1].tv_sec, times[1].tv_usec * 1000}} : 0);
}
int utime(const char *path, const time_t times[2]) { return set_times(existing_node(path), times ? (struct timespec[2]){[1] = {times[1]}} : 0); }
int futimens(int descriptor, const struct timespec times[2]) {
  struct file *file = file_of(descriptor);
  return !file ? -1 : file->node ? set_times(file->node, times) : 0;
}

dev_t gnu_dev_makedev(unsigned major, unsigned minor) {
  return (major & 0xfffull) << 8 | (major & ~0xfffull) << 32 | (minor & 0xff) | (minor & ~0xffull) << 12;
}
long pathconf(const char *path, int name) { return name == _PC_NAME_MAX ? NAME_MAX : name == _PC_PATH_MAX ? PATH_MAX : FAIL(EINVAL); }
