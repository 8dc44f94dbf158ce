//! Which waits never end.

use crate::world::{Obstacle, Status, World};
use scoopc_ir::Kind;
use scoopc_schedule::{Actor, Ending};

/// Waits are looked into after so many edges, and this many more for each thread.
const REVIEW_EDGES: u64 = 5_000;
const REVIEW_EDGES_PER_THREAD: u64 = 1_000;

impl World<'_> {
    pub(crate) fn obstacle(&self, actor: Actor) -> Option<Obstacle> {
        match self.threads[actor as usize].status {
            Status::Waiting(obstacle) => Some(obstacle),
            _ => None,
        }
    }

    /// Readies the run for a new scheduler.
    pub(crate) fn wake_the_unblocked(&mut self) {
        self.woken = self
            .living
            .iter()
            .copied()
            .filter(|&it| self.obstacle(it).is_none())
            .collect();
        self.has_moved = true;
    }

    /// The threads that must each move before this one can.
    pub(crate) fn blockers(&self, actor: Actor) -> Vec<Actor> {
        match self.obstacle(actor) {
            Some(Obstacle::Lock(address, mode)) => self
                .locks
                .all
                .get(&address)
                .iter()
                .flat_map(|it| it.rivals(mode))
                .collect(),
            Some(Obstacle::Thread(other)) => vec![other],
            _ => Vec::new(),
        }
    }

    /// The threads on a cycle of waits, or behind one.
    pub(crate) fn behind_cycles(&self) -> Vec<Actor> {
        let mut waiters = foldhash::HashMap::<Actor, Vec<Actor>>::default();
        let mut blockers_left = std::collections::BTreeMap::new();
        let mut free = Vec::new();
        for &actor in &self.living {
            let mut blockers = self.blockers(actor);
            blockers.retain(|it| self.living.contains(it));
            blockers
                .iter()
                .for_each(|&it| waiters.entry(it).or_default().push(actor));
            match blockers.len() {
                0 => free.push(actor),
                count => _ = blockers_left.insert(actor, count),
            }
        }
        while let Some(actor) = free.pop() {
            for waiter in waiters.remove(&actor).unwrap_or_default() {
                let left = blockers_left.entry(waiter).or_insert(1);
                *left -= 1;
                free.extend((*left == 0).then_some(waiter));
            }
        }
        blockers_left
            .into_iter()
            .filter(|it| it.1 > 0)
            .map(|it| it.0)
            .collect()
    }

    fn end_in_deadlock(&mut self, stuck: Vec<Actor>) {
        if !stuck.is_empty() && self.checks(Kind::Deadlock) && self.ending.is_none() {
            (self.ending, self.stuck) = (Some(Ending::Violated(Kind::Deadlock)), stuck);
        }
    }

    pub(crate) fn end_at_cycle(&mut self) {
        let waits_for_thread = |&actor: &Actor| {
            matches!(
                self.obstacle(actor),
                Some(Obstacle::Lock(..) | Obstacle::Thread(_))
            )
        };
        if self.living.iter().any(waits_for_thread) {
            self.end_in_deadlock(self.behind_cycles());
        }
    }

    /// A plain write wakes nobody, though a region may wait for it.
    fn retry_regions(&mut self) {
        let waiting = self
            .living
            .iter()
            .filter(|&&it| self.obstacle(it) == Some(Obstacle::Region));
        for actor in Vec::from_iter(waiting.copied()) {
            self.wake(actor);
        }
    }

    /// Now and then: finds a deadlock beside threads that keep running.
    #[inline]
    pub(crate) fn review_waits(&mut self) {
        if self.edges
            > self.last_review + REVIEW_EDGES + REVIEW_EDGES_PER_THREAD * self.living.len() as u64
        {
            self.last_review = self.edges;
            self.end_at_cycle();
            self.retry_regions();
        }
    }

    pub(crate) fn end_at_rest(&mut self) {
        if std::mem::take(&mut self.has_moved) {
            self.retry_regions();
        }
        if self.woken.is_empty() {
            self.end_in_deadlock(self.living.iter().copied().collect());
            self.ending.get_or_insert(Ending::Finished);
        }
    }
}
