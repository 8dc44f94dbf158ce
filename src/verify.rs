//! `scoopc check` as one call, for every language.

use crate::load::load;
use scoopc_engine::Limits;
use scoopc_ir::{Diagnostic, Sources};
use scoopc_load::Failure;
use scoopc_load::Request;
use scoopc_report::Report;
use std::path::PathBuf;

/// Reads the inputs, picks the engines, and gives the report that `scoopc check` prints.
///
/// `sources` receives the texts that diagnostics and traces refer to.
///
/// ```
/// use scoopc::{Kind, Limits, Request, Sources, Verdict};
///
/// let inputs = ["examples/c/transfer.c".into()];
/// let report = scoopc::verify(&inputs, &Request::default(), &Limits::default(), &mut Sources::new()).unwrap();
/// assert_eq!((report.verdict, report.kind), (Verdict::Violated, Some(Kind::Deadlock)));
/// println!("{report}");
/// ```
///
/// A request has the other options of the command too, such as formulas and the engine:
///
/// ```
/// # use scoopc::{Limits, Request, Sources, Verdict};
/// let request = Request { ltl: Some("G {modified <= 1}".into()), initial: Some("invalid=3".into()), ..Request::default() };
/// let inputs = ["examples/nets/cache.spec".into()];
/// let report = scoopc::verify(&inputs, &request, &Limits::default(), &mut Sources::new()).unwrap();
/// assert_eq!(report.verdict, Verdict::Safe);
/// ```
pub fn verify(
    inputs: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Report, Vec<Diagnostic>> {
    match load(inputs, request, limits, sources).and_then(|problem| problem.check(limits)) {
        Ok(report) => Ok(report),
        Err(Failure::Stopped(reason)) => Ok(Report::unknown(reason)),
        Err(Failure::Refused(diagnostics)) => Err(diagnostics),
    }
}
