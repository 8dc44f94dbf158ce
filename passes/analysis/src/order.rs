//! The orders in which analyses visit a program.

use cranelift_entity::EntitySet;
use scoopc_ir::{Loc, Proc};
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// The reachable locations, each before its successors except along edges that close a cycle.
/// The first side of a branch comes before the second.
pub fn reverse_postorder(proc: &Proc) -> Vec<Loc> {
    let successors = |loc| proc.successors(loc).collect::<SmallVec<[Loc; 2]>>();
    let mut order = Vec::with_capacity(proc.locations.len());
    let mut seen = EntitySet::with_capacity(proc.locations.len());
    seen.insert(proc.entry);
    let mut path = vec![(proc.entry, successors(proc.entry))];
    while let Some((loc, rest)) = path.last_mut() {
        match rest.pop() {
            Some(next) if seen.insert(next) => path.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*loc);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Gives its items in whole ascending sweeps. Going back to a smaller item at once would redo all
/// that follows each loop.
pub struct Worklist<T> {
    pending: BTreeSet<T>,
    last: Option<T>,
}

impl<T> Default for Worklist<T> {
    fn default() -> Self {
        Worklist {
            pending: BTreeSet::new(),
            last: None,
        }
    }
}

impl<T: Copy + Ord> Worklist<T> {
    pub fn insert(&mut self, item: T) {
        self.pending.insert(item);
    }

    pub fn pop(&mut self) -> Option<T> {
        let ahead = self.last.and_then(|last| self.pending.range(last..).next());
        let next = *ahead.or(self.pending.first())?;
        self.last = Some(next);
        self.pending.take(&next)
    }
}
