//! The way from a program to its model, and from a path of that back to a run.

use super::Question;
use crate::limits::Grace;
use crate::{CheckOptions, Claim, Evidence, Keep, Limits, Program, Report, Runtime, Verdict};
use scoopc_flat::{EventKind, Model, Options, Witness, WitnessEvent};
use scoopc_machine::threads::Counterexample;
use scoopc_machine::{Decided, Decision, Ending, ProcessorPath, Schedule};
use std::collections::HashMap;
use std::time::Duration;

const SEARCH_TIME: Duration = Duration::from_secs(1);

pub(super) fn flatten(program: &Program, options: &Options) -> Result<Model, String> {
    if program.address_bytes.is_some() {
        return crate::threads::flatten(program, options);
    }
    let mut unobserved = program.clone();
    unobserved.probes.clear();
    scoopc_flat::flatten_regions(&crate::simplify(&unobserved, Keep::Verdict), options)
}

/// The report of the violation, if the witness replays on the program as it was compiled.
pub(crate) fn confirm(
    program: &Program,
    question: &Question,
    witness: &Witness,
    limits: &Limits,
) -> Result<Report, String> {
    if program.address_bytes.is_some() {
        let run = Counterexample {
            events: witness.events(),
            stuck: Vec::new(),
        };
        return crate::threads::confirm(program, &question.kinds, run, limits);
    }
    let evidence = Evidence {
        runtime: question.runtime,
        kinds: question.kinds.clone(),
        schedule: schedule(witness),
        claim: Claim::Fault,
    };
    let replayed = match evidence.replay(program, &mut Grace(limits)) {
        Ok(replayed) => replayed,
        Err(why) if question.runtime == Runtime::Qoq => return Err(why),
        Err(why) => return search(program, question, limits).ok_or(why),
    };
    let kind = replayed.kind.ok_or("the run has no violation")?;
    Ok(Report {
        evidence: Some(evidence),
        ..Report::of_run(question.runtime, Ending::Violated(kind), replayed.trace)
    })
}

/// A path leaves out decisions that `rq` and `bag` may need. Then states are searched for a moment.
fn search(program: &Program, question: &Question, outer: &Limits) -> Option<Report> {
    let options = CheckOptions {
        kinds: question.kinds.clone(),
        runtimes: vec![question.runtime],
        jobs: 1,
        ..CheckOptions::default()
    };
    search_briefly(program, &options, outer)
}

/// The report of a violation, if a search of a SCOOP program's states finds one within a second.
pub fn search_briefly(program: &Program, options: &CheckOptions, outer: &Limits) -> Option<Report> {
    let mut limits = Limits::default();
    let left = outer.time.map(|time| time.saturating_sub(outer.elapsed()));
    limits.time = Some(left.unwrap_or(SEARCH_TIME).min(SEARCH_TIME));
    (limits.memory, limits.interrupted) = (outer.memory, outer.interrupted.clone());
    Some(crate::check(program, options, &limits))
        .filter(|report| report.verdict == Verdict::Violated)
}

/// The decisions of a SCOOP program's witness.
pub fn schedule(witness: &Witness) -> Schedule {
    let mut processors = vec![ProcessorPath::new()];
    let mut children = HashMap::<ProcessorPath, u32>::new();
    // By number: the last region that any thread made, and the last that each did.
    let mut regions = HashMap::<(i128, Option<u32>), ProcessorPath>::new();
    let (mut served, mut schedule) = (ProcessorPath::new(), Schedule::new());
    for &(thread, event) in &witness.0 {
        let mut processor = processors[thread as usize].clone();
        let decision = match event {
            WitnessEvent::Mark(EventKind::Reserve, _) => Decision::Reserve,
            WitnessEvent::Mark(EventKind::Input, value) => Decision::Number(value as i64),
            WitnessEvent::Mark(EventKind::Region, number) => {
                let count = children.entry(processor.clone()).or_default();
                processor.push(std::mem::replace(count, *count + 1));
                regions
                    .extend([None, Some(thread)].map(|maker| ((number, maker), processor.clone())));
                continue;
            }
            WitnessEvent::Mark(EventKind::Serve, number) => {
                let made = [Some(thread), None]
                    .into_iter()
                    .find_map(|m| regions.get(&(number, m)));
                served = made.cloned().unwrap_or_default();
                continue;
            }
            WitnessEvent::Spawn => {
                processors.push(served.clone());
                continue;
            }
            WitnessEvent::Mark(EventKind::Event(_), _) => continue,
        };
        schedule.push(Decided {
            processor,
            decision,
        });
    }
    schedule
}
