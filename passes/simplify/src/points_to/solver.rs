//! Gathers the rules that a program's actions imply, and applies them until nothing changes.

use super::{Access, Cell, Node, NodeId, Origin, PointsTo, Rule, Slot};
use crate::{call_graph::CalleeIndex, observed::object_tests};
use cranelift_entity::{EntityRef, SecondaryMap};
use foldhash::HashMap;
use scoopc_ir::*;
use smallvec::SmallVec;

const MAX_SITES: usize = 32;

pub fn solve(program: &Program) -> PointsTo {
    let mut solver = Solver::new(program);
    for (id, proc) in &program.procs {
        for (_, edge) in proc.edges() {
            solver.constrain(id, &edge.action);
        }
    }
    solver.solve()
}

/// The nodes of a callee's parameters and result.
#[derive(Clone, Default)]
struct Signature {
    params: SmallVec<[NodeId; 4]>,
    result: Option<NodeId>,
}

struct Solver<'a> {
    program: &'a Program,
    graph: PointsTo,
    cells: HashMap<Cell, NodeId>,
    index: CalleeIndex,
    signatures: Vec<Signature>,
    /// The parameters of the probes' tests of each class.
    tested: SecondaryMap<ClassId, Vec<NodeId>>,
    sites: u32,
    /// The nodes that have origins to which their rules are yet to be applied.
    pending: Vec<NodeId>,
}

impl<'a> Solver<'a> {
    fn new(program: &'a Program) -> Solver<'a> {
        let mut solver = Solver {
            program,
            graph: PointsTo::default(),
            cells: HashMap::default(),
            index: CalleeIndex::new(program),
            signatures: Vec::new(),
            tested: SecondaryMap::new(),
            sites: 0,
            pending: Vec::new(),
        };
        for (id, proc) in &program.procs {
            solver.graph.first_var[id] = solver.graph.nodes.len();
            for _ in proc.vars.keys() {
                solver.new_node();
            }
            let node = |var| solver.graph.var(id, var);
            solver.signatures.push(Signature {
                params: proc.params().map(node).collect(),
                result: proc.result.map(node),
            });
        }
        for method in program.methods.keys() {
            let signature = solver.method_signature(method);
            solver.signatures.push(signature);
        }
        for (class, test) in object_tests(program) {
            solver.tested[class].push(solver.graph.var(test, Var::new(0)));
        }
        solver
    }

    fn new_node(&mut self) -> NodeId {
        self.graph.nodes.push(Node::default())
    }

    fn signature(&self, callee: Callee) -> Signature {
        self.signatures[self.index.of(callee)].clone()
    }

    fn method_signature(&mut self, method: MethodId) -> Signature {
        let mut targets = self.program.callees(Callee::Method(method)).peekable();
        let Some(first) = targets.peek().map(|&first| &self.program.procs[first]) else {
            return Signature::default();
        };
        let own = Signature {
            params: first.params().map(|_| self.new_node()).collect(),
            result: first.result.map(|_| self.new_node()),
        };
        self.add_rule(own.params[0], Rule::Receives(method));
        for target in targets {
            let target = self.signature(Callee::Direct(target));
            let inward = own.params.iter().copied().zip(target.params).skip(1);
            for (from, to) in inward.chain(target.result.zip(own.result)) {
                self.add_rule(from, Rule::FlowsTo(to));
            }
        }
        own
    }

    fn constrain(&mut self, proc: ProcId, action: &Action) {
        let defined = action.defined().map(|var| self.graph.var(proc, var));
        let is_ref = |expr: &Expr| expr.ty(&self.program.procs[proc]) == Type::Ref;
        match (action, defined) {
            (Action::Assign(_, value), Some(var)) => self.each(proc, value, Rule::FlowsTo(var)),
            (Action::Load(var, place), Some(node)) if is_ref(&Expr::Var(*var)) => {
                self.access(proc, place, Access::Read, node);
            }
            (Action::Store(place, value), _) if is_ref(value) => {
                for source in self.graph.sources(proc, value) {
                    self.access(proc, place, Access::Write, source);
                }
            }
            (Action::Allocate { class, .. }, Some(result)) => {
                self.sites += 1;
                for node in self.tested[*class].clone().into_iter().chain([result]) {
                    self.add_origin(node, Origin::Site(self.sites, *class));
                }
            }
            (Action::Call { callee, args, .. }, _) => {
                let callee = self.signature(*callee);
                for (arg, param) in args.iter().zip(callee.params) {
                    self.each(proc, arg, Rule::FlowsTo(param));
                }
                if let Some((returned, result)) = callee.result.zip(defined) {
                    self.add_rule(returned, Rule::FlowsTo(result));
                }
            }
            _ => {}
        }
    }

    fn access(&mut self, proc: ProcId, place: &Place, access: Access, value: NodeId) {
        if let Some((slot, object)) = Slot::of(place) {
            let rule = Rule::Accesses(slot, access, value);
            match object {
                Some(object) => self.each(proc, object, rule),
                None => self.apply(rule, Origin::Anywhere),
            }
        }
    }

    /// Makes the rule hold for each object that the expression can give.
    fn each(&mut self, proc: ProcId, expr: &Expr, rule: Rule) {
        for source in self.graph.sources(proc, expr) {
            self.add_rule(source, rule);
        }
    }

    fn add_rule(&mut self, node: NodeId, rule: Rule) {
        self.graph.nodes[node].rules.push(rule);
        for index in 0..self.graph.nodes[node].applied {
            self.apply(rule, self.graph.nodes[node].origins[index]);
        }
    }

    fn add_origin(&mut self, id: NodeId, origin: Origin) {
        let Node {
            origins, applied, ..
        } = &mut self.graph.nodes[id];
        if origins.last() == Some(&Origin::Anywhere) || origins.contains(&origin) {
            return;
        }
        if *applied == origins.len() {
            self.pending.push(id);
        }
        let fits = origins.len() < MAX_SITES;
        origins.push(if fits { origin } else { Origin::Anywhere });
    }

    fn apply(&mut self, rule: Rule, origin: Origin) {
        match rule {
            Rule::FlowsTo(node) => self.add_origin(node, origin),
            Rule::Accesses(slot, access, value) => {
                for cell in slot.cells(origin, access) {
                    let new_node = || self.graph.nodes.push(Node::default());
                    let cell = *self.cells.entry(cell).or_insert_with(new_node);
                    match access {
                        Access::Read => self.add_rule(cell, Rule::FlowsTo(value)),
                        Access::Write => self.add_rule(value, Rule::FlowsTo(cell)),
                    }
                }
            }
            Rule::Receives(method) => {
                let targets: SmallVec<[ProcId; 1]> = match origin {
                    Origin::Site(_, class) => self.program.methods[method]
                        .target(class)
                        .into_iter()
                        .collect(),
                    Origin::Anywhere => self.program.callees(Callee::Method(method)).collect(),
                };
                for target in targets {
                    self.add_origin(self.graph.var(target, Var::new(0)), origin);
                }
            }
        }
    }

    fn solve(mut self) -> PointsTo {
        while let Some(id) = self.pending.pop() {
            while let node = &mut self.graph.nodes[id]
                && let Some(&origin) = node.origins.get(node.applied)
            {
                // Rules that are added meanwhile see this origin as applied, and catch up.
                node.applied += 1;
                for index in 0..node.rules.len() {
                    self.apply(self.graph.nodes[id].rules[index], origin);
                }
            }
        }
        self.graph
    }
}
