//! `check` for threads: the cheap analyses first, and then the engines side by side.

use super::explicit;
use crate::cover::{self, Predicates};
use crate::portfolio::{self, Entrant};
use crate::{CheckOptions, Diagnostic, Kind, Limits, Program, Report, Verdict, tar};
use scoopc_ir::Caveat;
use scoopc_search::Reduce;
use scoopc_threads::Specialised;
use std::time::Duration;

/// All that can be asked of threads.
pub const KINDS: [Kind; 5] = [
    Kind::Deadlock,
    Kind::Assertion,
    Kind::DataRace,
    Kind::Memory,
    Kind::Overflow,
];
/// The search of states goes alone for this long, so that small programs need no solver.
const HEAD_START: Duration = Duration::from_millis(150);
/// With more threads that are started in loops, trace abstraction leaves a program to the others.
const MAX_INSTANCES: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Auto,
    /// The thread-modular analysis, and the search of states.
    Explicit,
    Cover,
    Tar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum MemoryModel {
    /// Sequential consistency, whatever order an atomic access asks for
    Sc,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub kinds: Vec<Kind>,
    pub engine: Engine,
    pub memory_model: Option<MemoryModel>,
    pub predicates: Option<Predicates>,
    pub strategy: tar::Strategy,
    /// As in [`CheckOptions`].
    pub fuses: bool,
    pub reduce: Reduce,
    pub hunts: bool,
    pub max_depth: Option<u64>,
    pub jobs: usize,
    pub leaks: bool,
}

impl From<&CheckOptions> for Options {
    /// SCOOP's default kinds stand for those of threads.
    fn from(options: &CheckOptions) -> Options {
        let CheckOptions {
            fuses,
            reduce,
            hunts,
            max_depth,
            jobs,
            leaks,
            ..
        } = *options;
        let kinds = if options.kinds == CheckOptions::KINDS {
            KINDS.into()
        } else {
            options.kinds.clone()
        };
        Options {
            kinds,
            engine: Engine::Auto,
            memory_model: None,
            predicates: None,
            strategy: tar::Strategy::default(),
            fuses,
            reduce,
            hunts,
            max_depth,
            jobs,
            leaks,
        }
    }
}

impl Default for Options {
    fn default() -> Options {
        Options::from(&CheckOptions::default())
    }
}

/// What a symbolic engine gives with its `safe`.
pub enum Proof {
    Abstraction(cover::Certificate),
    Traces(tar::Certificate),
}

/// Takes the program as it was compiled. An error is a fault in the options.
pub fn check(
    program: &Program,
    options: &Options,
    limits: &Limits,
) -> Result<(Report, Option<Proof>), Vec<Diagnostic>> {
    if let Some(kind) = options.kinds.iter().find(|kind| !KINDS.contains(kind)) {
        return Err(crate::input::error(format!(
            "`{kind}` is no property of threads"
        )));
    }
    let specialised = (options.fuses && matches!(options.engine, Engine::Auto | Engine::Explicit))
        .then(|| Specialised::of(program));
    let is_plain = |kind: &Kind| specialised.as_ref().is_some_and(|it| it.proves(*kind));
    let (plain, open): (Vec<Kind>, Vec<Kind>) =
        options.kinds.iter().partition(|kind| is_plain(kind));
    let (mut report, proof) = if open.is_empty() {
        (
            Report {
                verdict: Verdict::Safe,
                engine: "modular",
                ..Report::of(Vec::new())
            },
            None,
        )
    } else {
        portfolio::run(
            entrants(program, specialised.as_ref(), &open, options),
            &open,
            options.jobs,
            limits,
        )?
    };
    report.proved.extend(plain);
    report.proved.sort_unstable();
    Ok((
        qualify(report, program, &options.kinds, options.memory_model),
        proof,
    ))
}

fn entrants<'a>(
    program: &'a Program,
    specialised: Option<&'a Specialised>,
    kinds: &'a [Kind],
    options: &'a Options,
) -> Vec<Entrant<'a, Proof>> {
    let is_auto = options.engine == Engine::Auto
        && options.max_depth.is_none()
        && kinds.iter().any(|&kind| cover::can_prove(kind));
    let delay = if is_auto { HEAD_START } else { Duration::ZERO };
    let mut entrants = Vec::new();
    if matches!(options.engine, Engine::Auto | Engine::Explicit) {
        entrants.push(Entrant::new(Duration::ZERO, move |limits| {
            Ok((
                explicit::check(program, specialised, kinds, options, limits),
                None,
            ))
        }));
    }
    if is_auto || options.engine == Engine::Cover {
        entrants.push(Entrant::new(delay, move |limits| {
            let settings = cover::Options {
                predicates: options.predicates.clone(),
                reduces: options.fuses,
                ..cover::Options::new(kinds.to_vec())
            };
            let (report, certificate) = cover::check_unqualified(program, &settings, limits)?;
            Ok((report, certificate.map(Proof::Abstraction)))
        }));
    }
    if is_auto || options.engine == Engine::Tar {
        entrants.push(Entrant::new(delay, move |limits| {
            let mut strategy = options.strategy.clone();
            if is_auto {
                strategy.max_instances = MAX_INSTANCES;
            }
            let settings = tar::Options {
                fuses: options.fuses,
                strategy,
                ..tar::Options::new(kinds.to_vec())
            };
            let (report, certificate) = tar::check_unqualified(program, &settings, limits)?;
            Ok((report, certificate.map(Proof::Traces)))
        }));
    }
    entrants
}

/// Says what a proof assumes, and withdraws it if the user has not agreed to that.
pub fn qualify(
    mut report: Report,
    program: &Program,
    kinds: &[Kind],
    model: Option<MemoryModel>,
) -> Report {
    if report.proved.is_empty() || report.verdict == Verdict::Violated {
        return report;
    }
    let checks_races = kinds.contains(&Kind::DataRace);
    for &(caveat, span) in &program.caveats {
        let position = program.position(span);
        let (reason, advice) = match caveat {
            Caveat::WeakOrder if model.is_some() || !checks_races => continue,
            Caveat::WeakOrder => (
                format!(
                    "{position} asks for a weak memory order, and only sequential consistency was checked"
                ),
                "To accept a proof under sequential consistency, add `--memory-model sc`",
            ),
            Caveat::CommandLine => (
                format!(
                    "{position} reads the program's arguments, and only a run without any was checked"
                ),
                "Give the arguments after `--`, or end the command with `--` for none",
            ),
        };
        report.proved.clear();
        if report.verdict == Verdict::Safe {
            (report.verdict, report.reason, report.advice) =
                (Verdict::Unknown, Some(reason), Some(advice));
        }
    }
    let unchecked = [Kind::Assertion, Kind::Memory, Kind::Overflow]
        .into_iter()
        .filter(|kind| !kinds.contains(kind));
    let unchecked: Vec<&str> = unchecked.map(Kind::name).collect();
    report.assumptions.extend(
        (model.is_some() || !checks_races).then(|| "Memory is sequentially consistent.".to_owned()),
    );
    report.assumptions.extend((!unchecked.is_empty()).then(|| {
        format!(
            "A run ends at a violation of a kind that is not checked: {}.",
            unchecked.join(", ")
        )
    }));
    report
}
