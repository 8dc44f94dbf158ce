//! The driver: from an input and a query, through the engines, to a report.

use crate::semantics;
use scoopc_engine::{
    Conclusion, Coverage, Engine, Extent, Input, Job, LabelledGraph, Limits, Progress, Query,
    Reason, Replayed, RunEnd, Search, ThreadsInput, Verdict,
};
use scoopc_engine_threads as threads;
use scoopc_ir::Caveat;
use scoopc_ir::net::Places;
use scoopc_ir::{Caps, Kind};
use scoopc_load::Failure;
use scoopc_report::Report;

/// The engines get their turns in the order of the list.
pub fn check(
    input: &Input,
    query: &Query,
    engines: &[Box<dyn Engine>],
    limits: &Limits,
) -> Result<Report, Failure> {
    check_query(input, query).map_err(Failure::refused)?;
    let job = Job {
        input,
        query,
        limits,
        replayer: semantics::confirm,
    };
    let caps = Caps::current();
    let (outcome, engine) = caps.collect(|| scoopc_engine::run_portfolio(engines, job))?;
    let mut report = Report::new(Verdict::Safe, engine, semantics::describe(input));
    let advice = outcome.coverage.advice;
    (report.proved, report.claims) = (outcome.proved, outcome.certificates);
    report.add_coverage(outcome.coverage);
    match outcome.conclusion {
        Conclusion::Finished => show_run(&mut report, outcome.witness),
        Conclusion::Violated(finding) => {
            let (claim, run) = finding.replayed.map(|it| (it.claim, it.run)).unzip();
            report.set_violation(finding.kind, finding.runtime, run);
            report.proved.retain(|&kind| kind != finding.kind);
            report.claims = Vec::from_iter(claim);
        }
        Conclusion::Unknown(reason) => {
            give_up(&mut report, reason, input);
            let for_program = advice_on_size(input, &report, &limits.progress_so_far());
            report.advice = advice.or(for_program).or(report.advice);
            if let Some(Replayed { run, .. }) = outcome.witness
                && let RunEnd::Stopped(reason) = &run.end
            {
                report.set_unknown(reason.clone());
                report.set_trace(run);
            }
        }
    }
    if report.verdict == Verdict::Safe && !query.unknown_properties.is_empty() {
        let names = query.unknown_properties.join("`, `");
        report.set_unknown(Reason::Unsupported(format!(
            "the task asks for `{names}`, which scoopc does not check"
        )));
        report.advice = Some("Choose among its properties with `--property` or `--property-file`");
    }
    if report.verdict != Verdict::Safe {
        report.unreached.clear();
    }
    if let Input::Threads(input) = input {
        require_no_deadlock(&mut report, engines, job)?;
        qualify(&mut report, input, query);
        if report.verdict == Verdict::Safe {
            [report.unreached, report.not_run] =
                threads::unreached(input.program(), &limits.progress_so_far());
        }
        if report.verdict == Verdict::Violated
            && query.properties.is_empty()
            && input.has_weak_orders(query)
        {
            report
                .details
                .remarks
                .extend(threads::repair(input, query, limits));
        }
    } else if let Input::Regions(program) = input {
        if report.verdict == Verdict::Safe {
            report.assumptions.clone_from(&program.assumptions);
        } else {
            report.details.remarks.extend(threads::stubs(program));
        }
        report.assumptions.extend(threads::stubs(program));
    }
    Ok(report.with_caps(&caps))
}

fn has_caveat(input: &Input, wanted: Caveat) -> bool {
    let caveats = input.program().map_or(&[][..], |program| &program.caveats);
    caveats.iter().any(|&(caveat, _)| caveat == wanted)
}

/// Whether the violation is a deadlock that a wait without its deadline may be the cause of.
pub fn may_time_out(input: &Input, report: &Report) -> bool {
    has_caveat(input, Caveat::LateTimeout)
        && report.waits.iter().any(|wait| wait.waits_for.is_empty())
}

/// Withdraws what holds only for a program that never gets stuck, unless that is proved too.
fn require_no_deadlock(
    report: &mut Report,
    engines: &[Box<dyn Engine>],
    job: Job,
) -> Result<(), Failure> {
    let times_out = has_caveat(job.input, Caveat::LateTimeout);
    let hides_leaks =
        has_caveat(job.input, Caveat::Leaks) && job.query.kinds.contains(&Kind::Memory);
    let mut is_withdrawn = may_time_out(job.input, report);
    if report.verdict == Verdict::Safe
        && (times_out || hides_leaks)
        && !report.proved.contains(&Kind::Deadlock)
    {
        let query = &Query {
            kinds: vec![Kind::Deadlock],
            ..job.query.clone()
        };
        let (ending, _) = scoopc_engine::run_portfolio(engines, Job { query, ..job })?;
        is_withdrawn = !matches!(ending.conclusion, Conclusion::Finished);
    }
    if is_withdrawn || times_out && report.verdict != Verdict::Safe {
        report.proved.clear();
    }
    if is_withdrawn {
        (report.kind, report.findings, report.claims) = Default::default();
        if times_out {
            report.set_unknown(Reason::Assumption(
                "a wait may have to time out, and what follows that was not checked".to_owned(),
            ));
            report.advice = Some("Leave out `--assume late-timeouts`");
        } else {
            report.set_unknown(Reason::Unsupported(
                "a run may never end, and only its end would show a leak".to_owned(),
            ));
        }
    }
    Ok(())
}

/// For a program that has run out of time or memory: more of either seldom helps.
fn advice_on_size(input: &Input, report: &Report, progress: &Progress) -> Option<&'static str> {
    let is_too_large = matches!(
        report.cause,
        Some(Reason::Time(_) | Reason::Memory(_) | Reason::Interrupted)
    );
    Some(match input {
        _ if !is_too_large => return None,
        _ if !report.constants.is_empty() => {
            "Check a smaller instance: the work grows exponentially with most sizes, and most bugs show at 2 or 3"
        }
        Input::Threads(_) if progress.is_in_first_run => {
            "Give the program less work, or check a shorter test with `--entry`: not even one run has come to its end"
        }
        Input::Threads(_) if progress.schedules > 1 => {
            "Check a test with two or three threads and a few operations each: the work of a proof grows exponentially with both"
        }
        _ => return None,
    })
}

/// Fails, with a sentence, if the query does not fit the input.
fn check_query(input: &Input, query: &Query) -> Result<(), String> {
    for &kind in &query.kinds {
        let has_formula = query
            .properties
            .iter()
            .any(|property| property.kind() == kind);
        match kind {
            _ if has_formula || input.kinds().contains(&kind) => {}
            Kind::Ltl | Kind::Ctl => {
                return Err(format!(
                    "`--property {kind}` needs a formula: add `--{kind} FORMULA`"
                ));
            }
            Kind::Covered => return Err("`--property covered` is for nets and services".to_owned()),
            _ => {
                let own =
                    Vec::from_iter(input.kinds().iter().map(|kind| format!("`{kind}`"))).join(", ");
                return Err(format!(
                    "this input can be checked for {own}, but not for `{kind}`"
                ));
            }
        }
    }
    let asks_cover = query.kinds.contains(&Kind::Covered);
    match input {
        Input::Net(input) if asks_cover && !input.has_target() => {
            let example = match input.net.places {
                Places::Threads { .. } => "1|2,2",
                Places::Named(_) => "p>=2,q>=1",
            };
            Err(format!(
                "the net has no target: give one, as in `--target '{example}'`"
            ))
        }
        Input::Prs(_) if !asks_cover && !query.points.is_empty() => {
            Err("`--target` is for `--property covered`".to_owned())
        }
        Input::Prs(input) => scoopc_engine_prs::points(&input.prs, &query.points).map(drop),
        Input::Regions(_) if query.runtimes.is_empty() => {
            Err("no run-time model is given".to_owned())
        }
        Input::Graph(_) if query.kinds.is_empty() => Err(
            "there is nothing to check: give `--property deadlock`, `--ltl`, `--ctl` or `--nc`, \
             or count the states with `explore`"
                .to_owned(),
        ),
        _ if query.kinds.is_empty() => Err(
            "scoopc knows none of the properties that are asked for: choose a `--property`"
                .to_owned(),
        ),
        _ => Ok(()),
    }
}

fn show_run(report: &mut Report, replayed: Option<Replayed>) {
    if let Some(Replayed { claim, run, .. }) = replayed {
        report.claims.insert(0, claim);
        report.set_trace(run);
    }
}

fn give_up(report: &mut Report, reason: Reason, input: &Input) {
    if let Some(program) = input.program().filter(|_| reason.is_lack_of_resources()) {
        let sizes = program
            .constants
            .iter()
            .filter(|constant| constant.value > 1);
        report.constants = sizes
            .map(|size| format!("{}={}", size.name, size.value))
            .collect();
    }
    report.set_unknown(reason);
}

/// Says what a proof about threads assumes, and withdraws it if the user has not agreed to that.
fn qualify(report: &mut Report, input: &ThreadsInput, query: &Query) {
    let program = input.program();
    if let Some(obstacle) = threads::obstacle(input, query) {
        report.proved.clear();
        if report.verdict != Verdict::Violated {
            report.claims.clear();
        }
        if report.verdict == Verdict::Safe {
            report.set_unknown(obstacle.reason);
            report.advice = Some(obstacle.advice);
        }
    }
    if !report.proved.is_empty() && report.verdict != Verdict::Violated {
        report.assumptions = threads::assumptions(program, query);
    }
    if report.verdict != Verdict::Safe {
        report
            .assumptions
            .extend(threads::stubs(program).filter(|it| !report.assumptions.contains(it)));
        report.details.remarks.extend(threads::stubs(program));
    }
    if report.verdict == Verdict::Unknown {
        report.details.merge(threads::undefined_functions(program));
    }
}

/// Counts the whole state space. There is a graph if it is asked for and complete.
pub fn explore(
    input: &Input,
    query: &Query,
    extent: Extent,
    limits: &Limits,
) -> Result<(Report, Option<LabelledGraph>), Failure> {
    let caps = Caps::current();
    let exploration = caps.collect(|| semantics::explore(input, query, extent, limits))?;
    let mut report = Report::new(Verdict::Complete, "explicit", semantics::describe(input));
    if let Some(limit) = &exploration.limit {
        give_up(&mut report, limits.reason(limit), input);
    }
    let mut coverage = Coverage::default();
    match input {
        Input::Regions(_) => coverage.searches.push(Search {
            runtime: semantics::runtime(query),
            kinds: Vec::new(),
            verdict: report.verdict,
            statistics: exploration.statistics,
        }),
        _ => coverage.count(exploration.statistics),
    }
    report.add_coverage(coverage);
    Ok((report.with_caps(&caps), exploration.graph))
}
