//! Predicate abstraction against the explicit search, and as a user meets it.
//!
//! `SCOOPC_SEEDS=FIRST..LAST` runs other seeds.

mod commands;
mod counting;
mod deadlocks;
mod problems;
mod random_c;
mod random_scoop;
mod regions;
#[path = "../support.rs"]
mod support;
mod threads;

use problems::{assert_certificate_stands, brief, check_briefly};
use scoopc::ir::net::Net;
use scoopc::symbolic::ExportOptions;
use scoopc::{EngineChoice, Kind, Limits, Problem, Query, Report, Verdict};
use std::time::Duration;

fn is_coverable(net: &Net) -> Option<bool> {
    match scoopc_cover::decide(net, &scoopc_cover::Options::default(), &brief()).0 {
        scoopc_cover::Outcome::Safe(_) => Some(false),
        scoopc_cover::Outcome::Covered(_) => Some(true),
        scoopc_cover::Outcome::Unknown(_) => None,
    }
}

/// How the verdicts of the two engines have fallen.
#[derive(Debug, Default)]
struct Tally {
    safe: usize,
    violated: usize,
    /// The explicit search has a violation that only the exported net shows.
    coverable: usize,
    open: usize,
}

impl Tally {
    /// Holds the abstraction of a program, and its export, to what the explicit search says.
    fn compare(
        &mut self,
        seed: u64,
        source: &str,
        program: &mut Problem,
        query: &Query,
        expected: &Report,
    ) {
        let found = check_briefly(program, query, EngineChoice::Cover);
        let context = format!("seed {seed}\n{source}\nexplicit: {expected}\ncover: {found}");
        let is_fault = |reason: &String| reason.contains("internal error");
        assert!(!found.reason.as_ref().is_some_and(is_fault), "{context}");
        match (expected.verdict, found.verdict) {
            (Verdict::Safe, Verdict::Violated) | (Verdict::Violated, Verdict::Safe) => {
                panic!("{context}")
            }
            (_, Verdict::Safe) => {
                assert_certificate_stands(program, &found, &context);
                self.safe += 1;
            }
            (_, Verdict::Violated) => self.violated += 1,
            (Verdict::Violated, _) => self.coverable += 1,
            _ => self.open += 1,
        }
        if expected.verdict == Verdict::Violated {
            let how = ExportOptions {
                time: Duration::from_millis(200),
                has_transfers: seed.is_multiple_of(2),
                prunes: true,
            };
            program.query = query.clone();
            let net = program.abstraction(how, &Limits::default()).unwrap();
            assert_ne!(is_coverable(&net), Some(false), "{context}");
        }
    }

    fn assert_varied(&self) {
        println!("{self:?}");
        assert!(self.safe > 0 && self.violated > 0, "{self:?}");
    }
}

/// Some seeds abstract the program as it was compiled.
fn query_for_cover(kinds: &[Kind], seed: u64) -> Query {
    Query {
        simplifies: seed % 4 != 3,
        ..problems::query(kinds)
    }
}
