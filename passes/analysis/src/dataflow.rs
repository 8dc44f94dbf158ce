//! The solver of forward dataflow problems: within a procedure, and for summaries of procedures.

use crate::Worklist;
use cranelift_entity::SecondaryMap;
use scoopc_ir::{CallGraph, Callee, Loc, Proc, ProcId};

pub trait Problem {
    type Fact: Clone;

    /// Calls `reach` for each location that can come next, with what holds there.
    fn transfer(&self, loc: Loc, before: Self::Fact, reach: &mut impl FnMut(Loc, Self::Fact));

    /// Weakens `known` until it holds wherever `new` does, and returns whether that has changed it.
    /// Every cycle has an edge that `closes_cycle`, and there it may change only finitely often.
    fn join(&self, known: &mut Self::Fact, new: &Self::Fact, closes_cycle: bool) -> bool;
}

/// What holds before each location. None where control does not get.
pub type Solution<Fact> = SecondaryMap<Loc, Option<Fact>>;

pub fn solve<P: Problem>(proc: &Proc, problem: &P, start: P::Fact) -> Solution<P::Fact> {
    let mut ranks = SecondaryMap::<Loc, usize>::with_capacity(proc.locations.len());
    for (rank, loc) in proc.reverse_postorder().into_iter().enumerate() {
        ranks[loc] = rank;
    }
    let mut facts = Solution::with_capacity(proc.locations.len());
    facts[proc.entry] = Some(start);
    let mut pending = Worklist::default();
    pending.insert((0, proc.entry));
    while let Some((rank, loc)) = pending.pop() {
        let before = facts[loc].clone().expect("it has been reached");
        problem.transfer(loc, before, &mut |next, after| {
            match &mut facts[next] {
                Some(known) => {
                    if !problem.join(known, &after, ranks[next] <= rank) {
                        return;
                    }
                }
                unreached => *unreached = Some(after),
            }
            pending.insert((ranks[next], next));
        });
    }
    facts
}

/// Has each procedure summarised after those that it invokes, and again whenever the summary of
/// one of them has changed. `update` returns whether the procedure's own has.
pub fn summarise(graph: &CallGraph, mut update: impl FnMut(ProcId) -> bool) {
    let (mut ranks, mut pending) = (SecondaryMap::<ProcId, usize>::new(), Worklist::default());
    for (rank, &proc) in graph.components().callees_first().iter().enumerate() {
        ranks[proc] = rank;
        pending.insert((rank, proc));
    }
    while let Some((_, proc)) = pending.pop() {
        if update(proc) {
            for site in graph.sites_of(Callee::Direct(proc)) {
                pending.insert((ranks[site.proc], site.proc));
            }
        }
    }
}
