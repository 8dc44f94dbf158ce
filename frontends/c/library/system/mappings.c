/* `mmap`. A mapping is a block on the heap. */

enum { PAGE_BYTES = 4096 };

static size_t whole_pages(size_t size) { return (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES; }

void *mmap(void *place, size_t size, int protection, int flags, int descriptor, off_t offset) {
  if (size == 0) return FAIL(EINVAL), MAP_FAILED;
  if (flags & MAP_FIXED) __scoopc_unsupported("a mapping at a fixed address");
  if (!(protection & PROT_READ) || (flags & MAP_ANONYMOUS && !(protection & PROT_WRITE))) NO_PROOF("memory that is protected");
  struct file *file = flags & MAP_ANONYMOUS ? 0 : file_of(descriptor);
  if (!(flags & MAP_ANONYMOUS) && !file) return MAP_FAILED;
  char *block = calloc(1, whole_pages(size));
  if (file && file->kind == REGULAR) {
    /* The block is a copy, which does not follow the file. */
    if (flags & MAP_SHARED && protection & PROT_WRITE) NO_PROOF("a shared mapping of a file that may be written");
    IF_USED(new_node, read_node(file, block, size, offset));
  }
  return block;
}
int munmap(void *block, size_t size) {
  if (__scoopc_size(block) > whole_pages(size)) NO_PROOF("the unmapping of a part");
  else free(block);
  return 0;
}
void *mremap(void *block, size_t old_size, size_t size, int flags, ...) {
  if (!(flags & MREMAP_MAYMOVE)) return FAIL(ENOMEM), MAP_FAILED;
  void *moved = memcpy(calloc(1, whole_pages(size)), block, MIN(old_size, size));
  return munmap(block, old_size), moved;
}
int mprotect(void *block, size_t size, int protection) {
  if (!(protection & PROT_WRITE)) NO_PROOF("memory that is protected");
  return 0;
}
int madvise(void *block, size_t size, int advice) {
  if (advice == MADV_DONTNEED) memset(block, 0, size);
  return 0;
}
int posix_madvise(void *block, size_t size, int advice) { return 0; }
int msync(void *block, size_t size, int flags) { return 0; }
int mlock(const void *block, size_t size) { return 0; }
int munlock(const void *block, size_t size) { return 0; }
int mlockall(int flags) { return 0; }
int getpagesize(void) { return PAGE_BYTES; }

static char *shared_memory_path(const char *name) {
  char *path;
  return asprintf(&path, "/dev/shm/%s", name), path;
}
int shm_open(const char *name, int flags, mode_t mode) { return open_path(shared_memory_path(name), flags, mode); }
int shm_unlink(const char *name) { return unlink(shared_memory_path(name)); }
