//! Services and process rewrite systems. `SCOOPC_SEEDS=FIRST..LAST` runs other random systems.

#[path = "../support.rs"]
mod support;

mod commands;
mod generator;
mod language;
mod paper;
mod random;
mod starvation;

use scoopc::engine::PrsInput;
use scoopc::ir::prs::{Prs, RuleIndex, Term};
use scoopc::{EngineChoice, Input, Kind, Limits, Query, Report, Sources};
use std::collections::{BTreeSet, VecDeque};

fn services(text: &str) -> Prs {
    let files = [("test.svc".to_owned(), text.to_owned())];
    let system = scoopc_services::compile(&files, &mut Sources::new()).unwrap();
    scoopc::ir::verify(&system.program).unwrap();
    scoopc_derive::derive(&system.program, &system.labels)
}

fn check(system: &Prs, targets: &[&str]) -> Report {
    let query = Query {
        points: targets.iter().map(|&name| name.to_owned()).collect(),
        jobs: 1,
        ..Query::new(&[targets.first().map_or(Kind::Deadlock, |_| Kind::Covered)])
    };
    let input = Input::Prs(PrsInput {
        prs: system.clone(),
        program: None,
        propositions: Vec::new(),
    });
    scoopc::check(
        &input,
        &query,
        &scoopc::engines(EngineChoice::Auto),
        &Limits::default(),
    )
    .unwrap()
}

/// The naive twin of the engine: the nearest terms, and whether they are all.
fn nearest_terms(system: &Prs, from: &Term, most: usize) -> (BTreeSet<Term>, bool) {
    let rules = RuleIndex::new(system);
    let mut seen = BTreeSet::from([from.clone()]);
    let mut pending = VecDeque::from([from.clone()]);
    while let Some(term) = pending.pop_front() {
        if seen.len() > most || term.depth() > 30 {
            return (seen, false);
        }
        let successors = rules.successors(&term).into_iter().map(|(_, next)| next);
        pending.extend(successors.filter(|next| seen.insert(next.clone())));
    }
    (seen, true)
}
