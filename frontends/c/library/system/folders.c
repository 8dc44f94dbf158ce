/* Folders, and the names in them. */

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
  int error = make_node(path, S_IFDIR | (mode & 01777), &(struct node *){0});
  return error ? FAIL(error) : 0;
}
int mkdirat(int folder, const char *path, mode_t mode) { return AT_PATH(folder, path, mkdir(whole, mode)); }
static int remove_node(const char *path, _Bool may_be_file, _Bool may_be_folder) {
  lock_entries();
  struct node *node = node_at(path);
  int error = !node ? why_missing(path) : S_ISDIR(node->mode) ? (may_be_folder ? 0 : EISDIR) : may_be_file ? 0 : ENOTDIR;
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
int unlinkat(int folder, const char *path, int flags) { return AT_PATH(folder, path, flags & AT_REMOVEDIR ? rmdir(whole) : unlink(whole)); }
int rename(const char *old, const char *new) {
  lock_entries();
  struct node *node = node_at(old);
  if (node && S_ISDIR(node->mode)) __scoopc_unsupported("the renaming of a folder");
  int error = node ? put_node(new, node) : why_missing(old);
  if (!error && entry_at(old) != entry_at(new)) error = put_node(old, 0), set_unlinked(node, 0);
  return unlock_entries(error);
}

struct __dirstream { size_t count, position; struct dirent *items; int descriptor; };

static void add_item(DIR *listing, const char *name, struct node *node) {
  listing->items = realloc(listing->items, (listing->count + 1) * sizeof(struct dirent));
  struct dirent *item = &listing->items[listing->count++];
  *item = (struct dirent){.d_ino = node->number, .d_reclen = sizeof *item, .d_type = IFTODT(node->mode)};
  strncpy(item->d_name, name, NAME_MAX);
}
DIR *opendir(const char *path) {
  __scoopc_assume("A folder lists its names in one order.");
  lock_entries();
  struct node *node = node_at(path);
  if (!node || !S_ISDIR(node->mode)) return unlock_entries(node ? ENOTDIR : why_missing(path)), (DIR *)0;
  struct entry *folder = entry_at(path);
  DIR *listing = NEW(DIR);
  list_folder(folder);
  add_item(listing, ".", node);
  add_item(listing, "..", node);
  for (struct entry *entry = entries; entry; entry = entry->next)
    if (name_in(folder, entry)) add_item(listing, name_in(folder, entry), entry->node);
  node->path = folder->path;
  unlock_entries(0);
  listing->descriptor = open_node(node, O_RDONLY | O_CLOEXEC);
  return listing;
}
int dirfd(DIR *listing) { return listing->descriptor; }
struct dirent *readdir(DIR *listing) { return listing->position < listing->count ? &listing->items[listing->position++] : 0; }
int readdir_r(DIR *listing, struct dirent *item, struct dirent **found) {
  __scoopc_lock(listing);
  struct dirent *next = readdir(listing);
  __scoopc_unlock(listing);
  *found = next ? memcpy(item, next, next->d_name + strlen(next->d_name) + 1 - (char *)next) : 0;
  return 0;
}
int alphasort(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }
int scandir(const char *path, struct dirent ***items, int (*is_wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **)) {
  DIR *listing = opendir(path);
  if (!listing) return -1;
  int count = 0;
  *items = __scoopc_users_malloc(listing->count * sizeof **items);
  for (struct dirent *item; (item = readdir(listing));)
    if (!is_wanted || is_wanted(item)) (*items)[count++] = memcpy(__scoopc_users_malloc(sizeof *item), item, sizeof *item);
  if (compare) qsort(*items, count, sizeof **items, (void *)compare);
  return closedir(listing), count;
}
void rewinddir(DIR *listing) { listing->position = 0; }
int closedir(DIR *listing) { return close(listing->descriptor), free(listing->items), free(listing), 0; }
