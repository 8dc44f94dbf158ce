//! Which variables may still be read.

use crate::{Loc, Proc, Var};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// The ways into each location: where from, and the variable that is assigned on the way.
pub type Predecessors = SecondaryMap<Loc, SmallVec<[(Loc, Option<Var>); 1]>>;

impl Proc {
    /// The inverse of [`Proc::successors`]. An edge that raises assigns nothing.
    pub fn predecessors(&self) -> Predecessors {
        let mut predecessors = Predecessors::new();
        predecessors.resize(self.locations.len());
        for (loc, edge) in self.edges() {
            if edge.action.continues() {
                predecessors[edge.target].push((loc, edge.action.defined()));
            }
            if let Some(handler) = self.locations[loc].handler
                && edge.action.may_raise()
            {
                predecessors[handler.target].push((loc, None));
            }
        }
        predecessors
    }
}

/// The variables that are live on entry to each location of a procedure.
#[derive(Clone, Debug)]
pub struct Liveness {
    live: SecondaryMap<Loc, SmallVec<[Var; 4]>>,
}

impl Liveness {
    /// Walks back from the uses of each variable in turn, so the time taken is proportional to
    /// the size of the answer, however many short-lived temporaries there are.
    pub fn of(proc: &Proc) -> Liveness {
        let mut uses = SecondaryMap::<Var, SmallVec<[Loc; 4]>>::new();
        uses.resize(proc.vars.len());
        let predecessors = proc.predecessors();
        for (loc, edge) in proc.edges() {
            for operand in edge.action.operands() {
                operand.for_each_var(&mut |var| uses[var].push(loc));
            }
        }
        if let Some(result) = proc.result {
            uses[result].push(proc.exit);
        }
        let mut live = SecondaryMap::<Loc, SmallVec<[Var; 4]>>::new();
        live.resize(proc.locations.len());
        for (var, pending) in uses.iter_mut() {
            while let Some(loc) = pending.pop() {
                if live[loc].last() != Some(&var) {
                    live[loc].push(var);
                    let ways = predecessors[loc].iter();
                    pending.extend(ways.filter(|way| way.1 != Some(var)).map(|way| way.0));
                }
            }
        }
        Liveness { live }
    }

    /// Can the value that `var` has on entry to `loc` be read, in a handler or as the result too?
    pub fn is_live(&self, loc: Loc, var: Var) -> bool {
        self.live[loc].binary_search(&var).is_ok()
    }

    /// The variables that are live on entry to `loc`, in ascending order.
    pub fn live_at(&self, loc: Loc) -> &[Var] {
        &self.live[loc]
    }
}
