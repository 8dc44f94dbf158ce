//! Prepares a program for a run that may stand for all: what could go more than one way becomes unsupported.

use super::{accumulations, address_guards, atomics};
use scoopc_ir::*;

/// The updates that remain are those whose result is not used. All other accesses are plain, since such a run has no
/// conflicts that atomicity could matter to.
pub fn prepare(program: &mut Program) {
    for id in program.procs.keys() {
        let mut proc = std::mem::replace(&mut program.procs[id], Proc::new(String::new()));
        accumulations::convert(&mut proc, program);
        program.procs[id] = proc;
    }
    address_guards::add(program);
    for proc in program.procs.values_mut() {
        let liveness = Liveness::of(proc);
        let is_blind = |action: &MemoryAction, target| matches!(*action, MemoryAction::Update { old, op, .. } if op != UpdateOp::Nand && !liveness.is_live(target, old));
        atomics::expand_unless(proc, is_blind);
        let liveness = Liveness::of(proc);
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            use ThreadAction::*;
            edge.action = match edge.action {
                Action::Thread(Begin | End | Progress) | Action::Sleep(_) | Action::Output(_) => {
                    Action::Skip
                }
                Action::Havoc(var, _)
                    if var.is_none_or(|var| !liveness.is_live(edge.target, var)) =>
                {
                    Action::Skip
                }
                Action::Havoc(..) => Action::Unsupported("an input".to_owned()),
                Action::Thread(TryLock(..) | Enlist(_) | Park(_) | Withdraw(_) | Notify { .. }) => {
                    Action::Unsupported("an attempt on a lock, or a condition variable".to_owned())
                }
                _ => continue,
            };
        }
        // Steps are compiled only in the user's code, and no report will name this.
        proc.routine = proc.routine.or(program.routines.keys().next());
    }
}
