//! Counting loops, taken many times in one step.

use crate::{Edge, Model};
use scoopc_smt::{Bounds, Operator, Sort, Symbol, Term, Terms};

/// A replay takes an edge at most this many times in a row.
pub const MAX_REPEATS: i128 = 200_000;

impl Model {
    /// Lets each wanted edge that loops on a counter stand for any number of its turns. So a path
    /// gets past a loop that starts ten thousand threads in one step: it tracks the first of them,
    /// and the others stay idle. One turn is still among the choices, so proofs remain sound.
    pub fn accelerate(&mut self, is_wanted: impl Fn(&Edge) -> bool) {
        for edge in self.take_edges() {
            let is_loop = edge.source == edge.target && is_wanted(&edge);
            let parts = is_loop.then(|| accelerated(&self.terms, &edge)).flatten();
            for part in parts.unwrap_or(vec![edge]) {
                self.add_edge(part);
            }
        }
    }
}

/// A variable that each turn changes by 1 or -1, unless it wraps.
struct Counter {
    symbol: Symbol,
    step: i128,
    wraps: Term,
}

fn counter(terms: &Terms, symbol: Symbol, value: Term) -> Option<Counter> {
    let cases = match terms.operands(value, Operator::If) {
        Some(arms) => vec![(arms[1], terms.not(arms[0])), (arms[2], arms[0])],
        None => vec![(value, Term::FALSE)],
    };
    cases.into_iter().find_map(|(value, wraps)| {
        let step = terms.as_int(terms.sub(value, terms.var(symbol)))?;
        (step.abs() == 1).then_some(Counter {
            symbol,
            step,
            wraps,
        })
    })
}

/// The edge for turns in which no counter wraps, and the edge for a turn in which one does.
fn accelerated(terms: &Terms, edge: &Edge) -> Option<Vec<Edge>> {
    let (command, mut counters) = (&edge.command, Vec::new());
    let is_input = |value| {
        terms
            .as_symbol(value)
            .is_some_and(|s| command.inputs.contains(&s))
    };
    for &(symbol, value) in &command.updates {
        let stored = terms.operands(value, Operator::Store);
        let is_stored = stored.is_some_and(|s| s[0] == terms.var(symbol) && is_input(s[2]));
        if !is_input(value) && !is_stored {
            counters.push(counter(terms, symbol, value)?);
        }
    }
    let varies = |&part: &Term| command.writes().any(|symbol| terms.mentions(part, symbol));
    if !command.guard.iter().any(varies) {
        return None;
    }

    let at_least_one = Bounds {
        low: Some(1),
        high: None,
    };
    let repeats = terms.declare("$turns", Sort::Int, at_least_one);
    let turns = terms.var(repeats);
    let after = |symbol, turns: Term| {
        let counter = counters.iter().find(|counter| counter.symbol == symbol)?;
        Some(terms.sum([(terms.var(symbol), 1), (turns, counter.step)], 0))
    };
    let in_last_turn = |part| terms.substitute(part, |s| after(s, terms.offset(turns, -1)));
    // A linear test holds in all turns if the first and the last are on the same side of it.
    let in_all_turns = |part: Term| {
        let (atom, holds) = terms.split_sign(part);
        let (relation, first) = terms.as_comparison(atom)?;
        let mut varying = terms
            .linear(first)
            .summands
            .into_iter()
            .map(|(summand, _)| summand)
            .filter(varies);
        varying
            .all(|part| {
                terms
                    .as_symbol(part)
                    .is_some_and(|s| after(s, turns).is_some())
            })
            .then_some(())?;
        let is_side =
            |sign| [first, in_last_turn(first)].map(|d| terms.lt(terms.scale(d, sign), Term::ZERO));
        Some(if relation == Operator::Equals && !holds {
            terms.or([1, -1].map(|sign| terms.and(is_side(sign))))
        } else {
            terms.and([part, in_last_turn(part)])
        })
    };
    let wraps = terms.or(counters.iter().map(|counter| counter.wraps));
    let mut fast = edge.assuming(terms.not(wraps));
    for part in command
        .guard
        .iter()
        .copied()
        .chain(terms.conjuncts(terms.not(wraps)))
        .filter(varies)
    {
        fast.command.guard.push(in_all_turns(part)?);
    }
    let sides = edge.defined.iter().chain(&edge.replayable);
    fast.replayable
        .extend(sides.map(|&part| in_last_turn(part)));
    fast.replayable
        .push(terms.le(turns, terms.int(MAX_REPEATS)));
    for (symbol, value) in &mut fast.command.updates {
        *value = after(*symbol, turns).unwrap_or(*value);
    }
    fast.command.inputs.push(repeats);
    fast.repeats = Some(repeats);
    Some(vec![fast, edge.assuming(wraps)])
}
