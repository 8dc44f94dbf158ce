//! Finds all that the essential actions depend on.

use super::index::Index;
use crate::call_graph::{CallGraph, Follow};
use crate::observed::{Observed, object_tests};
use crate::points_to::{Access, Cell, PointsTo};
use cranelift_entity::{EntityRef, SecondaryMap};
use foldhash::HashSet;
use scoopc_ir::*;
use smallvec::SmallVec;

/// Something that the sliced program must preserve.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    /// The action or branch at a location.
    Action(ProcId, Loc),
    /// Whether control reaches a location.
    Arrival(ProcId, Loc),
    /// The value of a variable on entry to a location.
    Value(ProcId, Loc, Var),
    /// The value that the action at a location assigns.
    Assigned(ProcId, Loc),
    Memory(Cell),
    /// Every call, since the callee does more than compute a result.
    Calls(Callee),
    Argument(Callee, usize),
    Returned(Callee),
}

/// The needs at one location. They are the most numerous, so they are kept out of the hash set.
#[derive(Clone, Default)]
struct Marks {
    action: bool,
    arrival: bool,
    assigned: bool,
    /// Sorted.
    values: SmallVec<[Var; 4]>,
}

#[derive(Default)]
pub struct Relevance {
    marks: SecondaryMap<ProcId, SecondaryMap<Loc, Marks>>,
    others: HashSet<Need>,
    /// The needs whose own needs are yet to be added.
    pending: Vec<Need>,
}

impl Relevance {
    pub fn of(program: &Program, points_to: &PointsTo, observed: &Observed) -> Relevance {
        let index = Index::of(program, points_to);
        let mut relevance = Relevance::default();
        relevance.add_essentials(program, &index, observed);
        while let Some(need) = relevance.pending.pop() {
            relevance.follow(need, program, &index, points_to);
        }
        relevance
    }

    pub fn stays(&self, proc: ProcId, loc: Loc) -> bool {
        self.marks[proc][loc].action
    }

    pub fn result_matters(&self, proc: ProcId, loc: Loc) -> bool {
        self.marks[proc][loc].assigned
    }

    pub fn argument_matters(
        &self,
        callee: Callee,
        kind: CallKind,
        position: usize,
        ty: Type,
    ) -> bool {
        let is_target =
            position == 0 && (kind != CallKind::Local || matches!(callee, Callee::Method(_)));
        let may_pass_locks = kind == CallKind::Command && ty == Type::Ref;
        is_target || may_pass_locks || self.others.contains(&Need::Argument(callee, position))
    }

    fn add(&mut self, need: Need) {
        let set = |mark: &mut bool| !std::mem::replace(mark, true);
        let is_new = match need {
            Need::Action(proc, loc) => set(&mut self.marks[proc][loc].action),
            Need::Arrival(proc, loc) => set(&mut self.marks[proc][loc].arrival),
            Need::Assigned(proc, loc) => set(&mut self.marks[proc][loc].assigned),
            Need::Value(proc, loc, var) => {
                let values = &mut self.marks[proc][loc].values;
                let missing = values.binary_search(&var).err();
                missing
                    .map(|position| values.insert(position, var))
                    .is_some()
            }
            _ => self.others.insert(need),
        };
        if is_new {
            self.pending.push(need);
        }
    }

    /// Keeps an action whose effect outlasts its procedure, and hence the calls that lead to it.
    fn add_effect(&mut self, proc: ProcId, loc: Loc) {
        self.add(Need::Action(proc, loc));
        self.add(Need::Calls(Callee::Direct(proc)));
    }

    fn add_value(&mut self, proc: ProcId, loc: Loc, expr: &Expr) {
        expr.for_each_var(&mut |var| self.add(Need::Value(proc, loc, var)));
    }

    /// Keeps the choice that a location makes. One that chooses by raising is essential anyway.
    fn add_decider(&mut self, proc: ProcId, loc: Loc, program: &Program) {
        let is_branch = program.procs[proc].locations[loc].edges.len() == 2;
        self.add(if is_branch {
            Need::Action
        } else {
            Need::Arrival
        }(proc, loc));
    }

    fn add_essentials(&mut self, program: &Program, index: &Index, observed: &Observed) {
        let calls = CallGraph::of(program, Follow::AllCalls);
        for (id, proc) in &program.procs {
            let control = &index.procs[id].control;
            if proc.routine.is_some() || observed.procs.contains(id) || control.has_loop {
                self.add(Need::Calls(Callee::Direct(id)));
            }
            for &decider in &control.loop_deciders {
                self.add_decider(id, decider, program);
            }
            self.add(Need::Arrival(id, proc.exit));
            for (loc, edge) in proc.edges() {
                if is_essential(id, &edge.action, &calls, observed) {
                    self.add_effect(id, loc);
                }
            }
        }
        for (_, test) in object_tests(program) {
            self.add(Need::Returned(Callee::Direct(test)));
        }
    }

    fn follow(&mut self, need: Need, program: &Program, index: &Index, points_to: &PointsTo) {
        let action_at =
            |proc: ProcId, loc: Loc| &program.procs[proc].locations[loc].edges[0].action;
        match need {
            Need::Action(proc, loc) => {
                self.add(Need::Arrival(proc, loc));
                self.add_operands(proc, loc, action_at(proc, loc), program);
                if let Action::Load(_, place) = action_at(proc, loc) {
                    for cell in points_to.cells(proc, place, Access::Read) {
                        self.add(Need::Memory(cell));
                    }
                }
            }
            Need::Arrival(proc, loc) => {
                for &decider in &index.procs[proc].control.deciders[loc] {
                    self.add_decider(proc, decider, program);
                }
            }
            Need::Value(proc, loc, var) => {
                if loc == program.procs[proc].entry && var.index() < program.procs[proc].arity {
                    self.add(Need::Argument(Callee::Direct(proc), var.index()));
                }
                for &(from, assigned) in &index.procs[proc].predecessors[loc] {
                    self.add(if assigned == Some(var) {
                        Need::Assigned(proc, from)
                    } else {
                        Need::Value(proc, from, var)
                    });
                }
            }
            Need::Assigned(proc, loc) => {
                self.add(Need::Action(proc, loc));
                if let Action::Call { callee, .. } = *action_at(proc, loc) {
                    self.add(Need::Returned(callee));
                }
            }
            Need::Memory(cell) => {
                for &(proc, loc) in index.stores.get(&cell).into_iter().flatten() {
                    self.add_effect(proc, loc);
                }
            }
            Need::Calls(callee) => {
                for method in index.dispatchers(callee) {
                    self.add(Need::Calls(method));
                }
                for (proc, loc) in index.calls_of(callee) {
                    self.add_effect(proc, loc);
                }
            }
            Need::Argument(callee, position) => {
                for method in index.dispatchers(callee) {
                    self.add(Need::Argument(method, position));
                }
                // A call that is kept later looks this need up for itself.
                for (proc, loc) in index.calls_of(callee) {
                    if self.stays(proc, loc) {
                        self.add_value(proc, loc, action_at(proc, loc).operands()[position]);
                    }
                }
            }
            Need::Returned(Callee::Direct(id)) => {
                let proc = &program.procs[id];
                if let Some(result) = proc.result {
                    self.add(Need::Value(id, proc.exit, result));
                }
            }
            Need::Returned(method) => {
                for target in program.callees(method) {
                    self.add(Need::Returned(Callee::Direct(target)));
                }
            }
        }
    }

    fn add_operands(&mut self, proc: ProcId, loc: Loc, action: &Action, program: &Program) {
        for (position, operand) in action.operands().into_iter().enumerate() {
            let matters = match *action {
                Action::Call { callee, kind, .. } => {
                    self.argument_matters(callee, kind, position, operand.ty(&program.procs[proc]))
                }
                _ => true,
            };
            if matters {
                self.add_value(proc, loc, operand);
            }
        }
    }
}

/// Does the action stay even if nothing reads a value that it makes?
fn is_essential(proc: ProcId, action: &Action, calls: &CallGraph, observed: &Observed) -> bool {
    match *action {
        Action::Skip | Action::Assume(_) | Action::Output(_) | Action::Sleep(_) => false,
        Action::Assign(..) | Action::Load(..) | Action::Store(..) => false,
        Action::Allocate {
            class, placement, ..
        } => placement != Placement::Here || observed.classes.contains(class),
        Action::Call { callee, kind, .. } => {
            kind != CallKind::Local || calls.may_recur(proc, callee)
        }
        Action::Reserve(_) | Action::Release | Action::Wait(..) | Action::Havoc(..) => true,
        Action::Check(..) | Action::Raise | Action::Halt(_) | Action::Unsupported(_) => true,
        Action::Memory(_) | Action::Thread(_) => true,
    }
}
