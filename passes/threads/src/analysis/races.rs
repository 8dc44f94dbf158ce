//! Finds the pairs of accesses that may conflict at the same time.

use super::context::{Contexts, Spawns, solve};
use super::locks::Guard;
use super::threads::entered;
use super::{Analysis, Site, Target, Touch};
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// With more different accesses to one block, all of them count as racy.
const MAX_CLASSES: usize = 4_000;

/// All that matters of an access.
#[derive(PartialEq, Eq, Hash)]
struct Class<'c> {
    root: ProcId,
    touch: Touch,
    target: Target,
    size: Option<i64>,
    guards: Vec<(Guard, LockMode)>,
    is_atomic: bool,
    /// In the first thread: see [`super::context::Context`].
    spawns: Option<(&'c Spawns, &'c Spawns)>,
}

/// How the threads of a root come about.
#[derive(Default)]
struct Descent {
    /// The spawns of the first thread that start them.
    direct: Spawns,
    /// Those that start an ancestor, or the calls that start them. Joins do not reach these.
    indirect: Spawns,
}

struct Order<'a> {
    analysis: &'a Analysis,
    contexts: &'a Contexts,
    descents: BTreeMap<ProcId, Descent>,
    /// Whether two threads of these roots may run at once.
    overlapping: HashMap<(ProcId, ProcId), bool>,
}

impl<'a> Order<'a> {
    fn new(program: &Program, analysis: &'a Analysis, contexts: &'a Contexts) -> Order<'a> {
        let mut descents = BTreeMap::<ProcId, Descent>::new();
        let inner = |id: ProcId| {
            program.procs[id]
                .edges()
                .filter_map(|(loc, edge)| Some((loc, entered(&edge.action)?)))
        };
        let inner: HashMap<ProcId, Vec<_>> = analysis
            .threads
            .procs(program)
            .map(|(id, _)| (id, inner(id).collect()))
            .collect();
        for &(loc, (first, is_thread)) in &inner[&analysis.threads.main()] {
            if is_thread {
                descents.entry(first).or_default().direct.insert(loc);
            }
            let (mut seen, mut pending) = (BTreeSet::new(), vec![first]);
            while let Some(id) = pending.pop() {
                for &(_, (next, is_thread)) in &inner[&id] {
                    if is_thread {
                        descents.entry(next).or_default().indirect.insert(loc);
                    }
                    pending.extend(seen.insert(next).then_some(next));
                }
            }
        }
        Order {
            analysis,
            contexts,
            descents,
            overlapping: HashMap::default(),
        }
    }

    fn may_be_running(&self, root: ProcId, (started, running): (&Spawns, &Spawns)) -> bool {
        self.descents
            .get(&root)
            .is_some_and(|it| !it.direct.is_disjoint(running) || !it.indirect.is_disjoint(started))
    }

    fn may_coincide(&mut self, a: &Class, b: &Class) -> bool {
        match (a.spawns, b.spawns) {
            (Some(_), Some(_)) => return false,
            (Some(spawns), None) => return self.may_be_running(b.root, spawns),
            (None, Some(spawns)) => return self.may_be_running(a.root, spawns),
            _ if a.root == b.root && self.analysis.threads.runs_once(a.root) => return false,
            _ => {}
        }
        let starts_beside = |new: ProcId, old: ProcId| {
            let mut contexts = self.descents[&new]
                .direct
                .iter()
                .flat_map(|&loc| &self.contexts[self.analysis.threads.main()][loc]);
            !self.descents[&new].indirect.is_empty()
                || contexts.any(|it| self.may_be_running(old, (&it.started, &it.running)))
        };
        let known = self.overlapping.get(&(a.root, b.root)).copied();
        let overlap =
            known.unwrap_or_else(|| starts_beside(a.root, b.root) || starts_beside(b.root, a.root));
        self.overlapping.insert((a.root, b.root), overlap);
        overlap
    }
}

fn share_a_lock(a: &Class, b: &Class) -> bool {
    let is_aligned = a.target.is_aligned_with(a.size, &b.target, b.size);
    let excludes = |own: &(Guard, LockMode), other: &(Guard, LockMode)| {
        own.0 == other.0
            && own.1.min(other.1) == LockMode::Exclusive
            && (is_aligned || matches!(own.0, Guard::Fixed(_)))
    };
    a.guards
        .iter()
        .any(|own| b.guards.iter().any(|other| excludes(own, other)))
}

#[derive(Default)]
pub struct Conflicts {
    /// The accesses that may race, and those that may meet any conflicting action at all.
    pub racy: HashSet<Site>,
    pub contended: HashSet<Site>,
    /// Some of those that are always in an atomic region.
    pub atomic: HashSet<Site>,
}

pub fn find(program: &Program, analysis: &Analysis) -> Conflicts {
    let Conflicts {
        mut racy,
        mut contended,
        mut atomic,
    } = Conflicts::default();
    let main = analysis.threads.main();
    if analysis.threads.roots().count() == 1 && analysis.threads.runs_once(main) {
        return Conflicts::default();
    } else if !analysis.threads.runs_once(main) {
        racy.extend(analysis.accesses().map(|it| it.site));
        return Conflicts {
            contended: racy.clone(),
            racy,
            atomic,
        };
    }
    let (contexts, escaped) = (
        solve(program, analysis),
        analysis.points_to.escaped(program),
    );
    let mut blocks = HashMap::<BlockId, HashMap<Class, Vec<Site>>>::default();
    for access in analysis
        .accesses()
        .filter(|it| escaped.contains(it.target.block))
    {
        let (id, loc) = access.site;
        let Some(context) = &contexts[id][loc] else {
            continue;
        };
        let address = program.procs[id].locations[loc].edges[0].action.operands()[access.operand];
        for &root in analysis.threads.runners(id) {
            let guards = context
                .locks
                .iter()
                .flat_map(|lock| lock.guards(address).map(|guard| (guard, lock.mode)))
                .collect();
            let spawns = (root == main).then_some((&context.started, &context.running));
            let class = Class {
                root,
                touch: access.touch,
                target: access.target,
                size: access.size,
                guards,
                is_atomic: context.depth > 0,
                spawns,
            };
            blocks
                .entry(access.target.block)
                .or_default()
                .entry(class)
                .or_default()
                .push(access.site);
        }
    }
    let mut order = Order::new(program, analysis, &contexts);
    for classes in blocks.values() {
        if classes.len() > MAX_CLASSES {
            cap_reached(
                MAX_CLASSES,
                "sorts of access to one variable are compared for races",
            );
        }
        for (a, sites) in classes {
            let (mut is_contended, mut is_racy) =
                (classes.len() > MAX_CLASSES, classes.len() > MAX_CLASSES);
            for b in classes.keys() {
                let is_data = a.touch.races_with(b.touch);
                if is_racy {
                    break;
                } else if (is_data || a.touch.ends_life() || b.touch.ends_life())
                    && a.target.overlaps(a.size, &b.target, b.size)
                    && !share_a_lock(a, b)
                    && order.may_coincide(a, b)
                {
                    is_contended = true;
                    is_racy = is_data && !(a.is_atomic && b.is_atomic);
                }
            }
            contended.extend(sites.iter().filter(|_| is_contended));
            racy.extend(sites.iter().filter(|_| is_racy));
            atomic.extend(sites.iter().filter(|_| a.is_atomic));
        }
    }
    Conflicts {
        racy,
        contended,
        atomic,
    }
}
