//! An engine that said `unknown` to everything would contradict no other. These tests notice.

use crate::{Task, Verdict};

const PROGRAMS: u64 = 20;

/// What is still open gets more time until the floor is reached, so a slow machine passes too.
fn assert_decides(engine: &str, task: fn(u64, &str) -> Task, kind: &str, floor: usize) {
    let mut open = Vec::from_iter(0..PROGRAMS);
    for seconds in [1, 5, 30] {
        open.retain(|&seed| task(seed, kind).verdict(engine, seconds) == Verdict::Unknown);
        println!("{engine}, {kind}: the seeds {open:?} are open after {seconds} s");
        if PROGRAMS as usize - open.len() >= floor {
            return;
        }
    }
    panic!("{engine} decides fewer than {floor} of {PROGRAMS} programs");
}

#[test]
fn the_search_decides_enough() {
    assert_decides("explicit", Task::c, "assertion", 20);
    assert_decides("explicit", Task::c, "data-race", 20);
    assert_decides("explicit", Task::scoop, "contract", 20);
    assert_decides("explicit", Task::scoop, "deadlock", 20);
}

#[test]
fn predicate_abstraction_decides_enough() {
    assert_decides("cover", Task::c, "assertion", 19);
    assert_decides("cover", Task::c, "data-race", 19);
    assert_decides("cover", Task::scoop, "contract", 18);
}

#[test]
fn trace_abstraction_decides_enough() {
    assert_decides("tar", Task::c, "assertion", 19);
    assert_decides("tar", Task::c, "data-race", 19);
    assert_decides("tar", Task::scoop, "contract", 16);
}
