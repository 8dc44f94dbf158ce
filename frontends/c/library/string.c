/* string.h, strings.h and ctype.h. */

typedef unsigned char byte;

static void copy_apart(char *to, const char *from, size_t size) {
  if (!__scoopc_is_task() && __scoopc_same_object(to, from))
    __scoopc_require(to == from || to + size <= from || from + size <= to, "a copy between places that overlap");
  __scoopc_copy(to, from, size);
}

/* The compiler calls these after a function that was given a member array, with the end of that. */
void __scoopc_require_room(const char *start, const char *end, long long size) {
  __scoopc_require(size <= end - start, "a call that overruns the member array that it was given");
}
void __scoopc_require_end(const char *text, const char *end, long long has_succeeded) {
  if (has_succeeded <= 0) return;
  while (text < end && *text) text++;
  __scoopc_require_room(text, end, 1);
}

void *memcpy(void *to, const void *from, size_t size) { copy_apart(to, from, size); return to; }
void *memmove(void *to, const void *from, size_t size) { __scoopc_copy(to, from, size); return to; }
void *memset(void *to, int value, size_t size) { __scoopc_fill(to, value, size); return to; }
void bzero(void *to, size_t size) { __scoopc_fill(to, 0, size); }

int memcmp(const byte *a, const byte *b, size_t size) {
  /* It may read all the bytes, wherever they differ. */
  if (size) (void)(a[size - 1] + b[size - 1]);
  for (size_t at = 0; at < size; at++)
    if (a[at] != b[at]) return a[at] - b[at];
  return 0;
}
void *memchr(byte *bytes, int wanted, size_t size) {
  for (size_t at = 0; at < size; at++)
    if (bytes[at] == (byte)wanted) return bytes + at;
  return 0;
}

static size_t length_up_to(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}
static char *copy_text(char *to, const char *from, size_t most) {
  size_t length = length_up_to(from, most);
  copy_apart(to, from, length);
  to[length] = 0;
  return to;
}
static int lowered(int letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; }
static int compare_texts(const byte *a, const byte *b, size_t most, _Bool ignores_case) {
  for (size_t at = 0; at < most; at++) {
    int first = a[at], second = b[at];
    int order = ignores_case ? lowered(first) - lowered(second) : first - second;
    if (order || !first) return order;
  }
  return 0;
}
static char *find_letter(const char *text, char wanted) {
  for (;; text++) {
    if (*text == wanted) return (char *)text;
    if (!*text) return 0;
  }
}
static size_t span(const char *text, const char *letters, _Bool are_wanted) {
  size_t length = 0;
  while (text[length] && (find_letter(letters, text[length]) != 0) == are_wanted) length++;
  return length;
}

size_t strlen(const char *text) { return length_up_to(text, -1); }
size_t strnlen(const char *text, size_t most) { return length_up_to(text, most); }
char *strcpy(char *to, const char *from) { return copy_text(to, from, -1); }
char *strncpy(char *to, const char *from, size_t size) {
  size_t length = length_up_to(from, size);
  copy_apart(to, from, length);
  __scoopc_fill(to + length, 0, size - length);
  return to;
}
char *strncat(char *to, const char *from, size_t most) { copy_text(to + length_up_to(to, -1), from, most); return to; }
char *strcat(char *to, const char *from) { copy_text(to + length_up_to(to, -1), from, -1); return to; }
char *strndup(const char *text, size_t most) { return copy_text(__scoopc_users_malloc(length_up_to(text, most) + 1), text, most); }
char *strdup(const char *text) { return copy_text(__scoopc_users_malloc(length_up_to(text, -1) + 1), text, -1); }
int strcmp(const byte *a, const byte *b) { return compare_texts(a, b, -1, 0); }
int strncmp(const byte *a, const byte *b, size_t most) { return compare_texts(a, b, most, 0); }
int strcasecmp(const byte *a, const byte *b) { return compare_texts(a, b, -1, 1); }
int strncasecmp(const byte *a, const byte *b, size_t most) { return compare_texts(a, b, most, 1); }
char *strchr(const char *text, int wanted) { return find_letter(text, wanted); }
char *strrchr(char *text, int wanted) {
  for (size_t at = length_up_to(text, -1) + 1; at-- > 0;)
    if (text[at] == (char)wanted) return text + at;
  return 0;
}
char *strstr(char *text, const char *part) {
  for (size_t length = length_up_to(part, -1);; text++) {
    if (!compare_texts((byte *)text, (byte *)part, length, 0)) return text;
    if (!*text) return 0;
  }
}
size_t strspn(const char *text, const char *letters) { return span(text, letters, 1); }
size_t strcspn(const char *text, const char *letters) { return span(text, letters, 0); }
char *strpbrk(char *text, const char *letters) {
  text += span(text, letters, 0);
  return *text ? text : 0;
}
char *strtok_r(char *text, const char *separators, char **rest) {
  if (!text) text = *rest;
  text += span(text, separators, 1);
  char *end = text + span(text, separators, 0);
  *rest = *end ? end + 1 : end;
  *end = 0;
  return end == text ? 0 : text;
}
char *strtok(char *text, const char *separators) {
  static char *rest;
  return strtok_r(text, separators, &rest);
}

/* Each class has its own bit in glibc, and that is what its function gives. */
int isdigit(int letter) { return (digit_value(letter) < 10) << 11; }
int isxdigit(int letter) { return (digit_value(letter) < 16) << 12; }
int isalnum(int letter) { return (digit_value(letter) < 36) << 3; }
int isalpha(int letter) { return (digit_value(letter) >= 10 && digit_value(letter) < 36) << 10; }
int isupper(int letter) { return (letter >= 'A' && letter <= 'Z') << 8; }
int islower(int letter) { return (letter >= 'a' && letter <= 'z') << 9; }
int isspace(int letter) { return is_space(letter) << 13; }
int isblank(int letter) { return letter == ' ' || letter == '\t'; }
int isprint(int letter) { return (letter >= ' ' && letter <= '~') << 14; }
int isgraph(int letter) { return (letter > ' ' && letter <= '~') << 15; }
int ispunct(int letter) { return (letter > ' ' && letter <= '~' && digit_value(letter) >= 36) << 2; }
int iscntrl(int letter) { return ((letter >= 0 && letter < ' ') || letter == 127) << 1; }
int isascii(int letter) { return letter >= 0 && letter < 128; }
int tolower(int letter) { return lowered(letter); }
int toupper(int letter) { return letter >= 'a' && letter <= 'z' ? letter - 32 : letter; }
