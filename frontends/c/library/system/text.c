/* The rarer functions on strings, and on the names of files. */

void *mempcpy(void *to, const void *from, size_t size) { return (char *)memcpy(to, from, size) + size; }
char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }
char *stpncpy(char *to, const char *from, size_t size) { return strncpy(to, from, size) + strnlen(from, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
int bcmp(const void *a, const void *b, size_t size) { return memcmp(a, b, size); }
void explicit_bzero(void *to, size_t size) { memset(to, 0, size); }
char *index(const char *text, int wanted) { return strchr(text, wanted); }
char *rindex(const char *text, int wanted) { return strrchr(text, wanted); }
int strcoll(const char *a, const char *b) { return strcmp(a, b); }
char *strchrnul(const char *text, int wanted) { return (char *)text + strcspn(text, (char[]){wanted, 0}); }

void *memccpy(void *to, const void *from, int last, size_t size) {
  const char *found = memchr(from, last, size);
  char *end = mempcpy(to, from, found ? found + 1 - (const char *)from : size);
  return found ? end : 0;
}
void *memrchr(const void *bytes, int wanted, size_t size) {
  while (size-- > 0)
    if (((const char *)bytes)[size] == (char)wanted) return (char *)bytes + size;
  return 0;
}
void *memmem(const void *bytes, size_t size, const void *part, size_t length) {
  for (size_t at = 0; at + length <= size; at++)
    if (!memcmp((const char *)bytes + at, part, length)) return (char *)bytes + at;
  return 0;
}
char *strcasestr(const char *text, const char *part) {
  for (size_t length = strlen(part);; text++) {
    if (!strncasecmp(text, part, length)) return (char *)text;
    if (!*text) return 0;
  }
}
char *strsep(char **rest, const char *separators) {
  char *text = *rest, *end = text ? strpbrk(text, separators) : 0;
  *rest = end ? end + 1 : 0;
  if (end) *end = 0;
  return text;
}
size_t strlcpy(char *to, const char *from, size_t size) { return snprintf(to, size, "%s", from); }
size_t strlcat(char *to, const char *from, size_t size) {
  size_t length = strnlen(to, size);
  return length + strlcpy(to + length, from, size - length);
}

static void trim_slashes(char *path) {
  for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';) path[--length] = 0;
}
char *basename(const char *path) {
  char *slash = strrchr(path, '/');
  return slash ? slash + 1 : (char *)path;
}
char *__xpg_basename(char *path) {
  if (!path || !*path) return ".";
  trim_slashes(path);
  return path[1] ? basename(path) : path;
}
char *dirname(char *path) {
  if (path) trim_slashes(path);
  char *slash = path ? strrchr(path, '/') : 0;
  if (!slash) return ".";
  slash[1] = 0;
  trim_slashes(path);
  return path;
}

/* What glibc's macros use in a `.i` file. */
const unsigned short **__ctype_b_loc(void) {
  enum { BLANK = 1, CONTROL = 2, MARK = 0xc004, DIGIT = 0xd808, UPPER = 0xc508, LOWER = 0xc608, HEX = 0x1000, SPACE = 0x2000, PRINTED = 0x4000 };
  static const unsigned short classes[384] = {
      [128 ... 159] = CONTROL, [128 + '\t' ... 128 + '\r'] = CONTROL | SPACE, [128 + '\t'] = CONTROL | SPACE | BLANK,
      [128 + ' '] = PRINTED | SPACE | BLANK, [128 + '!' ... 128 + '~'] = MARK, [128 + '0' ... 128 + '9'] = DIGIT,
      [128 + 'A' ... 128 + 'Z'] = UPPER, [128 + 'A' ... 128 + 'F'] = UPPER | HEX,
      [128 + 'a' ... 128 + 'z'] = LOWER, [128 + 'a' ... 128 + 'f'] = LOWER | HEX, [255] = CONTROL};
  static const unsigned short *middle = classes + 128;
  return &middle;
}

struct long_division { long quotient, rest; };
struct long_division ldiv(long dividend, long divisor) { return (struct long_division){dividend / divisor, dividend % divisor}; }
struct long_long_division { long long quotient, rest; };
struct long_long_division lldiv(long long dividend, long long divisor) { return (struct long_long_division){dividend / divisor, dividend % divisor}; }

size_t wcslen(const wchar_t *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

/* The locale "C" has only ASCII. */
size_t mbstowcs(wchar_t *to, const char *from, size_t most) {
  for (size_t length = 0;; length++) {
    if (to && length == most) return length;
    if (from[length] & 128) return FAIL(EILSEQ);
    if (to) to[length] = from[length];
    if (!from[length]) return length;
  }
}
size_t wcstombs(char *to, const wchar_t *from, size_t most) {
  for (size_t length = 0;; length++) {
    if (to && length == most) return length;
    if (from[length] & ~127) return FAIL(EILSEQ);
    if (to) to[length] = from[length];
    if (!from[length]) return length;
  }
}
