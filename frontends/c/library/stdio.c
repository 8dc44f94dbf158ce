/* stdio.h, on the console and on strings. Both standard streams write to the console, and order nothing
   between threads. Other streams are in system/streams.c. */

typedef __builtin_va_list va_list;

char __scoopc_standard_streams[3];
void *stdin = __scoopc_standard_streams, *stdout = __scoopc_standard_streams + 1, *stderr = __scoopc_standard_streams + 2;

void __scoopc_require_stream(void *stream) { __scoopc_require(stream != 0, "the use of a null `FILE *`"); }

static _Bool is_input(void *stream) { return !__scoopc_is_task() && __scoopc_same_object(stream, __scoopc_standard_streams) && stream == __scoopc_standard_streams; }
static _Bool is_console(void *stream) {
  return !__scoopc_uses(__scoopc_watch_console) &&
         (!__scoopc_uses(__scoopc_stream) || __scoopc_same_object(stream, __scoopc_standard_streams));
}

size_t fwrite(const char *bytes, size_t size, size_t count, void *stream) {
  __scoopc_require_stream(stream);
  if (size == 0 || is_input(stream)) return 0;
  if (__scoopc_uses(__scoopc_stream) && !is_console(stream))
    return __scoopc_if_used(__scoopc_stream, __scoopc_write_stream(stream, bytes, size * count)) / size;
  for (size_t at = 0; at < size * count; at++) __scoopc_output(bytes[at]);
  return count;
}

/* Where formatted text goes: into `size` bytes at `buffer`, or to the console. */
struct sink { _Bool is_console; char *buffer; size_t size, length; };

static void put(struct sink *sink, int letter) {
  if (sink->is_console) __scoopc_output(letter);
  else if (sink->length + 1 < sink->size) sink->buffer[sink->length] = letter;
  sink->length++;
}

enum { LEFT = 256, ZEROS = LEFT << 4 };

static void put_string(struct sink *sink, const char *text, int code, int width, int precision) {
  size_t length = length_up_to(text, precision), room = width < 0 ? -width : width;
  _Bool is_left = code & LEFT || width < 0;
  if (sink->size && !__scoopc_is_task() && __scoopc_same_object(sink->buffer, text)) {
    size_t written = sink->length + (length < room ? room : length) + 1;
    __scoopc_require(text + length + (length < (size_t)precision) <= sink->buffer || text >= sink->buffer + (written < sink->size ? written : sink->size),
                     "the formatting of a string into a buffer that overlaps it");
  }
  for (size_t at = length; !is_left && at < room; at++) put(sink, ' ');
  for (size_t at = 0; at < length; at++) put(sink, text[at]);
  for (size_t at = length; is_left && at < room; at++) put(sink, ' ');
}

void __scoopc_print_string(const char *text, int code, int width, int precision) {
  if (width == 0 && precision < 0) {
    for (char letter; (letter = *text); text++) __scoopc_output(letter);
  } else {
    struct sink console = {1};
    put_string(&console, text, code, width, precision);
  }
}

static int take_number(const char **format, va_list rest) {
  if (**format == '*') return ++*format, __builtin_va_arg(rest, int);
  int number = 0;
  while (digit_value(**format) < 10) number = number * 10 + digit_value(*(*format)++);
  return number;
}

/* The bytes of the integer that a conversion takes. */
static int take_size(const char **format) {
  int size = sizeof(int);
  for (_Bool is_long = 0; **format && find_letter("hlzjt", **format); ++*format) {
    size = **format == 'h' ? size / 2 : is_long || **format == 'j' ? sizeof(long long) : sizeof(long);
    is_long = **format == 'l';
  }
  return size;
}

static void put_integer(struct sink *sink, va_list rest, int size, int code, int width, int precision) {
  unsigned long long bits = size == 8 ? __builtin_va_arg(rest, unsigned long long) : __builtin_va_arg(rest, unsigned);
  int spare = 64 - 8 * size;
  _Bool is_signed = (char)code == 'd' || (char)code == 'i';
  int plain = code & ~ZEROS;
  if ((plain == 'd' || plain == 'u' || plain == 'x') && width >= 0 && precision < 0) {
    /* The usual conversions, without a text in between. */
    _Bool is_negative = is_signed && (long long)(bits << spare) < 0;
    unsigned long long magnitude = (is_negative ? -bits : bits) << spare >> spare, base = plain == 'x' ? 16 : 10, scale = 1;
    int length = 1 + is_negative;
    while (magnitude / scale >= base) scale *= base, length++;
    for (; code == plain && length < width; length++) put(sink, ' ');
    if (is_negative) put(sink, '-');
    for (; length < width; length++) put(sink, '0');
    for (; scale; magnitude %= scale, scale /= base) put(sink, magnitude / scale + (magnitude / scale < 10 ? '0' : 'a' - 10));
    return;
  }
  for (int at = 0;; at++) {
    int letter = is_signed ? __scoopc_format((long long)(bits << spare) >> spare, code, width, precision, at)
                           : __scoopc_format(bits << spare >> spare, code, width, precision, at);
    if (!letter) return;
    put(sink, letter);
  }
}

/* No proof depends on what the console shows. */
static const char *last_error_text(void) { return __scoopc_is_proof() ? "" : __scoopc_if_used(__errno_location, strerror(last_error), "an error"); }

/* A plain format has only conversions that are exact. The compiler says so of a literal, and a proof then need not read it. */
static int format_into(struct sink *sink, const char *format, va_list rest, _Bool is_plain) {
  static const char flags[] = "-+ #0'";
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      put(sink, *format);
      continue;
    }
    int code = 0, precision = -1;
    for (; *format && find_letter(flags, *format); format++) code |= *format == '\'' ? 0 : LEFT << (find_letter(flags, *format) - flags);
    int width = take_number(&format, rest);
    if (*format == '.') format++, precision = take_number(&format, rest);
    _Bool is_long_double = !is_plain && *format == 'L';
    format += is_long_double;
    int size = is_long_double ? 8 : take_size(&format);
    code |= *format;
    if (*format == 's' && size == sizeof(int)) {
      put_string(sink, __builtin_va_arg(rest, char *), code, width, precision);
    } else if (!is_plain && *format == 'm') {
      if (__scoopc_is_proof() && !sink->is_console) __scoopc_unsupported("`%m` in a format");
      put_string(sink, last_error_text(), code, width, precision);
    } else if (*format == 'p' && sink->is_console) {
      put_string(sink, __builtin_va_arg(rest, void *) ? "0x1000" : "(nil)", code, width, -1);
    } else if (!is_plain && *format == 'p') {
      /* Its text depends on the layout of memory. */
      if (__scoopc_is_proof()) __scoopc_unsupported("an address as text");
      put_integer(sink, rest, sizeof(void *), code, width, precision);
    } else if (*format && find_letter("diouxXc", *format)) {
      put_integer(sink, rest, size, code, width, precision);
    } else if (*format && find_letter("fFeEgG", *format)) {
      if (is_long_double && !sink->is_console && __scoopc_is_proof()) __scoopc_unsupported("a `long double` as text");
      double real = is_long_double ? __scoopc_next_long_double(rest) : __builtin_va_arg(rest, double);
      for (int at = 0, letter; (letter = __scoopc_format(real, code, width, precision, at)); at++) put(sink, letter);
    } else if (!is_plain) {
      __scoopc_unsupported("this conversion in a format");
    }
  }
  if (sink->size) sink->buffer[sink->length < sink->size ? sink->length : sink->size - 1] = 0;
  return sink->length;
}

int vsnprintf(char *buffer, size_t size, const char *format, va_list rest) { return format_into(&(struct sink){0, buffer, size}, format, rest, 0); }
int vsprintf(char *buffer, const char *format, va_list rest) { return vsnprintf(buffer, -1, format, rest); }
static size_t formatted_size(const char *format, va_list rest) {
  va_list copy;
  __builtin_va_copy(copy, rest);
  return vsnprintf(0, 0, format, copy) + 1;
}
int vasprintf(char **text, const char *format, va_list rest) {
  size_t size = formatted_size(format, rest);
  return vsnprintf(*text = __scoopc_users_malloc(size), size, format, rest);
}
/* The same for a text that the library frees. */
int __scoopc_format_text(char **text, const char *format, va_list rest) {
  size_t size = formatted_size(format, rest);
  return vsnprintf(*text = __builtin_malloc(size), size, format, rest);
}
static int print_to_stream(void *stream, const char *format, va_list rest) {
  char *text;
  int length = __scoopc_format_text(&text, format, rest), written = fwrite(text, 1, length, stream);
  __scoopc_free(text);
  return written < length ? -1 : length;
}
static int print(void *stream, const char *format, va_list rest) {
  if (__scoopc_uses(__scoopc_stream) && !is_console(stream)) return __scoopc_if_used(__scoopc_stream, print_to_stream(stream, format, rest));
  return format_into(&(struct sink){1}, format, rest, 0);
}
int vfprintf(void *stream, const char *format, va_list rest) { return __scoopc_require_stream(stream), is_input(stream) ? -1 : print(stream, format, rest); }
int vprintf(const char *format, va_list rest) { return print(stdout, format, rest); }
int printf(const char *format, ...) { va_list rest; __builtin_va_start(rest); return print(stdout, format, rest); }
int fprintf(void *stream, const char *format, ...) { va_list rest; __builtin_va_start(rest); return vfprintf(stream, format, rest); }
int sprintf(char *buffer, const char *format, ...) { va_list rest; __builtin_va_start(rest); return vsprintf(buffer, format, rest); }
int asprintf(char **text, const char *format, ...) { va_list rest; __builtin_va_start(rest); return vasprintf(text, format, rest); }
int snprintf(char *buffer, size_t size, const char *format, ...) {
  va_list rest;
  __builtin_va_start(rest);
  return vsnprintf(buffer, size, format, rest);
}

int __scoopc_plain_snprintf(char *buffer, size_t size, const char *format, ...) {
  va_list rest;
  __builtin_va_start(rest);
  return format_into(&(struct sink){0, buffer, size}, format, rest, 1);
}
int __scoopc_plain_sprintf(char *buffer, const char *format, ...) {
  va_list rest;
  __builtin_va_start(rest);
  return format_into(&(struct sink){0, buffer, -1}, format, rest, 1);
}

static int put_to_stream(char letter, void *stream) { return fwrite(&letter, 1, 1, stream) ? (byte)letter : -1; }
static int put_letter(int letter, void *stream) {
  if (__scoopc_uses(__scoopc_stream) && !is_console(stream)) return __scoopc_if_used(__scoopc_stream, put_to_stream(letter, stream));
  __scoopc_output(letter);
  return (byte)letter;
}
int fputc(int letter, void *stream) { return __scoopc_require_stream(stream), is_input(stream) ? -1 : put_letter(letter, stream); }
int putc(int letter, void *stream) { return fputc(letter, stream); }
int putchar(int letter) { return put_letter(letter, __scoopc_if_used(__scoopc_stream, stdout)); }
int fputs(const char *text, void *stream) {
  size_t length = strlen(text);
  return fwrite(text, 1, length, stream) < length ? -1 : 1;
}
int puts(const char *text) {
  return __scoopc_if_used(__scoopc_watch_console, printf("%s\n", text) < 0 ? -1 : 1, ({ __builtin_printf("%s\n", text); 1; }));
}
void perror(const char *text) {
  __builtin_fprintf(stderr, "%s%s%s\n", text ? text : "", text && *text ? ": " : "", (__errno_location(), last_error_text()));
}
int fflush(void *stream) { return __scoopc_if_used(__scoopc_stream, stream && is_console(stream) ? 0 : __scoopc_flush(stream)); }
int setvbuf(void *stream, char *buffer, int mode, size_t size) {
  __scoopc_require_stream(stream);
  if (mode < 0 || mode > 2) return -1;
  if (buffer && mode != 2 && size) {
    if (!__scoopc_uses(__scoopc_lends_buffers)) __scoopc_unsupported("a stream's buffer that is set through a pointer to a function");
    __scoopc_if_used(__scoopc_lends_buffers, __scoopc_borrow_buffer(stream, buffer, size));
  }
  return __scoopc_if_used(__scoopc_stream, __scoopc_set_buffering(stream, mode));
}
void setbuffer(void *stream, char *buffer, size_t size) { setvbuf(stream, buffer, buffer ? 0 : 2, size); }
void setbuf(void *stream, char *buffer) { setbuffer(stream, buffer, 8192); }
void setlinebuf(void *stream) { setvbuf(stream, 0, 1, 0); }

/* What `ungetc` has given back to the console, or -1. */
static _Atomic int given_back = -1;

static int read_console(void) {
  int letter = __scoopc_if_used(ungetc, __atomic_exchange_n(&given_back, -1, 5), -1);
  return letter >= 0 ? letter : __scoopc_character(-1, 255, "a character of the input");
}
int ungetc(int letter, void *stream) {
  __scoopc_require_stream(stream);
  return __scoopc_if_used(__scoopc_stream, __scoopc_unread(stream, letter), given_back = letter);
}
int fgetc(void *stream) {
  return __scoopc_if_used(__scoopc_stream, __scoopc_read_letter(stream), (__scoopc_require_stream(stream), read_console()));
}
int getc(void *stream) { return fgetc(stream); }
int getchar(void) { return __scoopc_if_used(__scoopc_stream, fgetc(stdin), read_console()); }

/* The stream's lock is the caller's concern. */
char *__scoopc_get_line(char *line, int size, void *stream) {
  int length = 0, letter = 0;
  while (length + 1 < size && letter != '\n' && (letter = __scoopc_if_used(__scoopc_stream, __scoopc_next_letter(stream), read_console())) >= 0)
    line[length++] = letter;
  if (size <= 0 || (letter < 0 && length == 0)) return 0;
  line[length] = 0;
  return line;
}
char *fgets(char *line, int size, void *stream) {
  __scoopc_require_stream(stream);
  return __scoopc_if_used(__scoopc_stream, __scoopc_read_line(line, size, stream), __scoopc_get_line(line, size, stream));
}
