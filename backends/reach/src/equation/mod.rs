//! The integer state equation, on Z3. It is asked for a marking of the goal under ever more lemmas:
//! the flows first, which are cheap, and traps and siphons as solutions call for them.

mod lemma;
mod realise;
mod refine;

pub use lemma::Lemma;

use crate::flows::flows;
use crate::indexed::IndexedNet;
use crate::proof::require;
use lemma::Encoding;
use scoopc_search::{Limit, Monitor, Rejection};
use scoopc_smt::{Interrupt, Scope, Solver, Term, Terms, Undecided};

/// So many solutions are refuted, with the flows alone and in all.
const FLOW_ROUNDS: usize = 30;
const MAX_ROUNDS: usize = 1000;

pub enum Answer {
    Refuted(Vec<Lemma>),
    Reached(Vec<usize>),
    Open,
}

/// Runs `work` on a solver that has the goal, and that stops with the monitor.
fn with_goal<T>(
    net: &IndexedNet,
    monitor: &dyn Monitor,
    work: impl FnOnce(&Encoding, &mut Scope) -> Result<T, Undecided>,
) -> Result<T, Limit> {
    let answer = Interrupt::watch(
        || monitor.poll().is_err(),
        |interrupt| {
            let (terms, pause) = (Terms::default(), || drop(monitor.poll()));
            let encoding = Encoding::new(net, &terms);
            let mut solver = Solver::new(&terms, interrupt).pausing(&pause);
            solver.set_effort(u32::MAX);
            work(&encoding, &mut solver.scope(&[encoding.goal()])?)
        },
    );
    answer.map_err(|undecided| {
        let unsupported = || Limit::Unsupported(undecided.to_string().into());
        monitor.poll().err().unwrap_or_else(unsupported)
    })
}

pub fn check(net: &IndexedNet, lemmas: &[Lemma], monitor: &dyn Monitor) -> Result<(), Rejection> {
    let is_refuted = with_goal(net, monitor, |encoding, scope| {
        for lemma in lemmas {
            match encoding.formula(lemma) {
                Some(formula) => scope.assert(formula),
                None => return Ok(None),
            }
        }
        Ok(Some(!scope.check()?))
    })?;
    require(is_refuted.is_some(), "one of its lemmas does not hold")?;
    require(
        is_refuted == Some(true),
        "its lemmas do not rule out the goal",
    )
}

pub fn decide(net: &IndexedNet, monitor: &dyn Monitor, count: &mut usize) -> Result<Answer, Limit> {
    let flows = flows(net, monitor)?.into_iter();
    let mut new = Vec::from_iter(flows.map(|flow| Lemma::Flow(flow.weights)));
    with_goal(net, monitor, |encoding, scope| {
        let mut lemmas = Vec::new();
        let mut stages = vec![Lemma::LastStep, Lemma::StateEquation];
        for round in 0..MAX_ROUNDS {
            for lemma in new.drain(..) {
                scope.assert(encoding.formula(&lemma).unwrap_or(Term::TRUE));
                lemmas.push(lemma);
            }
            *count = lemmas.len();
            let is_solvable = scope.check()?;
            tracing::debug!(
                round,
                lemmas = lemmas.len(),
                stages = stages.len(),
                is_solvable
            );
            if !is_solvable {
                return Ok(Answer::Refuted(lemmas));
            }
            let tokens = values(scope, encoding.tokens.iter().copied())?;
            let has_firings = !stages.contains(&Lemma::StateEquation);
            if has_firings || round < FLOW_ROUNDS {
                let marked = Vec::from_iter(net.places().filter(|it| net.initial[it.index()] > 0));
                new = refine::traps(net, &tokens, &vec![true; net.transitions.len()], &marked);
            }
            if has_firings && new.is_empty() {
                let firings = values(scope, encoding.classes.iter().map(|it| it.firings))?;
                new = against_firings(encoding, &tokens, &firings);
                if new.is_empty()
                    && let Some(run) = realise::run(encoding, &firings, monitor)
                {
                    return Ok(Answer::Reached(run));
                }
            }
            if new.is_empty() {
                match stages.pop() {
                    Some(stage) => new.push(stage),
                    None => break,
                }
            }
        }
        Ok(Answer::Open)
    })
}

fn values(scope: &mut Scope, terms: impl Iterator<Item = Term>) -> Result<Vec<i128>, Undecided> {
    terms.map(|term| scope.value(term)).collect()
}

/// Siphons and traps of the part of the net that a solution fires.
fn against_firings(encoding: &Encoding, tokens: &[i128], firings: &[i128]) -> Vec<Lemma> {
    let net = encoding.net;
    let fired = encoding.classes.iter().zip(firings).filter(|it| *it.1 > 0);
    let fired = Vec::from_iter(fired.map(|(class, _)| class));
    let mut is_used = vec![false; net.transitions.len()];
    let mut seeds = Vec::from_iter(net.places().filter(|it| net.initial[it.index()] > 0));
    for class in &fired {
        class.members.iter().for_each(|&it| is_used[it] = true);
        seeds.extend(class.effect.iter().filter(|it| it.1 > 0).map(|it| it.0));
    }
    let mut lemmas = refine::siphons(net, &fired, &is_used);
    lemmas.extend(refine::traps(net, tokens, &is_used, &seeds));
    lemmas
}
