//! Proofs for a fixed number of threads and any data, by trace abstraction.
//!
//! ```
//! use scoopc::{Kind, Limits, LoadOptions, Sources, Verdict, tar};
//!
//! let inputs = ["examples/traces/sums.c".into()];
//! let program = scoopc::load(&inputs, &LoadOptions::default(), &mut Sources::new()).unwrap();
//! let options = tar::Options::new(vec![Kind::Assertion]);
//! let (report, certificate) = tar::check(&program, &options, &Limits::default()).unwrap();
//! assert_eq!(report.verdict, Verdict::Safe);
//! assert!(certificate.unwrap().check(&program, &Limits::default()).is_ok());
//! ```

mod certificate;
mod summary;

pub use certificate::{Certificate, CertificateFile};
pub use scoopc_tar::{Layer, Options as Strategy, Order};
pub use summary::{Commutation, Summary};

use crate::cover::{Question, replay};
use crate::{Diagnostic, Kind, Limits, Program, Report, Runtime};
use scoopc_refine::limit;
use scoopc_search::{Limit, Monitor};
use scoopc_smt::Interrupt;
use scoopc_tar::{Engine, Outcome};

#[derive(Clone, Debug)]
pub struct Options {
    /// Those that [`crate::cover::can_prove`] denies stay unproved.
    pub kinds: Vec<Kind>,
    /// For SCOOP: the program is safe only if it is under each.
    pub runtimes: Vec<Runtime>,
    /// Fuse steps and merge branches before the proof starts.
    pub fuses: bool,
    pub strategy: Strategy,
}

impl Options {
    pub fn new(kinds: Vec<Kind>) -> Options {
        Options {
            kinds,
            runtimes: vec![Runtime::Rq, Runtime::Qoq],
            fuses: true,
            strategy: Strategy::default(),
        }
    }
}

/// Takes the program as it was compiled. There is a certificate if all the kinds that it can prove
/// are proved. An error is a fault in the options.
pub fn check(
    program: &Program,
    options: &Options,
    limits: &Limits,
) -> Result<(Report, Option<Certificate>), Vec<Diagnostic>> {
    let (mut report, certificate) = check_unqualified(program, options, limits)?;
    if program.address_bytes.is_some() {
        report = crate::threads::qualify(report, program, &options.kinds, None);
    }
    Ok((report, certificate))
}

/// As [`check`], but without regard to what a proof about threads assumes.
pub(crate) fn check_unqualified(
    program: &Program,
    options: &Options,
    limits: &Limits,
) -> Result<(Report, Option<Certificate>), Vec<Diagnostic>> {
    let question = Question::new(&options.kinds, &options.runtimes, options.fuses);
    question.admit("tar", &options.kinds, &options.runtimes)?;
    let (mut report, mut certificate) = (Report::of(Vec::new()), None);
    let mut model = match question.merged_model(program, limits) {
        Ok(model) => model,
        Err(limit) => {
            report.engine = "tar";
            return Ok((report.cut_short(program, &limit, limits), None));
        }
    };
    let (outcome, statistics) = Interrupt::watch(
        || limits.poll().is_err(),
        |interrupt| {
            let mut engine = Engine::new(&options.strategy, interrupt);
            let mut confirm = |witness: &_| replay::confirm(program, &question, witness, limits);
            let outcome = engine.decide(&mut model, &|| _ = limits.poll(), &mut confirm);
            (outcome, engine.statistics)
        },
    );
    let mut summary = Summary::of(program, &model, &statistics);
    match outcome {
        Outcome::Violated(violation) => report = violation,
        Outcome::Undecided(why) => report = report.cut_short(program, &limit(why, limits), limits),
        Outcome::Unknown(mut why, location) => {
            if let Some(span) = location.and_then(|it| model.locations[it].span) {
                why += &format!(" ({})", program.position(span));
            }
            report = report.cut_short(program, &Limit::Gap(why.into()), limits);
        }
        Outcome::Safe(proof) => {
            (summary.predicates, summary.nodes) = (proof.predicates.len(), proof.nodes.len());
            question.conclude(&mut report, "trace abstraction", &options.kinds);
            certificate = Some(Certificate::new(question, &model, proof));
        }
    }
    (report.engine, report.traces) = ("tar", Some(summary));
    Ok((report, certificate))
}
