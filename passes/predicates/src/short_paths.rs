//! Short abstract paths with few threads, which are the best to learn from.

use crate::moves::Interned;
use crate::{Bits, Explorer, Move};
use scoopc_flat::{LocationId, Path, Step};
use scoopc_smt::{Map, Undecided};
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Thread {
    local: u32,
    number: u32,
}

/// Sorted.
type Threads = SmallVec<[Thread; 6]>;

struct Node {
    shared: u32,
    threads: Threads,
    started: u32,
    parent: Option<(usize, Step)>,
}

impl Explorer<'_, '_> {
    /// A shortest path to a goal on which each template has at most `max_instances` threads that
    /// matter, unless that takes more than `budget` states.
    pub fn short_path(
        &mut self,
        is_goal: &dyn Fn(LocationId) -> bool,
        max_instances: usize,
        budget: usize,
    ) -> Result<Option<Path>, Undecided> {
        let mut nodes = vec![Node {
            shared: 0,
            threads: Threads::from_slice(&[Thread {
                local: 0,
                number: 0,
            }]),
            started: 1,
            parent: None,
        }];
        let mut seen = Interned::<(u32, SmallVec<[u32; 6]>)>::default();
        let mut known_moves = Map::<(u32, u32), Rc<[Move]>>::default();
        for next in 0.. {
            if next == nodes.len() || nodes.len() > budget {
                break;
            }
            self.abstractor.solver.poll()?;
            let shared = nodes[next].shared;
            let threads = nodes[next].threads.clone();
            let started = nodes[next].started;
            for (position, &Thread { local, number }) in threads.iter().enumerate() {
                if position > 0 && threads[position - 1].local == local {
                    continue;
                }
                let moves = match known_moves.get(&(shared, local)) {
                    Some(moves) => moves.clone(),
                    None => self.abstractor.moves(shared, local)?.into(),
                };
                known_moves.insert((shared, local), moves.clone());
                for step in moves.iter() {
                    let taken = Step {
                        thread: number,
                        edge: step.edge,
                    };
                    if is_goal(self.abstractor.local(step.local).location) {
                        let trail = std::iter::successors(Some((next, taken)), |&(parent, _)| {
                            nodes[parent].parent
                        });
                        let mut steps = Vec::from_iter(trail.map(|(_, step)| step));
                        steps.reverse();
                        return Ok(Some(Path(steps)));
                    }
                    for mut after in self.successors(shared, &threads, position, step, budget)? {
                        let child = step
                            .child
                            .filter(|&child| self.peers(&after, child) < max_instances);
                        after.extend(child.map(|local| Thread {
                            local,
                            number: started,
                        }));
                        after.sort_unstable();
                        let locals = after.iter().map(|thread| thread.local).collect();
                        if seen.insert((step.shared, locals)) {
                            nodes.push(Node {
                                shared: step.shared,
                                threads: after,
                                started: started + u32::from(step.child.is_some()),
                                parent: Some((next, taken)),
                            });
                        }
                    }
                }
            }
        }
        Ok(None)
    }

    /// How many of the threads are of the same template as one in `local`.
    fn peers(&self, threads: &Threads, local: u32) -> usize {
        let locations = &self.abstractor.vocabulary.model.locations;
        let template = |local| locations[self.abstractor.local(local).location].template;
        threads
            .iter()
            .filter(|other| template(other.local) == template(local))
            .count()
    }

    /// The ways in which the threads can be after one has moved, without those that have ended.
    fn successors(
        &mut self,
        shared: u32,
        threads: &Threads,
        active: usize,
        step: &Move,
        budget: usize,
    ) -> Result<Vec<Threads>, Undecided> {
        let (mut all, mut lost) = (vec![Threads::new()], Bits::NONE);
        let mover = threads[active];
        for (index, &thread) in threads.iter().enumerate() {
            if index == active {
                continue;
            }
            match self
                .abstractor
                .effect((shared, mover.local), step, thread.local)?
            {
                None => all.iter_mut().for_each(|way| way.push(thread)),
                Some(effect) if effect.destinations.is_empty() => {}
                Some(effect) => {
                    lost |= effect.falsifies;
                    let ways = all.iter().flat_map(|way| {
                        let with = move |&local| {
                            way.iter()
                                .copied()
                                .chain([Thread { local, ..thread }])
                                .collect()
                        };
                        effect.destinations.iter().map(with)
                    });
                    all = ways.take(budget).collect();
                }
            }
        }
        let local = self.abstractor.without(step.local, lost);
        let model = self.abstractor.vocabulary.model;
        if !model.locations[self.abstractor.local(local).location]
            .edges
            .is_empty()
        {
            for way in all.iter_mut() {
                way.push(Thread { local, ..mover });
            }
        }
        Ok(all)
    }
}
