#pragma once
typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef short int16_t, int_least16_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef int int32_t, int_least32_t;
typedef unsigned uint32_t, uint_least32_t;
typedef __PTRDIFF_TYPE__ intptr_t, int_fast16_t, int_fast32_t;
typedef __SIZE_TYPE__ uintptr_t, uint_fast16_t, uint_fast32_t;
#ifdef __LP64__
typedef long int64_t;
typedef unsigned long uint64_t;
#define INT64_C(digits) digits##L
#define UINT64_C(digits) digits##UL
#else
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define INT64_C(digits) digits##LL
#define UINT64_C(digits) digits##ULL
#endif
typedef int64_t intmax_t, int_least64_t, int_fast64_t;
typedef uint64_t uintmax_t, uint_least64_t, uint_fast64_t;
#define INT8_C(digits) digits
#define UINT8_C(digits) digits
#define INT16_C(digits) digits
#define UINT16_C(digits) digits
#define INT32_C(digits) digits
#define UINT32_C(digits) digits##U
#define INT8_MAX 127
#define INT8_MIN (-128)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define INT16_MIN (-32768)
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX INT64_C(9223372036854775807)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX UINT64_C(18446744073709551615)
#define INTMAX_MAX INT64_MAX
#define UINTMAX_MAX UINT64_MAX
#define INTPTR_MAX __LONG_MAX__
#define INTPTR_MIN (-INTPTR_MAX - 1)
#define PTRDIFF_MAX INTPTR_MAX
#define UINTPTR_MAX (INTPTR_MAX * 2UL + 1)
#define SIZE_MAX UINTPTR_MAX
