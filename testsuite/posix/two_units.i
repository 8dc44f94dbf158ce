int common[8];
int last(void) { return common[7]; }
int replaced(void) { return 2; }
static int hidden(void) { return 3; }
int exported(void) __attribute__((alias("hidden")));
