//! Proves that every wait ends, for programs that wait only for locks and in the first thread's
//! joins.
//!
//! Locks must be taken in an order without cycles. Whoever is waited for must get on: a thread that
//! holds a lock, is in an atomic region or may be joined runs only loops that count.

use super::targets::Targets;
use super::{Analysis, joins};
use crate::prepare::CountedLoop;
use cranelift_entity::SecondaryMap;
use foldhash::HashSet;
use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;
use scoopc_ir::*;

/// With more pairs of nested locks, nothing is proved.
const MAX_NESTINGS: usize = 500;

/// Exactly the locks that a thread holds, each by the places where it may be.
#[derive(Clone, Default, PartialEq)]
struct Lockset {
    locks: Vec<Targets>,
    regions: u32,
}

impl Lockset {
    fn is_empty(&self) -> bool {
        self.locks.is_empty() && self.regions == 0
    }
}

/// A thread takes one lock while it holds another.
#[derive(PartialEq, Eq, Hash)]
struct Nesting {
    outer: Targets,
    inner: Targets,
}

/// None unless each location has the same lockset on all paths, and an empty one where the thread
/// joins or ends.
fn locksets(
    analysis: &Analysis,
    id: ProcId,
    proc: &Proc,
    nestings: &mut HashSet<Nesting>,
) -> Option<SecondaryMap<Loc, Option<Lockset>>> {
    use ThreadAction::*;
    let mut all = SecondaryMap::<Loc, Option<Lockset>>::new();
    let mut pending = vec![(proc.entry, Lockset::default())];
    while let Some((loc, mut held)) = pending.pop() {
        match &all[loc] {
            Some(known) if *known == held => continue,
            Some(_) => return None,
            None => all[loc] = Some(held.clone()),
        }
        match proc.locations[loc].edges.first().map(|edge| &edge.action) {
            None | Some(Action::Thread(Exit(_) | Join { .. })) if !held.is_empty() => return None,
            Some(Action::Thread(Join { .. })) if id != analysis.threads.main() => return None,
            Some(Action::Thread(Lock(address, _))) if held.regions == 0 => {
                let lock = analysis.points_to.targets(id, address);
                for outer in &held.locks {
                    nestings.insert(Nesting {
                        outer: outer.clone(),
                        inner: lock.clone(),
                    });
                }
                held.locks.push(lock);
            }
            // To unlock what is not held ends the run, so it is the one lock that it can be.
            Some(Action::Thread(Unlock(address))) => {
                let lock = analysis.points_to.targets(id, address);
                if held
                    .locks
                    .extract_if(.., |own| own.may_alias(&lock))
                    .count()
                    > 1
                {
                    return None;
                }
            }
            Some(Action::Thread(Begin)) => held.regions += 1,
            Some(Action::Thread(End)) => held.regions = held.regions.saturating_sub(1),
            Some(
                Action::Thread(Lock(..) | TryLock(..) | Await(_) | Park(_) | Current(_))
                | Action::Call { .. },
            ) => return None,
            _ => {}
        }
        pending.extend(proc.successors(loc).map(|next| (next, held.clone())));
    }
    Some(all)
}

/// Whether every run leaves these locations.
fn is_left(proc: &Proc, locs: &HashSet<Loc>, predecessors: &Predecessors) -> bool {
    super::spinning::cycles_among(proc, locs)
        .into_iter()
        .all(|component| {
            CountedLoop::of(proc, component, predecessors).is_some_and(|counted| {
                let body = counted
                    .locs
                    .iter()
                    .copied()
                    .filter(|&loc| loc != counted.head);
                joins::ends(proc, &counted) && is_left(proc, &body.collect(), predecessors)
            })
        })
}

pub fn all_end(program: &Program, analysis: &Analysis) -> bool {
    let main = analysis.threads.main();
    let is_join = |edge: &Edge| matches!(edge.action, Action::Thread(ThreadAction::Join { .. }));
    let main_joins = program.procs[main].edges().any(|(_, edge)| is_join(edge));
    let mut nestings = HashSet::default();
    for (id, proc) in analysis.threads.procs(program) {
        let Some(locksets) = locksets(analysis, id, proc, &mut nestings) else {
            return false;
        };
        let may_be_joined = main_joins && id != main;
        let is_awaited = |&loc: &Loc| {
            locksets[loc]
                .as_ref()
                .is_some_and(|held| may_be_joined || !held.is_empty())
        };
        let awaited = proc.locations.keys().filter(is_awaited).collect();
        if !is_left(proc, &awaited, &proc.predecessors()) {
            return false;
        }
    }
    if nestings.len() > MAX_NESTINGS {
        cap_reached(
            MAX_NESTINGS,
            "pairs of nested locks in the proof of a lock order",
        );
        return false;
    }
    // A thread waits in one nesting for a lock that is held in another.
    let mut waits = DiGraphMap::<usize, ()>::new();
    for (waiter, waiting) in nestings.iter().enumerate() {
        for (holder, holding) in nestings.iter().enumerate() {
            if waiting.inner.may_alias(&holding.outer) {
                waits.add_edge(waiter, holder, ());
            }
        }
    }
    analysis.threads.runs_once(main) && !is_cyclic_directed(&waits)
}
