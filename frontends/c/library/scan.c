/* `scanf` and its kin. */

/* A string, a stream, or with neither the console. */
struct source { const char *text; void *stream; int taken; };

static int next_letter(struct source *source) {
  int letter = source->text ? (source->text[source->taken] ? (byte)source->text[source->taken] : -1) : fgetc(source->stream);
  source->taken += letter >= 0;
  return letter;
}
static void give_back(struct source *source, int letter) {
  if (letter < 0) return;
  source->taken--;
  if (!source->text) ungetc(letter, source->stream);
}
/* False at the end of the input. */
static _Bool skip_spaces(struct source *source) {
  int letter;
  do letter = next_letter(source);
  while (is_space(letter));
  give_back(source, letter);
  return letter >= 0;
}

static void store_integer(void *to, int size, long long number) {
  if (size == 1) *(char *)to = number;
  else if (size == 2) *(short *)to = number;
  else if (size == 4) *(int *)to = number;
  else *(long long *)to = number;
}

/* Whether the letter is in the set of a `%[`, which starts after that. */
static _Bool is_in_set(const byte *set, int letter) {
  _Bool is_negated = *set == '^';
  const byte *first = set + is_negated;
  for (const byte *at = first; *at && (at == first || *at != ']'); at++) {
    _Bool is_range = *at == '-' && at != first && at[1] != ']';
    if (is_range ? at[-1] <= letter && letter <= at[1] : *at == letter) return !is_negated;
  }
  return is_negated;
}

/* Reads the letters of a `%s`, a `%c` or a `%[`, and gives their number. */
static int scan_letters(struct source *source, const char *conversion, int width, char *to) {
  int length = 0;
  while (length < width) {
    int letter = next_letter(source);
    if (letter < 0 || (*conversion == 's' ? is_space(letter) : *conversion == '[' && !is_in_set((byte *)conversion + 1, letter))) {
      give_back(source, letter);
      break;
    }
    if (to) to[length] = letter;
    length++;
  }
  if (to && length && *conversion != 'c') to[length] = 0;
  return length;
}

enum { MAX_NUMBER = 400 };

/* Copies the letters that can belong to a number. The base of a real is -1. */
static void take_numeral(struct source *source, int base, int width, char *numeral) {
  int length = 0;
  for (_Bool has_point = 0, has_exponent = 0; length < width && length < MAX_NUMBER; length++) {
    int letter = next_letter(source), last = length ? numeral[length - 1] | 32 : 0;
    _Bool follows_zero = last == '0' && (length == 1 || (length == 2 && digit_value(numeral[0]) > 9));
    _Bool belongs = letter == '-' || letter == '+' ? length == 0 || (base < 0 && last == 'e') : digit_value(letter) < (base > 0 ? base : 10);
    if ((letter | 32) == 'x' && follows_zero && (base == 0 || base == 16)) belongs = 1, base = 16;
    if (base < 0 && letter == '.' && !has_point && !has_exponent) belongs = has_point = 1;
    if (base < 0 && (letter | 32) == 'e' && length && !has_exponent) belongs = has_exponent = 1;
    if (!belongs) {
      give_back(source, letter);
      break;
    }
    numeral[length] = letter;
  }
  numeral[length] = 0;
}

/* These give 1 for a number, 0 for none, and -1 at the end of the input. */
static int scan_number(struct source *source, char conversion, int size, int width, void *to, _Bool is_plain) {
  if (!skip_spaces(source)) return -1;
  char numeral[MAX_NUMBER + 1], *end;
  int base = (conversion | 32) == 'x' ? 16 : conversion == 'o' ? 8 : conversion == 'i' ? 0 : find_letter("du", conversion) ? 10 : -1;
  take_numeral(source, base, width, numeral);
  if (!is_plain && base < 0) {
    double real = parse_real(numeral, &end, size == 4);
    if (to && end != numeral && size == 4) *(float *)to = real;
    else if (to && end != numeral) *(double *)to = real;
  } else {
    _Bool is_signed = conversion == 'd' || conversion == 'i';
    long long number = parse_integer(numeral, &end, base, -1ull >> is_signed, is_signed);
    if (to && end != numeral) store_integer(to, size, number);
  }
  return end != numeral;
}

/* A proof takes an integer from the console as one input, and not digit by digit. */
static int scan_typed_integer(char conversion, int size, void *to) {
  int outcome = __scoopc_line(-1, 1, "whether the input holds a number");
  if (outcome < 1) return outcome;
  /* The narrower range puts its ends among the samples. */
  long long number = size == 4 && conversion == 'd' ? __scoopc_line(-2147483648, 2147483647, "a number of the input")
                                                    : __scoopc_line(-9223372036854775807 - 1, 9223372036854775807, "a number of the input");
  if (to) store_integer(to, size, number);
  return 1;
}

static _Bool has_only_integers(const char *format) {
  for (; *format; format++) {
    if (is_space(*format)) continue;
    if (*format++ != '%') return 0;
    take_size(&format);
    if (*format != 'd' && *format != 'u') return 0;
  }
  return 1;
}

static int scan_typed_integers(const char *format, va_list rest) {
  int count = 0;
  for (; *format; format++) {
    if (*format != '%') continue;
    format++;
    int size = take_size(&format), outcome = scan_typed_integer(*format, size, __builtin_va_arg(rest, void *));
    if (outcome < 1) return count ? count : outcome;
    count++;
  }
  return count;
}

/* A plain format is one for `format_into` that has no reals. */
static int scan(struct source *source, const char *format, va_list rest, _Bool is_plain) {
  int count = 0, outcome = 1;
  for (; *format && outcome > 0; format++) {
    if (is_space(*format)) {
      skip_spaces(source);
      continue;
    }
    if (*format != '%' || (*++format == '%' && (skip_spaces(source), 1))) {
      int letter = next_letter(source);
      if (letter != (byte)*format) give_back(source, letter), outcome = letter < 0 ? -1 : 0;
      continue;
    }
    _Bool is_kept = *format != '*';
    format += !is_kept;
    int width = take_number(&format, &rest), size = take_size(&format);
    char *to = is_kept ? __builtin_va_arg(rest, char *) : 0;
    if (width == 0) width = *format == 'c' ? 1 : 2147483647;
    if (*format == 'n') {
      if (to) store_integer(to, size, source->taken);
      continue;
    } else if (*format && find_letter("diuoxXfFeEgG", *format)) {
      outcome = scan_number(source, *format, format[-1] == 'l' && digit_value(*format) < 17 && (*format | 32) != 'd' ? 8 : size, width, to, is_plain);
    } else if (*format && find_letter("sc[", *format) && size == sizeof(int)) {
      int letter = *format == 's' && !skip_spaces(source) ? -1 : next_letter(source);
      give_back(source, letter);
      outcome = letter < 0 ? -1 : scan_letters(source, format, width, to) > 0;
      if (*format == '[') format = find_letter(format + 2 + (format[1] == '^'), ']');
    } else if (!is_plain) {
      __scoopc_unsupported("this conversion in a format");
    }
    count += is_kept && outcome > 0;
  }
  return count == 0 && outcome < 0 ? -1 : count;
}

int vsscanf(const char *text, const char *format, va_list rest) { return scan(&(struct source){text}, format, rest, 0); }
int vfscanf(void *stream, const char *format, va_list rest) {
  __scoopc_require_stream(stream);
  if (!__scoopc_uses(__scoopc_stream) && has_only_integers(format) && (given_back < 0 || is_space(given_back)))
    return given_back = -1, scan_typed_integers(format, rest);
  return scan(&(struct source){0, stream}, format, rest, 0);
}
int vscanf(const char *format, va_list rest) { return vfscanf(stdin, format, rest); }
int scanf(const char *format, ...) { va_list rest; __builtin_va_start(rest); return vfscanf(stdin, format, rest); }
int fscanf(void *stream, const char *format, ...) { va_list rest; __builtin_va_start(rest); return vfscanf(stream, format, rest); }
int sscanf(const char *text, const char *format, ...) { va_list rest; __builtin_va_start(rest); return vsscanf(text, format, rest); }
int __scoopc_plain_sscanf(const char *text, const char *format, ...) {
  va_list rest;
  __builtin_va_start(rest);
  return scan(&(struct source){text}, format, rest, 1);
}
