//! Temporal properties of threads: their engine, and the replay of its runs.

use crate::model::{ThreadModel, with_thread_model};
use scoopc_engine::{
    Claim, Content, Coverage, Engine, Input, Job, Limits, ObservedProgram, Outcome, Query, Refusal,
    Rejection, Run, ThreadsInput,
};
use scoopc_ir::{Change, Diagnostic, Kind, Step, Trace};
use scoopc_machine::threads::Label;
use scoopc_search::{Limit, Monitor, Slot};
use scoopc_temporal::{Atom, Model, Path, Property, decide};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Serialize, Deserialize)]
struct Lasso {
    /// The thread of each step, counted in the order of their start, and its choices.
    steps: Vec<(usize, Vec<u32>)>,
    /// The steps from here on repeat for ever. If there are none, the last state is final.
    loop_start: Option<usize>,
}

impl Content for Lasso {
    const TYPE: &str = "threads-lasso";
}

fn observed<'t>(
    threads: &'t ThreadsInput,
    property: &Property,
) -> Result<&'t ObservedProgram, Limit> {
    let found = threads
        .observed
        .iter()
        .find(|it| it.property == property.text);
    found.ok_or_else(|| Limit::Unsupported("the program was not loaded with this formula".into()))
}

pub struct ThreadFormulas;

impl Engine for ThreadFormulas {
    fn name(&self) -> &'static str {
        "explicit"
    }

    fn can_decide(&self, input: &Input, _: &Query, kind: Kind) -> Result<(), Refusal> {
        match (input, kind) {
            (Input::Threads(_), Kind::Ltl | Kind::Ctl) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let Input::Threads(threads) = job.input else {
            return Ok(Outcome::default());
        };
        let mut coverage = Coverage::default();
        let mut outcome = job.decide_properties(|property| {
            with_thread_model(observed(threads, property)?, property, |model| {
                let decision = decide(model, property, job.query.fair, job.limits);
                coverage.count(model.statistics());
                let decision = decision?;
                Ok((
                    decision.holds,
                    decision.path.map(|path| claim(model, &path)),
                ))
            })
        });
        outcome.coverage.merge(coverage);
        Ok(outcome)
    }
}

/// The number of the thread in each slot.
struct Threads {
    numbers: HashMap<Slot, usize>,
    count: usize,
}

impl Threads {
    fn only_main() -> Threads {
        let numbers = HashMap::from([(Slot::from_u32(0), 0)]);
        Threads { numbers, count: 1 }
    }

    fn add_children(&mut self, label: &Label) {
        self.numbers
            .extend(label.children.iter().copied().zip(self.count..));
        self.count += label.children.len();
    }
}

fn claim(model: &mut ThreadModel, path: &Path) -> Claim {
    let (mut threads, mut steps) = (Threads::only_main(), Vec::new());
    for &(state, index) in &path.moves {
        let label = model.labels(state).swap_remove(index);
        steps.push((threads.numbers[&label.actor], label.choices.clone()));
        threads.add_children(&label);
    }
    let loop_start = path.loop_start;
    Claim::new(&Lasso { steps, loop_start })
}

/// Takes the steps on the program as it was compiled for the claim's property.
pub fn replay_lasso(
    threads: &ThreadsInput,
    query: &Query,
    claim: &Claim,
    limits: &Limits,
) -> Result<Run, Rejection> {
    let (lasso, property) = (claim.read::<Lasso>()?, query.property_of(claim)?);
    let Some((property, claimed)) = property.zip(claim.property.as_ref()) else {
        return Err(Rejection::Malformed("it names no formula".to_owned()));
    };
    with_thread_model(observed(threads, property)?, property, |model| {
        let (mut states, trace) = follow(model, &lasso, limits)?;
        let last = *states.last().expect("a run has a start");
        let is_closed = match lasso.loop_start {
            None => true,
            Some(start) if start == lasso.steps.len() => {
                let mut targets = Vec::new();
                model.successors(last, &mut targets)?.is_none() && targets.is_empty()
            }
            Some(start) => states.pop().as_ref() == states.get(start),
        };
        let mut letter = |state| {
            (0..model.atoms.len())
                .map(|atom| model.holds(state, atom))
                .collect()
        };
        let word: Vec<Vec<bool>> = states
            .into_iter()
            .map(&mut letter)
            .collect::<Result<_, Limit>>()?;
        if !is_closed {
            Err(Rejection::Wrong("the cycle does not close".to_owned()))
        } else if !property.admits_run(claimed.holds, &word, lasso.loop_start) {
            Err(Rejection::Wrong(
                "the run does not break the formula".to_owned(),
            ))
        } else {
            Ok(Run::new(claimed.run_end(), trace))
        }
    })
}

/// The states from the initial one on, and the steps that are worth telling.
fn follow(
    model: &mut ThreadModel,
    lasso: &Lasso,
    limits: &Limits,
) -> Result<(Vec<u32>, Trace), Rejection> {
    let (mut states, mut trace, mut threads) = (vec![0], Trace::default(), Threads::only_main());
    let mut names = HashMap::from([(0, "main".to_owned())]);
    for (index, (thread, choices)) in lasso.steps.iter().enumerate() {
        limits.poll()?;
        if lasso.loop_start == Some(index) {
            trace.loop_start = Some(trace.steps.len());
        }
        let (source, mut targets) = (states[index], Vec::new());
        model.successors(source, &mut targets)?;
        let is_meant = |(label, _): &(Label, u32)| {
            threads.numbers[&label.actor] == *thread && label.choices == *choices
        };
        let Some((label, target)) = model.labels(source).into_iter().zip(targets).find(is_meant)
        else {
            return Err(Rejection::Wrong(format!(
                "step {} is not possible",
                index + 1
            )));
        };
        threads.add_children(&label);
        states.push(target);
        let (changes, function) = (
            changes(model, source, target)?,
            &model.program.procs[label.function],
        );
        let action = model.action(source, &label);
        if action.is_some() || !changes.is_empty() {
            let called = action.as_deref().and_then(|it| it.strip_prefix("calls "));
            let first_function = called
                .filter(|_| function.routine.is_none())
                .unwrap_or(&function.name);
            let name = names
                .entry(*thread)
                .or_insert_with(|| format!("{first_function}#{thread}"));
            trace.steps.push(Step {
                processor: name.clone(),
                position: model.program.position(label.span),
                action: action.unwrap_or("goes on".to_owned()),
                changes,
                ..Step::default()
            });
        }
    }
    if lasso.loop_start == Some(lasso.steps.len()) {
        trace.loop_start = Some(trace.steps.len());
    }
    Ok((states, trace))
}

fn changes(model: &mut ThreadModel, source: u32, target: u32) -> Result<Vec<Change>, Limit> {
    let mut changes = Vec::new();
    for (index, atom) in model.atoms.iter().enumerate() {
        let values = [model.value(source, index)?, model.value(target, index)?];
        let [old, new] = values.map(|value| match atom {
            Atom::Count { .. } => value.to_string(),
            _ => (value > 0).to_string(),
        });
        let change = Change {
            name: atom.to_string(),
            old,
            new,
        };
        if change.old != change.new && !changes.contains(&change) {
            changes.push(change);
        }
    }
    Ok(changes)
}
