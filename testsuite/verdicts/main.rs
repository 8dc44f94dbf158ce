//! What must hold of the verdicts on random programs, whatever they are.
//!
//! `SCOOPC_SEEDS=FIRST..LAST` runs the metamorphic tests on other seeds.

mod floors;
mod metamorphic;
#[path = "../cover/random_c.rs"]
mod random_c;
#[path = "../cover/random_scoop.rs"]
mod random_scoop;
#[path = "../support.rs"]
mod support;

use fastrand::Rng;
use support::Scratch;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Safe,
    Violated,
    Unknown,
}

/// A program, and the flags that ask something of it.
#[derive(Clone)]
struct Task {
    file: &'static str,
    source: String,
    flags: String,
}

impl Task {
    fn c(seed: u64, kind: &str) -> Task {
        let source = random_c::source(&mut Rng::with_seed(seed));
        Task {
            file: "main.c",
            source: source.replace("WORKERS", "for (int n = 0; n < 2; n++)"),
            flags: format!("--property {kind}"),
        }
    }

    fn scoop(seed: u64, kind: &str) -> Task {
        Task {
            file: "app.e",
            source: random_scoop::source(&mut Rng::with_seed(seed)),
            flags: format!("--root APP.make --property {kind}"),
        }
    }

    fn verdict(&self, engine: &str, seconds: u32) -> Verdict {
        let Task {
            file,
            source,
            flags,
        } = self;
        let line = format!("check %/{file} {flags} --engine {engine} --jobs 1 --timeout {seconds}");
        let ran = Scratch::with(&[(file, source)]).run(&line);
        assert!(
            !ran.stdout.contains("internal error"),
            "{line}\n{source}\n{}",
            ran.stdout
        );
        match ran.status {
            0 => Verdict::Safe,
            1 => Verdict::Violated,
            3 => Verdict::Unknown,
            _ => panic!("{line}\n{source}\n{}", ran.stderr),
        }
    }
}
