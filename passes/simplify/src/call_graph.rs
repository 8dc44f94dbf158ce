//! Who calls whom.

use crate::{compact::compact, flow::skip, observed::object_tests};
use cranelift_entity::{EntityRef, EntitySet};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use scoopc_ir::{Action, Callee, Proc, ProcId, Program};

#[derive(Clone, Copy, PartialEq)]
pub enum Follow {
    DirectCalls,
    AllCalls,
}

/// Numbers procedures and methods together. A method stands between its callers and its
/// targets, which saves an arc for each pair of them.
#[derive(Clone, Copy)]
pub struct CalleeIndex {
    procs: usize,
    pub count: usize,
}

impl CalleeIndex {
    pub fn new(program: &Program) -> CalleeIndex {
        CalleeIndex {
            procs: program.procs.len(),
            count: program.procs.len() + program.methods.len(),
        }
    }

    pub fn of(self, callee: Callee) -> usize {
        match callee {
            Callee::Direct(proc) => proc.index(),
            Callee::Method(method) => self.procs + method.index(),
        }
    }
}

/// The strongly connected components of the graph of calls.
pub struct CallGraph {
    index: CalleeIndex,
    component: Vec<usize>,
    callees_first: Vec<ProcId>,
    recursive: EntitySet<ProcId>,
}

impl CallGraph {
    pub fn of(program: &Program, follow: Follow) -> CallGraph {
        let index = CalleeIndex::new(program);
        let mut graph = DiGraph::<Callee, (), usize>::default();
        let procs = program.procs.keys().map(Callee::Direct);
        for caller in procs.chain(program.methods.keys().map(Callee::Method)) {
            graph.add_node(caller);
        }
        for node in graph.node_indices() {
            if follow == Follow::AllCalls || matches!(graph[node], Callee::Direct(_)) {
                for_each_callee(program, graph[node], |callee| {
                    graph.add_edge(node, index.of(callee).into(), ());
                });
            }
        }
        let mut calls = CallGraph {
            index,
            component: vec![0; index.count],
            callees_first: Vec::new(),
            recursive: EntitySet::new(),
        };
        for (number, members) in kosaraju_scc(&graph).iter().enumerate() {
            for &node in members {
                calls.component[node.index()] = number;
                if let Callee::Direct(proc) = graph[node] {
                    calls.callees_first.push(proc);
                    if members.len() > 1 || graph.contains_edge(node, node) {
                        calls.recursive.insert(proc);
                    }
                }
            }
        }
        calls
    }

    pub fn callees_first(&self) -> &[ProcId] {
        &self.callees_first
    }

    pub fn is_recursive(&self, proc: ProcId) -> bool {
        self.recursive.contains(proc)
    }

    /// Can this call lead back to its caller?
    pub fn may_recur(&self, caller: ProcId, callee: Callee) -> bool {
        self.component[caller.index()] == self.component[self.index.of(callee)]
    }
}

fn for_each_callee(program: &Program, caller: Callee, mut visit: impl FnMut(Callee)) {
    match caller {
        Callee::Method(_) => program.callees(caller).map(Callee::Direct).for_each(visit),
        Callee::Direct(proc) => {
            for (_, edge) in program.procs[proc].edges() {
                if let Action::Call { callee, .. } = edge.action {
                    visit(callee);
                }
            }
        }
    }
}

/// Leaves only the signature of each procedure that neither the entry nor a probe can call.
pub fn empty_unreachable(program: &mut Program) {
    let index = CalleeIndex::new(program);
    let mut reached = vec![false; index.count];
    let roots = object_tests(program)
        .map(|test| test.1)
        .chain([program.entry]);
    let mut pending: Vec<Callee> = roots.map(Callee::Direct).collect();
    while let Some(caller) = pending.pop() {
        if !std::mem::replace(&mut reached[index.of(caller)], true) {
            for_each_callee(program, caller, |callee| pending.push(callee));
        }
    }
    for (id, proc) in &mut program.procs {
        if !reached[id.index()] {
            empty(proc);
        }
    }
}

fn empty(proc: &mut Proc) {
    if let Some(first) = proc.locations[proc.entry].edges.first() {
        proc.locations[proc.entry].edges = vec![skip(proc.exit, first.span)];
        compact(proc);
    }
}
