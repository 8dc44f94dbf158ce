//! What is known at each location: the locks held, atomic regions, and in the first thread, which
//! of the threads that it starts may be running.

use super::locks::Held;
use super::threads::entered;
use super::{Analysis, joins};
use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_simplify::local::reverse_postorder;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Locations of the first thread's root that start threads, themselves or in a call.
pub type Spawns = BTreeSet<Loc>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Context {
    pub locks: Vec<Held>,
    /// A lock that is held if the variable is true.
    tried: Option<(Var, Held)>,
    /// The atomic regions that are open for certain.
    pub depth: u8,
    /// The spawns that may have happened, and those of which a thread may not have been joined.
    pub started: Spawns,
    pub running: Spawns,
    /// Variables that hold the name of the only unjoined thread of a spawn.
    names: Vec<(Var, Loc)>,
}

impl Context {
    fn meet(&self, other: &Context) -> Context {
        // A name says nothing wrong on a path where its spawn has no thread running.
        let holds_in = |name: &(Var, Loc), context: &Context| {
            context.names.contains(name) || !context.running.contains(&name.1)
        };
        let mut names: Vec<_> = self
            .names
            .iter()
            .chain(&other.names)
            .filter(|name| holds_in(name, self) && holds_in(name, other))
            .copied()
            .collect();
        names.sort_unstable();
        names.dedup();
        Context {
            locks: self
                .locks
                .iter()
                .filter_map(|own| other.locks.iter().find_map(|it| own.meet(it)))
                .collect(),
            tried: self.tried.clone().filter(|_| self.tried == other.tried),
            depth: self.depth.min(other.depth),
            started: &self.started | &other.started,
            running: &self.running | &other.running,
            names,
        }
    }

    /// What a callee can rely on.
    fn for_callee(&self) -> Context {
        let fixed = self.locks.iter().filter(|it| it.is_fixed).map(|it| Held {
            address: None,
            ..it.clone()
        });
        Context {
            locks: fixed.collect(),
            depth: self.depth,
            started: self.started.clone(),
            running: self.running.clone(),
            ..Context::default()
        }
    }
}

pub type Contexts = SecondaryMap<ProcId, SecondaryMap<Loc, Option<Rc<Context>>>>;

struct Solver<'a> {
    analysis: &'a Analysis,
    /// The blocks that have at most one object.
    singles: EntitySet<BlockId>,
    /// The procedures that may, themselves or in calls, give up a lock or a region; or start a thread.
    releasing: EntitySet<ProcId>,
    spawning: EntitySet<ProcId>,
    joining_loops: HashMap<Loc, Loc>,
}

/// The procedures that may take such an action, themselves or in calls.
fn callers(
    program: &Program,
    analysis: &Analysis,
    test: fn(&ThreadAction) -> bool,
) -> EntitySet<ProcId> {
    let takes = |proc: &Proc| {
        proc.edges()
            .any(|it| matches!(&it.1.action, Action::Thread(action) if test(action)))
    };
    let mut pending: Vec<ProcId> = analysis
        .threads
        .procs(program)
        .filter(|it| takes(it.1))
        .map(|it| it.0)
        .collect();
    let mut found = EntitySet::new();
    while let Some(id) = pending.pop() {
        let is_call = |site: &&super::Site| {
            matches!(
                program.procs[site.0].locations[site.1].edges[0].action,
                Action::Call { .. }
            )
        };
        if found.insert(id) {
            pending.extend(
                analysis
                    .threads
                    .entries(id)
                    .iter()
                    .filter(is_call)
                    .map(|site| site.0),
            );
        }
    }
    found
}

pub fn solve(program: &Program, analysis: &Analysis) -> Contexts {
    let threads = &analysis.threads;
    let mut makers = SecondaryMap::<BlockId, u32>::new();
    threads
        .allocations(program)
        .for_each(|(site, block)| makers[block] += if threads.happens_once(site) { 1 } else { 2 });
    let mut singles = EntitySet::new();
    singles.extend(program.blocks.keys().filter(|&block| makers[block] <= 1));
    let spawning = callers(program, analysis, |it| {
        matches!(it, ThreadAction::Spawn { .. })
    });
    // Counting needs all threads to be the first one's, and that one to have no name.
    let is_flat = spawning.iter().all(|id| id == threads.main())
        && callers(program, analysis, |it| {
            matches!(it, ThreadAction::Current(_))
        })
        .is_empty();
    let solver = Solver {
        analysis,
        singles,
        releasing: callers(program, analysis, |it| {
            matches!(it, ThreadAction::Unlock(_) | ThreadAction::End)
        }),
        spawning,
        joining_loops: if is_flat {
            joins::matching_loops(&program.procs[threads.main()])
        } else {
            HashMap::default()
        },
    };
    let mut ranks = SecondaryMap::<ProcId, SecondaryMap<Loc, usize>>::new();
    for (id, proc) in threads.procs(program) {
        reverse_postorder(proc)
            .into_iter()
            .enumerate()
            .for_each(|(rank, loc)| ranks[id][loc] = rank);
    }
    let (mut contexts, mut pending) = (Contexts::new(), BTreeSet::new());
    let mut arrivals: Vec<_> = threads
        .roots()
        .map(|root| (root, program.procs[root].entry, Rc::default()))
        .collect();
    loop {
        for (id, loc, new) in arrivals.drain(..) {
            let known: &mut Option<Rc<Context>> = &mut contexts[id][loc];
            let both = known
                .as_ref()
                .filter(|old| **old != new)
                .map(|old| Rc::new(old.meet(&new)))
                .unwrap_or(new);
            if known.replace(both.clone()).is_none_or(|old| old != both) {
                pending.insert((id, ranks[id][loc], loc));
            }
        }
        let Some((id, _, loc)) = pending.pop_first() else {
            return contexts;
        };
        let before = contexts[id][loc].clone().unwrap_or_default();
        for (index, edge) in program.procs[id].locations[loc]
            .edges
            .iter()
            .enumerate()
            .filter(|it| it.1.action.continues())
        {
            let after = solver.after((id, loc), index, &edge.action, &before);
            if let Some((callee, false)) = entered(&edge.action) {
                let inside = Context {
                    started: after.started.clone(),
                    running: after.running.clone(),
                    ..before.for_callee()
                };
                arrivals.push((callee, program.procs[callee].entry, inside.into()));
            }
            arrivals.push((id, edge.target, after));
        }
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

/// The variable that is true if the condition is, or false if it is false.
fn tested(condition: &Expr, truth: bool) -> Option<Var> {
    match condition {
        Expr::Var(var) => truth.then_some(*var),
        Expr::Apply(Op::Not, _, inner) => tested(&inner[0], !truth),
        _ => None,
    }
}

impl Solver<'_> {
    fn held(&self, proc: ProcId, address: &Expr, mode: LockMode) -> Held {
        let targets = self.analysis.points_to.targets(proc, address);
        let is_fixed =
            matches!(targets[..], [only] if only.stride == 0 && self.singles.contains(only.block));
        Held {
            mode,
            targets,
            is_fixed,
            address: Some(address.clone()).filter(|it| !is_fixed || it.constant().is_some()),
        }
    }

    fn after(
        &self,
        (id, loc): super::Site,
        index: usize,
        action: &Action,
        before: &Rc<Context>,
    ) -> Rc<Context> {
        use ThreadAction::*;
        let is_main = id == self.analysis.threads.main();
        let is_tracking = !before.names.is_empty()
            || before.tried.is_some()
            || before.locks.iter().any(|it| it.address.is_some());
        if !(is_tracking
            || matches!(action, Action::Thread(_) | Action::Call { .. })
            || is_main && self.joining_loops.contains_key(&loc))
        {
            return before.clone();
        }
        let mut context = Context::clone(before);
        let named = |expr: &Expr| {
            before
                .names
                .iter()
                .find(|name| Some(name.0) == source(expr))
                .map(|name| name.1)
        };
        let take = |context: &mut Context, lock: Held| {
            context
                .locks
                .extend(Some(lock).filter(|lock| !before.locks.contains(lock)))
        };
        let (mut name, mut tried) = (None, None);
        match action {
            Action::Assign(_, value) => name = named(value),
            Action::Assume(condition) => {
                if let Some((_, lock)) = before
                    .tried
                    .clone()
                    .filter(|it| Some(it.0) == tested(condition, true))
                {
                    take(&mut context, lock);
                }
                let spawn = self
                    .joining_loops
                    .get(&loc)
                    .filter(|_| is_main && index == 1);
                if spawn.is_some_and(|spawn| before.running.iter().all(|it| it == spawn)) {
                    context.running.clear();
                }
            }
            Action::Thread(Lock(address, mode)) => {
                take(&mut context, self.held(id, address, *mode))
            }
            Action::Thread(TryLock(var, address, mode)) => {
                tried = Some((*var, self.held(id, address, *mode)))
            }
            Action::Thread(Holds(var, address)) => {
                tried = Some((*var, self.held(id, address, LockMode::Exclusive)))
            }
            Action::Thread(Unlock(address)) => {
                let targets = self.analysis.points_to.targets(id, address);
                context.locks.retain(|lock| !lock.may_be(&targets));
                context.tried = None;
            }
            Action::Thread(Begin) => context.depth = context.depth.saturating_add(1),
            Action::Thread(End) => context.depth = context.depth.saturating_sub(1),
            Action::Thread(Join { thread, .. }) => named(thread)
                .iter()
                .for_each(|spawn| _ = context.running.remove(spawn)),
            _ => {}
        }
        if let Some((inner, is_thread)) = entered(action) {
            if !is_thread && self.releasing.contains(inner) {
                (context.locks, context.tried, context.depth) = Default::default();
            }
            if is_main && (is_thread || self.spawning.contains(inner)) {
                context.names.retain(|name| name.1 != loc);
                context.started.insert(loc);
                name = Some(loc).filter(|_| context.running.insert(loc) && is_thread);
            }
        }
        if let Some(var) = action.defined() {
            context.tried = tried.or(context.tried.filter(|it| it.0 != var));
            context
                .locks
                .iter_mut()
                .chain(context.tried.as_mut().map(|it| &mut it.1))
                .for_each(|lock| lock.forget(var));
            context
                .locks
                .retain(|lock| lock.is_fixed || lock.address.is_some());
            context.names.retain(|name| name.0 != var);
            context.names.extend(name.map(|spawn| (var, spawn)));
        }
        context
            .names
            .retain(|name| context.running.contains(&name.1));
        context.names.sort_unstable();
        if context == **before {
            before.clone()
        } else {
            context.into()
        }
    }
}
