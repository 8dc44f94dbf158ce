//! Proves that every wait ends, for programs that wait only for locks and in the first thread's joins.
//!
//! Locks must be taken in an order without cycles. Whoever is waited for must get on: a thread that
//! holds a lock, is in an atomic region or may be joined runs only loops that count.

use super::Analysis;
use super::points_to::{Target, Targets};
use crate::prepare::CountedLoop;
use cranelift_entity::SecondaryMap;
use foldhash::HashSet;
use petgraph::graphmap::DiGraphMap;
use scoopc_ir::*;

/// With more pairs of nested locks, nothing is proved.
const MAX_NESTINGS: usize = 500;

/// Exactly the locks that a thread holds, each by the places where it may be.
#[derive(Clone, Default, PartialEq)]
struct Holdings {
    locks: Vec<Targets>,
    regions: u32,
}

fn may_coincide(a: &[Target], b: &[Target]) -> bool {
    a.iter()
        .any(|own| b.iter().any(|other| own.overlaps(Some(1), other, Some(1))))
}

/// None unless each location has the same holdings on all paths, and none where the thread joins
/// or ends. `order` gains each lock that is held while another is taken, with that other.
fn holdings(
    analysis: &Analysis,
    (id, proc): (ProcId, &Proc),
    order: &mut HashSet<[Targets; 2]>,
) -> Option<SecondaryMap<Loc, Option<Holdings>>> {
    use ThreadAction::*;
    let (mut all, mut pending) = (
        SecondaryMap::<Loc, Option<Holdings>>::new(),
        vec![(proc.entry, Holdings::default())],
    );
    while let Some((loc, mut held)) = pending.pop() {
        if let Some(known) = all[loc].replace(held.clone()) {
            (known == held).then_some(())?;
            continue;
        }
        let is_free = held == Holdings::default();
        match proc.locations[loc].edges.first().map(|edge| &edge.action) {
            None | Some(Action::Thread(Exit(_))) => is_free.then_some(())?,
            Some(Action::Thread(Join { .. })) => {
                (is_free && id == analysis.threads.main()).then_some(())?
            }
            Some(Action::Thread(Lock(address, _))) if held.regions == 0 => {
                let lock = analysis.points_to.targets(id, address);
                order.extend(held.locks.iter().map(|outer| [outer.clone(), lock.clone()]));
                held.locks.push(lock);
            }
            // To unlock what is not held ends the run, so it is the one lock that it can be.
            Some(Action::Thread(Unlock(address))) => {
                let lock = analysis.points_to.targets(id, address);
                (held
                    .locks
                    .extract_if(.., |it| may_coincide(it, &lock))
                    .count()
                    <= 1)
                    .then_some(())?;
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
    let edges = locs
        .iter()
        .flat_map(|&loc| proc.successors(loc).map(move |next| (loc, next)));
    let graph = DiGraphMap::<Loc, ()>::from_edges(edges.filter(|edge| locs.contains(&edge.1)));
    let cycles = petgraph::algo::kosaraju_scc(&graph).into_iter();
    cycles
        .filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]))
        .all(|cycle| {
            CountedLoop::of(proc, cycle, predecessors)
                .filter(|it| super::joins::ends(proc, it))
                .is_some_and(|counted| {
                    let body = counted
                        .locs
                        .iter()
                        .copied()
                        .filter(|&loc| loc != counted.head);
                    is_left(proc, &body.collect(), predecessors)
                })
        })
}

pub fn all_end(program: &Program, analysis: &Analysis) -> bool {
    let main = analysis.threads.main();
    let joins = program.procs[main]
        .edges()
        .any(|it| matches!(it.1.action, Action::Thread(ThreadAction::Join { .. })));
    let mut order = HashSet::default();
    let all_get_on = analysis.threads.procs(program).all(|(id, proc)| {
        holdings(analysis, (id, proc), &mut order).is_some_and(|all| {
            let is_awaited = |held: &Holdings| joins && id != main || *held != Holdings::default();
            let awaited = all
                .iter()
                .filter(|it| it.1.as_ref().is_some_and(is_awaited));
            is_left(
                proc,
                &awaited.map(|it| it.0).collect(),
                &proc.predecessors(),
            )
        })
    });
    let order = Vec::from_iter(order);
    if order.len() > MAX_NESTINGS {
        cap_reached(MAX_NESTINGS, "nestings of locks are ordered");
        return false;
    }
    let pairs = (0..order.len()).flat_map(|a| (0..order.len()).map(move |b| (a, b)));
    // A thread waits in one step of the order for a lock that is held in another.
    let waits = pairs.filter(|&(a, b)| may_coincide(&order[a][1], &order[b][0]));
    all_get_on
        && analysis.threads.runs_once(main)
        && !petgraph::algo::is_cyclic_directed(&DiGraphMap::<usize, ()>::from_edges(waits))
}
