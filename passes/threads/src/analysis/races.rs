//! Finds the pairs of accesses that may conflict at the same time.

use super::context::{self, Contexts, Spawns};
use super::locks::Guard;
use super::{AccessKind, Analysis, Target, Threads};
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;
use std::collections::BTreeMap;

/// With more different accesses to one block, all of them count as racy.
const MAX_CLASSES: usize = 4_000;

/// All that matters of an access.
#[derive(PartialEq, Eq, Hash)]
struct Class<'c> {
    root: ProcId,
    kind: AccessKind,
    target: Target,
    size: Option<i64>,
    guards: Vec<(Guard, LockMode)>,
    is_atomic: bool,
    /// In the first thread.
    spawns: Option<SpawnState<'c>>,
}

impl Class<'_> {
    fn shares_a_lock_with(&self, other: &Class) -> bool {
        let is_aligned = self
            .target
            .is_aligned_with(self.size, &other.target, other.size);
        self.guards.iter().any(|(guard, mode)| {
            let is_same_lock = is_aligned || matches!(guard, Guard::Fixed(_));
            is_same_lock
                && other.guards.iter().any(|(other_guard, other_mode)| {
                    guard == other_guard && [*mode, *other_mode].contains(&LockMode::Exclusive)
                })
        })
    }
}

/// See [`context::Context`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SpawnState<'c> {
    started: &'c Spawns,
    running: &'c Spawns,
}

impl<'c> SpawnState<'c> {
    fn of(context: &'c context::Context) -> Self {
        SpawnState {
            started: &context.started,
            running: &context.running,
        }
    }
}

/// How the threads of a root come about.
#[derive(Default)]
struct Descent {
    /// The spawns of the first thread that start them.
    direct: Spawns,
    /// Those that start an ancestor, or the calls that start them. Joins do not reach these.
    indirect: Spawns,
}

struct MayHappenInParallel<'a> {
    threads: &'a Threads,
    contexts: &'a Contexts,
    descents: BTreeMap<ProcId, Descent>,
    /// Whether two threads of these roots may run at once.
    overlapping: HashMap<(ProcId, ProcId), bool>,
}

impl<'a> MayHappenInParallel<'a> {
    fn new(threads: &'a Threads, contexts: &'a Contexts) -> Self {
        let mut descents = BTreeMap::<ProcId, Descent>::new();
        let graph = &threads.invocations;
        for invocation in graph.invocations_in(threads.main()) {
            let (loc, callee) = (invocation.site.loc, invocation.direct_callee());
            if let Some(root) = callee.filter(|_| invocation.is_spawn) {
                descents.entry(root).or_default().direct.insert(loc);
            }
            for ancestor in graph.with_callees(callee).iter() {
                for root in graph.spawned_by(ancestor) {
                    descents.entry(root).or_default().indirect.insert(loc);
                }
            }
        }
        MayHappenInParallel {
            threads,
            contexts,
            descents,
            overlapping: HashMap::default(),
        }
    }

    fn may_be_running(&self, root: ProcId, state: SpawnState) -> bool {
        self.descents.get(&root).is_some_and(|descent| {
            !descent.direct.is_disjoint(state.running)
                || !descent.indirect.is_disjoint(state.started)
        })
    }

    fn may_start_beside(&self, new: ProcId, old: ProcId) -> bool {
        let descent = &self.descents[&new];
        let in_main = &self.contexts[self.threads.main()];
        let mut contexts = descent.direct.iter().flat_map(|&loc| &in_main[loc]);
        !descent.indirect.is_empty()
            || contexts.any(|context| self.may_be_running(old, SpawnState::of(context)))
    }

    fn may_coincide(&mut self, a: &Class, b: &Class) -> bool {
        match (a.spawns, b.spawns) {
            (Some(_), Some(_)) => return false,
            (Some(state), None) => return self.may_be_running(b.root, state),
            (None, Some(state)) => return self.may_be_running(a.root, state),
            _ if a.root == b.root && self.threads.runs_once(a.root) => return false,
            _ => {}
        }
        if let Some(&known) = self.overlapping.get(&(a.root, b.root)) {
            return known;
        }
        let overlaps =
            self.may_start_beside(a.root, b.root) || self.may_start_beside(b.root, a.root);
        self.overlapping.insert((a.root, b.root), overlaps);
        overlaps
    }
}

#[derive(Default)]
pub struct Conflicts {
    /// The accesses that may race, and those that may meet any conflicting action at all.
    pub racy: HashSet<Site>,
    pub contended: HashSet<Site>,
    /// Some of those that are always in an atomic region.
    pub atomic: HashSet<Site>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Conflict {
    None,
    Contention,
    Race,
}

pub fn find(program: &Program, analysis: &Analysis) -> Conflicts {
    let threads = &analysis.threads;
    let mut conflicts = Conflicts::default();
    if !threads.runs_once(threads.main()) {
        conflicts
            .racy
            .extend(analysis.accesses().map(|access| access.site));
        conflicts.contended = conflicts.racy.clone();
        return conflicts;
    }
    if threads.roots().count() == 1 {
        return conflicts;
    }
    let contexts = context::solve(program, analysis);
    let mut parallel = MayHappenInParallel::new(threads, &contexts);
    for classes in classes_by_block(program, analysis, &contexts).values() {
        if classes.len() > MAX_CLASSES {
            cap_reached(
                MAX_CLASSES,
                "different accesses to one block in the race analysis",
            );
        }
        for (class, sites) in classes {
            let worst = if classes.len() > MAX_CLASSES {
                Conflict::Race
            } else {
                worst_conflict(class, classes.keys(), &mut parallel)
            };
            if worst >= Conflict::Contention {
                conflicts.contended.extend(sites);
            }
            if worst == Conflict::Race {
                conflicts.racy.extend(sites);
            }
            if class.is_atomic {
                conflicts.atomic.extend(sites);
            }
        }
    }
    conflicts
}

fn classes_by_block<'c>(
    program: &Program,
    analysis: &Analysis,
    contexts: &'c Contexts,
) -> HashMap<BlockId, HashMap<Class<'c>, Vec<Site>>> {
    let escaped = analysis.points_to.escaped(program);
    let mut blocks = HashMap::<BlockId, HashMap<Class, Vec<Site>>>::default();
    for access in analysis.accesses() {
        let (site, block) = (access.site, access.target.block);
        let Some(context) = contexts[site.proc][site.loc]
            .as_ref()
            .filter(|_| escaped.contains(block))
        else {
            continue;
        };
        let mut guards = Vec::new();
        for lock in &context.locks {
            guards.extend(
                lock.guards(access.address(program))
                    .map(|guard| (guard, lock.mode)),
            );
        }
        for &root in analysis.threads.runners(site.proc) {
            let class = Class {
                root,
                kind: access.kind,
                target: access.target,
                size: access.size,
                guards: guards.clone(),
                is_atomic: context.depth > 0
                    || matches!(program.action(site), Action::Memory(action) if action.order().is_atomic()),
                spawns: (root == analysis.threads.main()).then(|| SpawnState::of(context)),
            };
            blocks
                .entry(block)
                .or_default()
                .entry(class)
                .or_default()
                .push(site);
        }
    }
    blocks
}

fn worst_conflict<'c>(
    own: &Class,
    others: impl Iterator<Item = &'c Class<'c>>,
    parallel: &mut MayHappenInParallel,
) -> Conflict {
    let mut worst = Conflict::None;
    for other in others {
        let can_race = own.kind.races_with(other.kind);
        if (can_race || own.kind.ends_life() || other.kind.ends_life())
            && own.target.overlaps(own.size, &other.target, other.size)
            && !own.shares_a_lock_with(other)
            && parallel.may_coincide(own, other)
        {
            if can_race && !(own.is_atomic && other.is_atomic) {
                return Conflict::Race;
            }
            worst = Conflict::Contention;
        }
    }
    worst
}
