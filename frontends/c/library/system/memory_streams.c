/* `fmemopen` and `open_memstream`. */

/* It is used under its stream's lock. One that grows tells its bytes and their number through the two pointers. */
struct memory { char *bytes; size_t capacity, length, position; _Bool appends, is_own; char **told_bytes; size_t *told_length; };

static FILE *open_memory(struct memory memory, const char *mode) {
  return new_stream(-1, mode, memory.told_bytes ? _IONBF : _IOFBF, memcpy(NEW(struct memory), &memory, sizeof memory));
}

FILE *fmemopen(void *bytes, size_t size, const char *mode) {
  if (!*mode || !strchr("rwa", *mode)) return FAIL(EINVAL), (FILE *)0;
  struct memory memory = {bytes ? bytes : calloc(1, size), size, .appends = *mode == 'a', .is_own = !bytes};
  if (bytes && *mode == 'w' && mode[1] == '+') *memory.bytes = 0;
  memory.length = *mode == 'r' ? size : memory.appends ? strnlen(memory.bytes, size) : 0;
  memory.position = memory.appends ? memory.length : 0;
  return open_memory(memory, mode);
}
FILE *open_memstream(char **bytes, size_t *length) {
  return open_memory((struct memory){memset(__scoopc_users_malloc(1), 0, 1), .told_bytes = bytes, .told_length = length}, "w");
}

static ssize_t read_memory(struct memory *memory, char *bytes, size_t size) {
  size_t count = memory->position < memory->length ? MIN(size, memory->length - memory->position) : 0;
  memcpy(bytes, memory->bytes + memory->position, count);
  memory->position += count;
  return count;
}

/* There is always a zero past the capacity of one that grows. */
static void grow_memory(struct memory *memory, size_t size) {
  if (!memory->told_bytes || size <= memory->capacity) return;
  memory->bytes = __scoopc_users_realloc(memory->bytes, 2 * size + 1);
  memset(memory->bytes + memory->capacity, 0, 2 * size + 1 - memory->capacity);
  memory->capacity = 2 * size;
}

static size_t write_memory(struct memory *memory, const char *bytes, size_t size) {
  size_t start = memory->appends ? memory->length : memory->position;
  grow_memory(memory, start + size);
  if (start >= memory->capacity) return FAIL(ENOSPC), 0;
  size_t count = MIN(size, memory->capacity - start);
  memcpy(memory->bytes + start, bytes, count);
  if ((memory->position = start + count) <= memory->length) return count;
  memory->length = memory->position;
  if (memory->told_bytes || !bytes[size - 1]) return count;
  if (memory->length < memory->capacity) memory->bytes[memory->length] = 0;
  else if (!memory->appends) memory->bytes[memory->capacity - 1] = 0;
  return count;
}

static off_t seek_memory(struct memory *memory, off_t offset, int whence) {
  offset += whence == SEEK_CUR ? memory->position : whence == SEEK_END ? memory->length : 0;
  if (offset > 0) grow_memory(memory, offset);
  return offset < 0 || offset > memory->capacity ? FAIL(EINVAL) : (off_t)(memory->position = offset);
}

static int publish_memory(struct memory *memory) {
  if (memory->told_bytes) *memory->told_bytes = memory->bytes, *memory->told_length = memory->position;
  return 0;
}
static int close_memory(struct memory *memory) {
  if (memory->told_bytes) memory->bytes[memory->position] = 0;
  if (memory->is_own) free(memory->bytes);
  return free(memory), 0;
}
