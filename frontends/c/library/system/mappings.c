/* `mmap`. A mapping is a block on the heap. */

/* That of a file is a copy, which the calls on the file keep in step. It is used under its node's lock. */
struct mapping { struct mapping *next, *next_anywhere; struct node *node; char *block; size_t start, size; _Bool is_shared, is_written; };

/* In an atomic region. */
static struct mapping *file_mappings;

/* Copies what the mapping has of these bytes of the file, in one direction. */
static void copy_mapped(struct mapping *mapping, size_t start, size_t size, _Bool to_file) {
  size_t from = MAX(start, mapping->start), to = MIN(MIN(start + size, mapping->node->size), mapping->start + mapping->size);
  if (from >= to) return;
  char *in_file = mapping->node->bytes + from, *mapped = mapping->block + (from - mapping->start);
  memcpy(to_file ? in_file : mapped, to_file ? mapped : in_file, to - from);
}
static void read_mappings(struct node *node, size_t start, size_t size) {
  for (struct mapping *mapping = node->mappings; mapping; mapping = mapping->next)
    if (mapping->is_shared && mapping->is_written) copy_mapped(mapping, start, size, 1), touch(node);
}
static void write_mappings(struct node *node, size_t start, size_t size) {
  for (struct mapping *mapping = node->mappings; mapping; mapping = mapping->next) {
    if (mapping->is_shared || !mapping->is_written) copy_mapped(mapping, start, size, 0);
    else if (start < mapping->start + mapping->size && mapping->start < start + size) __scoopc_unsupported("a write to a file that has a private mapping");
  }
}
static void cut_mappings(struct node *node, size_t size) {
  if (node->mappings && size < node->size) __scoopc_unsupported("the shortening of a file that is mapped");
}

static void map_file(struct node *node, struct mapping made) {
  loaded(node);
  if (made.start + made.size > whole_pages(node->size)) NO_PROOF("a mapping past the end of a file");
  for (struct mapping *other = node->mappings; other; other = other->next) {
    _Bool overlaps = other->start < made.start + made.size && made.start < other->start + other->size;
    if (overlaps && ((other->is_shared && other->is_written) || (made.is_shared && made.is_written)))
      __scoopc_unsupported("two mappings of the same bytes, of which one writes to the file");
  }
  struct mapping *mapping = memcpy(NEW(struct mapping), &made, sizeof made);
  mapping->node = node;
  mapping->next = node->mappings;
  node->mappings = mapping;
  copy_mapped(mapping, made.start, made.size, 0);
  BEGIN;
  mapping->next_anywhere = file_mappings;
  file_mappings = mapping;
  END;
  __scoopc_unlock(node);
}
/* In an atomic region. It leads to null if the address is in no mapping of a file. */
static struct mapping **link_to_mapping(void *address) {
  struct mapping **link = &file_mappings;
  while (*link && !__scoopc_same_object((*link)->block, address)) link = &(*link)->next_anywhere;
  return link;
}
static _Bool maps_file(void *address) { return IF_USED(map_file, ATOMICALLY(*link_to_mapping(address) != 0)); }
static void unmap_file(void *block) {
  BEGIN;
  struct mapping **link = link_to_mapping(block), *mapping = *link;
  if (mapping) *link = mapping->next_anywhere;
  END;
  if (!mapping) return;
  struct node *node = loaded(mapping->node);
  read_mappings(node, mapping->start, mapping->size);
  for (link = &node->mappings; *link != mapping;) link = &(*link)->next;
  *link = mapping->next;
  __scoopc_unlock(node);
}

void *mmap(void *place, size_t size, int protection, int flags, int descriptor, off_t offset) {
  if (size == 0 || offset % PAGE_BYTES || !(flags & (MAP_SHARED | MAP_PRIVATE))) return FAIL(EINVAL), MAP_FAILED;
  if (flags & MAP_FIXED) __scoopc_unsupported("a mapping at a fixed address");
  struct file *file = flags & MAP_ANONYMOUS ? 0 : file_of(descriptor);
  if (!(flags & MAP_ANONYMOUS) && !file) return MAP_FAILED;
  int access = file ? flags_of(file) & O_ACCMODE : O_RDWR;
  if (access == O_WRONLY || (access == O_RDONLY && flags & MAP_SHARED && protection & PROT_WRITE)) return FAIL(EACCES), MAP_FAILED;
  if (file && file->kind != REGULAR && file->kind != ZERO_DEVICE) return FAIL(ENODEV), MAP_FAILED;
  if (!(protection & PROT_WRITE)) NO_PROOF("memory that is protected");
  char *block = calloc(1, whole_pages(size));
  struct mapping mapping = {.block = block, offset, whole_pages(size), flags & MAP_SHARED, protection & PROT_WRITE};
  if (file && file->kind == REGULAR) IF_USED(new_node, map_file(file->node, mapping));
  return block;
}
int munmap(void *block, size_t size) {
  if (__scoopc_size(block) > whole_pages(size)) NO_PROOF("the unmapping of a part");
  else IF_USED(map_file, unmap_file(block)), free(block);
  return 0;
}
void *mremap(void *block, size_t old_size, size_t size, int flags, ...) {
  if (!(flags & MREMAP_MAYMOVE)) return FAIL(ENOMEM), MAP_FAILED;
  if (maps_file(block)) __scoopc_unsupported("the resizing of a mapping of a file");
  void *moved = memcpy(calloc(1, whole_pages(size)), block, MIN(old_size, size));
  return munmap(block, old_size), moved;
}
int mprotect(void *block, size_t size, int protection) {
  if (!(protection & PROT_WRITE)) NO_PROOF("memory that is protected");
  else if (maps_file(block)) __scoopc_unsupported("a change of the protection of a mapping of a file");
  return 0;
}
int madvise(void *block, size_t size, int advice) {
  if (advice == MADV_DONTNEED && maps_file(block)) NO_PROOF("the discarding of a mapping of a file");
  else if (advice == MADV_DONTNEED) memset(block, 0, size);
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
