//! The interpreter's surroundings during a search: regions come from a view of a state.

use super::{LabelEvent, System};
use crate::Decision;
use crate::interpret::{Event, Host};
use crate::region::{Processor, Region, RegionId};
use cranelift_entity::EntityRef;
use scoopc_search::{Slot, View};
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) struct SearchHost<'a, 'v, 'p> {
    pub system: &'a System<'p>,
    pub view: &'a mut View<'v, System<'p>>,
    pub events: Vec<LabelEvent>,
    /// The creator and key of each region made so far.
    pub created: Vec<(RegionId, u64)>,
}

fn mark(flag: &AtomicBool) {
    // Loading first keeps the cache line shared between threads.
    if !flag.load(Ordering::Relaxed) {
        flag.store(true, Ordering::Relaxed);
    }
}

impl Host for SearchHost<'_, '_, '_> {
    fn load(&mut self, region: RegionId) -> Option<Region> {
        let (body, links) = self.view.read(Slot::from_u32(region))?;
        self.view.charge(60 + 2 * body.size() as u64);
        Some(body.decode(region, links))
    }

    fn allocate(&mut self, creator: RegionId, key: &dyn Fn() -> u64) -> RegionId {
        let key = key();
        let nth = self
            .created
            .iter()
            .filter(|&&earlier| earlier == (creator, key))
            .count();
        self.created.push((creator, key));
        let region = self
            .view
            .allocate(Slot::from_u32(creator), key, nth as u32)
            .as_u32();
        self.events.push(LabelEvent::Created { creator, region });
        region
    }

    #[inline]
    fn event(&mut self, processor: RegionId, _: &Processor, event: Event) {
        match event {
            Event::Read(_, None) => self
                .events
                .push(LabelEvent::Decided(processor, Decision::AnyInput)),
            Event::Entered(proc) if !self.view.is_hypothetical() => {
                mark(&self.system.entered[proc.index()])
            }
            Event::Checked(check) if !self.view.is_hypothetical() => {
                mark(&self.system.checked[check.index()])
            }
            _ => {}
        }
    }
}
