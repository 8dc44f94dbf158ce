//! Traps: sets of places that stay marked once they are.

use crate::evidence::keeps_marked;
use crate::reduce::Core;
use scoopc_ir::net::{Place, Transition};

pub struct Traps<'c> {
    /// For each place, the transitions that may give to it.
    givers: Vec<Vec<&'c Transition>>,
    all: Vec<&'c Transition>,
}

impl<'c> Traps<'c> {
    pub fn new(core: &'c Core) -> Traps<'c> {
        let all: Vec<_> = core.transitions.iter().chain(&core.drains).collect();
        let mut givers = vec![Vec::new(); core.place_count];
        for &t in &all {
            for place in t.post.places().chain(t.routes().map(|(_, to)| to)) {
                givers[place.index()].push(t);
            }
        }
        Traps { givers, all }
    }

    /// Shrinks a set to the greatest trap within it, and tells the work that this took.
    pub fn shrink(&self, inside: &mut [bool]) -> u64 {
        let (mut pending, mut work) = (self.all.clone(), 0);
        while let Some(transition) = pending.pop() {
            work += 5;
            if keeps_marked(transition, |place| inside[place.index()]) {
                continue;
            }
            let leaks = transition.transfers.iter().filter(|transfer| {
                let to = &transfer.destinations;
                to.is_empty() || to.iter().any(|place| !inside[place.index()])
            });
            let emptied: Vec<Place> = leaks
                .map(|t| t.source)
                .chain(transition.pre.places())
                .collect();
            for place in emptied {
                if std::mem::take(&mut inside[place.index()]) {
                    pending.extend(&self.givers[place.index()]);
                }
            }
        }
        work
    }
}
