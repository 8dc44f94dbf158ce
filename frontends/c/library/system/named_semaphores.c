/* Semaphores that have a name. */

static struct named_semaphore { sem_t semaphore; struct named_semaphore *next; char *name; int openings; } *named_semaphores;
static char named_semaphores_lock;

/* Takes the lock. Gives the link to the semaphore of that name, or else the last link. */
static struct named_semaphore **semaphore_named(const char *name) {
  __scoopc_assume("No other process has a named semaphore.");
  __scoopc_lock(&named_semaphores_lock);
  struct named_semaphore **link = &named_semaphores;
  while (*link && strcmp((*link)->name, name + strspn(name, "/"))) link = &(*link)->next;
  return link;
}
static int error_in_name(const char *name) {
  name += strspn(name, "/");
  return !*name || strchr(name, '/') ? EINVAL : strlen(name) > NAME_MAX - 4 ? ENAMETOOLONG : 0;
}

sem_t *sem_open(const char *name, int flags, ...) {
  struct named_semaphore **link = semaphore_named(name), *found = *link;
  int error = error_in_name(name);
  if (!error) error = found ? (flags & O_CREAT && flags & O_EXCL ? EEXIST : 0) : flags & O_CREAT ? 0 : ENOENT;
  if (!error && !found) {
    va_list rest;
    va_start(rest, flags);
    (void)va_arg(rest, mode_t);
    found = NEW(struct named_semaphore);
    found->name = strdup(name + strspn(name, "/"));
    if (sem_init(&found->semaphore, 0, va_arg(rest, unsigned))) error = EINVAL;
    else *link = found;
  }
  if (!error && !found->openings++) __scoopc_set_open(&found->semaphore, 1);
  __scoopc_unlock(&named_semaphores_lock);
  return error ? FAIL(error), SEM_FAILED : &found->semaphore;
}
int sem_close(sem_t *semaphore) {
  __scoopc_count_of(semaphore);
  __scoopc_lock(&named_semaphores_lock);
  if (!--((struct named_semaphore *)semaphore)->openings) __scoopc_set_open(semaphore, 0);
  __scoopc_unlock(&named_semaphores_lock);
  return 0;
}
int sem_unlink(const char *name) {
  struct named_semaphore **link = semaphore_named(name), *found = *link;
  if (found) *link = found->next;
  __scoopc_unlock(&named_semaphores_lock);
  return found ? 0 : FAIL(error_in_name(name) == ENAMETOOLONG ? ENAMETOOLONG : ENOENT);
}
