//! Single runs of threads: fresh ones, and those that are stored.

use crate::assumptions::rules;
use crate::explicit::{Answer, search};
use scoopc_engine::{
    Claim, Content, Evidence, Finding, Job, Limits, MemoryModel, Query, RELEASE, Reason, Rejection,
    Run, RunEnd, Silent, ThreadsInput,
};
use scoopc_ir::{Counterexample, Kind, Program, Trace};
use scoopc_runner::{Executable, Landmark, Outline, Replayed, Rules, Schedule, Tier};
use scoopc_schedule::{Console, Ending};
use scoopc_search::Limit;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::time::Duration;

/// For so long a run is looked for that an earlier release has stored.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct StoredSchedule {
    /// The one whose compiler the schedule fits.
    release: String,
    schedule: Schedule,
}

impl Content for StoredSchedule {
    const TYPE: &str = "threads-schedule";
}

/// A run as format version 1 has it.
#[derive(Serialize, Deserialize)]
struct StoredEvents {
    kinds: Vec<Kind>,
    run: Counterexample,
}

impl Content for StoredEvents {
    const TYPE: &str = "threads-run";
}

pub(crate) fn claim(schedule: Schedule) -> Claim {
    let release = RELEASE.to_owned();
    Claim::new(&StoredSchedule { release, schedule })
}

/// The schedule of a proof engine's run in the program as it was compiled. Fails with a clause.
pub(crate) fn follow(
    program: &Program,
    kinds: &[Kind],
    run: &Counterexample,
    limits: &Limits,
) -> Result<Schedule, String> {
    let executable = Executable::new(program, Tier::Interpreted)?;
    scoopc_runner::follow(&executable, kinds, run, &mut Silent(limits.clone()))
}

/// The violation that a proof engine's run has in the program as it was compiled, if it has one.
pub fn confirm(
    job: &Job,
    program: &Program,
    kinds: &[Kind],
    run: &Counterexample,
) -> Result<Finding, Reason> {
    let schedule = follow(program, kinds, run, &Silent::with_grace(job.limits).0);
    job.confirm(claim(schedule.map_err(Reason::ReplayFailed)?))
}

/// Runs the program once, with every check on.
pub fn run(
    threads: &ThreadsInput,
    query: &Query,
    seed: u64,
    console: &mut dyn Console,
) -> (Ending, Trace) {
    // The status is the run's own result.
    let kinds = ThreadsInput::KINDS
        .iter()
        .filter(|&&kind| kind != Kind::ExitStatus);
    let rules = Rules {
        reads_older_writes: false,
        ..rules(threads, &query.narrowed_to(kinds.copied().collect()))
    };
    match Executable::new(threads.streamlined(), Tier::Adaptive) {
        Ok(executable) => scoopc_runner::run(&executable, &rules, seed, console),
        Err(clause) => (Ending::Unfinished(clause), Trace::default()),
    }
}

/// Searches for a run that ends as one does whose counts do not fit this compiler.
fn find_again(
    threads: &ThreadsInput,
    query: &Query,
    outline: &Outline,
    limits: &Limits,
) -> Result<Schedule, Rejection> {
    match search(
        threads,
        query,
        &limits.for_at_most(PATIENCE),
        Some(outline),
        &Default::default(),
    )
    .answer
    {
        Answer::Found(schedule) if (schedule.kind == Kind::Deadlock) == outline.is_deadlock() => {
            Ok(schedule)
        }
        Answer::Found(_) => Err(Rejection::Wrong(
            "the program has another violation first".to_owned(),
        )),
        Answer::Proved => Err(Rejection::Wrong("the program has no such run".to_owned())),
        Answer::Open(reason) => Err(Rejection::Unfinished(Limit::Unsupported(
            format!("the run was not found again: {reason}").into(),
        ))),
    }
}

pub(crate) fn executable_for<'t>(
    threads: &'t ThreadsInput,
    schedule: &Schedule,
) -> Result<Executable<'t>, String> {
    let program = match schedule.is_for_any_layout {
        true => threads.program(),
        false => threads.streamlined(),
    };
    Executable::new(program, Tier::Adaptive)
}

fn replay_schedule(
    threads: &ThreadsInput,
    schedule: &Schedule,
    console: &mut dyn Console,
) -> Result<Replayed, String> {
    scoopc_runner::replay(&executable_for(threads, schedule)?, schedule, console)
}

/// That of a claim which this process has made.
pub(crate) fn stored_schedule(claim: &Claim) -> Option<Schedule> {
    claim
        .read()
        .ok()
        .map(|stored: StoredSchedule| stored.schedule)
}

/// The claim's run, as a schedule that fits this compiler.
fn schedule_of(
    threads: &ThreadsInput,
    claim: &Claim,
    limits: &Limits,
) -> Result<Schedule, Rejection> {
    let query = |kinds: &[Kind], is_sequentially_consistent: bool| Query {
        memory_model: is_sequentially_consistent.then_some(MemoryModel::Sc),
        jobs: 1,
        ..Query::new(kinds)
    };
    let fits = |schedule: &Schedule| {
        replay_schedule(threads, schedule, &mut Silent(limits.clone())).is_ok()
    };
    if claim.content_type == StoredEvents::TYPE {
        let StoredEvents { kinds, run } = claim.read()?;
        return match follow(threads.program(), &kinds, &run, limits) {
            Ok(schedule) if fits(&schedule) => Ok(schedule),
            _ => find_again(
                threads,
                &query(&kinds, true),
                &Outline::of_events(&run),
                limits,
            ),
        };
    }
    let StoredSchedule { release, schedule } = claim.read()?;
    if release == RELEASE || fits(&schedule) {
        return Ok(schedule);
    }
    let query = query(
        &schedule.rules.kinds,
        schedule.rules.is_sequentially_consistent,
    );
    find_again(threads, &query, &Outline::of_schedule(&schedule), limits)
}

fn replayed(
    threads: &ThreadsInput,
    claim: &Claim,
    limits: &Limits,
    console: &mut dyn Console,
) -> Result<(Kind, Replayed), Rejection> {
    let schedule = schedule_of(threads, claim, limits)?;
    let replayed = replay_schedule(threads, &schedule, console).map_err(Rejection::Wrong)?;
    Ok((schedule.kind, replayed))
}

/// Fails unless the run has a violation.
pub fn replay(
    threads: &ThreadsInput,
    claim: &Claim,
    limits: &Limits,
    console: &mut dyn Console,
) -> Result<Run, Rejection> {
    let (kind, replayed) = replayed(threads, claim, limits, console)?;
    let end = match replayed.ending {
        Ending::Unfinished(clause) => RunEnd::Stopped(Reason::Unsupported(clause)),
        _ => RunEnd::Violation(kind),
    };
    Ok(Run::new(end, replayed.trace))
}

/// The places that the claim's run passes on its way to a fault. Fails with a clause.
pub fn landmarks(
    threads: &ThreadsInput,
    claim: &Claim,
    limits: &Limits,
) -> Result<Vec<Landmark>, String> {
    let mut console = Silent::with_grace(limits);
    match replayed(threads, claim, &console.0.clone(), &mut console) {
        Ok((Kind::Deadlock, _)) => Err("the format has no deadlocks".to_owned()),
        Ok((_, replayed)) => replayed.landmarks.ok_or("the run is too long".to_owned()),
        Err(_) => Err("the run does not replay in time".to_owned()),
    }
}

/// A digest of the code, without the places that it comes from.
pub fn digest(program: &Program) -> String {
    let mut digest = Sha256::new();
    for block in program.blocks.values() {
        digest.update(block.to_string());
    }
    for proc in program.procs.values() {
        digest.update(format!("{proc:#}"));
    }
    format!("{:x}", digest.finalize())
}

/// Whether the evidence may have been made from this program. Another release compiles it to other
/// code, so there only the replay can tell.
pub fn is_about(evidence: &Evidence, program: &Program) -> bool {
    let is_of_this_release = |claim: &Claim| {
        claim
            .read()
            .is_ok_and(|it: StoredSchedule| it.release == RELEASE)
    };
    evidence.digest == Some(digest(program)) || !evidence.claims.iter().any(is_of_this_release)
}
