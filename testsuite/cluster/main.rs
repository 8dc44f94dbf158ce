//! Searches over several processes, all on loopback.

#[path = "../support.rs"]
mod support;

mod agreement;
mod failures;
mod keys;
