/* `getopt` and `getopt_long`. As glibc's do, they move the operands behind the options. */

char *optarg;
int optind = 1, opterr = 1, optopt = '?';

/* The rest of a word with several short options. */
static char *further_letters;
/* So many operands have been passed over. They stand right before `optind`. */
static int passed_operands;

/* Takes the word at `optind`, and puts it before the operands that have been passed over. */
static char *take_word(char **words) {
  char *word = words[optind];
  int first = optind - passed_operands;
  if (passed_operands) memmove(words + first + 1, words + first, passed_operands * sizeof *words), words[first] = word;
  optind++;
  return word;
}

static int refuse_option(char **words, const char *letters, const char *problem, const char *option, int length, int result) {
  if (opterr && *letters != ':') fprintf(stderr, "%s: the option '%.*s' %s\n", words[0], length, option, problem);
  return *letters == ':' ? result : '?';
}

/* The option that the text names or abbreviates, unless several do. */
static const struct option *long_option(const struct option *options, const char *text) {
  const struct option *found = 0;
  size_t length = strcspn(text, "="), count = 0;
  for (const struct option *option = options; option->name; option++) {
    if (strncmp(option->name, text, length)) continue;
    if (!option->name[length]) return option;
    found = option;
    count++;
  }
  return count == 1 ? found : 0;
}

static int take_long_option(int count, char **words, const char *letters, const struct option *options, int *index) {
  char *word = take_word(words), *name = word + 1 + (word[1] == '-'), *value = strchr(name, '=');
  const struct option *option = long_option(options, name);
  optopt = option ? option->val : 0;
  if (!option) return refuse_option(words, letters, "is unknown", word, -1, '?');
  if (value && option->has_arg == no_argument) return refuse_option(words, letters, "takes no argument", word, -1, '?');
  if (!value && option->has_arg == required_argument && optind == count) return refuse_option(words, letters, "needs an argument", word, -1, ':');
  optarg = value ? value + 1 : option->has_arg == required_argument ? take_word(words) : 0;
  if (index) *index = option - options;
  return option->flag ? *option->flag = option->val, 0 : option->val;
}

static int take_short_option(int count, char **words, const char *letters) {
  char *letter = further_letters++;
  const char *known = *letter == ':' ? 0 : strchr(letters, *letter);
  _Bool has_argument = known && known[1] == ':';
  if (has_argument && *further_letters) optarg = further_letters;
  if (has_argument || !*further_letters) take_word(words), further_letters = 0;
  if (!known) return optopt = *letter, refuse_option(words, letters, "is unknown", letter, 1, '?');
  if (has_argument && !optarg && known[2] != ':') {
    if (optind == count) return optopt = *letter, refuse_option(words, letters, "needs an argument", letter, 1, ':');
    optarg = take_word(words);
  }
  return *letter;
}

static int next_option(int count, char **words, const char *letters, const struct option *options, int *index, _Bool one_dash_is_long) {
  char order = *letters == '+' || *letters == '-' ? *letters++ : 0;
  if (optind == 0) optind = 1, further_letters = 0;
  if (optind <= passed_operands) passed_operands = 0;
  optarg = 0;
  if (!further_letters) {
    while (optind < count && (words[optind][0] != '-' || !words[optind][1])) {
      if (order == '+') return -1;
      if (order == '-') return optarg = words[optind++], 1;
      optind++, passed_operands++;
    }
    if (optind >= count || (!strcmp(words[optind], "--") && take_word(words))) {
      optind -= passed_operands;
      passed_operands = 0;
      return -1;
    }
    char *word = words[optind];
    _Bool is_long = word[1] == '-' || (one_dash_is_long && (word[2] ? long_option(options, word + 1) || !strchr(letters, word[1]) : !strchr(letters, word[1])));
    if (options && is_long) return take_long_option(count, words, letters, options, index);
    further_letters = word + 1;
  }
  return take_short_option(count, words, letters);
}

int getopt(int count, char *const *words, const char *letters) { return next_option(count, (char **)words, letters, 0, 0, 0); }
int __posix_getopt(int count, char *const *words, const char *letters) {
  char ordered[strlen(letters) + 2];
  return sprintf(ordered, "+%s", letters + (*letters == '+')), getopt(count, words, ordered);
}
int getopt_long(int count, char *const *words, const char *letters, const struct option *options, int *index) {
  return next_option(count, (char **)words, letters, options, index, 0);
}
int getopt_long_only(int count, char *const *words, const char *letters, const struct option *options, int *index) {
  return next_option(count, (char **)words, letters, options, index, 1);
}
