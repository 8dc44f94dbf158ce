//! From a feasible path of the model to a run of the program.

use crate::question::Question;
use scoopc_engine::{Claim, Conclusion, Engine, Finding, Input, Job, Query, Reason};
use scoopc_engine_regions::{Ending, RegionSearch, RegionsRun};
use scoopc_flat::{EventKind, Witness, WitnessEvent};
use scoopc_ir::{Counterexample, Runtime};
use scoopc_machine::{Decided, Decision, ProcessorPath, Schedule};
use std::collections::HashMap;

/// The violation, if the witness replays on the program as it was compiled. Fails with a clause.
pub fn confirm(job: &Job, question: &Question, witness: &Witness) -> Result<Finding, String> {
    let confirmed = if let Input::Threads(threads) = job.input {
        let run = Counterexample {
            events: witness.events(),
            ..Counterexample::default()
        };
        scoopc_engine_threads::confirm(job, threads.program(), &question.kinds, &run)
    } else {
        let run = RegionsRun {
            runtime: question.runtime,
            kinds: question.kinds.clone(),
            schedule: schedule(witness),
            ending: Ending::Fault,
        };
        job.confirm(Claim::new(&run))
            .or_else(|reason| search(job, question).ok_or(reason))
    };
    confirmed.map_err(|reason| match reason {
        Reason::ReplayFailed(clause) => clause,
        other => other.to_string(),
    })
}

/// A path leaves out decisions that `rq` and `bag` may need. Then states are searched for a moment.
fn search(job: &Job, question: &Question) -> Option<Finding> {
    if question.runtime == Runtime::Qoq {
        return None;
    }
    let query = &Query {
        runtimes: vec![question.runtime],
        jobs: 1,
        ..Query::new(&question.kinds)
    };
    match RegionSearch::BRIEF
        .run(&Job { query, ..*job })
        .ok()?
        .conclusion
    {
        Conclusion::Violated(finding) => Some(*finding),
        Conclusion::Finished | Conclusion::Unknown(_) => None,
    }
}

/// The decisions of a SCOOP program's witness.
fn schedule(witness: &Witness) -> Schedule {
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
