//! Which threads there are, what they run, and whether there can be two of one.

use super::Site;
use cranelift_entity::{EntitySet, SecondaryMap};
use scoopc_ir::*;
use std::collections::BTreeSet;

/// A thread is named by its first procedure, its *root*.
pub struct Threads {
    main: ProcId,
    roots: BTreeSet<ProcId>,
    /// The roots of the threads that may run each procedure.
    runners: SecondaryMap<ProcId, BTreeSet<ProcId>>,
    /// The calls and spawns of each procedure.
    entries: SecondaryMap<ProcId, Vec<Site>>,
    /// For a procedure that runs at most once: its locations that may be reached again.
    once: SecondaryMap<ProcId, Option<EntitySet<Loc>>>,
}

/// The procedure that an action enters, and whether in a new thread.
pub fn entered(action: &Action) -> Option<(ProcId, bool)> {
    match *action {
        Action::Call {
            callee: Callee::Direct(callee),
            ..
        } => Some((callee, false)),
        Action::Thread(ThreadAction::Spawn { proc, .. }) => Some((proc, true)),
        _ => None,
    }
}

impl Threads {
    pub fn of(program: &Program) -> Threads {
        let main = program.entry;
        let (runners, entries, once) = Default::default();
        let mut threads = Threads {
            main,
            roots: BTreeSet::from([main]),
            runners,
            entries,
            once,
        };
        let (mut pending, mut order) = (vec![(main, main)], Vec::new());
        while let Some((id, root)) = pending.pop() {
            let is_first_visit = threads.runners[id].is_empty();
            if !threads.runners[id].insert(root) {
                continue;
            }
            order.extend(is_first_visit.then_some(id));
            for (loc, edge) in program.procs[id].edges() {
                let Some((inner, is_thread)) = entered(&edge.action) else {
                    continue;
                };
                threads.entries[inner].extend(is_first_visit.then_some((id, loc)));
                threads.roots.extend(is_thread.then_some(inner));
                pending.push((inner, if is_thread { inner } else { root }));
            }
        }
        // A procedure with one way in is first visited after the one that holds it.
        for id in order {
            let is_once = match threads.entries[id][..] {
                [] => true,
                [only] => id != main && threads.happens_once(only),
                _ => false,
            };
            threads.once[id] = is_once.then(|| program.procs[id].on_cycles());
        }
        threads
    }

    pub fn main(&self) -> ProcId {
        self.main
    }

    pub fn roots(&self) -> impl Iterator<Item = ProcId> {
        self.roots.iter().copied()
    }

    /// The procedures that can run.
    pub fn procs<'p>(&self, program: &'p Program) -> impl Iterator<Item = (ProcId, &'p Proc)> {
        program
            .procs
            .iter()
            .filter(|it| !self.runners[it.0].is_empty())
    }

    pub fn runners(&self, proc: ProcId) -> &BTreeSet<ProcId> {
        &self.runners[proc]
    }

    pub fn entries(&self, proc: ProcId) -> &[Site] {
        &self.entries[proc]
    }

    pub fn runs_once(&self, proc: ProcId) -> bool {
        self.once[proc].is_some()
    }

    pub fn happens_once(&self, (proc, loc): Site) -> bool {
        self.once[proc]
            .as_ref()
            .is_some_and(|repeated| !repeated.contains(loc))
    }

    /// Each allocation, with its block.
    pub fn allocations(&self, program: &Program) -> impl Iterator<Item = (Site, BlockId)> {
        self.procs(program).flat_map(|(id, proc)| {
            proc.edges()
                .filter_map(move |(loc, edge)| match edge.action {
                    Action::Memory(MemoryAction::New { block, .. }) => Some(((id, loc), block)),
                    _ => None,
                })
        })
    }

    /// The stack blocks of the threads that may run the procedure.
    pub fn stack_blocks(&self, program: &Program, proc: ProcId) -> impl Iterator<Item = BlockId> {
        let is_theirs = move |&((maker, _), block): &(Site, BlockId)| {
            program.blocks[block].storage == Storage::Stack
                && !self.runners[maker].is_disjoint(&self.runners[proc])
        };
        self.allocations(program).filter(is_theirs).map(|it| it.1)
    }
}
