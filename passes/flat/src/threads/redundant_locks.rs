//! Locks that protect nothing that others do not protect.
//!
//! Taking a lock after releasing one ends a step. Without the needless ones, a critical section
//! that has several short ones inside is a single step.

use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use scoopc_ir::{Action, Expr, Loc, LockMode, Proc, ProcId, Program, ThreadAction, cap_reached};
use scoopc_smt::Set;
use scoopc_threads::{Analysis, Prepared};

/// Each lock that is tried costs one run of the analysis.
const MAX_TRIED: usize = 6;

type Site = (ProcId, Loc);

/// The edges that use a needless lock. Every access that is a mover stays one without them.
pub fn redundant_locks(Prepared { program, analysis }: &Prepared) -> Set<Site> {
    let mut uses = IndexMap::<&Expr, Vec<Site>>::new();
    for (id, proc) in program.procs.iter() {
        for (loc, edge) in proc.edges() {
            use ThreadAction::{Holds, Lock, TryLock, Unlock};
            if let Action::Thread(Lock(at, _) | TryLock(_, at, _) | Unlock(at) | Holds(_, at)) =
                &edge.action
            {
                uses.entry(at).or_default().push((id, loc));
            }
        }
    }
    let is_innermost = |&(id, loc): &Site| match &program.procs[id].locations[loc].edges[0].action {
        Action::Thread(ThreadAction::Lock(lock, LockMode::Exclusive)) => {
            has_only_movers(&program.procs[id], loc, lock, |loc| {
                analysis.is_mover((id, loc))
            })
        }
        action => matches!(action, Action::Thread(ThreadAction::Unlock(_))),
    };
    let has_one_name = |lock: &Expr, sites: &[Site]| {
        let own = analysis.targets(sites[0].0, lock);
        let others = uses.iter().filter(|other| *other.0 != lock);
        let mut targets = others
            .flat_map(|(at, sites)| sites.iter().flat_map(|site| analysis.targets(site.0, at)));
        lock.constant().is_some()
            && targets.all(|target| {
                own.iter()
                    .all(|own| !own.overlaps(Some(1), &target, Some(1)))
            })
    };
    let candidates = uses
        .iter()
        .filter(|(lock, sites)| sites.iter().all(is_innermost) && has_one_name(lock, sites));
    let mut redundant = Set::default();
    for (tried, (_, sites)) in candidates.filter(|_| uses.len() > 1).enumerate() {
        if tried == MAX_TRIED {
            cap_reached(MAX_TRIED, "locks that are tested for being redundant");
            break;
        }
        let without = Set::from_iter(redundant.iter().chain(sites).copied());
        if keeps_movers(program, analysis, &without) {
            redundant = without;
        }
    }
    redundant
}

/// Whether the section that starts at `start` neither synchronises nor loops before it unlocks.
fn has_only_movers(proc: &Proc, start: Loc, lock: &Expr, is_mover: impl Fn(Loc) -> bool) -> bool {
    let unlock = Action::Thread(ThreadAction::Unlock(lock.clone()));
    let is_end = |loc: Loc| {
        proc.locations[loc]
            .edges
            .first()
            .is_some_and(|edge| edge.action == unlock)
    };
    let inner = |loc: Loc| proc.successors(loc).filter(|&next| !is_end(next));
    let (mut seen, mut pending) = (EntitySet::new(), Vec::from_iter(inner(start)));
    while let Some(loc) = pending.pop() {
        let action = proc.locations[loc].edges.first().map(|edge| &edge.action);
        if matches!(action, None | Some(Action::Thread(_) | Action::Call { .. })) || !is_mover(loc)
        {
            return false;
        }
        pending.extend(inner(loc).filter(|&next| seen.insert(next)));
    }
    crate::graph::loop_heads([start], inner).is_empty()
}

fn keeps_movers(program: &Program, analysis: &Analysis, removed: &Set<Site>) -> bool {
    let mut program = program.clone();
    for &(id, loc) in removed {
        program.procs[id].locations[loc].edges[0].action = Action::Skip;
    }
    let without = Analysis::of(&program);
    let mut sites = program
        .procs
        .iter()
        .flat_map(|(id, proc)| proc.locations.keys().map(move |loc| (id, loc)));
    sites.all(|site| without.is_mover(site) || !analysis.is_mover(site))
}
