//! Threaded C against its naive twins: the system's compiler, and the search without reductions.

mod axioms;
mod commands;
mod concurrent;
mod misuse;
mod monitors;
mod projects;
mod sequential;
mod sole_run;
mod summaries;
#[path = "../support.rs"]
mod support;
mod tiers;
mod weak;

use std::process::Command;

/// What the folder's `random.c` prints when `cc` has compiled it.
fn native(scratch: &support::Scratch) -> String {
    let (source, binary) = (scratch.path("random.c"), scratch.path("random"));
    let mut cc = Command::new("cc");
    cc.args(["-w", "-fsigned-char", "-pthread", "-o"])
        .args([&binary, &source])
        .arg("-lm");
    assert!(
        cc.status().unwrap().success(),
        "{}",
        scratch.read("random.c")
    );
    String::from_utf8(Command::new(binary).output().unwrap().stdout).unwrap()
}
