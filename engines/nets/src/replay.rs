//! The replay of a net's run, and what a report says of both.

use crate::stored::{StoredRun, hazard_of, threads};
use crate::temporal::holds;
use scoopc_cover::evidence::{self, Hazard};
use scoopc_engine::{Claim, Details, NetInput, Query, Rejection, Run, RunEnd, counted};
use scoopc_ir::net::{Net, Place, Tokens};
use scoopc_ir::{Change, Kind, Position, Step, Trace};
use scoopc_temporal::Property;
use serde_json::json;

pub fn describe(net: &Net) -> Details {
    let (places, transitions) = (net.places.len(), net.transitions.len());
    let line = format!(
        "net: {}, {}",
        counted(places, "place"),
        counted(transitions, "transition")
    );
    let section = json!({
        "places": places, "transitions": transitions, "initial": null, "threads": null, "cover": null,
    });
    Details::default()
        .with_section("net", section)
        .with_figure(line)
}

/// What `validate` says of a run to such a violation.
pub fn shown_by_run(input: &NetInput, kind: Kind) -> String {
    hazard_of(kind, input).map_or(kind.to_string(), |hazard| format!("a run reaches {hazard}"))
}

pub fn replay(input: &NetInput, query: &Query, claim: &Claim) -> Result<Run, Rejection> {
    let (net, stored) = (&input.net, claim.read::<StoredRun>()?);
    let run = stored.restore(net)?;
    let (end, loop_start) = match query.property_of(claim)?.zip(claim.property.as_ref()) {
        None => {
            run.check(net, hazard_of(stored.kind, input)?)?;
            (RunEnd::Violation(stored.kind), None)
        }
        Some((property, claimed)) => {
            check_lasso(input, &run, stored.loop_start, property, claimed.holds)?;
            (claimed.run_end(), stored.loop_start)
        }
    };
    let initial = net.places.show(&run.initial);
    let threads = threads(net, &run.initial);
    let start = match threads {
        None => initial.clone(),
        Some(count) => format!("{}: {initial}", counted(count as usize, "thread")),
    };
    let trace = Trace {
        steps: steps(input, &run),
        loop_start,
        ..Trace::default()
    };
    let mut details =
        Details::default().with_section("net", json!({"initial": initial, "threads": threads}));
    details.start = Some(start);
    Ok(Run {
        details,
        ..Run::new(end, trace)
    })
}

fn check_lasso(
    input: &NetInput,
    run: &evidence::Run,
    loop_start: Option<usize>,
    property: &Property,
    claimed_truth: bool,
) -> Result<(), Rejection> {
    let (net, end) = (&input.net, run.replay(&input.net)?);
    let letter = |tokens: &Tokens| {
        property
            .atoms()
            .iter()
            .map(|atom| holds(input, atom, tokens))
            .collect()
    };
    let mut tokens = Tokens::from(&run.initial);
    let mut word = Vec::new();
    let mut is_closed = loop_start.is_none();
    for (index, step) in run.steps.iter().enumerate() {
        if loop_start == Some(index) {
            is_closed = net
                .places
                .iter()
                .all(|place| tokens.get(place) == end.get(place));
        }
        word.push(letter(&tokens));
        let fired = tokens.fire(&net.transitions[step.transition], &step.flows);
        fired.map_err(|cause| Rejection::Wrong(cause.to_owned()))?;
    }
    if loop_start == Some(run.steps.len()) {
        is_closed = Hazard::Deadlock.is_met(net, &end);
        word.push(letter(&end));
    }
    if !is_closed {
        Err(Rejection::Wrong("the cycle does not close".to_owned()))
    } else if !property.admits_run(claimed_truth, &word, loop_start) {
        Err(Rejection::Wrong(
            "the run does not break the formula".to_owned(),
        ))
    } else {
        Ok(())
    }
}

/// The steps of a run that has been checked.
fn steps(NetInput { net, file, .. }: &NetInput, run: &evidence::Run) -> Vec<Step> {
    let mut tokens = Tokens::from(&run.initial);
    let steps = run.steps.iter().map_while(|step| {
        let transition = &net.transitions[step.transition];
        let sources = transition.transfers.iter().map(|transfer| transfer.source);
        let touched = transition
            .pre
            .places()
            .chain(sources)
            .chain(transition.gains());
        let mut before: Vec<(Place, u128)> = touched.map(|p| (p, tokens.get(p))).collect();
        before.sort_unstable();
        before.dedup();
        tokens.fire(transition, &step.flows).ok()?;
        before.retain(|&(place, old)| tokens.get(place) != old);
        let changes = before.into_iter().map(|(place, old)| Change {
            name: net.places.name(place).into_owned(),
            old: old.to_string(),
            new: tokens.get(place).to_string(),
        });
        Some(Step {
            processor: String::new(),
            position: Position {
                file: file.clone(),
                line: transition.line,
                column: 1,
            },
            action: format!("fires {}", net.label(step.transition)),
            changes: changes.collect(),
            ..Step::default()
        })
    });
    steps.collect()
}
