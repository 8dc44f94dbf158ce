//! The standard headers, which make results independent of the host's C library.

use crate::DataModel;

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../include/", $name)))),*] };
}

/// Names and texts.
pub const HEADERS: &[(&str, &str)] = headers!(
    "alloca.h" "assert.h" "ctype.h" "errno.h" "float.h" "inttypes.h" "limits.h" "malloc.h" "math.h"
    "memory.h" "pthread.h" "sched.h" "semaphore.h" "signal.h" "stdalign.h" "stdarg.h" "stdatomic.h"
    "stdbool.h" "stddef.h" "stdint.h" "stdio.h" "stdlib.h" "stdnoreturn.h" "string.h" "strings.h"
    "sys/time.h" "sys/types.h" "threads.h" "time.h" "unistd.h"
);

/// The macros that stand in for those of the host's compiler, as `NAME=VALUE`.
pub fn predefined_macros(model: DataModel) -> Vec<&'static str> {
    let common = [
        "__scoopc__=1",
        "__GNUC__=12",
        "__GNUC_MINOR__=0",
        "__linux__=1",
        "__unix__=1",
        "__CHAR_BIT__=8",
        "__SIZEOF_INT__=4",
        "__INT_MAX__=2147483647",
        "__ORDER_LITTLE_ENDIAN__=1234",
        "__ORDER_BIG_ENDIAN__=4321",
        "__BYTE_ORDER__=1234",
        "__ATOMIC_RELAXED=0",
        "__ATOMIC_CONSUME=1",
        "__ATOMIC_ACQUIRE=2",
        "__ATOMIC_RELEASE=3",
        "__ATOMIC_ACQ_REL=4",
        "__ATOMIC_SEQ_CST=5",
    ];
    let sized = match model {
        DataModel::Ilp32 => [
            "__ILP32__=1",
            "__i386__=1",
            "__SIZEOF_POINTER__=4",
            "__SIZEOF_LONG__=4",
            "__LONG_MAX__=2147483647L",
            "__SIZE_TYPE__=unsigned",
            "__PTRDIFF_TYPE__=int",
        ],
        DataModel::Lp64 => [
            "__LP64__=1",
            "__x86_64__=1",
            "__SIZEOF_POINTER__=8",
            "__SIZEOF_LONG__=8",
            "__LONG_MAX__=9223372036854775807L",
            "__SIZE_TYPE__=unsigned long",
            "__PTRDIFF_TYPE__=long",
        ],
    };
    [&common[..], &sized].concat()
}
