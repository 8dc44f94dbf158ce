//! What is known at each location: the locks held, atomic regions, and in the first thread, which
//! of the threads that it starts may be running.

use super::locks::Held;
use super::{Analysis, joins};
use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use scoopc_analysis::reverse_postorder;
use scoopc_ir::Invocation;
use scoopc_ir::*;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Locations of the first thread's root that start threads, themselves or in a call.
pub type Spawns = BTreeSet<Loc>;

/// A lock that is held if the variable is true.
#[derive(Clone, Debug, PartialEq)]
struct Tried {
    outcome: Var,
    lock: Held,
}

/// A variable that holds the name of the only unjoined thread of a spawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Handle {
    var: Var,
    spawn: Loc,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Context {
    pub locks: Vec<Held>,
    tried: Option<Tried>,
    /// The atomic regions that are open for certain.
    pub depth: u8,
    /// The spawns that may have happened, and those of which a thread may not have been joined.
    pub started: Spawns,
    pub running: Spawns,
    /// Sorted.
    handles: Vec<Handle>,
}

impl Context {
    fn meet(&self, other: &Context) -> Context {
        // A handle says nothing wrong on a path where its spawn has no thread running.
        let holds_in = |handle: &Handle, context: &Context| {
            context.handles.contains(handle) || !context.running.contains(&handle.spawn)
        };
        let mut handles = [&self.handles[..], &other.handles].concat();
        handles.retain(|handle| holds_in(handle, self) && holds_in(handle, other));
        handles.sort_unstable();
        handles.dedup();
        let common = |own: &Held| other.locks.iter().find_map(|theirs| own.meet(theirs));
        Context {
            locks: self.locks.iter().filter_map(common).collect(),
            tried: self.tried.clone().filter(|_| self.tried == other.tried),
            depth: self.depth.min(other.depth),
            started: &self.started | &other.started,
            running: &self.running | &other.running,
            handles,
        }
    }

    /// What a callee can rely on, given the context after its call.
    fn for_callee(&self, after: &Context) -> Context {
        let fixed = self.locks.iter().filter(|lock| lock.is_fixed);
        Context {
            locks: fixed
                .map(|lock| Held {
                    address: None,
                    ..lock.clone()
                })
                .collect(),
            depth: self.depth,
            started: after.started.clone(),
            running: after.running.clone(),
            ..Context::default()
        }
    }

    fn mentions_variables(&self) -> bool {
        !self.handles.is_empty()
            || self.tried.is_some()
            || self.locks.iter().any(|lock| lock.address.is_some())
    }

    /// The spawn whose only running thread the expression names.
    fn spawn_named_by(&self, expr: &Expr) -> Option<Loc> {
        let var = source(expr)?;
        let handle = self.handles.iter().find(|handle| handle.var == var)?;
        Some(handle.spawn)
    }

    fn acquire(&mut self, lock: Held) {
        if !self.locks.contains(&lock) {
            self.locks.push(lock);
        }
    }

    fn forget(&mut self, var: Var) {
        self.tried.take_if(|tried| tried.outcome == var);
        if let Some(tried) = &mut self.tried {
            tried.lock.forget(var);
        }
        for lock in &mut self.locks {
            lock.forget(var);
        }
        self.locks
            .retain(|lock| lock.is_fixed || lock.address.is_some());
        self.handles.retain(|handle| handle.var != var);
    }
}

/// The variable whose value an expression has, give or take conversions that keep a thread's name.
fn source(expr: &Expr) -> Option<Var> {
    match expr {
        Expr::Var(var) => Some(*var),
        Expr::Apply(Op::To(Type::Int(IntType { bits: 32.., .. })), Type::Int(_), inner) => {
            source(&inner[0])
        }
        _ => None,
    }
}

/// The variable that is true if the condition has this truth.
fn tested(condition: &Expr, truth: bool) -> Option<Var> {
    match condition {
        Expr::Var(var) => truth.then_some(*var),
        Expr::Apply(Op::Not, _, inner) => tested(&inner[0], !truth),
        _ => None,
    }
}

/// None where control does not get.
pub type Contexts = SecondaryMap<ProcId, SecondaryMap<Loc, Option<Rc<Context>>>>;

pub fn solve(program: &Program, analysis: &Analysis) -> Contexts {
    let transfer = Transfer::new(program, analysis);
    let mut solver = Solver::default();
    for (id, proc) in analysis.threads.procs(program) {
        for (rank, loc) in reverse_postorder(proc).into_iter().enumerate() {
            solver.ranks[id][loc] = rank;
        }
    }
    for root in analysis.threads.roots() {
        solver.arrive(root, program.procs[root].entry, Rc::default());
    }
    while let Some((id, _, loc)) = solver.pending.pop_first() {
        let site = Site::new(id, loc);
        let before = solver.contexts[id][loc].clone().unwrap_or_default();
        for (index, edge) in program.procs[id].locations[loc].edges.iter().enumerate() {
            if !edge.action.continues() {
                continue;
            }
            let after = transfer.after(site, index, &edge.action, &before);
            if let Action::Call {
                callee: Callee::Direct(callee),
                ..
            } = edge.action
            {
                solver.arrive(
                    callee,
                    program.procs[callee].entry,
                    before.for_callee(&after).into(),
                );
            }
            solver.arrive(id, edge.target, after);
        }
    }
    solver.contexts
}

#[derive(Default)]
struct Solver {
    contexts: Contexts,
    ranks: SecondaryMap<ProcId, SecondaryMap<Loc, usize>>,
    pending: BTreeSet<(ProcId, usize, Loc)>,
}

impl Solver {
    fn arrive(&mut self, proc: ProcId, loc: Loc, mut new: Rc<Context>) {
        if let Some(known) = &self.contexts[proc][loc] {
            if *known != new {
                new = Rc::new(known.meet(&new));
            }
            if *known == new {
                return;
            }
        }
        self.contexts[proc][loc] = Some(new);
        self.pending.insert((proc, self.ranks[proc][loc], loc));
    }
}

struct Transfer<'a> {
    analysis: &'a Analysis,
    /// The blocks that may have several objects.
    summaries: EntitySet<BlockId>,
    /// The procedures that may, themselves or in calls, give up a lock or a region.
    releasing: EntitySet<ProcId>,
    /// Those that may start a thread.
    spawning: EntitySet<ProcId>,
    /// See [`joins::matching_loops`].
    joining_loops: HashMap<Loc, Loc>,
}

impl<'a> Transfer<'a> {
    fn new(program: &Program, analysis: &'a Analysis) -> Self {
        use ThreadAction::*;
        let threads = &analysis.threads;
        let (mut allocated, mut summaries) = (EntitySet::new(), EntitySet::new());
        for (site, block) in threads.allocations(program) {
            if !allocated.insert(block) || !threads.happens_once(site) {
                summaries.insert(block);
            }
        }
        let spawning = threads.procs_taking(program, |action| matches!(action, Spawn { .. }));
        // Counting needs all threads to be the first one's, and that one to have no name.
        let can_count = spawning.iter().all(|proc| proc == threads.main())
            && threads
                .procs_taking(program, |action| matches!(action, Current(_)))
                .is_empty();
        Transfer {
            analysis,
            summaries,
            releasing: threads.procs_taking(program, |action| matches!(action, Unlock(_) | End)),
            spawning,
            joining_loops: if can_count {
                joins::matching_loops(&program.procs[threads.main()])
            } else {
                HashMap::default()
            },
        }
    }

    fn held(&self, proc: ProcId, address: &Expr, mode: LockMode) -> Held {
        let targets = self.analysis.points_to.targets(proc, address);
        let is_fixed = matches!(targets[..], [only] if only.stride == 0 && !self.summaries.contains(only.block));
        Held {
            mode,
            targets,
            is_fixed,
            address: (!is_fixed || address.constant().is_some()).then(|| address.clone()),
        }
    }

    /// The context after the site's edge with this index.
    fn after(
        &self,
        site: Site,
        index: usize,
        action: &Action,
        before: &Rc<Context>,
    ) -> Rc<Context> {
        use ThreadAction::*;
        let is_main = site.proc == self.analysis.threads.main();
        let joined_by_loop = self
            .joining_loops
            .get(&site.loc)
            .filter(|_| is_main && index == 1);
        if !(before.mentions_variables()
            || joined_by_loop.is_some()
            || matches!(action, Action::Thread(_) | Action::Call { .. }))
        {
            return before.clone();
        }
        let mut context = Context::clone(before);
        // What the variable that the action assigns will stand for.
        let (mut spawn, mut tried) = (None, None);
        match action {
            Action::Assign(_, value) => spawn = before.spawn_named_by(value),
            Action::Assume(condition) => {
                if let Some(tried) = &before.tried
                    && tested(condition, true) == Some(tried.outcome)
                {
                    context.acquire(tried.lock.clone());
                }
                if joined_by_loop
                    .is_some_and(|joined| before.running.iter().all(|spawn| spawn == joined))
                {
                    context.running.clear();
                }
            }
            Action::Thread(Lock(address, mode)) => {
                context.acquire(self.held(site.proc, address, *mode))
            }
            Action::Thread(TryLock(_, address, mode)) => {
                tried = Some(self.held(site.proc, address, *mode))
            }
            Action::Thread(Holds(_, address)) => {
                tried = Some(self.held(site.proc, address, LockMode::Exclusive))
            }
            Action::Thread(Unlock(address)) => {
                let targets = self.analysis.points_to.targets(site.proc, address);
                context
                    .locks
                    .retain(|lock| !lock.targets.may_alias(&targets));
                context.tried = None;
            }
            Action::Thread(Begin) => context.depth = context.depth.saturating_add(1),
            Action::Thread(End) => context.depth = context.depth.saturating_sub(1),
            Action::Thread(Join { thread, .. }) => {
                if let Some(joined) = before.spawn_named_by(thread) {
                    context.running.remove(&joined);
                }
            }
            _ => {}
        }
        if let Some(invocation) = Invocation::of(site, action)
            && let Some(callee) = invocation.direct_callee()
        {
            if !invocation.is_spawn && self.releasing.contains(callee) {
                (context.locks, context.tried, context.depth) = (Vec::new(), None, 0);
            }
            if is_main && (invocation.is_spawn || self.spawning.contains(callee)) {
                context.handles.retain(|handle| handle.spawn != site.loc);
                context.started.insert(site.loc);
                if context.running.insert(site.loc) && invocation.is_spawn {
                    spawn = Some(site.loc);
                }
            }
        }
        if let Some(var) = action.defined() {
            context.forget(var);
            if let Some(mut lock) = tried {
                lock.forget(var);
                context.tried = Some(Tried { outcome: var, lock });
            }
            context
                .handles
                .extend(spawn.map(|spawn| Handle { var, spawn }));
        }
        context
            .handles
            .retain(|handle| context.running.contains(&handle.spawn));
        context.handles.sort_unstable();
        if context == **before {
            before.clone()
        } else {
            context.into()
        }
    }
}
