//! The C library, which is written in C, and the names that it answers to.

use crate::DataModel;

macro_rules! sources {
    ($folder:literal: $($name:literal)*) => {
        concat!($("# 1 \"<", $name, ">\"\n", include_str!(concat!("../library/", $folder, $name))),*)
    };
}

/// What most programs use. It has no directives, so it costs no preprocessor, and it suits a `.i`
/// file from another machine.
pub const CORE: &str = sources!("":
    "threads.c" "attributes.c" "locks.c" "semaphores.c" "c11_threads.c" "stdlib.c" "random.c" "time.c" "numbers.c"
    "string.c" "error_texts.c" "reals.c" "stdio.c" "scan.c" "int128.c" "long_double.c" "longjmp.c"
);

/// The rest. It includes the system's headers, and is preprocessed once a program needs it.
pub const SYSTEM: &str = sources!("system/":
    "headers.h" "tasks.c" "signals.c" "outside_signals.c" "waits.c" "timers.c" "named_semaphores.c" "descriptors.c"
    "channels.c" "files.c" "status.c" "folders.c" "fifos.c" "sockets.c" "socket_data.c" "addresses.c" "poll.c"
    "signalfd.c" "generators.c" "patterns.c"
    "streams.c" "memory_streams.c" "mappings.c" "process.c" "options.c" "errors.c" "calendar.c" "math.c" "text.c"
);

/// Whether [`SYSTEM`] has the word at all.
pub fn system_may_define(name: &str) -> bool {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    SYSTEM.match_indices(name).any(|(at, _)| {
        !SYSTEM[..at].ends_with(is_in_name) && !SYSTEM[at + name.len()..].starts_with(is_in_name)
    })
}

/// The function that a variant stands for, where the two differ in nothing that is modelled.
pub fn plain_name(symbol: &str, model: DataModel) -> &str {
    let prefixes = ["__builtin_", "__isoc99_", "__isoc23_"];
    let name = prefixes
        .iter()
        .find_map(|prefix| symbol.strip_prefix(prefix));
    let name = name.unwrap_or(symbol);
    match name.strip_suffix("64") {
        Some(plain) if model == DataModel::Lp64 || plain.ends_with("open") => plain,
        _ => name,
    }
}

/// The function that has the effect which this enumerator has in an initialiser, if any.
pub fn function_like(enumerator: &str) -> Option<&'static str> {
    match enumerator {
        "PTHREAD_MUTEX_RECURSIVE_NP" | "PTHREAD_MUTEX_ERRORCHECK_NP" | "mtx_recursive" => {
            Some("pthread_mutexattr_settype")
        }
        "PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP" => Some("pthread_rwlockattr_setkind_np"),
        _ => None,
    }
}
