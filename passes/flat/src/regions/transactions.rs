//! What a model must refuse if it is to keep deadlocks.
//!
//! If no processor reserves while it holds a region that others can want, and such regions only
//! serve calls that end, then each reservation is a transaction under `rq` and `qoq` alike. It gets
//! its turn and ends. The only wait that can last is that for a wait condition.

use super::heap::{Heap, RegionId};
use super::{Builder, PartialEdge, Purpose};
use scoopc_ir::{Action, Placement};

impl Builder<'_> {
    pub(super) fn keeps_deadlocks(&self) -> bool {
        self.purpose == Purpose::Deadlock
    }

    pub(super) fn is_in_transaction(&self, draft: &PartialEdge) -> bool {
        let mut held = draft.state.reservations.iter().flatten();
        self.keeps_deadlocks() && held.any(|&(region, _)| !self.heap.is_private(region))
    }

    /// Why these regions cannot be reserved as a transaction, if that is so. Under `rq`, the client
    /// waits for the requests that it has sent to a private one.
    pub(super) fn open_transaction(
        &self,
        draft: &mut PartialEdge,
        regions: &[RegionId],
    ) -> Result<(), &'static str> {
        if !self.keeps_deadlocks() || regions.is_empty() {
            return Ok(());
        }
        if regions.contains(&Heap::ROOT) {
            return Err("a processor reserves the region of the root");
        }
        let mut may_wait = false;
        for region in regions {
            may_wait |= !self.heap.is_private(*region);
            for request in draft.state.unstarted.get_mut(region).into_iter().flatten() {
                (request.is_awaited, may_wait) = (true, true);
            }
        }
        if may_wait && self.is_in_transaction(draft) {
            return Err("a processor reserves a region while it holds another");
        }
        Ok(())
    }

    /// Whether a client or another request waits for the one that is being served, though the next
    /// step may keep that from ending, or lets others see when it runs.
    pub(super) fn delays_awaited_request(&self, draft: &PartialEdge) -> bool {
        let (state, job) = (&draft.state, self.heap.job(draft.state.job));
        let remaining = job.requests.get(state.progress.saturating_sub(2)..);
        let is_awaited = match remaining.unwrap_or_default() {
            [] => false,
            [last] => last.is_awaited,
            _ => true,
        };
        if !self.keeps_deadlocks() || !is_awaited {
            return false;
        }
        let frame = state.top();
        let next = self.program.procs[frame.proc].locations[frame.loc]
            .edges
            .first();
        self.loop_heads[frame.proc].contains(frame.loc)
            || next.is_some_and(|edge| match edge.action {
                Action::Load(..) | Action::Store(..) => frame.region != job.region,
                Action::Allocate { placement, .. } => placement != Placement::Here,
                Action::Wait(..) | Action::Halt(_) => true,
                _ => false,
            })
    }
}
