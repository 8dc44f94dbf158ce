//! The search for a violation after a feasible path has proved none.
//!
//! Such a path rules out `safe`, so edges may be closed at will. Another path to an error mostly
//! lacks one of its edges, and each is closed in turn, from the last.

use scoopc_flat::{EdgeId, Error, Model, Path};
use scoopc_smt::Term;

const MAX_DETOURS: usize = 64;

#[derive(Default)]
pub struct Detours {
    closed: Vec<EdgeId>,
    /// The sets of edges that are yet to be closed, the next one last.
    pending: Vec<Vec<EdgeId>>,
    taken: usize,
}

impl Detours {
    pub fn avoid(&mut self, model: &Model, path: &Path) {
        let is_violation = matches!(
            model.locations[path.end(model)].error,
            Some(Error::Violation(_))
        );
        let mut edges = indexmap::IndexSet::new();
        for (distance, step) in path.0.iter().rev().enumerate() {
            let has_alternative = model.locations[model.edges[step.edge].source].edges.len() > 1;
            if distance == 0 || is_violation && has_alternative {
                edges.insert(step.edge);
            }
        }
        let sets = edges
            .iter()
            .rev()
            .map(|&edge| [&self.closed[..], &[edge]].concat());
        self.pending.extend(sets);
    }

    /// Closes the next set of edges in place of the last, and returns whether there is one.
    pub fn take_next(&mut self, model: &mut Model) -> bool {
        self.reopen(model);
        if self.taken == MAX_DETOURS {
            scoopc_ir::cap_reached(MAX_DETOURS, "detours around paths that do not replay");
            return false;
        }
        self.taken += 1;
        self.closed = self.pending.pop().unwrap_or_default();
        for &edge in &self.closed {
            model.edges[edge].command.guard.push(Term::FALSE);
        }
        !self.closed.is_empty()
    }

    pub fn reopen(&mut self, model: &mut Model) {
        for edge in self.closed.drain(..) {
            model.edges[edge]
                .command
                .guard
                .retain(|&part| part != Term::FALSE);
        }
    }
}
