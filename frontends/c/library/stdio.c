/* stdio.h. Both standard streams write to the console, and order nothing between threads. */

typedef __builtin_va_list va_list;

static char streams[3];
void *stdin = streams, *stdout = streams + 1, *stderr = streams + 2;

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

static int take_number(const char **format, va_list *rest) {
  if (**format == '*') return ++*format, __builtin_va_arg(*rest, int);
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

static void put_integer(struct sink *sink, va_list *rest, int size, int code, int width, int precision) {
  unsigned long long bits = size == 8 ? __builtin_va_arg(*rest, unsigned long long) : __builtin_va_arg(*rest, unsigned);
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

static int format_into(struct sink *sink, const char *format, va_list rest) {
  static const char flags[] = "-+ #0";
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      put(sink, *format);
      continue;
    }
    int code = 0, precision = -1;
    for (; *format && find_letter(flags, *format); format++) code |= LEFT << (find_letter(flags, *format) - flags);
    int width = take_number(&format, &rest);
    if (*format == '.') format++, precision = take_number(&format, &rest);
    int size = take_size(&format);
    code |= *format;
    if (*format == 's') {
      put_string(sink, __builtin_va_arg(rest, char *), code, width, precision);
    } else if (*format == 'p' && sink->is_console) {
      put_string(sink, __builtin_va_arg(rest, void *) ? "0x1000" : "(nil)", code, width, -1);
    } else if (*format && find_letter("diouxXc", *format)) {
      put_integer(sink, &rest, size, code, width, precision);
    } else if (*format && find_letter("fFeEgG", *format)) {
      double real = __builtin_va_arg(rest, double);
      for (int at = 0, letter; (letter = __scoopc_format(real, code, width, precision, at)); at++) put(sink, letter);
    } else {
      __scoopc_unsupported("this conversion in a format");
    }
  }
  if (sink->size) sink->buffer[sink->length < sink->size ? sink->length : sink->size - 1] = 0;
  return sink->length;
}

static int print(const char *format, va_list rest) { return format_into(&(struct sink){1}, format, rest); }
static int print_into(char *buffer, size_t size, const char *format, va_list rest) {
  return format_into(&(struct sink){0, buffer, size}, format, rest);
}

int vprintf(const char *format, va_list rest) { return print(format, rest); }
int vfprintf(void *stream, const char *format, va_list rest) { return print(format, rest); }
int vsprintf(char *buffer, const char *format, va_list rest) { return print_into(buffer, -1, format, rest); }
int vsnprintf(char *buffer, size_t size, const char *format, va_list rest) { return print_into(buffer, size, format, rest); }
int printf(const char *format, ...) { va_list rest; __builtin_va_start(rest); return print(format, rest); }
int fprintf(void *stream, const char *format, ...) { va_list rest; __builtin_va_start(rest); return print(format, rest); }
int sprintf(char *buffer, const char *format, ...) { va_list rest; __builtin_va_start(rest); return print_into(buffer, -1, format, rest); }
int snprintf(char *buffer, size_t size, const char *format, ...) {
  va_list rest;
  __builtin_va_start(rest);
  return print_into(buffer, size, format, rest);
}

int putchar(int letter) { __scoopc_output(letter); return (byte)letter; }
int fputc(int letter, void *stream) { __scoopc_output(letter); return (byte)letter; }
int putc(int letter, void *stream) { __scoopc_output(letter); return (byte)letter; }
int fputs(const char *text, void *stream) { __scoopc_print_string(text, 0, 0, -1); return 1; }
int puts(const char *text) { __builtin_printf("%s\n", text); return 1; }
void perror(const char *text) { if (text) __builtin_printf("%s: an error\n", text); }
int fflush(void *stream) { return 0; }
void setbuf(void *stream, char *buffer) {}
int setvbuf(void *stream, char *buffer, int mode, size_t size) { return 0; }

int getchar(void) { return __scoopc_character(-1, 255, "a character of the input"); }
int getc(void *stream) { return getchar(); }
int fgetc(void *stream) { return getchar(); }
char *fgets(char *line, int size, void *stream) {
  int length = 0, letter = 0;
  while (length + 1 < size && letter != '\n' && (letter = getchar()) >= 0) line[length++] = letter;
  if (size <= 0 || (letter < 0 && length == 0)) return 0;
  line[length] = 0;
  return line;
}
size_t fwrite(const char *bytes, size_t size, size_t count, void *stream) {
  for (size_t at = 0; at < size * count; at++) __scoopc_output(bytes[at]);
  return size ? count : 0;
}
long write(int file, const char *bytes, size_t size) {
  if (file != 1 && file != 2) __scoopc_unsupported("a `write` to anything but the console");
  return fwrite(bytes, 1, size, 0);
}

static void store_integer(void *to, int size, long long number) {
  if (size == 1) *(char *)to = number;
  else if (size == 2) *(short *)to = number;
  else if (size == 4) *(int *)to = number;
  else *(long long *)to = number;
}

/* Reads integers from the text, or from the console if that is null. */
static int scan(const char *text, const char *format, va_list rest) {
  int count = 0;
  for (; *format; format++) {
    if (is_space(*format)) {
      while (text && is_space(*text)) text++;
    } else if (*format != '%') {
      if (text && *text++ != *format) return text[-1] || count ? count : -1;
    } else {
      format++;
      int size = take_size(&format), base = *format == 'x' ? 16 : *format == 'i' ? 0 : 10;
      if (!*format || !find_letter("diux", *format)) __scoopc_unsupported("a scan of anything but integers");
      long long number;
      if (text) {
        char *end;
        while (is_space(*text)) text++;
        number = parse_integer(text, &end, base, *format == 'u' || base == 16 ? -1ull : -1ull / 2, *format != 'u' && base != 16);
        if (end == text) return *text || count ? count : -1;
        text = end;
      } else {
        int outcome = __scoopc_line(-1, 1, "whether the input holds a number");
        if (outcome < 1) return count ? count : outcome;
        /* The narrower range puts its ends among the samples. */
        if (size == 4 && *format == 'd') number = __scoopc_line(-2147483648, 2147483647, "a number of the input");
        else number = __scoopc_line(-9223372036854775807 - 1, 9223372036854775807, "a number of the input");
      }
      store_integer(__builtin_va_arg(rest, void *), size, number);
      count++;
    }
  }
  return count;
}

int scanf(const char *format, ...) { va_list rest; __builtin_va_start(rest); return scan(0, format, rest); }
int sscanf(const char *text, const char *format, ...) { va_list rest; __builtin_va_start(rest); return scan(text, format, rest); }
