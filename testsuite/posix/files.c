// native:
// check: => safe
// says: These paths stay as they are
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define SHOW(call) (errno = 0, show(#call, (long)(call)))
void show(const char *call, long result) { printf("%s = %ld, %d\n", call, result, result < 0 ? errno : 0); }
int main(void) {
  char text[32] = "", *line = 0;
  size_t size = 0;
  struct stat status;
  struct dirent **items;
  int number;
  double real;
  SHOW(open("made/none", O_WRONLY | O_CREAT, 0644));
  SHOW(mkdir("made", 0755));
  FILE *stream = fopen("made/./a", "w+");
  SHOW(fprintf(stream, "%d %.2f word\nsecond\n", 12, 2.5));
  SHOW((stat("made/a", &status), status.st_size));
  SHOW(ftell(stream));
  rewind(stream);
  SHOW(fscanf(stream, "%d %lf %3s%*[^\n] ", &number, &real, text));
  printf("%d %g %s\n", number, real, text);
  SHOW(getline(&line, &size, stream));
  SHOW(fgetc(stream) + 10 * feof(stream));
  SHOW(fseek(stream, -3, SEEK_END) + ungetc('!', stream) + fread(text, 1, 9, stream));
  SHOW(fclose(stream));
  SHOW(rename("made/a", "made/../made/b"));
  int file = open("made/b", O_RDWR | O_APPEND);
  SHOW(write(file, "end", 3) + lseek(file, 0, SEEK_CUR));
  SHOW(pread(dup(file), text, 4, 20));
  SHOW(((char *)mmap(0, 10, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0))[1]);
  SHOW(open("made/b", O_CREAT | O_EXCL, 0644));
  SHOW(scandir("made", &items, 0, alphasort));
  puts(items[2]->d_name);
  SHOW(rmdir("made"));
  SHOW(unlink("made/b") + rmdir("made") + access("made", F_OK));
  SHOW(close(file) + close(file));
}
