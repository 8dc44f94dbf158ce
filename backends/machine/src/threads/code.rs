//! A program prepared for running, and the rules by which its edges form steps.

use super::block::Block;
use super::object::Object;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use scoopc_ir::*;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

pub type Site = (ProcId, Loc);

/// What other threads may do to the memory that an edge accesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sharing {
    /// Nothing that conflicts, at the same time. That has been proved.
    Safe,
    /// Not known: the access leaves a mark.
    #[default]
    Marked,
    /// They may interfere, so the access starts a step.
    Exposed,
}

pub struct Code<'p> {
    pub(super) program: &'p Program,
    liveness: PrimaryMap<ProcId, OnceLock<Liveness>>,
    loops: PrimaryMap<ProcId, OnceLock<EntitySet<Loc>>>,
    /// The static blocks that the program can reach, as they start.
    pub(super) statics: Vec<Option<Object>>,
    pub(super) samples: Vec<i64>,
    /// Whether a thread can observe that a lock is held without waiting for it.
    pub(super) tries_locks: bool,
    pub(super) has_exits: bool,
    pub(super) asks_names: bool,
    pub(super) takes_results: bool,
}

impl<'p> Code<'p> {
    pub fn new(program: &'p Program) -> Code<'p> {
        let actions = || {
            program
                .procs
                .values()
                .flat_map(Proc::edges)
                .map(|it| &it.1.action)
        };
        let has = |test: fn(&ThreadAction) -> bool| {
            actions().any(|it| matches!(it, Action::Thread(action) if test(action)))
        };
        let mut reached = Vec::new();
        for operand in actions().flat_map(Action::operands) {
            operand.for_each_constant(&mut |_, value| reached.extend(value.object()));
        }
        let mut statics = vec![None; program.blocks.len()];
        while let Some(object) = reached.pop() {
            statics[object as usize].get_or_insert_with(|| {
                let block = Block::of_static(program, BlockId::from_u32(object));
                reached.extend(block.pointers.values());
                Object::Block(block)
            });
        }
        Code {
            program,
            liveness: program.procs.values().map(|_| OnceLock::new()).collect(),
            loops: program.procs.values().map(|_| OnceLock::new()).collect(),
            statics,
            samples: program.sample_values(),
            tries_locks: has(|it| matches!(it, ThreadAction::TryLock(..))),
            has_exits: has(|it| matches!(it, ThreadAction::Exit(_))),
            takes_results: has(|it| {
                matches!(
                    it,
                    ThreadAction::Join {
                        result: Some(_),
                        ..
                    }
                )
            }),
            asks_names: has(|it| matches!(it, ThreadAction::Current(_))),
        }
    }

    /// Has inputs tried with these values first.
    pub fn favour(&mut self, values: &[i64]) {
        self.samples = [values, &self.samples].concat();
    }

    pub(super) fn liveness(&self, proc: ProcId) -> &Liveness {
        self.liveness[proc].get_or_init(|| Liveness::of(&self.program.procs[proc]))
    }

    pub(super) fn is_in_loop(&self, proc: ProcId, loc: Loc) -> bool {
        self.loops[proc]
            .get_or_init(|| self.program.procs[proc].on_cycles())
            .contains(loc)
    }

    /// The object that holds the threads' names. Only static blocks come before it.
    pub(super) fn names(&self) -> u32 {
        self.statics.len() as u32
    }

    pub(super) fn is_read_only(&self, object: u32) -> bool {
        let block = self.program.blocks.get(BlockId::new(object as usize));
        block.is_some_and(|it| {
            matches!(
                it.storage,
                Storage::Static {
                    read_only: true,
                    ..
                }
            )
        })
    }
}

/// When an edge outside atomic regions ends the step before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Boundary {
    #[default]
    Never,
    /// It commutes with what others did before, but wipes marks that they must get to see.
    IfMarked,
    Always,
}

/// The code, with what is checked and how edges form steps.
pub struct Machine<'c> {
    pub(super) code: &'c Code<'c>,
    pub(super) kinds: Vec<Kind>,
    pub(super) finds_races: bool,
    pub(super) finds_deadlocks: bool,
    /// Whether it matters who waits on a condition variable.
    pub(super) tracks_waiters: bool,
    /// What its steps keep for a formula, if [one watches](Machine::observing).
    pub(super) preserves: Option<scoopc_search::Preserve>,
    /// Whether an attempt to take a free lock may fail. A failure orders nothing, and so a race that
    /// lies across one also shows as two accesses side by side (Boehm and Adve, PLDI 2008).
    pub tries_fail_spuriously: bool,
    /// Whether some step has found a lock busy.
    pub has_failed_try: AtomicBool,
    pub(super) guesses: Option<super::Guesses>,
    pub(super) rules: SecondaryMap<ProcId, SecondaryMap<Loc, (Sharing, Boundary)>>,
    /// The locations from which a step may come to an access that leaves a mark.
    pub(super) marking: SecondaryMap<ProcId, EntitySet<Loc>>,
}

impl<'c> Machine<'c> {
    /// Unless it `fuses`, every action that synchronises starts a step.
    pub fn new(
        code: &'c Code<'c>,
        kinds: &[Kind],
        fuses: bool,
        sharing: &dyn Fn(Site) -> Sharing,
    ) -> Machine<'c> {
        let tracks_waiters = kinds.contains(&Kind::Deadlock) || kinds.contains(&Kind::Memory);
        Machine::with_waiters(code, kinds, fuses, tracks_waiters, sharing)
    }

    /// Unless it `tracks_waiters`, every wait on a condition variable wakes spuriously.
    pub fn with_waiters(
        code: &'c Code<'c>,
        kinds: &[Kind],
        fuses: bool,
        tracks_waiters: bool,
        sharing: &dyn Fn(Site) -> Sharing,
    ) -> Machine<'c> {
        use {Boundary::*, ThreadAction::*};
        let mut rules = SecondaryMap::<ProcId, SecondaryMap<Loc, _>>::new();
        let mut called = EntitySet::new();
        let early = if fuses { IfMarked } else { Always };
        for (id, proc) in &code.program.procs {
            let repeated = (id == code.program.entry).then(|| proc.on_cycles());
            for (loc, edge) in proc.edges() {
                if let Action::Call {
                    callee: Callee::Direct(callee),
                    ..
                } = edge.action
                {
                    called.insert(callee);
                }
                if !matches!(edge.action, Action::Memory(_) | Action::Thread(_)) {
                    continue;
                }
                let sharing = sharing((id, loc));
                let boundary = match &edge.action {
                    Action::Memory(
                        MemoryAction::New { .. }
                        | MemoryAction::Fence(_)
                        | MemoryAction::Expose(..)
                        | MemoryAction::ReadFile { .. },
                    )
                    | Action::Thread(Current(_) | End | Progress) => Never,
                    Action::Memory(access) if access.order().is_atomic() => Always,
                    Action::Thread(Enlist(_) | Park(_) | Withdraw(_) | Notify { .. })
                        if !tracks_waiters =>
                    {
                        Never
                    }
                    // Threads without end would keep all others from moving.
                    Action::Thread(Spawn { .. })
                        if repeated.as_ref().is_some_and(|it| !it.contains(loc)) =>
                    {
                        early
                    }
                    Action::Thread(Unlock(_)) if sharing == Sharing::Safe && !code.tries_locks => {
                        early
                    }
                    Action::Memory(_) | Action::Thread(Holds(..))
                        if sharing != Sharing::Exposed =>
                    {
                        Never
                    }
                    _ => Always,
                };
                rules[id][loc] = (sharing, boundary);
            }
        }
        let mut marking = SecondaryMap::<ProcId, EntitySet<Loc>>::new();
        for (id, proc) in &code.program.procs {
            // What follows a call or a return is not looked into.
            let marks = |&(loc, edge): &(Loc, &Edge)| match edge.action {
                Action::Memory(_) | Action::Thread(_) => rules[id][loc].0 == Sharing::Marked,
                ref other => matches!(other, Action::Call { .. }),
            };
            let mut pending: Vec<Loc> = proc.edges().filter(marks).map(|it| it.0).collect();
            pending.extend(called.contains(id).then_some(proc.exit));
            let predecessors = proc.predecessors();
            while let Some(loc) = pending.pop() {
                if rules[id][loc].1 != Always && marking[id].insert(loc) {
                    pending.extend(predecessors[loc].iter().map(|way| way.0));
                }
            }
        }
        Machine {
            marking,
            tries_fail_spuriously: false,
            has_failed_try: AtomicBool::new(false),
            code,
            kinds: kinds.to_vec(),
            finds_races: kinds.contains(&Kind::DataRace),
            finds_deadlocks: kinds.contains(&Kind::Deadlock),
            tracks_waiters,
            preserves: None,
            guesses: None,
            rules,
        }
    }
}
