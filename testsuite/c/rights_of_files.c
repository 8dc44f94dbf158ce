// check: -D RIGHTS=0600 => safe
// check: -D RIGHTS=0400 => unknown
// says: rights of a file
#include <assert.h>
#include <fcntl.h>
#include <unistd.h>
int main(void) {
  close(open("/tmp/notes", O_CREAT | O_WRONLY, RIGHTS));
  assert(open("/tmp/notes", O_WRONLY) >= 0);
}
