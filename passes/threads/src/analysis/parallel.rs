//! Which threads may run at the same time.
//!
//! Of two threads that do, one descends from the other and has not been joined. Or they have a last
//! common ancestor, which started the line of one while that of the other had not ended.

use super::Threads;
use super::children::Spawns;
use super::context::Contexts;
use super::threads::SpawnId;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// A thread at one moment.
#[derive(Clone, Copy)]
pub struct Actor<'c> {
    pub root: ProcId,
    /// As its procedure was called, and since.
    pub running: [&'c Spawns; 2],
}

impl Actor<'_> {
    fn identity(&self) -> (ProcId, [usize; 2]) {
        (self.root, self.running.map(Spawns::identity))
    }
}

impl PartialEq for Actor<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Actor<'_> {}

impl Hash for Actor<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

pub struct MayHappenInParallel<'a> {
    threads: &'a Threads,
    contexts: &'a Contexts,
    /// The spawns that start a thread of each root, or an ancestor of one.
    ancestries: HashMap<ProcId, Rc<[SpawnId]>>,
    started_beside: HashMap<(ProcId, ProcId), bool>,
}

impl<'a> MayHappenInParallel<'a> {
    pub fn new(threads: &'a Threads, contexts: &'a Contexts) -> Self {
        MayHappenInParallel {
            threads,
            contexts,
            ancestries: HashMap::default(),
            started_beside: HashMap::default(),
        }
    }

    pub fn may_coincide(&mut self, a: Actor, b: Actor) -> bool {
        self.may_be_running(a.root, b.running)
            || self.may_be_running(b.root, a.running)
            || self.may_start_beside(a.root, b.root)
            || self.may_start_beside(b.root, a.root)
    }

    fn ancestry(&mut self, root: ProcId) -> Rc<[SpawnId]> {
        let threads = self.threads;
        let find = || {
            let (mut spawns, mut pending) = (Vec::new(), vec![root]);
            let mut seen = HashSet::from_iter([root]);
            while let Some(proc) = pending.pop() {
                for spawn in threads.spawns_of(proc) {
                    spawns.push(spawn);
                    let parents = threads.runners(threads.site_of(spawn).proc).iter();
                    pending.extend(parents.filter(|&&parent| seen.insert(parent)));
                }
            }
            spawns.into()
        };
        self.ancestries.entry(root).or_insert_with(find).clone()
    }

    fn may_be_running(&mut self, root: ProcId, running: [&Spawns; 2]) -> bool {
        let mut sets = running.into_iter().filter(|set| !set.is_empty());
        sets.any(|set| self.ancestry(root).iter().any(|&spawn| set.contains(spawn)))
    }

    fn may_start_beside(&mut self, new: ProcId, old: ProcId) -> bool {
        if let Some(&known) = self.started_beside.get(&(new, old)) {
            return known;
        }
        let (threads, contexts, ancestry) = (self.threads, self.contexts, self.ancestry(new));
        let mut starts = ancestry
            .iter()
            .flat_map(|&spawn| contexts.at(threads.site_of(spawn)));
        let is_possible = starts.any(|(_, entry, context)| {
            self.may_be_running(old, [&entry.running, context.children.running()])
        });
        self.started_beside.insert((new, old), is_possible);
        is_possible
    }
}
