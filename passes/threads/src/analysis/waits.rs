//! Proves that every wait ends, for programs that wait only for locks and in joins.
//!
//! Locks must be taken in an order without cycles, and each procedure must give up what it takes.
//! A thread joins only its own children, unless it is the first. Whoever is waited for must get on:
//! a thread that holds a lock, is in an atomic region or may be joined runs only loops that count.

use super::children::name_source;
use super::lock_paths::LockPaths;
use super::{Analysis, Target, joins};
use crate::prepare::CountedLoop;
use cranelift_entity::EntitySet;
use foldhash::{HashMap, HashSet};
use num_integer::Integer;
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use scoopc_ir::*;

/// In the order of locks, a procedure stands for all that it may wait for, itself or in calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Awaited {
    Lock(Target),
    Callee(ProcId),
}

struct WaitGraph<'p> {
    program: &'p Program,
    analysis: &'p Analysis,
    /// The procedures that may wait for a lock, and those that must hold none as they are called.
    locking: EntitySet<ProcId>,
    joining_or_exiting: EntitySet<ProcId>,
    /// A thread may wait for the second while it holds the first.
    nestings: HashSet<(Awaited, Awaited)>,
    /// By procedure: where it holds a lock, or is in an atomic region.
    critical: HashMap<ProcId, HashSet<Loc>>,
}

impl WaitGraph<'_> {
    /// None if the procedure may wait in a way that this proof does not cover.
    fn add(&mut self, id: ProcId, proc: &Proc) -> Option<()> {
        use ThreadAction::*;
        let lock_paths = LockPaths::new(self.program, self.analysis, id);
        for (loc, paths) in lock_paths.solve().iter() {
            let Some(paths) = paths else {
                continue;
            };
            let action = proc.locations[loc].edges.first().map(|edge| &edge.action);
            let (inner, needs_freedom) = match action {
                None | Some(Action::Thread(Exit(_) | Join { .. })) => (Vec::new(), true),
                Some(Action::Thread(Await(_) | Park(_))) => return None,
                Some(Action::Thread(Lock(address, _))) => {
                    let targets = self.analysis.points_to.targets(id, address);
                    (targets.iter().copied().map(Awaited::Lock).collect(), false)
                }
                Some(&Action::Call {
                    callee: Callee::Direct(callee),
                    ..
                }) => (
                    Vec::from_iter(
                        self.locking
                            .contains(callee)
                            .then_some(Awaited::Callee(callee)),
                    ),
                    self.joining_or_exiting.contains(callee),
                ),
                Some(_) => (Vec::new(), false),
            };
            for path in paths.as_ref()? {
                if needs_freedom && !path.is_free() || !inner.is_empty() && path.regions > 0 {
                    return None;
                }
                if !path.is_free() {
                    self.critical.entry(id).or_default().insert(loc);
                }
                for &inner in &inner {
                    let held = path.innermost().into_iter();
                    let held = held.flat_map(|lock| lock_paths.targets(lock).iter().copied());
                    let outer = held.map(Awaited::Lock).chain([Awaited::Callee(id)]);
                    self.nestings.extend(outer.map(|outer| (outer, inner)));
                }
            }
            // The order must pass through every lock that is held.
            if matches!(action, Some(Action::Thread(Lock(..)))) && inner.is_empty() {
                return None;
            }
        }
        Some(())
    }

    /// Locks that may be the same are one node.
    fn is_acyclic(&self) -> bool {
        let mut strides = HashMap::<BlockId, u64>::default();
        for awaited in self
            .nestings
            .iter()
            .flat_map(|&(outer, inner)| [outer, inner])
        {
            if let Awaited::Lock(target) = awaited {
                let stride = strides.entry(target.block).or_default();
                *stride = stride.gcd(&target.stride);
            }
        }
        let node = |awaited| match awaited {
            Awaited::Lock(it) => Ok((it.block, it.moved(0, strides[&it.block]).start)),
            Awaited::Callee(proc) => Err(proc),
        };
        let arcs = self
            .nestings
            .iter()
            .map(|&(outer, inner)| (node(outer), node(inner)));
        toposort(&DiGraphMap::<_, ()>::from_edges(arcs), None).is_ok()
    }

    /// Whether all loops count wherever another thread may be waiting for this one.
    fn awaited_threads_get_on(&self, has_joins: bool) -> bool {
        let threads = &self.analysis.threads;
        let joinable = threads
            .roots()
            .filter(|&root| has_joins && root != threads.main());
        let critical_calls = self.critical.iter().flat_map(|(&id, locs)| {
            let calls = threads.calls.invocations_in(id).iter();
            calls.filter(|call| locs.contains(&call.site.loc))
        });
        let callees = critical_calls.filter_map(Invocation::direct_callee);
        let wholly_awaited = threads.calls.with_callees(joinable.chain(callees));
        threads.procs(self.program).all(|(id, proc)| {
            let predecessors = &proc.predecessors();
            if wholly_awaited.contains(id) {
                let locs = proc.reverse_postorder().into_iter().collect();
                !threads.is_recursive(id) && is_left(proc, &locs, predecessors)
            } else {
                (self.critical.get(&id)).is_none_or(|locs| is_left(proc, locs, predecessors))
            }
        })
    }
}

/// Whether every run leaves these locations.
fn is_left(proc: &Proc, locs: &HashSet<Loc>, predecessors: &Predecessors) -> bool {
    super::spinning::cycles_among(proc, locs)
        .into_iter()
        .all(|component| {
            CountedLoop::of(proc, component, predecessors).is_some_and(|counted| {
                let body = counted
                    .locs
                    .iter()
                    .copied()
                    .filter(|&loc| loc != counted.head);
                joins::ends(proc, &counted) && is_left(proc, &body.collect(), predecessors)
            })
        })
}

/// Whether each join in the procedure is of a name that only its own spawns assign.
fn joins_only_children(proc: &Proc) -> bool {
    let (mut foreign, mut copies) = (
        Vec::from_iter(proc.params()),
        HashMap::<Var, Vec<Var>>::default(),
    );
    for (_, edge) in proc.edges() {
        match &edge.action {
            Action::Thread(ThreadAction::Spawn { .. }) => {}
            Action::Assign(var, value) if let Some(source) = name_source(value) => {
                copies.entry(source).or_default().push(*var)
            }
            action => foreign.extend(action.defined()),
        }
    }
    let mut is_foreign = EntitySet::new();
    while let Some(var) = foreign.pop() {
        is_foreign.insert(var);
        foreign.extend(copies.remove(&var).into_iter().flatten());
    }
    proc.edges().all(|(_, edge)| match &edge.action {
        Action::Thread(ThreadAction::Join { thread, .. }) => {
            name_source(thread).is_some_and(|var| !is_foreign.contains(var))
        }
        _ => true,
    })
}

pub fn all_end(program: &Program, analysis: &Analysis) -> bool {
    use ThreadAction::*;
    let threads = &analysis.threads;
    let mut graph = WaitGraph {
        program,
        analysis,
        locking: threads.procs_taking(program, |it| matches!(it, Lock(..))),
        joining_or_exiting: threads.procs_taking(program, |it| matches!(it, Join { .. } | Exit(_))),
        nestings: HashSet::default(),
        critical: HashMap::default(),
    };
    let joining = threads.procs_taking(program, |it| matches!(it, Join { .. }));
    let has_no_cycle_of_joins = joining.iter().all(|id| {
        let is_first_alone = threads
            .runners(id)
            .iter()
            .all(|&root| root == threads.main());
        is_first_alone && !threads.tells_own_name() || joins_only_children(&program.procs[id])
    });
    threads.runs_once(threads.main())
        && has_no_cycle_of_joins
        && threads
            .procs(program)
            .all(|(id, proc)| graph.add(id, proc).is_some())
        && graph.is_acyclic()
        && graph.awaited_threads_get_on(!joining.is_empty())
}
