// When a buffer is written, and streams in memory.
// native:
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#define SHOW(call) (errno = 0, show(#call, (long)(call)))
void show(const char *call, long result) { printf("%s = %ld, %d\n", call, result, result < 0 ? errno : 0); }
char lent[256], bytes[5000], *grown;
long written(FILE *stream) {
  struct stat status;
  return fstat(fileno(stream), &status), status.st_size;
}
int main(void) {
  int sizes[] = {3, 300, 4000, 100, 5000, 1};
  memset(bytes, 'a', sizeof bytes);
  bytes[50] = '\n';
  for (int kind = 0; kind < 3; kind++) {
    FILE *stream = tmpfile();
    if (kind) setvbuf(stream, kind == 1 ? lent : 0, kind == 1 ? _IOFBF : _IOLBF, sizeof lent);
    for (int index = 0; index < (kind < 2 ? 6 : 2); index++) {
      fwrite(bytes, 1, sizes[index], stream);
      SHOW(ftell(stream));
      SHOW(written(stream));
    }
    fclose(stream);
  }
  size_t length;
  FILE *stream = open_memstream(&grown, &length);
  fprintf(stream, "%d and", 12), fflush(stream);
  printf("%s %zu\n", grown, length);
  fputs(" more", stream), fclose(stream);
  printf("%s %zu\n", grown, length);
  stream = fmemopen(grown, length, "r");
  SHOW(fscanf(stream, "%zu", &length));
  SHOW(ftell(stream));
  SHOW(fread(bytes, 1, 99, stream));
  fclose(stream);
  stream = fmemopen(grown, 6, "w");
  fputs("abc", stream), fflush(stream), puts(grown);
  fputs("defgh", stream);
  SHOW(fclose(stream));
  puts(grown);
  free(grown);
}
