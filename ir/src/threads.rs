//! Threads that share [memory](crate::MemoryAction), and runs of them.
//!
//! Threads interleave edge by edge. Each has its own copy of every [`crate::Global`]. They raise
//! no exceptions: a false [`crate::Action::Check`] is a violation if its kind is asked for, and so is an invalid
//! access. Otherwise the [conventions](crate::Conventions) say what follows. The run
//! ends when every thread has ended.

use crate::{Expr, FileId, Loc, Proc, ProcId, Program, Span, Type, Var};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LockMode {
    Exclusive,
    /// Beside other holders in this mode.
    Shared,
}

/// A thread is named by a `u32` above 0. A lock or a condition variable is named by an address in
/// a living block, and its state is kept apart from the block's bytes: at first a lock is free.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ThreadAction {
    /// Starts a thread, and gives its name.
    Spawn {
        result: Option<Var>,
        proc: ProcId,
        args: Vec<Expr>,
    },
    /// Waits for a thread to end, and gives its `addr` result, or null if it has none. Each
    /// thread can be joined once; any other join is a violation of [`crate::Kind::Memory`].
    Join { result: Option<Var>, thread: Expr },
    /// Waits for one ended thread, not yet joined, that this call of the procedure spawned to
    /// run the given one.
    JoinAny(ProcId),
    /// Gives the running thread's name.
    Current(Var),
    /// Ends the thread, with an `addr` result. The target is not reached.
    Exit(Expr),
    /// Starts an atomic region, which no other thread interrupts. Regions nest. Two accesses
    /// that are both in regions do not race.
    Begin,
    /// Ends the innermost atomic region, if there is one.
    End,
    /// In an atomic region that has written nothing yet: the region cannot start while the
    /// condition would be false.
    Await(Expr),
    /// Waits for the lock, and takes it. A thread that holds it exclusively waits for ever.
    Lock(Expr, LockMode),
    /// Takes the lock if that needs no waiting, and gives whether it did. A failure orders nothing.
    TryLock(Var, Expr, LockMode),
    /// Gives up a lock. If the thread does not hold it: a violation of [`crate::Kind::Memory`].
    Unlock(Expr),
    /// Gives whether the thread holds the lock exclusively.
    Holds(Var, Expr),
    /// Joins the waiters of a condition variable, or does nothing: a spurious wake-up. Only
    /// deadlocks and the ends of lives can tell this and the next three from `Skip`.
    Enlist(Expr),
    /// Waits while the thread is among the waiters. Once it has been removed, the condition variable
    /// may be dead. To end the life of one that has waiters is a violation of [`crate::Kind::Memory`].
    Park(Expr),
    /// In place of `Park`: leaves the waiters, if the thread is still among them.
    Withdraw(Expr),
    /// Removes any one of the waiters, or all.
    Notify { condition: Expr, all: bool },
    /// A violation of [`crate::Kind::Memory`] if a thread holds this lock, or waits on this condition variable.
    Retire(Expr),
    /// Waits at a barrier until so many threads, a `u32`, have come. It has a meaning only in a run that
    /// [stands for every schedule](crate::InputKind::SoleRun).
    Meet { barrier: Expr, count: Expr },
    /// The thread gets on with its work, though it is in a loop: see [`crate::Conventions`].
    Progress,
}

macro_rules! operands {
    ($action:expr) => {{
        use ThreadAction::*;
        match $action {
            Spawn { args, .. } => SmallVec::from_iter(args),
            Join { thread: a, .. }
            | Exit(a)
            | Retire(a)
            | Await(a)
            | Notify { condition: a, .. } => {
                smallvec![a]
            }
            Lock(a, _)
            | TryLock(_, a, _)
            | Unlock(a)
            | Holds(_, a)
            | Enlist(a)
            | Park(a)
            | Withdraw(a) => {
                smallvec![a]
            }
            Meet { barrier, count } => smallvec![barrier, count],
            JoinAny(_) | Current(_) | Begin | End | Progress => smallvec![],
        }
    }};
}

impl ThreadAction {
    pub fn defined(&self) -> Option<Var> {
        use ThreadAction::*;
        match self {
            Spawn { result, .. } | Join { result, .. } => *result,
            Current(result) | TryLock(result, ..) | Holds(result, _) => Some(*result),
            _ => None,
        }
    }

    pub(crate) fn defined_mut(&mut self) -> Option<&mut Var> {
        use ThreadAction::*;
        match self {
            Spawn { result, .. } | Join { result, .. } => result.as_mut(),
            Current(result) | TryLock(result, ..) | Holds(result, _) => Some(result),
            _ => None,
        }
    }

    pub(crate) fn operands(&self) -> SmallVec<[&Expr; 4]> {
        operands!(self)
    }

    pub(crate) fn operands_mut(&mut self) -> SmallVec<[&mut Expr; 4]> {
        operands!(self)
    }
}

/// Names a location of the program as it was compiled, together with the calls that lead there,
/// whatever has been inlined since. It is a sum of hashes: if two collide, a replay fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin(u64);

impl Origin {
    /// That of a location which a pass has added, and whose events are no part of a run.
    pub const GHOST: Origin = Origin(0);
}

impl std::ops::Add for Origin {
    type Output = Origin;

    /// The origin of a location in a callee, from that of the call.
    fn add(self, inner: Origin) -> Origin {
        match inner {
            Origin::GHOST => inner,
            _ => Origin(self.0.wrapping_add(inner.0)),
        }
    }
}

impl Program {
    /// The origin of a location, where its procedure is the first of a thread.
    pub fn origin(&self, proc: ProcId, loc: Loc) -> Origin {
        self.procs[proc].locations[loc].origin.unwrap_or_else(|| {
            let place = u64::from(proc.as_u32()) << 32 | u64::from(loc.as_u32());
            let mix = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            Origin(mix(mix(mix(place + 1))))
        })
    }

    /// Of a thread's frames, outermost first: the innermost procedure that the user wrote, and the
    /// place in it.
    pub fn users_place(
        &self,
        frames: impl DoubleEndedIterator<Item = (ProcId, Loc)>,
    ) -> (ProcId, Span) {
        let mut outermost = (
            self.entry,
            Span {
                file: FileId::from_u32(0),
                line: 1,
                column: 1,
            },
        );
        for (proc, loc) in frames.rev() {
            match self.procs[proc].locations[loc].edges.first() {
                Some(edge) if self.is_users(edge.span) => return (proc, edge.span),
                Some(edge) => outermost = (proc, edge.span),
                None => {}
            }
        }
        outermost
    }

    /// The user's first atomic access that is not `seq_cst`. Without one, all runs that are free of races are
    /// sequentially consistent.
    pub fn first_weak_access(&self) -> Option<Span> {
        let edges = self
            .procs
            .values()
            .flat_map(Proc::edges)
            .map(|(_, edge)| edge);
        let mut weak = edges.filter(
            |edge| matches!(&edge.action, crate::Action::Memory(access) if access.is_weak_access()),
        );
        weak.find(|edge| self.is_users(edge.span))
            .map(|edge| edge.span)
    }

    /// The values that inputs are tried with: the smallest numbers, and then those at and beside the
    /// program's smallest constants, the user's before the library's.
    pub fn sample_values(&self) -> Vec<i64> {
        const MAX_CONSTANTS: usize = 24;
        let mut constants = BTreeSet::new();
        let edges = self.procs.values().flat_map(Proc::edges);
        for (_, edge) in edges {
            for operand in edge.action.operands() {
                operand.for_each_constant(&mut |ty, value| {
                    if matches!(ty, Type::Int(int) if int.bits <= 32) {
                        constants.insert((
                            !self.is_users(edge.span),
                            value.bits().unsigned_abs(),
                            value.bits(),
                        ));
                    }
                });
            }
        }
        let mut samples = vec![0, 1, 2, -1, 3];
        for (.., constant) in constants.into_iter().take(MAX_CONSTANTS) {
            for near in [constant, constant + 1, constant - 1] {
                samples.extend((!samples.contains(&near)).then_some(near));
            }
        }
        samples
    }
}

/// A thread runs until it has taken an edge. A list of events stands for a run. It must have, in
/// the order of the run, an event for each edge that takes an input, spawns, synchronises or
/// touches memory that matters to another thread, and one for the edge that fails. For an edge in
/// a loop, it has one each time round or none at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// Threads count from 0, in the order in which they start.
    pub thread: u32,
    pub origin: Origin,
    /// What a `Havoc` gives, or a `Read` of bytes that were never written. For `Enlist`, 1 if the
    /// thread does join the waiters; for `Notify`, which of them wakes. 0 where nothing is chosen.
    pub value: i64,
}

/// A byte that was never written, and the value that it turns out to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UninitialisedByte {
    /// The position of the event that first reads or copies it, and its distance from that address.
    pub event: u32,
    pub distance: u32,
    pub value: u8,
}

/// A run with a violation, as a proof engine finds it in the program that the passes have left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub events: Vec<Event>,
    #[serde(skip)]
    pub uninitialised: Vec<UninitialisedByte>,
    /// Whether it is a run under RC11.
    #[serde(skip)]
    pub is_weak: bool,
    /// Then, for each event that is an atomic access, in order, the event of the write that it reads
    /// or comes directly after. With none, that is the oldest which it can.
    #[serde(skip)]
    pub predecessors: Vec<(u32, Option<u32>)>,
    /// The threads that wait for ever after the events. Without any, the last event fails.
    pub stuck: Vec<u32>,
}

/// A part of a procedure that a formula watches: the locations with these numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeRange {
    pub proc: ProcId,
    pub locations: std::ops::Range<u32>,
}

impl CodeRange {
    pub fn contains(&self, proc: ProcId, loc: Loc) -> bool {
        self.proc == proc && self.locations.contains(&loc.as_u32())
    }
}
