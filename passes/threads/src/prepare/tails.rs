//! Makes one location of those from which a thread does the same, such as the first lock of a mutex and the one after a
//! wait. A run of the result cannot be replayed.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_simplify::local::{compact, rename};

/// A longer tail is merged in part.
const MAX_ROUNDS: usize = 8;

/// The variables that only lead from one edge to the next become one of each type.
fn share_temporaries(proc: &mut Proc) {
    let (liveness, mut lives) = (Liveness::of(proc), SecondaryMap::<Var, u32>::new());
    proc.locations
        .keys()
        .flat_map(|loc| liveness.live_at(loc))
        .for_each(|&var| lives[var] += 1);
    let (mut first_of_type, mut names) = (HashMap::default(), SecondaryMap::new());
    for (var, Variable { ty, .. }) in proc.vars.iter().skip(proc.arity) {
        if lives[var] <= 1 && !liveness.is_live(proc.entry, var) && proc.result != Some(var) {
            names[var] = Some(*first_of_type.entry((*ty, lives[var])).or_insert(var));
        }
    }
    for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
        rename(&mut edge.action, |var| names[var].unwrap_or(var));
    }
}

/// The value that a variable has been given on the only way to the location.
fn definition(proc: &Proc, predecessors: &Predecessors, var: Var, loc: Loc) -> Option<Expr> {
    let way = std::iter::successors(Some((loc, None)), |&(later, _)| {
        match predecessors[later][..] {
            [only] => Some(only),
            _ => None,
        }
    });
    match proc.action(
        way.take(MAX_ROUNDS)
            .find(|(_, defined)| defined.is_some())?
            .0,
    ) {
        Action::Assign(defined, value)
            if *defined == var && !value.uses_any(|used| used == var) =>
        {
            Some(value.clone())
        }
        _ => None,
    }
}

/// A thread that has been woken stands before a `Park`, which it will pass, and then a `Lock`. With this, so does one that
/// comes to that `Lock` in another way.
fn park_before_each_lock(proc: &mut Proc) {
    let predecessors = proc.predecessors();
    for loc in proc.locations.keys() {
        if let Some(&Edge {
            action: Action::Thread(ThreadAction::Park(Expr::Var(var))),
            ..
        }) = proc.locations[loc].edges.first()
            && let Some(condition) = definition(proc, &predecessors, var, loc)
        {
            proc.locations[loc].edges[0].action = Action::Thread(ThreadAction::Park(condition));
        }
    }
    let liveness = Liveness::of(proc);
    let leads_to_lock =
        |(loc, edge): (Loc, &Edge)| match (&edge.action, proc.locations[edge.target].edges.first())
        {
            (
                Action::Thread(ThreadAction::Park(condition)),
                Some(Edge {
                    action: Action::Thread(ThreadAction::Lock(..)),
                    ..
                }),
            ) => (!condition.uses_any(|var| !liveness.is_live(edge.target, var)))
                .then_some((edge.target, loc)),
            _ => None,
        };
    let parks = HashMap::from_iter(proc.edges().filter_map(leads_to_lock));
    for (loc, location) in &mut proc.locations {
        for edge in &mut location.edges {
            edge.target = parks
                .get(&edge.target)
                .copied()
                .filter(|&park| park != loc)
                .unwrap_or(edge.target);
        }
    }
    proc.entry = parks.get(&proc.entry).copied().unwrap_or(proc.entry);
}

/// Makes one check of a branch that leads to a sure failure. A slice then needs its condition only for that kind.
pub fn fold_failures(program: &mut Program) {
    for proc in program.procs.values_mut() {
        for loc in proc.locations.keys() {
            let failure = |edge: &Edge| match proc.locations[edge.target].edges[..] {
                [
                    Edge {
                        action: Action::Check(ref holds, check),
                        ..
                    },
                ] if *holds == Expr::bool(false) => Some(check).filter(|&check| {
                    !program
                        .conventions
                        .goes_on_after(program.checks[check].kind)
                }),
                _ => None,
            };
            if let [first, second] = &proc.locations[loc].edges[..]
                && let Some((passing, check)) = failure(second)
                    .map(|check| (first, check))
                    .or(failure(first).map(|check| (second, check)))
                && let Action::Assume(holds) = &passing.action
            {
                proc.locations[loc].edges = vec![Edge {
                    action: Action::Check(holds.clone(), check),
                    ..passing.clone()
                }];
            }
        }
    }
    super::clean_all(program, program.procs.keys());
}

pub fn merge(program: &mut Program) {
    let mut first_of_kind = HashMap::default();
    for proc in program.procs.values_mut() {
        share_temporaries(proc);
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            if let Action::Check(_, check) = &mut edge.action {
                *check = *first_of_kind
                    .entry(program.checks[*check].kind)
                    .or_insert(*check);
            }
        }
        for _ in 0..MAX_ROUNDS {
            let mut first = HashMap::default();
            let key = |location: &Location| {
                Vec::from_iter(
                    location
                        .edges
                        .iter()
                        .map(|edge| (edge.action.clone(), edge.target)),
                )
            };
            let twin = |(loc, location)| (loc, *first.entry(key(location)).or_insert(loc));
            let twins = HashMap::from_iter(
                proc.locations
                    .iter()
                    .map(twin)
                    .filter(|&(loc, twin)| loc != twin && loc != proc.exit),
            );
            let mut has_merged = false;
            for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
                if let Some(&twin) = twins.get(&edge.target) {
                    (edge.target, has_merged) = (twin, true);
                }
            }
            if !has_merged {
                break;
            }
        }
        park_before_each_lock(proc);
        compact(proc);
    }
}
