/* `fnmatch`. */

static int folded(int letter, int flags) { return flags & FNM_CASEFOLD && letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; }

/* Takes the next letter of the pattern, which may be escaped. */
static int take_literal(const unsigned char **pattern, int flags) {
  if (**pattern == '\\' && !(flags & FNM_NOESCAPE)) ++*pattern;
  return **pattern ? folded(*(*pattern)++, flags) : -1;
}

/* The end of the set that starts after a `[`, or null if it has none. */
static const unsigned char *match_set(const unsigned char *set, int letter, int flags, _Bool *matches) {
  _Bool is_negated = *set == '!' || *set == '^';
  const unsigned char *first = set += is_negated;
  for (*matches = is_negated; *set && (set == first || *set != ']');) {
    if (*set == '[' && set[1] && strchr(":.=", set[1])) __scoopc_unsupported("a class of characters in a pattern");
    int low = take_literal(&set, flags), high = low;
    if (*set == '-' && set[1] && set[1] != ']') set++, high = take_literal(&set, flags);
    if (low <= letter && letter <= high) *matches = !is_negated;
  }
  return *set ? set + 1 : 0;
}

static _Bool matches_from(const unsigned char *pattern, const unsigned char *name, const unsigned char *start, int flags) {
  for (; *pattern; name++) {
    _Bool is_hidden = *name == '.' && flags & FNM_PERIOD && (name == start || (flags & FNM_PATHNAME && name[-1] == '/'));
    _Bool is_wild = *name && !is_hidden && !(*name == '/' && flags & FNM_PATHNAME), matches = 1;
    if (*pattern == '*') {
      if (!is_hidden && matches_from(pattern + 1, name, start, flags)) return 1;
      if (!is_wild) return 0;
      continue;
    }
    const unsigned char *next = *pattern == '?' ? pattern + 1 : *pattern == '[' ? match_set(pattern + 1, folded(*name, flags), flags, &matches) : 0;
    if (next ? !is_wild || !matches : take_literal(&pattern, flags) != folded(*name, flags)) return 0;
    if (next) pattern = next;
  }
  return !*name || (*name == '/' && flags & FNM_LEADING_DIR);
}

int fnmatch(const char *pattern, const char *name, int flags) {
  if (flags & FNM_EXTMATCH) __scoopc_unsupported("an extended pattern");
  return matches_from((const void *)pattern, (const void *)name, (const void *)name, flags) ? 0 : FNM_NOMATCH;
}
