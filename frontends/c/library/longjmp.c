/* In glibc these are one function. The compiler does the work. */

void longjmp(void *buffer, int value) { __scoopc_jump(buffer, value); }
void _longjmp(void *buffer, int value) { __scoopc_jump(buffer, value); }
void siglongjmp(void *buffer, int value) { __scoopc_jump(buffer, value); }
void __longjmp_chk(void *buffer, int value) { __scoopc_jump(buffer, value); }
