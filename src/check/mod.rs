//! `check`: from a program and its properties to a verdict.

mod coverage;
mod formula;
mod safety;
mod solvers;
mod temporal;

pub use formula::Formula;
pub use solvers::check_with_solvers;

use crate::limits::Grace;
use crate::{Evidence, Limits, Report, Search, Verdict};
use scoopc_ir::{Kind, Program, Runtime};
use scoopc_machine::{Machine, Steps, System};
use scoopc_search::{Limit, Reduce, Statistics};
use scoopc_simplify::{Keep, simplify};
use std::borrow::Cow;

pub struct CheckOptions {
    /// The kinds of violation to look for, besides those of the formulas.
    pub kinds: Vec<Kind>,
    /// The program is safe only if it is under each of these.
    pub runtimes: Vec<Runtime>,
    /// The program must have been loaded with their [probes](Formula::probes).
    pub formulas: Vec<Formula>,
    /// The formulas speak only of weakly fair runs.
    pub fair: bool,
    /// Slice the program and fuse its steps.
    pub fuses: bool,
    pub reduce: Reduce,
    /// Make random runs besides the exhaustive search.
    pub hunts: bool,
    pub max_depth: Option<u64>,
    pub jobs: usize,
    /// Leave the last searches' memory to the end of the process: freeing it can take seconds.
    pub leaks: bool,
}

impl CheckOptions {
    /// The default.
    pub const KINDS: [Kind; 4] = [
        Kind::Deadlock,
        Kind::Contract,
        Kind::VoidCall,
        Kind::Exception,
    ];
}

impl Default for CheckOptions {
    fn default() -> CheckOptions {
        CheckOptions {
            kinds: CheckOptions::KINDS.into(),
            runtimes: vec![Runtime::Rq, Runtime::Qoq],
            formulas: Vec::new(),
            fair: false,
            fuses: true,
            reduce: Reduce::WhenItPays,
            hunts: true,
            max_depth: None,
            leaks: false,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

/// How one search has ended.
enum Conclusion {
    /// With the witness of a formula, if it has one.
    Holds(Option<Evidence>),
    /// Only a false CTL formula can be without evidence.
    Fails(Option<Evidence>),
    Open(Limit),
    /// Another search has found a violation first.
    Abandoned,
}

struct Searched {
    runtime: Runtime,
    kinds: Vec<Kind>,
    statistics: Statistics,
    conclusion: Conclusion,
}

pub fn check(program: &Program, options: &CheckOptions, limits: &Limits) -> Report {
    if program.address_bytes.is_some() {
        let answer = match options.formulas[..] {
            [] => crate::threads::check(program, &options.into(), limits),
            _ => Err(crate::input::error("formulas do not apply to threads")),
        };
        return answer.map_or_else(|faults| Report::refusing(&faults), |it| it.0);
    }
    let mut searched = Vec::new();
    let mut unreached = Vec::new();
    if !options.kinds.is_empty() {
        let mut unobserved = Cow::Borrowed(program);
        if !program.probes.is_empty() {
            unobserved.to_mut().probes.clear();
        }
        let sliced = for_search(&unobserved, options.fuses);
        let steps = if options.fuses {
            Steps::FusedWithoutRetries
        } else {
            Steps::Single
        };
        let system = |&runtime| System::new(Machine::new(&sliced, runtime, &options.kinds), steps);
        let systems: Vec<System> = options.runtimes.iter().map(system).collect();
        searched = safety::search(&systems, options, limits);
        unreached = coverage::unreached(program, &systems);
        if searched
            .iter()
            .any(|search| matches!(search.conclusion, Conclusion::Fails(_)))
        {
            return report(&unobserved, searched, limits);
        }
    }
    if !options.formulas.is_empty() {
        searched.extend(temporal::search(program, options, limits));
    }
    let report = report(program, searched, limits);
    Report {
        unreached: if report.verdict == Verdict::Safe {
            unreached
        } else {
            Vec::new()
        },
        ..report
    }
}

pub(crate) fn for_search(program: &Program, slices: bool) -> Cow<'_, Program> {
    if slices {
        Cow::Owned(simplify(program, Keep::Verdict))
    } else {
        Cow::Borrowed(program)
    }
}

/// Replays the evidence. A violation that does not replay is not reported as one.
fn report(program: &Program, searched: Vec<Searched>, limits: &Limits) -> Report {
    let (mut searches, mut open) = (Vec::new(), None);
    let mut shown: Option<(Verdict, _, _, _, _)> = None;
    for Searched {
        runtime,
        kinds,
        statistics,
        conclusion,
    } in searched
    {
        let (mut verdict, evidence) = match conclusion {
            Conclusion::Holds(witness) => (Verdict::Safe, witness),
            Conclusion::Fails(evidence) => (Verdict::Violated, evidence),
            Conclusion::Abandoned => (Verdict::Unknown, None),
            Conclusion::Open(limit) => {
                open.get_or_insert(limit);
                (Verdict::Unknown, None)
            }
        };
        match evidence
            .as_ref()
            .map(|evidence| evidence.replay(program, &mut Grace(limits)))
            .transpose()
        {
            Ok(replayed)
                if (replayed.is_some() || verdict == Verdict::Violated)
                    && shown.as_ref().is_none_or(|(worst, ..)| verdict > *worst) =>
            {
                let kind = replayed
                    .as_ref()
                    .and_then(|replayed| replayed.kind)
                    .or(kinds.first().copied());
                shown = Some((verdict, runtime, kind, replayed, evidence));
            }
            Ok(_) => {}
            Err(cause) => {
                open = Some(Limit::Gap(
                    format!("a run found under {runtime} could not be replayed: {cause}").into(),
                ));
                verdict = Verdict::Unknown;
            }
        }
        searches.push(Search {
            runtime,
            kinds,
            verdict,
            statistics,
        });
    }
    let mut report = Report::of(searches);
    if let Some((verdict, runtime, kind, replayed, evidence)) =
        shown.filter(|shown| shown.0 == report.verdict)
    {
        let trace = replayed.map(|replayed| replayed.trace).unwrap_or_default();
        (report.trace, report.loop_start, report.waits) =
            (trace.steps, trace.loop_start, trace.waits);
        (report.kind, report.runtime) = kind
            .zip(Some(runtime))
            .filter(|_| verdict == Verdict::Violated)
            .unzip();
        report.evidence = evidence;
    }
    match open.filter(|_| report.verdict == Verdict::Unknown) {
        Some(limit) => report.cut_short(program, &limit, limits),
        None => report,
    }
}

impl Report {
    /// Adds why the verdict is unknown, and what to try next.
    pub(crate) fn cut_short(self, program: &Program, limit: &Limit, limits: &Limits) -> Report {
        let advice = match limit {
            Limit::Time | Limit::Interrupted => "Allow more time",
            Limit::Memory => "Allow more memory",
            Limit::Depth => "Allow more depth",
            Limit::Gap(_) => {
                "For a full answer, keep the program from reaching or depending on that"
            }
        };
        let is_size =
            |constant: &&scoopc_ir::Constant| constant.value > 1 && !matches!(limit, Limit::Gap(_));
        let sizes = program.constants.iter().filter(is_size);
        let constants = sizes
            .map(|constant| format!("{}={}", constant.name, constant.value))
            .collect();
        Report {
            reason: Some(limits.explain(limit)),
            advice: Some(advice),
            constants,
            ..self
        }
    }
}
