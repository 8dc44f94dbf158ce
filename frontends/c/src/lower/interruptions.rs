//! Lets a signal's handler, or asynchronous cancellation, interrupt the user's code anywhere.

use super::Compiler;
use super::body::Body;
use super::place::At;
use crate::error::Result;
use foldhash::HashMap;
use scoopc_ir::*;

/// The library uses this function of its own if a thread can be interrupted outside its calls.
const POLL: &str = "__scoopc_poll";

/// Whether an interruption before the action can differ from one after it.
fn is_visible(action: &Action) -> bool {
    use MemoryAction::*;
    matches!(
        action,
        Action::Memory(Read(..) | Write(..) | Update { .. } | CompareSwap { .. })
            | Action::Memory(Copy { .. } | Fill { .. })
            | Action::Call { .. }
    )
}

impl Compiler<'_> {
    pub(super) fn allow_interruptions(&mut self) -> Result<()> {
        if !self.uses(POLL) {
            return Ok(());
        } else if !self.labels.is_empty() {
            return self.unsupported(
                "a formula about a program with both labels and asynchronous signals",
            );
        }
        let Some(At::Function(poll)) = self.link(POLL)?.map(|it| it.at) else {
            return Ok(());
        };
        let observers = self.options.observers.as_deref().unwrap_or_default();
        for id in self.program.procs.keys() {
            let proc = &mut self.program.procs[id];
            if proc.routine.is_some() && !observers.contains(&proc.name) {
                let mut body = Body::new("", 0, self.body.span);
                std::mem::swap(&mut body.proc, proc);
                self.insert_polls(&mut body, poll);
                self.program.procs[id] = body.proc;
            }
        }
        Ok(())
    }

    /// Before each visible action, and once in each loop.
    fn insert_polls(&self, body: &mut Body, poll: ProcId) {
        let mut polls = HashMap::default();
        for loc in body.proc.locations.keys() {
            for index in 0..body.proc.locations[loc].edges.len() {
                let target = body.proc.locations[loc].edges[index].target;
                // Every cycle has an edge to a location with a lower number.
                let next = body.proc.locations[target].edges.first();
                let Some(next) = next.filter(|next| is_visible(&next.action) || target <= loc)
                else {
                    continue;
                };
                body.span = next.span;
                let start = *polls.entry(target).or_insert_with(|| {
                    let start = body.location();
                    body.here = start;
                    self.divert_while_jumping(body, target);
                    body.call(poll, Vec::new(), None);
                    body.flow_into(target);
                    start
                });
                body.proc.locations[loc].edges[index].target = start;
            }
        }
    }
}
