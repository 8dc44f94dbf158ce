//! Equations between shared variables and sums over all threads.
//!
//! Each says that a linear term of the counters, plus one linear term for each thread, is zero. A
//! thread's term depends on its location. That no edge changes the sum is a linear constraint on
//! the coefficients, so all such equations are found at once, as the invariants of a net are.

use super::local_facts::{self, LocalFacts, compared};
use super::{Usage, null_space};
use crate::{Edge, EdgeId, LocationId, Model, TemplateId};
use indexmap::{IndexMap, IndexSet};
use null_space::Vector;
use scoopc_smt::{Bounds, Operator, Solver, Sort, Symbol, Term, Undecided};

const MAX_UNKNOWNS: usize = 2_000;

/// Threads that are alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    At(LocationId),
    /// Those that have ended with this edge. They keep the values that they had before it.
    Ended(EdgeId),
}

/// What has a coefficient.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unknown {
    Counter(Symbol),
    /// The size of a group, or the sum of a variable over it.
    Sum(Group, Option<Symbol>),
    /// A difference that is zero wherever the edge can be taken.
    Zero(EdgeId, Term),
}

struct Sums<'m> {
    model: &'m Model,
    usage: &'m Usage,
    facts: LocalFacts,
    unknowns: IndexSet<Unknown>,
}

/// The edges to errors that no run takes.
pub fn impossible_errors(
    model: &Model,
    usage: &Usage,
    solver: &mut Solver,
) -> Result<Vec<EdgeId>, Undecided> {
    let terms = &model.terms;
    let mut errors = Vec::from_iter(model.edges.keys());
    errors.retain(|&id| {
        let edge = &model.edges[id];
        model.locations[edge.target].error.is_some() && usage.concurrent.contains(edge.source)
    });
    let is_counter = |symbol: &Symbol| usage.counters.contains(symbol);
    if !errors
        .iter()
        .any(|&id| model.edges[id].command.reads(terms).iter().any(is_counter))
    {
        return Ok(Vec::new());
    }
    let mut sums = Sums {
        model,
        usage,
        facts: local_facts::find(model, usage, solver)?,
        unknowns: IndexSet::new(),
    };
    let Some(invariants) = sums.invariants(solver)? else {
        return Ok(Vec::new());
    };
    let signs = local_facts::signs(model, usage, &sums.facts, solver)?;
    let (totals, mut impossible) = (Totals::new(&sums), Vec::new());
    for id in errors {
        let edge = &model.edges[id];
        let Some(premise) = sums.premise(edge) else {
            impossible.push(id);
            continue;
        };
        match solver.is_satisfiable(terms.and([
            premise,
            signs,
            totals.seen_from(edge.source, &invariants),
        ])) {
            Ok(false) => impossible.push(id),
            Ok(true) | Err(Undecided::TooHard) => {}
            Err(stop) => return Err(stop),
        }
    }
    Ok(impossible)
}

impl Sums<'_> {
    /// What holds as the edge is taken. None if no thread gets there.
    fn premise(&self, edge: &Edge) -> Option<Term> {
        let known = self.facts[edge.source]
            .as_ref()?
            .iter()
            .chain(&edge.command.guard);
        Some(self.model.terms.and(known.copied()))
    }

    fn location(&self, group: Group) -> LocationId {
        match group {
            Group::At(location) => location,
            Group::Ended(edge) => self.model.edges[edge].source,
        }
    }

    fn template(&self, group: Group) -> TemplateId {
        self.model.locations[self.location(group)].template
    }

    /// The variables of a thread's term. The first thread also has the shared ones that never
    /// change beside it, and while it is alone, the counters.
    fn variables(&self, group: Group) -> Vec<Symbol> {
        let (model, location) = (self.model, self.location(group));
        let mut symbols = model.locations[location].live.clone();
        if self.template(group) == Model::MAIN
            && matches!(group, Group::At(_))
            && location != model.start()
        {
            let is_alone = !self.usage.concurrent.contains(location);
            let shared = self.usage.writers.iter();
            let own = shared.filter(|(symbol, writers)| {
                writers.is_empty() || is_alone && self.usage.counters.contains(symbol)
            });
            symbols.extend(own.map(|(&symbol, _)| symbol));
        }
        symbols.retain(|&symbol| model.terms.sort(model.terms.var(symbol)) == Sort::Int);
        symbols
    }

    /// What each coefficient is multiplied by in a thread's term.
    fn parts(&self, group: Group) -> Vec<(Unknown, Term)> {
        let terms = &self.model.terms;
        let variables = self.variables(group).into_iter();
        let variables =
            variables.map(|symbol| (Unknown::Sum(group, Some(symbol)), terms.var(symbol)));
        variables
            .chain([(Unknown::Sum(group, None), terms.int(1))])
            .collect()
    }

    /// Likewise, in what an edge adds to the whole sum. That is zero from the first edge on.
    fn change(&self, id: EdgeId, edge: &Edge) -> Vec<(Unknown, Term)> {
        let (model, terms) = (self.model, &self.model.terms);
        let counters = |location| {
            let all = self
                .usage
                .counters
                .iter()
                .filter(move |_| self.usage.concurrent.contains(location));
            all.map(|&symbol| (Unknown::Counter(symbol), terms.var(symbol)))
        };
        let mut change = Vec::new();
        if edge.source != model.start() {
            let before = self
                .parts(Group::At(edge.source))
                .into_iter()
                .chain(counters(edge.source));
            change.extend(before.map(|(unknown, term)| (unknown, terms.scale(term, -1))));
        }
        let mut after = Vec::from_iter(counters(edge.target));
        if model.is_last(edge) {
            change.extend(self.parts(Group::Ended(id)));
        } else {
            after.extend(self.parts(Group::At(edge.target)));
        }
        change.extend(
            after
                .into_iter()
                .map(|(unknown, term)| (unknown, edge.command.after(terms, term))),
        );
        for entry in model.ends(edge).skip(1) {
            let child = self.parts(Group::At(entry)).into_iter();
            change.extend(child.map(|(unknown, term)| (unknown, edge.in_child(model, term))));
        }
        change
    }

    /// The differences that are zero wherever the edge is taken, as at the exit of a loop.
    fn zeros(
        &self,
        edge: &Edge,
        premise: Term,
        solver: &mut Solver,
    ) -> Result<Option<Vec<Term>>, Undecided> {
        let terms = &self.model.terms;
        let known = self.facts[edge.source].iter().flatten();
        let known =
            known.filter_map(|&fact| Some(terms.as_comparison(terms.split_sign(fact).0)?.1));
        let differences = compared(self.model, edge).into_iter().chain(known);
        let candidates =
            IndexSet::<Term>::from_iter(differences.flat_map(|it| [it, terms.offset(it, -1)]));
        let questions = Vec::from_iter(candidates.iter().map(|&it| terms.eq(it, Term::ZERO)));
        let holds = solver.scope(&[premise])?.consequences(&questions)?;
        Ok(holds.map(|holds| {
            candidates
                .into_iter()
                .zip(holds)
                .filter(|it| it.1)
                .map(|it| it.0)
                .collect()
        }))
    }

    /// The coefficients of each equation. None if they are too many, or too large.
    fn invariants(&mut self, solver: &mut Solver) -> Result<Option<Vec<Vector>>, Undecided> {
        let (model, terms) = (self.model, &self.model.terms);
        let (mut equations, mut changes) = (Vec::new(), Vec::new());
        for (id, edge) in model.edges_without_errors() {
            let Some(premise) = self.premise(edge) else {
                continue;
            };
            let Some(zeros) = self.zeros(edge, premise, solver)? else {
                continue;
            };
            let change = self.change(id, edge);
            let zeros = zeros
                .into_iter()
                .map(|zero| (Unknown::Zero(id, zero), zero));
            // One equation for each summand that is no sum itself, and one for the constants.
            let mut rows = IndexMap::<Option<Term>, Vector>::new();
            for (unknown, term) in change.iter().copied().chain(zeros) {
                let (column, linear) = (self.unknowns.insert_full(unknown).0, terms.linear(term));
                let summands = linear
                    .summands
                    .into_iter()
                    .map(|(summand, factor)| (Some(summand), factor));
                for (summand, factor) in summands.chain([(None, linear.constant)]) {
                    *rows.entry(summand).or_default().entry(column).or_default() += factor;
                }
            }
            equations.extend(rows.into_values());
            changes.push((premise, change));
        }
        if self.unknowns.len() > MAX_UNKNOWNS {
            scoopc_ir::cap_reached(MAX_UNKNOWNS, "coefficients in a sum over threads");
            return Ok(None);
        }
        let Some(mut basis) = null_space::basis(self.unknowns.len(), &equations) else {
            return Ok(None);
        };
        for vector in &mut basis {
            vector.retain(|&column, _| !matches!(self.unknowns[column], Unknown::Zero(..)));
        }
        basis.retain(|vector| !vector.is_empty());
        // The solver has the last word on each edge.
        for (premise, change) in changes {
            let is_kept = |vector: &Vector| {
                let factor = |unknown| vector.get(&self.unknowns.get_index_of(unknown)?).copied();
                let parts = change
                    .iter()
                    .filter_map(|(unknown, term)| Some((*term, factor(unknown)?)));
                terms.eq(terms.sum(parts, 0), Term::ZERO)
            };
            if !solver.entails(premise, terms.and(basis.iter().map(is_kept)))? {
                return Ok(None);
            }
        }
        Ok(Some(basis))
    }
}

/// Variables for the sizes of the groups and the sums over them, leaving out one thread.
struct Totals<'s> {
    sums: &'s Sums<'s>,
    variables: IndexMap<(Group, Option<Symbol>), Term>,
    /// What they can be.
    constraints: Term,
}

impl<'s> Totals<'s> {
    fn new(sums: &'s Sums<'s>) -> Totals<'s> {
        let (terms, mut variables) = (&sums.model.terms, IndexMap::new());
        for unknown in &sums.unknowns {
            if let Unknown::Sum(group, symbol) = *unknown {
                variables.insert(
                    (group, symbol),
                    terms.var(terms.declare("$sum", Sort::Int, Bounds::NONE)),
                );
            }
        }
        let mut totals = Totals {
            sums,
            variables,
            constraints: Term::TRUE,
        };
        let groups = totals
            .sizes()
            .map(|(group, size)| totals.describe(group, size));
        let traces = sums.usage.traces.iter().map(|(&(symbol, value), edges)| {
            let sizes = edges
                .iter()
                .filter_map(|&edge| totals.variables.get(&(Group::Ended(edge), None)));
            let ended = terms.sum(sizes.map(|&size| (size, 1)), 0);
            terms.implies(
                terms.eq(terms.var(symbol), value),
                terms.lt(Term::ZERO, ended),
            )
        });
        totals.constraints = terms.and(groups.chain(traces));
        totals
    }

    fn sizes(&self) -> impl Iterator<Item = (Group, Term)> {
        let sizes = self
            .variables
            .iter()
            .filter(|((_, symbol), _)| symbol.is_none());
        sizes.map(|(&(group, _), &size)| (group, size))
    }

    /// A linear fact of each thread in a group also holds of their sums.
    fn describe(&self, group: Group, size: Term) -> Term {
        let (sums, model, terms) = (self.sums, self.sums.model, &self.sums.model.terms);
        let sum_of = |symbol| self.variables.get(&(group, Some(symbol))).copied();
        let mut facts = sums.facts[sums.location(group)].clone().unwrap_or_default();
        if let Group::Ended(edge) = group {
            facts.extend(&model.edges[edge].command.guard);
        }
        // Other shared variables may have changed since.
        let is_constant = |symbol| {
            sums.usage.writers.get(&symbol).is_some_and(Vec::is_empty)
                && sums.usage.concurrent.contains(sums.location(group))
        };
        let is_unique = model.templates[sums.template(group)].is_unique;
        let mut parts = vec![terms.le(Term::ZERO, size)];
        for fact in facts {
            let is_known = |&symbol: &Symbol| sum_of(symbol).is_some() || is_constant(symbol);
            if is_unique && terms.symbols(fact).iter().all(is_known) {
                parts.push(
                    terms.implies(terms.lt(Term::ZERO, size), terms.substitute(fact, sum_of)),
                );
            } else {
                parts.extend(summed(model, fact, size, &sum_of));
            }
        }
        for symbol in sums.variables(group) {
            let sum = sum_of(symbol).unwrap_or(Term::ZERO);
            let own = terms.eq(sum, terms.var(symbol));
            let present = if model.is_shared(symbol) {
                own
            } else {
                Term::TRUE
            };
            parts.push(terms.ite(
                terms.eq(size, Term::ZERO),
                terms.eq(sum, Term::ZERO),
                present,
            ));
        }
        terms.and(parts)
    }

    /// What holds while the thread that they leave out is at a location beside others.
    fn seen_from(&self, location: LocationId, invariants: &[Vector]) -> Term {
        let (sums, model, terms) = (self.sums, self.sums.model, &self.sums.model.terms);
        let own = IndexMap::<Unknown, Term>::from_iter(sums.parts(Group::At(location)));
        let value = |unknown: Unknown| match unknown {
            Unknown::Counter(symbol) => terms.var(symbol),
            Unknown::Sum(group, symbol) => terms.add(
                self.variables[&(group, symbol)],
                own.get(&unknown).copied().unwrap_or(Term::ZERO),
            ),
            Unknown::Zero(..) => Term::ZERO,
        };
        let equations = invariants.iter().map(|vector| {
            let parts = vector
                .iter()
                .map(|(&column, &factor)| (value(sums.unknowns[column]), factor));
            terms.eq(terms.sum(parts, 0), Term::ZERO)
        });
        let unique = model
            .templates
            .iter()
            .filter(|(_, template)| template.is_unique);
        let limits = unique.map(|(id, _)| {
            let sizes = self
                .sizes()
                .filter(|&(group, _)| sums.template(group) == id);
            let is_own = id == model.locations[location].template;
            let threads = terms.sum(sizes.map(|(_, size)| (size, 1)), is_own.into());
            match id {
                Model::MAIN => terms.eq(threads, terms.int(1)),
                _ => terms.le(threads, terms.int(1)),
            }
        });
        let is_early = |&(group, _): &(Group, Term)| match group {
            Group::At(location) => !sums.usage.concurrent.contains(location),
            Group::Ended(edge) => !sums.usage.concurrent.contains(model.edges[edge].target),
        };
        let absent = self
            .sizes()
            .filter(is_early)
            .map(|(_, size)| terms.eq(size, Term::ZERO));
        terms.and(
            equations
                .chain(limits)
                .chain(absent)
                .chain([self.constraints]),
        )
    }
}

/// A comparison of local variables, added up over so many threads.
fn summed(
    model: &Model,
    fact: Term,
    size: Term,
    sum_of: &impl Fn(Symbol) -> Option<Term>,
) -> Option<Term> {
    let terms = &model.terms;
    let (atom, holds) = terms.split_sign(fact);
    let (relation, difference) = terms.as_comparison(atom)?;
    let linear = terms.linear(difference);
    let sum =
        |&(summand, factor): &(Term, i128)| Some((sum_of(terms.as_symbol(summand)?)?, factor));
    let summands = linear
        .summands
        .iter()
        .map(sum)
        .collect::<Option<Vec<_>>>()?;
    let total = terms.sum(summands.into_iter().chain([(size, linear.constant)]), 0);
    match (relation, holds) {
        (Operator::Equals, true) => Some(terms.eq(total, Term::ZERO)),
        (Operator::AtMost, true) => Some(terms.le(total, Term::ZERO)),
        (Operator::AtMost, false) => Some(terms.le(size, total)),
        _ => None,
    }
}
