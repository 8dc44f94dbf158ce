//! Proofs for any number of threads, by predicate abstraction and coverability.
//!
//! ```
//! use scoopc::{Kind, Limits, LoadOptions, Sources, Verdict, cover};
//!
//! let inputs = ["examples/philosophers".into()];
//! let program = scoopc::load(&inputs, &LoadOptions::default(), &mut Sources::new()).unwrap();
//! let options = cover::Options::new(vec![Kind::Contract, Kind::VoidCall]);
//! let (report, certificate) = cover::check(&program, &options, &Limits::default()).unwrap();
//! assert_eq!(report.verdict, Verdict::Safe);
//! assert!(certificate.unwrap().check(&program, &Limits::default()).is_ok());
//! ```

mod certificate;
mod export;
mod question;
pub(crate) mod replay;
mod summary;

pub(crate) use certificate::has_member;
pub use certificate::{Certificate, CertificateFile};
pub use export::{ExportOptions, export};
pub(crate) use question::Question;
pub use replay::search_briefly;
pub use summary::Summary;
pub(crate) use summary::counted;

use crate::{Diagnostic, Kind, Limits, Program, Report, Runtime, Sources};
use scoopc_flat::Model;
use scoopc_ir::Label;
use scoopc_refine::{Outcome, Refiner};
use scoopc_search::Limit;

/// A file of predicates.
#[derive(Clone, Debug)]
pub struct Predicates {
    file: usize,
    text: String,
}

impl Predicates {
    pub fn new(name: String, text: String, sources: &mut Sources) -> Predicates {
        let file = sources.add(name, text.clone().into());
        Predicates { file, text }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Those that [`can_prove`] denies stay unproved.
    pub kinds: Vec<Kind>,
    /// For SCOOP: the program is safe only if it is under each.
    pub runtimes: Vec<Runtime>,
    pub predicates: Option<Predicates>,
    /// Fuse steps, accelerate loops, and leave out pairs of states that cannot occur.
    pub reduces: bool,
}

impl Options {
    pub fn new(kinds: Vec<Kind>) -> Options {
        Options {
            kinds,
            runtimes: vec![Runtime::Rq, Runtime::Qoq],
            predicates: None,
            reduces: true,
        }
    }

    fn question(&self) -> Question {
        Question::new(&self.kinds, &self.runtimes, self.reduces)
    }
}

pub fn can_prove(kind: Kind) -> bool {
    scoopc_flat::KINDS.contains(&kind)
}

fn refiner(model: Model, options: &Options) -> Result<Refiner, Vec<Diagnostic>> {
    let mut predicates = Vec::new();
    if let Some(Predicates { file, text }) = &options.predicates {
        predicates = scoopc_predicates::parse_predicates(&model, text).map_err(|fault| {
            let label = Label::primary(*file, fault.range);
            vec![
                Diagnostic::error()
                    .with_message(fault.message)
                    .with_label(label),
            ]
        })?;
    }
    let reduces = options.reduces;
    Ok(Refiner::new(
        model,
        &scoopc_refine::Options {
            predicates,
            reduces,
        },
    ))
}

/// Takes the program as it was compiled. There is a certificate if all the kinds that it
/// [can prove](can_prove) are proved. An error is a fault in the options.
pub fn check(
    program: &Program,
    options: &Options,
    limits: &Limits,
) -> Result<(Report, Option<Certificate>), Vec<Diagnostic>> {
    let (report, certificate) = check_unqualified(program, options, limits)?;
    Ok(match program.address_bytes {
        Some(_) => (
            crate::threads::qualify(report, program, &options.kinds, None),
            certificate,
        ),
        None => (report, certificate),
    })
}

/// As [`check`], but without regard to what a proof about threads assumes.
pub(crate) fn check_unqualified(
    program: &Program,
    options: &Options,
    limits: &Limits,
) -> Result<(Report, Option<Certificate>), Vec<Diagnostic>> {
    let question = options.question();
    question.admit("cover", &options.kinds, &options.runtimes)?;
    let mut report = Report {
        engine: "cover",
        ..Report::of(Vec::new())
    };
    let mut refiner = match question.model(program, limits) {
        Ok(model) => refiner(model, options)?,
        Err(limit) => return Ok((report.cut_short(program, &limit, limits), None)),
    };
    let outcome = refiner.decide(limits, &mut |witness| {
        replay::confirm(program, &question, witness, limits)
    });
    report.abstraction = Some(Summary::of(&refiner));
    Ok(match outcome {
        Outcome::Violated(violation) => {
            let Report {
                engine,
                abstraction,
                ..
            } = report;
            (
                Report {
                    engine,
                    abstraction,
                    ..violation
                },
                None,
            )
        }
        Outcome::Unknown(limit, place) => {
            let mut report = report.cut_short(program, &limit, limits);
            if let Some((reason, place)) = report.reason.as_mut().zip(place) {
                *reason += &format!(" ({})", program.position(place));
            }
            if report.constants.is_empty() && !matches!(limit, Limit::Gap(_)) {
                report.advice = Some(
                    "Allow more time or memory, or suggest predicates with `--predicates FILE`",
                );
            }
            (report, None)
        }
        Outcome::Safe(proof) => {
            question.conclude(&mut report, "predicate abstraction", &options.kinds);
            (
                report,
                Some(Certificate::new(question, &refiner.model, proof)),
            )
        }
    })
}
