//! Counting loops, taken many times in one step.

use crate::{Edge, Model};
use scoopc_smt::{Bounds, Operator, Sort, Symbol, Term, Terms};

/// A replay takes an edge at most this many times in a row.
pub const MAX_REPEATS: i128 = 200_000;

impl Model {
    /// Lets each edge that loops on a counter stand for any number of its turns. So a path gets
    /// past a loop that starts ten thousand threads in one step: it tracks the first of them, and
    /// the others stay idle. One turn is still among the choices, so proofs remain sound.
    pub fn accelerate(&mut self) {
        for edge in self.edges.values_mut() {
            if edge.source == edge.target {
                accelerate(&self.terms, edge);
            }
        }
    }
}

fn accelerate(terms: &Terms, edge: &mut Edge) -> Option<()> {
    let command = edge.command.clone();
    let is_input = |value| {
        terms
            .as_symbol(value)
            .is_some_and(|s| command.inputs.contains(&s))
    };
    let mut counters: Vec<(Symbol, i128)> = Vec::new();
    for &(symbol, value) in &command.updates {
        let var = terms.var(symbol);
        let stored = terms.operands(value, Operator::Store);
        if let Some(step) = unit_step(terms, symbol, value, &command.guard) {
            counters.push((symbol, step));
        } else if !(is_input(value) || stored.is_some_and(|s| s[0] == var && is_input(s[2]))) {
            return None;
        }
    }
    let is_counter = |symbol| counters.iter().any(|counter| counter.0 == symbol);
    let varies = |&part: &Term| command.writes().any(|symbol| terms.mentions(part, symbol));
    // What is convex and holds in the first turn and in the last holds in between.
    let is_convex = |part: Term| {
        let (atom, is_positive) = terms.split_sign(part);
        terms
            .as_comparison(atom)
            .is_some_and(|(relation, difference)| {
                let bounds = terms.bounds(difference);
                let is_at_end = bounds.is_at_least(0) || bounds.is_at_most(0);
                let summands = terms.linear(difference).summands;
                let mut varying = summands.iter().map(|s| s.0).filter(varies);
                (relation == Operator::AtMost || is_positive || is_at_end)
                    && varying.all(|part| terms.as_symbol(part).is_some_and(is_counter))
            })
    };
    let tests = Vec::from_iter(command.guard.iter().copied().filter(varies));
    (!tests.is_empty() && tests.into_iter().all(is_convex)).then_some(())?;

    let at_least_one = Bounds {
        low: Some(1),
        high: None,
    };
    let repeats = terms.declare("$turns", Sort::Int, at_least_one);
    let turns = terms.var(repeats);
    let after = |symbol, turns: Term| {
        let counter = counters.iter().find(|counter| counter.0 == symbol)?;
        Some(terms.sum([(terms.var(symbol), 1), (turns, counter.1)], 0))
    };
    let in_last_turn = |part| terms.substitute(part, |s| after(s, terms.offset(turns, -1)));
    let last = Vec::from_iter(command.guard.iter().map(|&part| in_last_turn(part)));
    let sides = Vec::from_iter(
        edge.defined
            .iter()
            .chain(&edge.replayable)
            .map(|&p| in_last_turn(p)),
    );
    edge.command.guard.extend(last);
    edge.replayable.extend(sides);
    edge.replayable
        .push(terms.le(turns, terms.int(MAX_REPEATS)));
    for (symbol, value) in &mut edge.command.updates {
        *value = after(*symbol, turns).unwrap_or(*value);
    }
    edge.command.inputs.push(repeats);
    edge.repeats = Some(repeats);
    edge.map_terms(terms, |term| term);
    Some(())
}

/// 1 or -1, if the value is the variable plus that. A step that would wrap is ruled out by a
/// guard that compares the variable with a number.
fn unit_step(terms: &Terms, symbol: Symbol, value: Term, guard: &[Term]) -> Option<i128> {
    let var = terms.var(symbol);
    let unwrapped = terms.operands(value, Operator::If).and_then(|arms| {
        let is_ruled_out = |condition| {
            let known = Vec::from_iter(guard.iter().copied().chain([condition]));
            terms.and(terms.project(&known, symbol)) == Term::FALSE
        };
        (is_ruled_out(arms[0]).then_some(arms[2]))
            .or(is_ruled_out(terms.not(arms[0])).then_some(arms[1]))
    });
    let step = terms.as_int(terms.sub(unwrapped.unwrap_or(value), var))?;
    (step.abs() == 1).then_some(step)
}
