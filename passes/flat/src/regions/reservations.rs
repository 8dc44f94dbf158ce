//! Reservations, and the variables that say whom a region works for.
//!
//! A client that reserves an idle region owns it. Otherwise it is queued. Queued clients and
//! their requests get the region in any order, which includes the true one. Only the requests of
//! the first processor are numbered, so that those keep their order among themselves.

use super::heap::{Cell, Heap, Identity, Job, RegionId, Restart, Start};
use super::state::Access;
use super::{Builder, PartialEdge};
use crate::{EventKind, Mark, Mover};
use scoopc_ir::{Expr, Kind, Runtime};
use scoopc_smt::Term;

type Done = Result<(), Restart>;

impl Builder<'_> {
    pub(super) fn read(&mut self, cell: Cell) -> Term {
        let symbol = self.symbol(cell);
        self.model.terms.var(symbol)
    }

    pub(super) fn count(&mut self, draft: &mut PartialEdge, cell: Cell, change: i128) {
        if self.options.runtime != Runtime::Bag {
            let symbol = self.symbol(cell);
            let old = draft
                .edge
                .command
                .assigned(symbol)
                .unwrap_or(self.model.terms.var(symbol));
            draft.assign(symbol, self.model.terms.offset(old, change));
        }
    }

    fn take(&mut self, draft: &mut PartialEdge, lock: Cell) {
        let is_taken = self.read(lock);
        draft
            .edge
            .command
            .guard
            .push(self.model.terms.not(is_taken));
        draft.assign(self.symbol(lock), Term::TRUE);
        (draft.edge.mover, draft.edge.may_block) = (Mover::Neither, true);
    }

    pub(super) fn free(&mut self, draft: &mut PartialEdge, lock: Cell) {
        draft.assign(self.symbol(lock), Term::FALSE);
        draft.edge.mover = Mover::Left;
    }

    fn require_equal(&mut self, draft: &mut PartialEdge, a: Cell, b: Cell) {
        let (a, b) = (self.read(a), self.read(b));
        draft.edge.command.guard.push(self.model.terms.eq(a, b));
    }

    fn is_guarded(&self, region: RegionId) -> bool {
        matches!(self.heap.region(region).identity, Identity::Single(_)) && !self.keeps_deadlocks()
    }

    fn is_bag(&self, region: RegionId) -> bool {
        self.options.runtime == Runtime::Bag && !self.heap.region(region).is_passive
    }

    /// None where a summary leaves it open.
    pub(super) fn controls(&self, draft: &PartialEdge, region: RegionId) -> Option<bool> {
        if draft.state.holds(region) || self.heap.job(draft.state.job).region == region {
            self.heap.are_same(region, region)
        } else {
            Some(false)
        }
    }

    pub(super) fn open_new_region(&mut self, draft: &mut PartialEdge, region: RegionId) {
        let access = match (self.is_guarded(region), self.is_bag(region)) {
            (false, _) => Access::Unguarded,
            (true, false) => Access::Owned,
            (true, true) => Access::Queued,
        };
        match access {
            Access::Owned => draft.assign(self.symbol(Cell::Busy(region)), Term::TRUE),
            Access::Queued => draft.assign(self.symbol(Cell::Locked(region)), Term::TRUE),
            Access::Unguarded if self.heap.is_private(region) => {
                draft.state.unstarted.insert(region, Vec::new());
            }
            Access::Unguarded => {}
        }
        draft.state.reservations.push(vec![(region, access)]);
        draft.state.has_made_processors |= !self.heap.region(region).is_passive;
        self.heap.made_regions.insert(region);
        draft.edge.marks.push(Mark::new(
            EventKind::Region,
            self.model.terms.int(region.0 as i128),
        ));
    }

    fn regions(&self, draft: &PartialEdge, objects: &[Expr]) -> Option<Vec<RegionId>> {
        let objects = objects.iter().map(|object| Self::reference(draft, object));
        let objects = objects.collect::<Option<Vec<_>>>()?.into_iter().flatten();
        let regions = objects.map(|object| self.heap.object(object).region);
        Some(
            indexmap::IndexSet::<RegionId>::from_iter(regions)
                .into_iter()
                .collect(),
        )
    }

    pub(super) fn reserve(&mut self, mut draft: PartialEdge, objects: &[Expr]) -> Done {
        let Some(mut regions) = self.regions(&draft, objects) else {
            return self.unsupported(draft, "a reference is computed");
        };
        regions.retain(|&region| self.controls(&draft, region) != Some(true));
        if regions.iter().any(|&region| !self.heap.is_private(region)) {
            self.require_no_requests(&draft)?;
        }
        if let Err(clause) = self.open_transaction(&mut draft, &regions) {
            return self.unsupported(draft, clause);
        }
        if !regions.is_empty() {
            let (what, value) = (EventKind::Reserve, Term::ZERO);
            draft.edge.marks.push(Mark::new(what, value));
        }
        draft.state.reservations.push(Vec::new());
        let mut drafts = vec![draft];
        for region in regions {
            let ways = drafts
                .into_iter()
                .flat_map(|draft| self.reserve_one(draft, region));
            drafts = ways.collect();
        }
        drafts.into_iter().try_for_each(|draft| self.emit(draft))
    }

    fn reserve_one(&mut self, mut draft: PartialEdge, region: RegionId) -> Vec<PartialEdge> {
        let holding = |mut draft: PartialEdge, access| {
            if let Some(held) = draft.state.reservations.last_mut() {
                held.push((region, access));
            }
            draft
        };
        if !self.is_guarded(region) {
            return vec![holding(draft, Access::Unguarded)];
        }
        if self.is_bag(region) {
            self.take(&mut draft, Cell::Locked(region));
            return vec![holding(draft, Access::Queued)];
        }
        let is_busy = self.read(Cell::Busy(region));
        let waiting = self.read(Cell::Waiting(region));
        let terms = &self.model.terms;
        let is_awaited = terms.lt(Term::ZERO, waiting);
        let mut queued = draft.assuming(terms.or([is_busy, is_awaited]));
        draft.edge.command.guard.push(terms.not(is_awaited));
        self.take(&mut draft, Cell::Busy(region));
        // The root procedure keeps its region busy without a lock on it.
        let is_locked_while_busy = self.options.runtime == Runtime::Rq && region != Heap::ROOT;
        if is_locked_while_busy || self.heap.region(region).is_passive {
            return vec![holding(draft, Access::Owned)];
        }
        self.count(&mut queued, Cell::Waiting(region), 1);
        queued.edge.mover = Mover::Neither;
        vec![
            holding(draft, Access::Owned),
            holding(queued, Access::Queued),
        ]
    }

    pub(super) fn release(&mut self, draft: &mut PartialEdge) {
        for (region, access) in draft.state.reservations.pop().unwrap_or_default() {
            match access {
                Access::Owned => self.free(draft, Cell::Busy(region)),
                Access::Queued if self.is_bag(region) => self.free(draft, Cell::Locked(region)),
                Access::Queued => {
                    self.count(draft, Cell::Waiting(region), -1);
                    draft.edge.mover = Mover::Left;
                }
                Access::Unguarded => {}
            }
        }
    }

    /// A client that would sleep tries again at any time.
    pub(super) fn wait(&mut self, mut draft: PartialEdge, objects: &[Expr], kind: Kind) -> Done {
        let Some(regions) = self.regions(&draft, objects) else {
            return self.unsupported(draft, "a reference is computed");
        };
        let mut outer = draft.clone();
        let innermost = outer.state.reservations.pop().unwrap_or_default();
        let reserved = Vec::from_iter(
            innermost
                .iter()
                .map(|&(region, _)| region)
                .filter(|r| regions.contains(r)),
        );
        if reserved
            .iter()
            .all(|&region| self.controls(&outer, region).is_none())
        {
            self.fail(draft.clone(), kind)?;
        }
        if reserved.is_empty() {
            return Ok(());
        }
        self.release(&mut draft);
        draft.edge.may_block |= self.keeps_deadlocks();
        self.emit(draft)
    }

    /// Waits until a reserved region can serve a synchronous call. Returns whether it serves only
    /// that call.
    pub(super) fn await_region(
        &mut self,
        draft: &mut PartialEdge,
        region: RegionId,
    ) -> Result<bool, Restart> {
        let Some(access @ Access::Queued) = draft.state.access(region) else {
            return Ok(false);
        };
        if !self.is_bag(region) {
            *access = Access::Owned;
            self.count(draft, Cell::Waiting(region), -1);
            if draft.state.job == Heap::ROOT_JOB {
                self.require_equal(draft, Cell::Served(region), Cell::Issued(region));
            }
        }
        self.require_no_requests(draft)?;
        self.take(draft, Cell::Busy(region));
        Ok(self.is_bag(region))
    }

    /// A thread takes over a request. If the client owned the region, it is now the one to wait.
    pub(super) fn queue_behind_request(&mut self, draft: &mut PartialEdge, region: RegionId) {
        if let Some(access) = draft.state.access(region) {
            *access = Access::Queued;
        }
        self.count(draft, Cell::Waiting(region), 1);
    }

    pub(super) fn start_job(&mut self, draft: &mut PartialEdge, job: &Job) {
        if job.start == Start::WhenFree {
            self.take(draft, Cell::Busy(job.region));
            self.count(draft, Cell::Waiting(job.region), -1);
            if job.is_numbered {
                self.require_equal(
                    draft,
                    Cell::Served(job.region),
                    Cell::Number(draft.state.job),
                );
            }
        }
    }

    pub(super) fn end_job(&mut self, draft: &mut PartialEdge, job: &Job) {
        if self.is_guarded(job.region) {
            self.free(draft, Cell::Busy(job.region));
        }
        if job.is_numbered {
            self.count(draft, Cell::Served(job.region), 1);
        }
    }
}
