//! Which threads there are, what they run, and whether there can be two of one.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap, entity_impl};
use indexmap::IndexSet;
use scoopc_ir::*;
use std::collections::BTreeSet;

/// A place that starts threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SpawnId(u32);
entity_impl!(SpawnId);

/// A thread is named by its first procedure, its *root*.
pub struct Threads {
    main: ProcId,
    roots: BTreeSet<ProcId>,
    /// The calls and spawns of the procedures that can run, and their calls alone.
    pub invocations: CallGraph,
    pub calls: CallGraph,
    components: Components,
    spawns: IndexSet<Site>,
    /// The procedures that may end their thread, themselves or in calls.
    exiting: EntitySet<ProcId>,
    tells_own_name: bool,
    /// The roots of the threads that may run each procedure.
    runners: SecondaryMap<ProcId, BTreeSet<ProcId>>,
    /// For a procedure that runs at most once: its locations that may be reached again.
    repeated: SecondaryMap<ProcId, Option<EntitySet<Loc>>>,
}

impl Threads {
    pub fn of(program: &Program) -> Threads {
        let main = program.entry;
        let running = CallGraph::of(program).with_callees([main]);
        let can_run = |site: Site| running.contains(site.proc);
        let invocations = CallGraph::filtered(program, |call| can_run(call.site));
        let all = running
            .iter()
            .flat_map(|proc| invocations.invocations_in(proc));
        let mut threads = Threads {
            components: invocations.components(),
            spawns: all.filter(|it| it.is_spawn).map(|it| it.site).collect(),
            exiting: EntitySet::new(),
            tells_own_name: false,
            main,
            roots: BTreeSet::from([main]),
            invocations,
            calls: CallGraph::filtered(program, |call| can_run(call.site) && !call.is_spawn),
            runners: SecondaryMap::new(),
            repeated: SecondaryMap::new(),
        };
        for proc in running.iter() {
            threads.roots.extend(threads.invocations.spawned_by(proc));
        }
        for &root in &threads.roots {
            for proc in threads.calls.with_callees([root]).iter() {
                threads.runners[proc].insert(root);
            }
        }
        for &proc in threads.components.callees_first().iter().rev() {
            let runs_once = match *threads.invocations.sites_of(Callee::Direct(proc)) {
                [] => proc == main,
                [only] => proc != main && threads.happens_once(only),
                _ => false,
            };
            threads.repeated[proc] = runs_once.then(|| program.procs[proc].on_cycles());
        }
        threads.exiting = threads.procs_taking(program, |it| matches!(it, ThreadAction::Exit(_)));
        let asking = threads.procs_taking(program, |it| matches!(it, ThreadAction::Current(_)));
        threads.tells_own_name = !asking.is_empty();
        threads
    }

    pub fn has_spawns(&self) -> bool {
        !self.spawns.is_empty()
    }

    pub fn spawn_at(&self, site: Site) -> SpawnId {
        SpawnId::new(self.spawns.get_index_of(&site).expect("it starts a thread"))
    }

    pub fn site_of(&self, spawn: SpawnId) -> Site {
        self.spawns[spawn.index()]
    }

    pub fn spawns_of(&self, root: ProcId) -> impl Iterator<Item = SpawnId> {
        let sites = self.invocations.sites_of(Callee::Direct(root)).iter();
        sites.filter_map(|site| self.spawns.get_index_of(site).map(SpawnId::new))
    }

    /// Whether one procedure, which runs once, starts all the threads.
    pub fn is_only_spawner(&self, proc: ProcId) -> bool {
        self.runs_once(proc) && self.spawns.iter().all(|site| site.proc == proc)
    }

    pub fn may_exit(&self, proc: ProcId) -> bool {
        self.exiting.contains(proc)
    }

    /// Whether a thread asks for its own name. Only so can the first one be joined.
    pub fn tells_own_name(&self) -> bool {
        self.tells_own_name
    }

    /// Through calls or spawns.
    pub fn is_recursive(&self, proc: ProcId) -> bool {
        self.components.is_recursive(proc)
    }

    pub fn main(&self) -> ProcId {
        self.main
    }

    pub fn roots(&self) -> impl Iterator<Item = ProcId> {
        self.roots.iter().copied()
    }

    pub fn can_run(&self, proc: ProcId) -> bool {
        !self.runners[proc].is_empty()
    }

    /// The procedures that can run.
    pub fn procs<'p>(&self, program: &'p Program) -> impl Iterator<Item = (ProcId, &'p Proc)> {
        program.procs.iter().filter(|&(id, _)| self.can_run(id))
    }

    /// The actions of the procedures that can run.
    pub fn actions<'p>(&self, program: &'p Program) -> impl Iterator<Item = (Site, &'p Action)> {
        program
            .actions()
            .filter(|(site, _)| self.can_run(site.proc))
    }

    pub fn runners(&self, proc: ProcId) -> &BTreeSet<ProcId> {
        &self.runners[proc]
    }

    pub fn runs_once(&self, proc: ProcId) -> bool {
        self.repeated[proc].is_some()
    }

    pub fn happens_once(&self, site: Site) -> bool {
        let repeated = self.repeated[site.proc].as_ref();
        repeated.is_some_and(|repeated| !repeated.contains(site.loc))
    }

    /// The procedures that may take such an action, themselves or in calls.
    pub fn procs_taking(
        &self,
        program: &Program,
        is_wanted: fn(&ThreadAction) -> bool,
    ) -> EntitySet<ProcId> {
        let takers = self
            .actions(program)
            .filter_map(|(site, action)| match action {
                Action::Thread(action) if is_wanted(action) => Some(site.proc),
                _ => None,
            });
        self.calls.with_callers(takers)
    }

    /// Each allocation, with its block.
    pub fn allocations(&self, program: &Program) -> impl Iterator<Item = (Site, BlockId)> {
        self.actions(program)
            .filter_map(|(site, action)| match *action {
                Action::Memory(MemoryAction::New { block, .. }) => Some((site, block)),
                _ => None,
            })
    }

    /// The stack blocks of the threads that may run the procedure.
    pub fn stack_blocks(&self, program: &Program, proc: ProcId) -> impl Iterator<Item = BlockId> {
        self.allocations(program).filter_map(move |(site, block)| {
            let is_theirs = !self.runners[site.proc].is_disjoint(&self.runners[proc]);
            (is_theirs && program.blocks[block].storage == Storage::Stack).then_some(block)
        })
    }
}
