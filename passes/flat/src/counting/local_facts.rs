//! What each thread knows at each location, of the variables that no other can change. It is the
//! largest inductive set among candidates, as in Flanagan and Leino's Houdini (2001).

use super::Usage;
use crate::{Edge, LocationId, Model, TemplateId};
use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use scoopc_smt::{Solver, Sort, Symbol, Term, Undecided};
use std::collections::BTreeSet;

/// For one template.
const MAX_CANDIDATES: usize = 100;

/// None where no thread gets.
pub type LocalFacts = SecondaryMap<LocationId, Option<Vec<Term>>>;

/// The differences that an edge compares with zero.
pub fn compared(model: &Model, edge: &Edge) -> Vec<Term> {
    let atoms = edge
        .command
        .guard
        .iter()
        .flat_map(|&part| model.terms.atoms(part));
    atoms
        .filter_map(|atom| Some(model.terms.as_comparison(atom)?.1))
        .collect()
}

fn candidates(model: &Model, usage: &Usage, template: TemplateId) -> Vec<Term> {
    let (terms, mut all) = (&model.terms, IndexSet::new());
    let is_stable = |term| {
        terms
            .symbols(term)
            .iter()
            .all(|&it| usage.is_stable(model, template, it))
    };
    let edges = model
        .edges
        .values()
        .filter(|edge| model.locations[edge.source].template == template);
    for edge in edges {
        let mut differences = compared(model, edge);
        for &(symbol, value) in &edge.command.updates {
            differences.extend(
                terms
                    .as_int(value)
                    .map(|_| terms.sub(terms.var(symbol), value)),
            );
        }
        for difference in differences.into_iter().filter(|&it| is_stable(it)) {
            for bound in [Term::ZERO, terms.int(1)] {
                all.extend([terms.le(difference, bound), terms.le(bound, difference)]);
            }
        }
    }
    all.retain(|candidate| candidate.as_bool().is_none());
    if all.len() > MAX_CANDIDATES {
        scoopc_ir::cap_reached(
            MAX_CANDIDATES,
            "candidates for the invariants of one thread",
        );
        all.truncate(MAX_CANDIDATES);
    }
    // A flag that only ending threads raise stays up.
    let flags = usage.traces.keys().filter(|&&(symbol, value)| {
        terms.sort(value) == Sort::Bool
            && value == Term::TRUE
            && usage.is_only_raised(model, symbol)
    });
    all.into_iter()
        .chain(flags.map(|&(symbol, _)| terms.var(symbol)))
        .collect()
}

impl Usage {
    fn is_only_raised(&self, model: &Model, flag: Symbol) -> bool {
        let mut late = model
            .edges
            .values()
            .filter(|edge| self.concurrent.contains(edge.source));
        late.all(|edge| {
            edge.command
                .assigned(flag)
                .is_none_or(|value| value == Term::TRUE)
        })
    }
}

/// That a counter is never negative, for each of which every edge keeps that true.
pub fn signs(
    model: &Model,
    usage: &Usage,
    facts: &LocalFacts,
    solver: &mut Solver,
) -> Result<Term, Undecided> {
    let (terms, mut signs) = (&model.terms, Vec::new());
    for &counter in &usage.counters {
        let (sign, mut is_kept) = (terms.le(Term::ZERO, terms.var(counter)), true);
        for (_, edge) in model
            .edges_without_errors()
            .filter(|(_, it)| it.command.assigned(counter).is_some())
        {
            let before = (edge.source != model.start()).then_some(&sign);
            let known = facts[edge.source]
                .iter()
                .flatten()
                .chain(&edge.command.guard)
                .chain(before);
            is_kept = is_kept
                && solver.entails(terms.and(known.copied()), edge.command.after(terms, sign))?;
        }
        signs.extend(is_kept.then_some(sign));
    }
    Ok(terms.and(signs))
}

pub fn find(model: &Model, usage: &Usage, solver: &mut Solver) -> Result<LocalFacts, Undecided> {
    let terms = &model.terms;
    let all = Vec::from_iter(
        model
            .templates
            .keys()
            .map(|it| candidates(model, usage, it)),
    );
    let candidates_at = |location: LocationId| {
        let at = &model.locations[location];
        let is_live = |symbol: &Symbol| model.is_shared(*symbol) || at.live.contains(symbol);
        let own = all[at.template.as_u32() as usize].iter().copied();
        Vec::from_iter(own.filter(|&it| terms.symbols(it).iter().all(is_live)))
    };
    let (mut facts, mut pending) = (LocalFacts::new(), BTreeSet::from([model.start()]));
    facts[model.start()] = Some(Vec::new());
    while let Some(source) = pending.pop_first() {
        for edge in model.edges_from(source) {
            let known = facts[source].iter().flatten().chain(&edge.command.guard);
            let premise = terms.and(known.copied());
            for (position, target) in model.ends(edge).enumerate() {
                if model.locations[target].edges.is_empty() {
                    continue;
                }
                let old = facts[target]
                    .clone()
                    .unwrap_or_else(|| candidates_at(target));
                let after = |&fact: &Term| match position {
                    0 => edge.command.after(terms, fact),
                    _ => edge.in_child(model, fact),
                };
                let questions = Vec::from_iter(old.iter().map(after));
                let Some(holds) = solver.scope(&[premise])?.consequences(&questions)? else {
                    continue;
                };
                let kept = old
                    .into_iter()
                    .zip(holds)
                    .filter_map(|(fact, holds)| holds.then_some(fact));
                let kept = Some(Vec::from_iter(kept));
                if facts[target] != kept {
                    facts[target] = kept;
                    pending.insert(target);
                }
            }
        }
    }
    Ok(facts)
}
