// native: -- one -vn 3 --size=4 two --qui -x --size 5 -- -v
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
int main(int count, char **words) {
  static const struct option options[] = {{"size", required_argument, 0, 's'}, {"quiet", no_argument, 0, 'q'}, {0}};
  opterr = 0;
  for (int letter; (letter = getopt_long(count, words, "vn:", options, 0)) != -1;) printf("%c %s\n", letter, optarg ? optarg : "");
  while (optind < count) puts(words[optind++]);

  char text[80], word[8];
  for (time_t time = -86401; time < 5000000000; time += 951782400 / 2) {
    struct tm date;
    strftime(text, sizeof text, "%c|%F %j %u %r", gmtime_r(&time, &date));
    printf("%s %d\n", text, timegm(&date) == time);
  }
  int a, b, taken;
  float real;
  int found = sscanf(" -0x1f,017 1.5e2abc-d", "%i,%o %f%[a-c]%n", &a, &b, &real, word, &taken);
  printf("%d %d %d %g %s %d %d\n", found, a, b, real, word, taken, sscanf("", "%d", &a));
  printf("%.17g %.17g %.17g %g\n", strtod("0.1", 0), atof("-12.5e-3x"), fmod(1e10, 0.3), rint(2.5) + log2(8) + ldexp(3, 4));
  strcpy(text, "/a/b//");
  printf("%s %s %d %d\n", dirname(text), strerror(ETIMEDOUT), isdigit(text[0]), isspace(text[0] - 38));
  setenv("SCOOPC_TEST", "value", 1);
  char *made, *rest = getenv("SCOOPC_TEST");
  asprintf(&made, "%s,%s", rest, strcasestr(rest, "LU"));
  for (rest = made; rest;) puts(strsep(&rest, ","));
}
