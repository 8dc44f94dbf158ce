//! Turns a log into a run that can be replayed.

use crate::accesses::LocationId;
use crate::explorer::{Explorer, Operation};
use crate::moves::{Entry, bits};
use cranelift_entity::SecondaryMap;
use scoopc_ir::Counterexample;
use scoopc_machine::threads::Retelling;

/// The events of two writes to a location.
#[derive(Clone, Copy, Default)]
struct History {
    first: Option<u32>,
    latest: Option<u32>,
}

/// The threads that are stuck are bits.
pub fn counterexample(explorer: &Explorer, log: &[Entry], stuck: u64) -> Counterexample {
    let mut retelling = Retelling::new(explorer.machine, &explorer.steps);
    let (mut events, mut predecessors) = (vec![None; log.len()], Vec::new());
    let mut histories = SecondaryMap::<LocationId, History>::new();
    for (position, entry) in log.iter().enumerate() {
        let (taken, predecessor, begins_history) = match *entry {
            Entry::Step {
                taken,
                predecessor,
                begins_history,
            } => (taken, predecessor, begins_history),
            Entry::WriteBack(cell, value) => {
                retelling.poke(cell, value);
                continue;
            }
        };
        let event = retelling.step(taken.thread, taken.step);
        events[position] = event;
        let mut earlier = predecessor.and_then(|label| events[label as usize]);
        for operation in &explorer.effect(taken.step).operations {
            let (Operation::Atomic { location, .. } | Operation::InRegion { location, .. }) =
                *operation
            else {
                continue;
            };
            let history = &mut histories[location];
            if begins_history {
                history.first = history.latest;
            }
            if let Operation::Atomic { written, .. } = operation {
                earlier = earlier.or(history.first);
                if written.is_some() && taken.staleness == 0 {
                    history.latest = event;
                }
            }
        }
        predecessors.extend(event.map(|event| (event, earlier)));
    }
    let mut stuck = Vec::from_iter(bits(stuck).map(|thread| retelling.number_of(thread)));
    stuck.sort_unstable();
    Counterexample {
        stuck,
        is_weak: explorer.is_weak,
        predecessors,
        ..retelling.finish()
    }
}
