//! Finds the pairs of accesses that may conflict at the same time.

use super::context::Contexts;
use super::intervals::Interval;
use super::locks::Guard;
use super::ownership::Ownership;
use super::parallel::{Actor, MayHappenInParallel};
use super::{Access, AccessKind, Analysis, Target};
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// In one block. Once so many pairs have been compared, the remaining accesses count as racy.
const MAX_COMPARISONS: usize = 16_000_000;

/// All that matters of an access.
#[derive(PartialEq, Eq, Hash)]
struct Class<'c> {
    actor: Actor<'c>,
    kind: AccessKind,
    target: Target,
    size: Option<i64>,
    /// The offsets of all the bytes that it may touch.
    bytes: Interval,
    guards: Vec<(Guard, LockMode)>,
    is_atomic: bool,
}

impl Class<'_> {
    fn shares_a_lock_with(&self, other: &Class) -> bool {
        let is_aligned = self
            .target
            .is_aligned_with(self.size, &other.target, other.size);
        self.guards.iter().any(|(guard, mode)| {
            let is_same_lock = is_aligned || matches!(guard, Guard::Fixed(_) | Guard::OwnObject);
            is_same_lock
                && other.guards.iter().any(|(other_guard, other_mode)| {
                    guard == other_guard && [*mode, *other_mode].contains(&LockMode::Exclusive)
                })
        })
    }

    fn conflict_with(&self, other: &Class, parallel: &mut MayHappenInParallel) -> Conflict {
        let can_race = self.kind.races_with(other.kind);
        let may_meet = (can_race || self.kind.ends_life() || other.kind.ends_life())
            && self.target.overlaps(self.size, &other.target, other.size)
            && !self.shares_a_lock_with(other)
            && parallel.may_coincide(self.actor, other.actor);
        if !may_meet {
            Conflict::None
        } else if can_race && !(self.is_atomic && other.is_atomic) {
            Conflict::Race
        } else {
            Conflict::Contention
        }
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Conflict {
    None,
    Contention,
    Race,
}

pub fn find(program: &Program, analysis: &Analysis) -> Conflicts {
    let mut conflicts = Conflicts::default();
    if !analysis.threads.has_spawns() {
        return conflicts;
    }
    let contexts = Contexts::of(program, analysis);
    let mut parallel = MayHappenInParallel::new(&analysis.threads, &contexts);
    let ownership = &Ownership::of(program, analysis);
    let mut plain = HashSet::default();
    for accesses in changing_shared_blocks(program, analysis, ownership).values() {
        let mut classes = classify(program, &contexts, ownership, accesses, |_| None);
        let mut worst = worst_conflicts(&classes, &mut parallel);
        let is_indexed = |access: &&Access| access.target.stride != 0;
        if worst.iter().any(|&it| it != Conflict::None) && accesses.iter().any(is_indexed) {
            let intervals = analysis.intervals(program);
            let offsets = |it: &Access| intervals.offsets(program, it.site, it.address(program));
            classes = classify(program, &contexts, ownership, accesses, offsets);
            worst = worst_conflicts(&classes, &mut parallel);
        }
        for ((class, sites), worst) in classes.iter().zip(worst) {
            if worst >= Conflict::Contention {
                conflicts.contended.extend(sites);
            }
            if worst == Conflict::Race {
                conflicts.racy.extend(sites);
            }
            if class.is_atomic {
                conflicts.atomic.extend(sites);
            } else {
                plain.extend(sites.iter().copied());
            }
        }
    }
    conflicts.atomic.retain(|site| !plain.contains(site));
    conflicts
}

/// The accesses to each block that several threads may reach, and that is written or dies.
fn changing_shared_blocks<'a>(
    program: &Program,
    analysis: &'a Analysis,
    ownership: &Ownership,
) -> HashMap<BlockId, Vec<&'a Access>> {
    let escaped = analysis.escaped(program);
    let mut blocks = HashMap::<BlockId, Vec<&Access>>::default();
    for access in analysis.accesses() {
        if escaped.contains(access.target.block) && !ownership.is_fresh(program, access) {
            blocks.entry(access.target.block).or_default().push(access);
        }
    }
    let changes = |access: &&Access| access.kind == AccessKind::Write || access.kind.ends_life();
    blocks.retain(|_, accesses| accesses.iter().any(changes));
    blocks
}

/// Sorted by their first bytes. `offsets` may know where an access through an index starts.
fn classify<'c>(
    program: &Program,
    contexts: &'c Contexts,
    ownership: &Ownership,
    accesses: &[&Access],
    offsets: impl Fn(&Access) -> Option<Interval>,
) -> Vec<(Class<'c>, Vec<Site>)> {
    let mut classes = HashMap::<Class, Vec<Site>>::default();
    for &access in accesses {
        let starts = match access.target.stride {
            0 => Some(Interval::point(access.target.start.into())),
            _ => offsets(access),
        };
        let bytes = match (starts, access.size) {
            (Some(starts), Some(size @ 1..)) => Interval {
                high: starts.high + i128::from(size - 1),
                ..starts
            },
            _ => Interval::ALL,
        };
        let address = access.address(program);
        let is_atomic_action =
            matches!(program.action(access.site), Action::Memory(it) if it.order().is_atomic());
        for (root, entry, context) in contexts.at(access.site) {
            let mut guards =
                Vec::from_iter(ownership.guards(access).map(|it| (it, LockMode::Exclusive)));
            for lock in context.locks.held_after(&entry.locks) {
                guards.extend(lock.guards(address).map(|guard| (guard, lock.mode)));
            }
            let class = Class {
                actor: Actor {
                    root,
                    running: [&entry.running, context.children.running()],
                },
                kind: access.kind,
                target: access.target,
                size: access.size,
                bytes,
                guards,
                is_atomic: is_atomic_action || context.locks.depth_after(entry.depth) > 0,
            };
            classes.entry(class).or_default().push(access.site);
        }
    }
    let mut classes = Vec::from_iter(classes);
    classes.sort_unstable_by_key(|(class, sites)| (class.bytes.low, sites.iter().min().copied()));
    classes
}

fn worst_conflicts(
    classes: &[(Class, Vec<Site>)],
    parallel: &mut MayHappenInParallel,
) -> Vec<Conflict> {
    let (mut worst, mut comparisons) = (vec![Conflict::None; classes.len()], 0);
    for (first, (own, _)) in classes.iter().enumerate() {
        if comparisons > MAX_COMPARISONS {
            cap_reached(
                MAX_COMPARISONS,
                "pairs of accesses to one block in the race analysis",
            );
            worst[first..].fill(Conflict::Race);
            break;
        }
        for (second, (other, _)) in classes.iter().enumerate().skip(first) {
            if other.bytes.low > own.bytes.high {
                break;
            }
            comparisons += 1;
            if worst[first].min(worst[second]) < Conflict::Race {
                let conflict = own.conflict_with(other, parallel);
                worst[first] = worst[first].max(conflict);
                worst[second] = worst[second].max(conflict);
            }
        }
    }
    worst
}
