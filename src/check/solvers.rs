//! The search of a SCOOP program's states, with the symbolic engines beside it where inputs keep it
//! from a proof.

use crate::portfolio::{self, Entrant};
use crate::threads::Proof;
use crate::{CheckOptions, Limits, Program, Report, Runtime, Verdict, cover, tar};
use scoopc_ir::Action;
use std::time::Duration;

/// Most inputs are sliced away or have few values, and then the search is the better engine.
const HEAD_START: Duration = Duration::from_secs(2);

/// As [`check`](super::check) for SCOOP, with the certificate if a symbolic engine has proved it.
pub fn check_with_solvers(
    program: &Program,
    options: &CheckOptions,
    limits: &Limits,
) -> (Report, Option<Proof>) {
    let mut actions = program
        .procs
        .values()
        .flat_map(|proc| proc.edges())
        .map(|it| &it.1.action);
    let suits = options.formulas.is_empty()
        && options.max_depth.is_none()
        && !options.runtimes.contains(&Runtime::Bag)
        && options.kinds.iter().any(|&kind| cover::can_prove(kind))
        && actions.any(|action| matches!(action, Action::Havoc(Some(_), _)));
    let mut entrants = vec![Entrant::new(Duration::ZERO, |limits| {
        Ok((super::check(program, options, limits), None))
    })];
    if suits {
        let (kinds, runtimes) = (&options.kinds, &options.runtimes);
        entrants.push(Entrant::new(HEAD_START, |limits| {
            let settings = cover::Options {
                runtimes: runtimes.clone(),
                reduces: options.fuses,
                ..cover::Options::new(kinds.clone())
            };
            cover::check(program, &settings, limits)
                .map(|(report, proof)| (report, proof.map(Proof::Abstraction)))
        }));
        entrants.push(Entrant::new(HEAD_START, |limits| {
            let settings = tar::Options {
                runtimes: runtimes.clone(),
                fuses: options.fuses,
                ..tar::Options::new(kinds.clone())
            };
            tar::check(program, &settings, limits)
                .map(|(report, proof)| (report, proof.map(Proof::Traces)))
        }));
    }
    let (report, proof) = portfolio::run(entrants, &options.kinds, options.jobs, limits)
        .unwrap_or_else(|faults| (Report::refusing(&faults), None));
    let is_safe = report.verdict == Verdict::Safe;
    (report, proof.filter(|_| is_safe))
}
