//! Formulas that might refute a path, from its unsatisfiable core.

use crate::vocabulary::Predicate;
use indexmap::IndexSet;
use scoopc_flat::Model;
use scoopc_smt::{Operator, Refutation, Set, Sort, Symbol, Term, Terms};

const MAX_SIZE: u32 = 80;
const MAX_TIER: usize = 150;

/// 1. The tests of the core, and what each of its commands establishes.
/// 2. The atoms of its pre- and postconditions, if the program has their constants.
/// 3. Such atoms between two threads.
/// 4. The remaining atoms, and larger parts of those conditions.
pub fn tiers(model: &Model, refutation: &Refutation) -> [Vec<Term>; 4] {
    let (terms, commands) = (&model.terms, &refutation.commands);
    let atoms = |formulas: &[Term]| {
        IndexSet::<Term>::from_iter(formulas.iter().flat_map(|&f| terms.atoms(f)))
    };
    let tests = atoms(&Vec::from_iter(
        commands.iter().rev().flat_map(|c| c.guard.clone()),
    ));
    let effects = commands
        .iter()
        .rev()
        .map(|c| c.postcondition(terms, Term::TRUE, |_| true));
    let effects = atoms(&Vec::from_iter(effects));
    let mut conditions = refutation.preconditions(terms);
    for pre in conditions.iter_mut() {
        *pre = terms.not(*pre);
    }
    conditions.reverse();
    conditions.extend(refutation.postconditions(terms));
    conditions.retain(|&condition| terms.size(condition) <= 50 * MAX_SIZE);
    let between_threads = conditions.iter().map(|&condition| {
        let symbols = terms.symbols(condition);
        let shared = symbols.iter().filter(|&&symbol| model.is_shared(symbol));
        terms.and(shared.fold(terms.conjuncts(condition), |known, &s| {
            terms.project(&known, s)
        }))
    });
    let derived = atoms(&conditions);
    let between_threads = atoms(&Vec::from_iter(between_threads));

    let constants = constants_of(model);
    let is_modest = |atom: &Term| constant_of(terms, *atom).is_none_or(|n| constants.contains(&n));
    let widened = |atoms: &IndexSet<Term>| {
        let signs = atoms.iter().flat_map(|&atom| signs(terms, atom));
        let halves = atoms.iter().flat_map(|&atom| halves(terms, atom));
        Vec::from_iter(signs.chain(halves).chain(atoms.iter().copied()))
    };
    let first = [
        Vec::from_iter(tests.iter().copied()),
        widened(&tests),
        widened(&effects),
    ]
    .concat();
    let (modest, rest): (Vec<_>, Vec<_>) = widened(&derived).into_iter().partition(is_modest);
    let pairs = self_comparisons(model, &tests)
        .chain(widened(&between_threads).into_iter().filter(is_modest));
    let parts = conditions
        .iter()
        .flat_map(|&c| terms.conjuncts(c).into_iter().chain([c]));
    let rest = Vec::from_iter(
        rest.into_iter()
            .chain(widened(&between_threads))
            .chain(parts),
    );

    let tier = |formulas: &[Term], threads: &[usize]| {
        let small = formulas
            .iter()
            .filter(|&&f| terms.size(f) <= MAX_SIZE && f.as_bool().is_none());
        let general = small.flat_map(|&formula| generalise(model, formula, threads));
        let valid = general.filter(|&predicate| Predicate::new(model, predicate).is_ok());
        let distinct: IndexSet<Term> = valid.collect();
        if distinct.len() > MAX_TIER {
            scoopc_ir::cap_reached(MAX_TIER, "candidates of one sort for a new predicate");
        }
        Vec::from_iter(distinct.into_iter().take(MAX_TIER))
    };
    [
        tier(&first, &[0, 1]),
        tier(&modest, &[0, 1]),
        tier(&Vec::from_iter(pairs.chain(modest.iter().copied())), &[2]),
        tier(&rest, &[0, 1, 2]),
    ]
}

fn constant_of(terms: &Terms, atom: Term) -> Option<i128> {
    let (_, difference) = terms.as_comparison(terms.split_sign(atom).0)?;
    Some(terms.linear(difference).constant.abs())
}

/// The magnitudes that the program compares with or assigns, and their neighbours.
fn constants_of(model: &Model) -> Set<i128> {
    let terms = &model.terms;
    let commands = model.edges.values().map(|edge| &edge.command);
    let tests = commands
        .clone()
        .flat_map(|c| &c.guard)
        .flat_map(|&part| terms.atoms(part));
    let values = commands
        .flat_map(|c| &c.updates)
        .filter_map(|&(_, value)| terms.as_int(value));
    let all = tests
        .filter_map(|atom| constant_of(terms, atom))
        .chain(values.map(i128::abs));
    all.chain([0]).flat_map(|n| [n - 1, n, n + 1]).collect()
}

/// The comparisons of an atom's sum with zero.
fn signs(terms: &Terms, atom: Term) -> Vec<Term> {
    let sum = terms
        .as_comparison(atom)
        .map(|(_, d)| terms.offset(d, -terms.linear(d).constant));
    let signs = sum.map(|sum| [terms.le(sum, Term::ZERO), terms.lt(sum, Term::ZERO)]);
    signs.into_iter().flatten().collect()
}

/// The inequations that an equation consists of.
fn halves(terms: &Terms, atom: Term) -> Vec<Term> {
    match terms.as_comparison(atom) {
        Some((Operator::Equals, d)) => vec![terms.le(d, Term::ZERO), terms.lt(d, Term::ZERO)],
        _ => Vec::new(),
    }
}

/// The variable that an instance is of, and a number for its thread. None for a shared one.
fn owner(model: &Model, instance: Symbol) -> Option<(Symbol, u32)> {
    let unique = model
        .template_of(instance)
        .map(|t| (instance, u32::MAX - t.as_u32()));
    unique.or(model.terms.original(instance))
}

/// For each tested local variable, that two threads have the same value in it.
fn self_comparisons(model: &Model, tests: &IndexSet<Term>) -> impl Iterator<Item = Term> {
    let terms = &model.terms;
    let instances = tests.iter().flat_map(|&test| terms.symbols(test).to_vec());
    let locals = instances.filter_map(|instance| Some(terms.original(instance)?.0));
    let numbers = locals.filter(|&local| terms.sort(terms.var(local)) == Sort::Int);
    numbers.map(|local| {
        terms.eq(
            terms.var(terms.copy(local, 2)),
            terms.var(terms.copy(local, 3)),
        )
    })
}

/// The predicates that a formula over instances stands for, if the number of its threads is
/// allowed.
fn generalise(model: &Model, formula: Term, allowed: &[usize]) -> Vec<Term> {
    let terms = &model.terms;
    let owners = terms
        .symbols(formula)
        .iter()
        .filter_map(|&s| Some(owner(model, s)?.1))
        .collect::<Vec<_>>();
    let threads: IndexSet<u32> = owners.into_iter().collect();
    let seen_from = |own: Option<&u32>| {
        terms.rename(formula, |instance| match owner(model, instance) {
            Some((local, thread)) if Some(&thread) == own => local,
            Some((local, _)) => terms.copy(local, 1),
            None => instance,
        })
    };
    match threads.len() {
        count if !allowed.contains(&count) => Vec::new(),
        2 => threads
            .iter()
            .map(|own| seen_from(Some(own)))
            .flat_map(|p| [terms.not(p), p])
            .collect(),
        _ => vec![terms.split_sign(seen_from(threads.first())).0],
    }
}

/// The predicates that a user's formula stands for.
pub fn normal_forms(model: &Model, formula: Term) -> Vec<Term> {
    let terms = &model.terms;
    let symbols = terms.symbols(formula);
    let is_primed = |symbol| terms.original(symbol).is_some();
    let has_own = symbols.iter().any(|&s| model.template_of(s).is_some());
    if has_own && symbols.iter().any(|&s| is_primed(s)) {
        return vec![formula];
    }
    // What holds of every other thread is tracked best by each thread for itself.
    terms.atoms(
        terms.rename(formula, |symbol| match terms.original(symbol) {
            Some((local, 1)) if model.template_of(local).is_some() => local,
            _ => symbol,
        }),
    )
}
