//! Threaded C against its naive twins: the system's compiler, and the search without reductions.

mod commands;
mod concurrent;
mod sequential;
#[path = "../support.rs"]
mod support;
