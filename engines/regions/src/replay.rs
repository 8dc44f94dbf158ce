//! A run in a form that can be stored, and replayed on the concrete machine.

use crate::unobserved;
use scoopc_engine::{Claim, Content, Rejection, Run, RunEnd};
use scoopc_ir::{Kind, Program, Runtime, Trace};
use scoopc_machine::{Console, Execution, Machine, ProcessorPath, Schedule};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// What happens at the end of a schedule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Some processor fails.
    Fault,
    /// These processors wait for ever.
    Deadlock(Vec<ProcessorPath>),
    /// The run shows something about a temporal formula.
    Observed {
        /// Decisions that follow the schedule, and can then be repeated for ever.
        cycle: Option<Schedule>,
        /// The probes' counts along the schedule and one turn of the cycle, without repeats.
        counts: Vec<Vec<u32>>,
        /// The cycle is said to be weakly fair.
        #[serde(default)]
        fair: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionsRun {
    pub runtime: Runtime,
    /// The kinds of violation that end the run.
    pub kinds: Vec<Kind>,
    pub schedule: Schedule,
    #[serde(rename = "claim")]
    pub ending: Ending,
}

impl Content for RegionsRun {
    const TYPE: &str = "regions-run";
}

/// Runs the program as it was compiled, without slicing, caching or reductions.
pub fn replay(
    program: &Program,
    claim: &Claim,
    console: &mut dyn Console,
) -> Result<Run, Rejection> {
    let run: RegionsRun = claim.read()?;
    let program = match run.ending {
        Ending::Observed { .. } => Cow::Borrowed(program),
        Ending::Fault | Ending::Deadlock(_) => unobserved(program),
    };
    let machine = Machine::new(&program, run.runtime, &run.kinds);
    let mut execution = Execution::new(&machine, console, true);
    let mut loop_start = None;
    let confirmed = execution
        .follow(&run.schedule)
        .and_then(|()| match &run.ending {
            Ending::Fault => execution.confirm_fault().map(RunEnd::Violation),
            Ending::Deadlock(stuck) => execution.confirm_deadlock(stuck).map(RunEnd::Violation),
            Ending::Observed {
                cycle,
                counts,
                fair,
            } => {
                execution.settle();
                if let Some(cycle) = cycle {
                    loop_start = Some(execution.mark());
                    if *fair {
                        execution.follow_fairly(cycle)?;
                    } else {
                        execution.follow(cycle)?;
                    }
                    execution.settle();
                }
                execution.confirm_counts(counts).map(|()| RunEnd::Exit(0))
            }
        });
    let end = confirmed.map_err(|mismatch| Rejection::Wrong(mismatch.to_string()))?;
    let trace = Trace {
        loop_start,
        ..execution.into_trace()
    };
    Ok(Run {
        runtime: Some(run.runtime),
        ..Run::new(end, trace)
    })
}
