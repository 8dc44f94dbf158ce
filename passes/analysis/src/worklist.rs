//! The order in which solvers take up their work.

use std::collections::BTreeSet;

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
