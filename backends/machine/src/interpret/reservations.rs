//! Both sides of a reservation: the client that takes and ends it, and the supplier that serves it.

use super::edges::Next;
use super::{Event, Flow, Host, Running, World, valid};
use crate::Decision;
use crate::decision::Choice;
use crate::region::{Backlog, Block, Entry, Mode, Pause, Phase, Processor, RegionId};
use crate::runtime::Service;
use scoopc_ir::{CheckId, Expr, Loc};
use smallvec::SmallVec;

impl Running {
    pub(super) fn controls(&self, region: RegionId) -> bool {
        region == self.id || self.stack.held.contains(&region)
    }
}

/// The regions that reserving these objects would add, in the order of the objects.
pub(super) fn uncontrolled(
    id: RegionId,
    stack: &Processor,
    objects: &[Expr],
) -> SmallVec<[RegionId; 4]> {
    let mut regions = SmallVec::new();
    for pointer in objects
        .iter()
        .filter_map(|object| object.eval(stack.vars()).pointer())
    {
        if pointer.region != id
            && !stack.held.contains(&pointer.region)
            && !regions.contains(&pointer.region)
        {
            regions.push(pointer.region);
        }
    }
    regions
}

impl<H: Host> World<'_, H> {
    pub(super) fn block(&mut self, supplier: RegionId, client: RegionId) -> Flow<&mut Block> {
        valid(
            self.region(supplier)?.block_of(client),
            "a separate call's target is not controlled",
        )
    }

    pub(super) fn reserve(&mut self, running: &mut Running, objects: &[Expr]) -> Flow<Next> {
        let regions = uncontrolled(running.id, &running.stack, objects);
        if !regions.is_empty() {
            if let Some(pause) = running.needs(Choice::Reserve) {
                return Ok(Next::Paused(pause));
            }
            self.emit(running, Event::Reserved(&regions));
        }
        for &region in &regions {
            let queue = &mut self.region(region)?.queue;
            match queue
                .back_mut()
                .filter(|last| last.phase == Phase::Unlocked)
            {
                Some(leftover) => leftover.phase = Phase::Open { client: running.id },
                None => queue.push_back(Block::open(running.id)),
            }
        }
        running
            .stack
            .reservations
            .push(running.stack.held.len() as u32);
        running.stack.held.extend(regions);
        Ok(Next::Onward)
    }

    /// Ends the innermost reservation.
    pub(super) fn release(&mut self, running: &mut Running, withdraws: bool) -> Flow {
        let start = valid(
            running.stack.reservations.pop(),
            "a release has no reservation",
        )?;
        let phase = if withdraws {
            Phase::Withdrawn {
                watcher: Some(running.id),
            }
        } else {
            Phase::Closed
        };
        for supplier in running.stack.held.split_off(start as usize) {
            self.block(supplier, running.id)?.phase = phase;
            self.unlocks += 1;
            if self.region(supplier)?.is_passive {
                self.unlock(running, supplier)?;
            } else {
                self.region(supplier)?.drop_idle_blocks();
                self.wake(supplier)?;
            }
        }
        Ok(())
    }

    pub(super) fn wait(
        &mut self,
        running: &mut Running,
        objects: &[Expr],
        check: CheckId,
        retry: Loc,
    ) -> Flow<Next> {
        let reserved = running.stack.innermost();
        let mut pointers = objects
            .iter()
            .filter_map(|object| object.eval(running.stack.vars()).pointer());
        if !pointers.any(|pointer| reserved.contains(&pointer.region)) {
            return self.fail(running, check);
        }
        let asleep = Mode::Asleep(reserved.to_vec());
        self.emit(running, Event::Withdrew(check));
        self.release(running, true)?;
        running.stack.mode = asleep;
        running.top().loc = retry;
        Ok(Next::Elsewhere)
    }

    /// Takes the next thing from an idle processor's queue.
    pub(super) fn serve(&mut self, running: &mut Running) -> Flow<Option<Pause>> {
        let model = self.machine.model;
        let Some(head) = self.region(running.id)?.queue.front_mut() else {
            return Ok(Some(Pause::Dormant));
        };
        let service = match (model.service(head), running.permit.take()) {
            (Service::Next(service), _) | (Service::Choice, Some(service)) => service,
            (Service::Choice, None) => return Ok(Some(Pause::Deciding(Choice::Serve))),
            (Service::Nothing, _) => {
                if let Some(client) = head.client().filter(|_| head.is_awaited) {
                    self.wake(client)?;
                }
                return Ok(Some(Pause::Dormant));
            }
        };
        if let Decision::Serve(position) = service {
            let request = valid(
                head.requests.remove(position as usize),
                "no such request is pending",
            )?;
            running.served = running.served.max(Backlog::Request);
            if !head.is_dirty {
                (running.stack.values, running.stack.origin) = (request.args, request.origin);
                self.push_frame(running, request.proc, 0, running.id, Entry::Request);
                self.emit(running, Event::Serving(request.proc));
            }
        } else {
            self.unlock(running, running.id)?;
            running.served = Backlog::Block;
        }
        self.fuel -= 1;
        running.has_progressed = true;
        Ok(None)
    }

    /// Ends the block at the head of a region's queue.
    fn unlock(&mut self, running: &Running, id: RegionId) -> Flow {
        let region = self.region(id)?;
        let head = valid(region.queue.front_mut(), "an unlock has no block")?;
        let (phase, was_dirty) = (head.phase, head.is_dirty);
        (head.phase, head.is_dirty) = (Phase::Unlocked, false);
        if head.requests.is_empty() {
            region.queue.pop_front();
        }
        match phase {
            Phase::Withdrawn { watcher } => {
                region.watchers.extend(watcher);
                region.watchers.sort_unstable();
            }
            Phase::Closed => self.wake_watchers(id)?,
            Phase::Open { .. } | Phase::Unlocked => {}
        }
        self.unlocks += 1;
        if was_dirty {
            self.emit(running, Event::LostException(id));
            self.report_exception()?;
        }
        Ok(())
    }

    pub(super) fn wake_watchers(&mut self, id: RegionId) -> Flow {
        for watcher in std::mem::take(&mut self.region(id)?.watchers) {
            self.end_sleep(watcher)?;
        }
        Ok(())
    }

    /// Ends a processor's sleep. It leaves no trace of it, so it does not matter which of its
    /// suppliers came first.
    pub fn end_sleep(&mut self, sleeper: RegionId) -> Flow {
        let Mode::Asleep(suppliers) = std::mem::take(&mut self.region(sleeper)?.processor.mode)
        else {
            return valid(None, "a watcher is not asleep");
        };
        for supplier in suppliers {
            let supplier = self.region(supplier)?;
            supplier.watchers.retain(|&watcher| watcher != sleeper);
            let own = Phase::Withdrawn {
                watcher: Some(sleeper),
            };
            for block in supplier.queue.iter_mut().filter(|block| block.phase == own) {
                block.phase = Phase::Withdrawn { watcher: None };
            }
        }
        self.wake(sleeper)
    }
}
