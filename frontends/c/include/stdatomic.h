#pragma once
#include <stddef.h>
#include <stdint.h>
typedef enum {
  memory_order_relaxed, memory_order_consume, memory_order_acquire,
  memory_order_release, memory_order_acq_rel, memory_order_seq_cst
} memory_order;

typedef _Atomic _Bool atomic_bool;
typedef _Atomic char atomic_char;
typedef _Atomic signed char atomic_schar, atomic_int_least8_t, atomic_int_fast8_t;
typedef _Atomic unsigned char atomic_uchar, atomic_uint_least8_t, atomic_uint_fast8_t;
typedef _Atomic short atomic_short, atomic_int_least16_t;
typedef _Atomic unsigned short atomic_ushort, atomic_uint_least16_t;
typedef _Atomic int atomic_int, atomic_int_least32_t;
typedef _Atomic unsigned atomic_uint, atomic_uint_least32_t;
typedef _Atomic long atomic_long;
typedef _Atomic unsigned long atomic_ulong;
typedef _Atomic long long atomic_llong;
typedef _Atomic unsigned long long atomic_ullong;
typedef _Atomic intptr_t atomic_intptr_t, atomic_ptrdiff_t, atomic_int_fast16_t, atomic_int_fast32_t;
typedef _Atomic size_t atomic_uintptr_t, atomic_size_t, atomic_uint_fast16_t, atomic_uint_fast32_t;
typedef _Atomic int64_t atomic_intmax_t, atomic_int_least64_t, atomic_int_fast64_t;
typedef _Atomic uint64_t atomic_uintmax_t, atomic_uint_least64_t, atomic_uint_fast64_t;
typedef struct { _Bool __is_set; } atomic_flag;

#define ATOMIC_FLAG_INIT {0}
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_BOOL_LOCK_FREE 2
#define ATOMIC_INT_LOCK_FREE 2
#define ATOMIC_LONG_LOCK_FREE 2
#define ATOMIC_POINTER_LOCK_FREE 2
#define kill_dependency(value) (value)
#define atomic_init(object, value) ((void)(*(__typeof__(((void)0, *(object))) *)(object) = (value)))
#define atomic_is_lock_free(object) 1
#define atomic_thread_fence __atomic_thread_fence
#define atomic_signal_fence __atomic_signal_fence

#define atomic_load_explicit __atomic_load_n
#define atomic_store_explicit __atomic_store_n
#define atomic_exchange_explicit __atomic_exchange_n
#define atomic_fetch_add_explicit __atomic_fetch_add_elements
#define atomic_fetch_sub_explicit __atomic_fetch_sub_elements
#define atomic_fetch_and_explicit __atomic_fetch_and
#define atomic_fetch_or_explicit __atomic_fetch_or
#define atomic_fetch_xor_explicit __atomic_fetch_xor
#define atomic_flag_test_and_set_explicit __atomic_test_and_set
#define atomic_flag_clear_explicit __atomic_clear
#define atomic_compare_exchange_strong_explicit(object, expected, value, success, failure) \
  __atomic_compare_exchange_n(object, expected, value, 0, success, failure)
#define atomic_compare_exchange_weak_explicit(object, expected, value, success, failure) \
  __atomic_compare_exchange_n(object, expected, value, 1, success, failure)

#define atomic_load(object) __atomic_load_n(object, __ATOMIC_SEQ_CST)
#define atomic_store(object, value) __atomic_store_n(object, value, __ATOMIC_SEQ_CST)
#define atomic_exchange(object, value) __atomic_exchange_n(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_add(object, value) __atomic_fetch_add_elements(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_sub(object, value) __atomic_fetch_sub_elements(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_and(object, value) __atomic_fetch_and(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_or(object, value) __atomic_fetch_or(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_xor(object, value) __atomic_fetch_xor(object, value, __ATOMIC_SEQ_CST)
#define atomic_flag_test_and_set(flag) __atomic_test_and_set(flag, __ATOMIC_SEQ_CST)
#define atomic_flag_clear(flag) __atomic_clear(flag, __ATOMIC_SEQ_CST)
#define atomic_compare_exchange_strong(object, expected, value) \
  __atomic_compare_exchange_n(object, expected, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define atomic_compare_exchange_weak(object, expected, value) \
  __atomic_compare_exchange_n(object, expected, value, 1, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
