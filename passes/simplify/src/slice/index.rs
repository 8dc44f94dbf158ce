//! The tables that let the slicer follow dependences backwards.

use super::control::ControlDependence;
use crate::points_to::{Access, Cell, PointsTo};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use scoopc_ir::{Action, Callee, Loc, MethodId, Predecessors, ProcId, Program};

pub struct ProcIndex {
    pub predecessors: Predecessors,
    pub control: ControlDependence,
}

#[derive(Default)]
pub struct Index {
    pub procs: PrimaryMap<ProcId, ProcIndex>,
    pub calls: HashMap<Callee, Vec<(ProcId, Loc)>>,
    pub stores: HashMap<Cell, Vec<(ProcId, Loc)>>,
    /// The methods that each procedure is a target of.
    pub methods: SecondaryMap<ProcId, Vec<MethodId>>,
}

impl Index {
    pub fn of(program: &Program, points_to: &PointsTo) -> Index {
        let mut index = Index::default();
        for (id, proc) in &program.procs {
            index.procs.push(ProcIndex {
                predecessors: proc.predecessors(),
                control: ControlDependence::of(proc),
            });
            for (loc, edge) in proc.edges() {
                match &edge.action {
                    Action::Call { callee, .. } => {
                        index.calls.entry(*callee).or_default().push((id, loc));
                    }
                    Action::Store(place, _) => {
                        for cell in points_to.cells(id, place, Access::Write) {
                            index.stores.entry(cell).or_default().push((id, loc));
                        }
                    }
                    _ => {}
                }
            }
        }
        for method in program.methods.keys() {
            for target in program.callees(Callee::Method(method)) {
                index.methods[target].push(method);
            }
        }
        index
    }

    pub fn calls_of(&self, callee: Callee) -> impl Iterator<Item = (ProcId, Loc)> {
        self.calls.get(&callee).into_iter().flatten().copied()
    }

    /// The methods whose calls can run `callee`.
    pub fn dispatchers(&self, callee: Callee) -> impl Iterator<Item = Callee> {
        let methods = match callee {
            Callee::Direct(proc) => &self.methods[proc][..],
            Callee::Method(_) => &[],
        };
        methods.iter().copied().map(Callee::Method)
    }
}
