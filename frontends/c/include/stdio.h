#pragma once
#include <stdarg.h>
#include <sys/types.h>
typedef struct __stream FILE;
extern FILE *stdin, *stdout, *stderr;
#define EOF (-1)
#define BUFSIZ 8192
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
int printf(const char *, ...), fprintf(FILE *, const char *, ...);
int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
int vprintf(const char *, va_list), vfprintf(FILE *, const char *, va_list);
int vsprintf(char *, const char *, va_list), vsnprintf(char *, size_t, const char *, va_list);
int puts(const char *), fputs(const char *, FILE *), putchar(int), putc(int, FILE *), fputc(int, FILE *);
int fflush(FILE *), setvbuf(FILE *, char *, int, size_t);
void perror(const char *), setbuf(FILE *, char *);
int getchar(void), scanf(const char *, ...), sscanf(const char *, const char *, ...);
int getc(FILE *), fgetc(FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
FILE *fopen(const char *, const char *);
char *fgets(char *, int, FILE *);
