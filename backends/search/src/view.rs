//! A system's window on a state, which records what it looks at.

use crate::space::{Components, Fact, Pool, Question};
use crate::{Link, Slot, TransitionSystem};

/// Answers a view's questions: from a real state, or by guessing.
pub(crate) trait Source {
    fn fact(&mut self, slot: Slot) -> Fact;

    /// An empty slot other than those `taken`, or none if the pool has to grow.
    fn vacancy(&mut self, pool: Pool, taken: &[Slot]) -> Option<Slot>;

    fn is_hypothetical(&self) -> bool;
}

/// What a step asked of the state, in order.
#[derive(Default)]
pub(crate) struct Record {
    pub questions: Vec<(Question, u32)>,
    pub reads: Vec<(Slot, Fact)>,
    /// The slot of each allocation, by the key that it was asked with.
    pub allocated: Vec<Slot>,
    pub requests: Vec<(Pool, u32)>,
    /// Pools that ran out. The step is void, and is taken again once they have grown.
    pub exhausted: Vec<Pool>,
    pub work: u64,
}

pub struct View<'a, S: TransitionSystem> {
    pub(crate) components: &'a Components<S::Body>,
    pub(crate) source: &'a mut dyn Source,
    pub(crate) record: Record,
}

impl<'a, S: TransitionSystem> View<'a, S> {
    /// The body and links in a slot, unless it is empty.
    pub fn read(&mut self, slot: Slot) -> Option<(&'a S::Body, &'a [Link])> {
        let known = self
            .record
            .reads
            .iter()
            .find(|&&(read, _)| read == slot)
            .map(|&(_, fact)| fact);
        let fact = known.unwrap_or_else(|| {
            let fact = self.source.fact(slot);
            self.record.reads.push((slot, fact));
            self.record
                .questions
                .push((Question::Read(slot), self.components[fact].code));
            fact
        });
        Some((self.components.body(fact)?, &self.components[fact].links))
    }

    /// An empty slot for a new component. Asking again with the same arguments gives the same
    /// slot, so `nth` counts one move's allocations. States are more often equal if a component
    /// always gets the same slot: `key` should tell apart those of one creator that live at the
    /// same time.
    pub fn allocate(&mut self, creator: Slot, key: u64, nth: u32) -> Slot {
        let (pool, record) = (Pool { creator, key }, &mut self.record);
        if let Some(index) = record
            .requests
            .iter()
            .rposition(|&request| request == (pool, nth))
        {
            return record.allocated[index];
        }
        let slot = self
            .source
            .vacancy(pool, &record.allocated)
            .unwrap_or_else(|| {
                record.exhausted.push(pool);
                Slot::from_u32((self.components.slot_count() + record.exhausted.len() - 1) as u32)
            });
        record
            .questions
            .push((Question::Vacancy(pool), slot.as_u32()));
        record.requests.push((pool, nth));
        record.allocated.push(slot);
        slot
    }

    /// Is this a state that the search merely cannot rule out?
    pub fn is_hypothetical(&self) -> bool {
        self.source.is_hypothetical()
    }

    /// Reports effort, in units of about ten nanoseconds. The search shares its time by such
    /// counts and not by the clock, so that its results repeat.
    pub fn charge(&mut self, work: u64) {
        self.record.work += work;
    }
}
