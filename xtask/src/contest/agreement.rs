//! Holds each method and each reduction, by itself, to a plain search.

use super::Instance;
use crate::corpus::Surprises;
use crate::measure::table;
use anyhow::{Result, anyhow};
use scoopc::Limits;
use scoopc::ir::net::{Goal, Net, Question, Tokens};
use scoopc_reach::{Options, Outcome, Problem};
use std::collections::{HashSet, VecDeque};
use std::time::Duration;

const EXAMINATIONS: [&str; 3] = [
    "ReachabilityDeadlock",
    "ReachabilityCardinality",
    "ReachabilityFireability",
];
/// The plain search stops after so many markings, times the size of the net.
const MAX_WORK: usize = 30_000_000;
const TIME: Duration = Duration::from_millis(100);

/// The name, whether it reduces the net, uses stubborn sets, and is the state equation.
const METHODS: [(&str, bool, bool, bool); 4] = [
    ("Structural reductions", true, false, false),
    ("Stubborn sets", false, true, false),
    ("Both", true, true, false),
    ("Reductions and the state equation", true, false, true),
];

/// Whether each goal can be reached, where the search tells, and whether it has ended.
fn plain_search(net: &Net, goals: &[Goal]) -> (Vec<Option<bool>>, bool) {
    let mut pending = VecDeque::from([net.initial.least.clone()]);
    let mut known: HashSet<_> = pending.iter().cloned().collect();
    let mut truths = vec![None; goals.len()];
    while let Some(marking) = pending.pop_front() {
        let mut tokens = vec![0; net.places.len()];
        marking
            .iter()
            .for_each(|(place, count)| tokens[place.index()] = count);
        let enabled = Vec::from_iter(net.transitions.iter().filter(|it| {
            it.pre
                .iter()
                .all(|(place, count)| tokens[place.index()] >= count)
                && it
                    .at_most
                    .iter()
                    .all(|&(place, most)| tokens[place.index()] <= most)
        }));
        for (goal, truth) in goals.iter().zip(&mut truths).filter(|it| it.1.is_none()) {
            let holds = match goal {
                Goal::Deadlock => enabled.is_empty(),
                Goal::Condition(it) => it.holds_with(&|place| tokens[place.index()].into()),
            };
            *truth = holds.then_some(true);
        }
        let successors = enabled.iter().map(|it| it.successor(&marking, &[]));
        pending.extend(successors.filter(|next| known.insert(next.clone())));
        if known.len() * (100 + net.places.len() + net.transitions.len()) > MAX_WORK {
            return (truths, false);
        }
    }
    (truths.iter().map(|it| it.or(Some(false))).collect(), true)
}

fn leads_to(net: &Net, run: &[usize], goal: &Goal) -> bool {
    let mut tokens = Tokens::from(&net.initial.least);
    run.iter()
        .all(|&step| tokens.fire(&net.transitions[step], &[]).is_ok())
        && match goal {
            Goal::Deadlock => !net.transitions.iter().any(|it| tokens.enables(it)),
            Goal::Condition(condition) => condition.holds(&tokens),
        }
}

fn goals(instance: &Instance, net: &Net) -> Result<Vec<Goal>> {
    let mut goals = Vec::new();
    for examination in EXAMINATIONS {
        let text = std::fs::read_to_string(instance.file(&format!("{examination}.xml")))?;
        match scoopc_models::contest::read(&text, net) {
            Ok(formulas) => goals.extend(formulas.into_iter().filter_map(|it| match it.question {
                Question::Reachable(goal) | Question::Unreachable(goal) => Some(goal),
                Question::Bound(_) => None,
            })),
            Err(fault) => println!("| {} | {examination} | {} |", instance.name, fault.message),
        }
    }
    Ok(goals)
}

pub fn check(
    instances: impl Iterator<Item = Result<Instance>>,
    surprises: &mut Surprises,
) -> Result<()> {
    table("Faults on small instances", "Instance | Where | Fault");
    let (mut nets, mut exhausted, mut settled) = (0, 0, [0; 2]);
    let mut agreements = [[0; 2]; METHODS.len()];
    for instance in instances {
        let instance = instance?;
        let text = std::fs::read_to_string(instance.file("model.pnml"))?;
        let net = scoopc_models::pnml::read(&text).map_err(|fault| anyhow!(fault.message))?;
        let goals = goals(&instance, &net)?;
        let (truths, is_exhausted) = plain_search(&net, &goals);
        (nets, exhausted) = (nets + 1, exhausted + usize::from(is_exhausted));
        for (index, goal) in goals.iter().enumerate() {
            let Some(truth) = truths[index] else {
                continue;
            };
            settled[usize::from(truth)] += 1;
            for (&(name, reduces, is_stubborn, solves), counts) in
                METHODS.iter().zip(&mut agreements)
            {
                let limits = Limits::default().for_at_most(TIME);
                let options = Options {
                    reduces,
                    is_stubborn,
                    walks: false,
                    keeps_markings: false,
                };
                let outcome =
                    Problem::new(&net, goal, options, &limits).map(|problem| match solves {
                        true => problem.solve(&limits).0,
                        false => problem.search(&limits).0,
                    });
                let agrees = match outcome {
                    Ok(Outcome::Reached(run)) => truth && leads_to(&net, &run, goal),
                    Ok(Outcome::Unreachable(_)) => !truth,
                    _ => continue,
                };
                counts[usize::from(truth)] += usize::from(agrees);
                if !agrees {
                    let fault = surprises.unless(false, "differs");
                    println!("| {} | {name}, goal {index} | {fault} |", instance.name);
                }
            }
        }
    }
    table(
        "Agreement with the plain search",
        "Method | Unreachable | Reachable",
    );
    println!("| Plain search | {} | {} |", settled[0], settled[1]);
    for ((name, ..), [unreachable, reachable]) in METHODS.iter().zip(agreements) {
        println!("| {name} | {unreachable} | {reachable} |");
    }
    println!("\nThe plain search ends on {exhausted} of {nets} nets.");
    Ok(())
}
