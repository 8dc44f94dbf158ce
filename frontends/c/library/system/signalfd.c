/* Signals that are read from a descriptor. */

int signalfd(int descriptor, const sigset_t *set, int flags) {
  struct file *file = descriptor < 0 ? new_file(SIGNALS, O_RDWR | flags) : file_of(descriptor);
  if (!file || file->kind != SIGNALS) return file ? FAIL(EINVAL) : -1;
  signal_set wanted = BITS(set) & ~UNBLOCKABLE;
  ATOMICALLY(file->count = wanted);
  await_outside_signals(wanted);
  return descriptor < 0 ? install(file, 0) : descriptor;
}
static ssize_t read_signals(struct file *file, struct signalfd_siginfo *told, size_t size) {
  size_t count = 0;
  int error = size < sizeof *told ? EINVAL : 0;
  while (count < size / sizeof *told && !(error = AWAIT_FILE(pending_signals() & file->count, count ? -1 : deadline_for(file, 0, 1)))) {
    siginfo_t info;
    accept_signal(pending_signals() & file->count, &info);
    END;
    told[count++] = (struct signalfd_siginfo){.ssi_signo = info.si_signo, .ssi_code = info.si_code, .ssi_pid = info.si_pid, .ssi_int = info.si_int};
  }
  return count ? count * sizeof *told : FAIL(error);
}
