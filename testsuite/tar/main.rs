//! Trace abstraction against the other engines, and as a user meets it.
//!
//! `SCOOPC_SEEDS=FIRST..LAST` runs other seeds.

mod agreement;
mod arrays;
mod commands;
mod outcomes;
#[path = "../cover/problems.rs"]
mod problems;
#[path = "../cover/random_c.rs"]
mod random_c;
#[path = "../cover/random_scoop.rs"]
mod random_scoop;
#[path = "../support.rs"]
mod support;
