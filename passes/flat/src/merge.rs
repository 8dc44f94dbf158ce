//! Edges between the same two locations, as one edge that chooses.

use crate::{Edge, Mark, Model};
use indexmap::{IndexMap, IndexSet};
use scoopc_smt::{Bounds, Map, Operator, Sort, Term, Terms};

impl Model {
    /// Returns whether there was anything to merge.
    pub(crate) fn merge(&mut self) -> bool {
        let (count, mut bundles) = (self.edges.len(), IndexMap::<_, Vec<Edge>>::new());
        for (number, mut edge) in self.take_edges().into_iter().enumerate() {
            use_tests(&self.terms, &mut edge);
            let alone = edge.spawn.is_some().then_some(number);
            bundles
                .entry((edge.source, edge.target, alone))
                .or_default()
                .push(edge);
        }
        for bundle in bundles.into_values() {
            self.add_edge(merged(&self.terms, bundle));
        }
        self.edges.len() < count
    }
}

/// Simplifies the edge by what the literals of its guard say.
fn use_tests(terms: &Terms, edge: &mut Edge) {
    let is_literal = |&(atom, _): &(Term, bool)| terms.operands(atom, Operator::Or).is_none();
    let literals = edge
        .command
        .guard
        .iter()
        .map(|&test| terms.split_sign(test));
    let known = Map::from_iter(literals.filter(is_literal));
    let guard = edge.command.guard.clone();
    let truth = |part| known.get(&part).map(|&value| Term::bool(value));
    let mut done = Map::default();
    edge.map_terms(terms, |term| terms.rewrite_with(term, &truth, &mut done));
    // A literal is simplified only by its own parts, so no two of them justify each other.
    let simplified = guard.iter().map(|&test| {
        let (atom, _) = terms.split_sign(test);
        terms.rewrite(test, &|part| truth(part).filter(|_| part != atom))
    });
    edge.command.guard = terms.conjuncts(terms.and(simplified));
    // A counter that is below a limit does not wrap.
    for (counter, value) in &mut edge.command.updates {
        if let Some(arms) = terms.operands(*value, Operator::If)
            && let Some(sides) = terms.operands(arms[0], Operator::Equals)
            && sides[0] == terms.var(*counter)
            && edge.command.guard.iter().any(|&test| {
                terms.substitute(test, |symbol| (symbol == *counter).then_some(sides[1]))
                    == Term::FALSE
            })
        {
            *value = arms[2];
        }
    }
}

/// Whether the edge can be taken only if the test is false.
fn denies(terms: &Terms, edge: &Edge, test: Term) -> bool {
    let denial = terms.conjuncts(terms.not(test));
    denial.iter().all(|part| edge.command.guard.contains(part))
}

/// Follows the program's own branching where it can.
fn merged(terms: &Terms, mut bundle: Vec<Edge>) -> Edge {
    if bundle.len() == 1 {
        return bundle.remove(0);
    }
    let mut tests = bundle.iter().flat_map(|edge| &edge.command.guard).copied();
    let test = tests.find(|&test| {
        let (with, without): (Vec<_>, Vec<_>) = bundle
            .iter()
            .partition(|edge| edge.command.guard.contains(&test));
        !with.is_empty()
            && !without.is_empty()
            && without.iter().all(|edge| denies(terms, edge, test))
    });
    let (first, second) = match test {
        Some(test) => bundle
            .into_iter()
            .partition(|edge| edge.command.guard.contains(&test)),
        None => {
            let second = bundle.split_off(bundle.len() / 2);
            (bundle, second)
        }
    };
    either(terms, test, [first, second].map(|half| merged(terms, half)))
}

/// The first edge needs the `test`, and the second its negation. Without one, an input decides.
fn either(terms: &Terms, test: Option<Term>, [a, b]: [Edge; 2]) -> Edge {
    let mut edge = Edge {
        mover: a.mover.and(b.mover),
        may_block: a.may_block || b.may_block,
        ..Edge::new(a.source, a.target, a.span.or(b.span))
    };
    let inputs = a.command.inputs.iter().chain(&b.command.inputs).copied();
    edge.command.inputs = IndexSet::<_>::from_iter(inputs).into_iter().collect();
    let apart = |own: &[Term], other: &[Term], known: Term| {
        let known = terms.conjuncts(known);
        terms.and(
            own.iter()
                .copied()
                .filter(|conjunct| !other.contains(conjunct) && !known.contains(conjunct)),
        )
    };
    let are_alike = a.command.updates == b.command.updates && a.defined == b.defined;
    let own_guard = apart(&a.command.guard, &b.command.guard, Term::TRUE);
    let is_first = match test {
        Some(test) => test,
        None if are_alike => own_guard,
        None => edge.choose(terms, Sort::Bool, Bounds::NONE),
    };
    let combine = |a: &[Term], b: &[Term]| {
        let first = apart(a, b, is_first);
        let second = apart(b, a, terms.not(is_first));
        let cases = [(is_first, first), (terms.not(is_first), second)];
        let common = a.iter().copied().filter(|conjunct| b.contains(conjunct));
        Vec::from_iter(common.chain(cases.map(|(when, then)| terms.implies(when, then))))
    };
    edge.command.guard = combine(&a.command.guard, &b.command.guard);
    edge.defined = combine(&a.defined, &b.defined);
    edge.replayable = combine(&a.replayable, &b.replayable);
    for symbol in a.command.writes().chain(b.command.writes()) {
        let [first, second] = [&a, &b].map(|edge| edge.command.after(terms, terms.var(symbol)));
        edge.assign(symbol, terms.ite(is_first, first, second));
    }
    let common = a
        .marks
        .iter()
        .zip(&b.marks)
        .take_while(|(own, other)| own == other)
        .count();
    edge.marks = a.marks[..common].to_vec();
    for (marks, is_taken) in [(&a.marks, is_first), (&b.marks, terms.not(is_first))] {
        edge.marks.extend(marks[common..].iter().map(|&mark| Mark {
            when: terms.and([is_taken, mark.when]),
            ..mark
        }));
    }
    edge
}
