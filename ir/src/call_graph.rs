//! Who calls or spawns whom.

use crate::{Action, Callee, MethodId, ProcId, Program, Site, ThreadAction};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// A call, or the start of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub site: Site,
    pub callee: Callee,
    pub is_spawn: bool,
}

impl Invocation {
    /// The operands of such an action are its arguments.
    pub fn of(site: Site, action: &Action) -> Option<Invocation> {
        let (callee, is_spawn) = match *action {
            Action::Call { callee, .. } => (callee, false),
            Action::Thread(ThreadAction::Spawn { proc, .. }) => (Callee::Direct(proc), true),
            _ => return None,
        };
        Some(Invocation {
            site,
            callee,
            is_spawn,
        })
    }

    /// None for a call of a method.
    pub fn direct_callee(&self) -> Option<ProcId> {
        match self.callee {
            Callee::Direct(proc) => Some(proc),
            Callee::Method(_) => None,
        }
    }
}

/// A method stands between its callers and its targets, which saves an arc for each pair of them.
pub struct CallGraph {
    proc_count: usize,
    /// A node for each procedure, and then for each method.
    arcs: DiGraph<Callee, (), usize>,
    by_caller: SecondaryMap<ProcId, Vec<Invocation>>,
    by_callee: Vec<Vec<Site>>,
    methods_by_target: SecondaryMap<ProcId, Vec<MethodId>>,
}

impl CallGraph {
    pub fn of(program: &Program) -> CallGraph {
        CallGraph::filtered(program, |_| true)
    }

    pub fn filtered(program: &Program, includes: impl Fn(&Invocation) -> bool) -> CallGraph {
        let mut graph = CallGraph {
            proc_count: program.procs.len(),
            arcs: DiGraph::default(),
            by_caller: SecondaryMap::new(),
            by_callee: vec![Vec::new(); program.procs.len() + program.methods.len()],
            methods_by_target: SecondaryMap::new(),
        };
        let procs = program.procs.keys().map(Callee::Direct);
        for node in procs.chain(program.methods.keys().map(Callee::Method)) {
            graph.arcs.add_node(node);
        }
        for (site, action) in program.actions() {
            if let Some(invocation) = Invocation::of(site, action).filter(&includes) {
                let callee = graph.node(invocation.callee);
                graph
                    .arcs
                    .add_edge(site.proc.index().into(), callee.into(), ());
                graph.by_caller[site.proc].push(invocation);
                graph.by_callee[callee].push(site);
            }
        }
        for method in program.methods.keys() {
            let node = graph.node(Callee::Method(method));
            for target in program.callees(Callee::Method(method)) {
                graph.methods_by_target[target].push(method);
                if !graph.by_callee[node].is_empty() {
                    graph.arcs.add_edge(node.into(), target.index().into(), ());
                }
            }
        }
        graph
    }

    fn node(&self, callee: Callee) -> usize {
        node_of(callee, self.proc_count)
    }

    pub fn invocations_in(&self, caller: ProcId) -> &[Invocation] {
        &self.by_caller[caller]
    }

    pub fn spawned_by(&self, caller: ProcId) -> impl Iterator<Item = ProcId> {
        let spawns = self.by_caller[caller]
            .iter()
            .filter(|invocation| invocation.is_spawn);
        spawns.filter_map(Invocation::direct_callee)
    }

    /// Those that name the callee. A procedure also runs through its [methods](Self::methods_of).
    pub fn sites_of(&self, callee: Callee) -> &[Site] {
        &self.by_callee[self.node(callee)]
    }

    /// The methods whose calls can run the callee.
    pub fn methods_of(&self, callee: Callee) -> &[MethodId] {
        match callee {
            Callee::Direct(proc) => &self.methods_by_target[proc],
            Callee::Method(_) => &[],
        }
    }

    /// The procedures, and all that they invoke, directly or not.
    pub fn with_callees(&self, procs: impl IntoIterator<Item = ProcId>) -> EntitySet<ProcId> {
        self.closure(procs, petgraph::Outgoing)
    }

    /// The procedures, and all that invoke them, directly or not.
    pub fn with_callers(&self, procs: impl IntoIterator<Item = ProcId>) -> EntitySet<ProcId> {
        self.closure(procs, petgraph::Incoming)
    }

    fn closure(
        &self,
        procs: impl IntoIterator<Item = ProcId>,
        direction: petgraph::Direction,
    ) -> EntitySet<ProcId> {
        let mut is_reached = vec![false; self.arcs.node_count()];
        let mut pending = Vec::from_iter(procs.into_iter().map(ProcId::index));
        let mut reached = EntitySet::new();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut is_reached[node], true) {
                continue;
            }
            if node < self.proc_count {
                reached.insert(ProcId::new(node));
            }
            let neighbours = self.arcs.neighbors_directed(node.into(), direction);
            pending.extend(neighbours.map(|next| next.index()));
        }
        reached
    }

    pub fn components(&self) -> Components {
        let mut components = Components {
            proc_count: self.proc_count,
            numbers: vec![0; self.arcs.node_count()],
            callees_first: Vec::new(),
            recursive: EntitySet::new(),
        };
        for (number, members) in kosaraju_scc(&self.arcs).iter().enumerate() {
            for &node in members {
                components.numbers[node.index()] = number;
                if let Callee::Direct(proc) = self.arcs[node] {
                    components.callees_first.push(proc);
                    if members.len() > 1 || self.arcs.contains_edge(node, node) {
                        components.recursive.insert(proc);
                    }
                }
            }
        }
        components
    }
}

fn node_of(callee: Callee, proc_count: usize) -> usize {
    match callee {
        Callee::Direct(proc) => proc.index(),
        Callee::Method(method) => proc_count + method.index(),
    }
}

/// The strongly connected components of a call graph.
pub struct Components {
    proc_count: usize,
    numbers: Vec<usize>,
    callees_first: Vec<ProcId>,
    recursive: EntitySet<ProcId>,
}

impl Components {
    pub fn callees_first(&self) -> &[ProcId] {
        &self.callees_first
    }

    pub fn is_recursive(&self, proc: ProcId) -> bool {
        self.recursive.contains(proc)
    }

    /// Can this call lead back to its caller?
    pub fn may_recur(&self, caller: ProcId, callee: Callee) -> bool {
        self.numbers[caller.index()] == self.numbers[node_of(callee, self.proc_count)]
    }
}
