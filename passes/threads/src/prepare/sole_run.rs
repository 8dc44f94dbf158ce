//! Prepares a program for a run that may stand for all: what could go more than one way becomes unsupported.

use super::chain::Chain;
use super::{accumulations, atomics};
use scoopc_ir::*;

/// A pointer that is a plain number, as a thread's argument often is, can still become an integer.
pub fn expose_only_numbers(proc: &mut Proc) {
    for loc in proc.locations.keys() {
        let Some(Edge {
            action: Action::Memory(MemoryAction::Expose(var, address)),
            target,
            span,
        }) = proc.locations[loc].edges.first().cloned()
        else {
            continue;
        };
        let (ty, exit) = (proc.vars[var].ty, proc.exit);
        proc.locations[loc].edges.clear();
        let mut chain = Chain::at(proc, loc, span);
        let is_number = Expr::apply(
            Op::SameBlock,
            Type::Addr,
            [address.clone(), Expr::zero(Type::Addr)],
        );
        chain.leave_if(
            is_number.negated(),
            Action::Unsupported("an address as a number".to_owned()),
            exit,
        );
        chain.lead(
            Action::Assign(var, Expr::apply(Op::To(ty), Type::Addr, [address])),
            target,
        );
    }
}

/// The updates that remain are those whose result is not used. All other accesses are plain, since such a run has no
/// conflicts that atomicity could matter to.
pub fn prepare(program: &mut Program) {
    for id in program.procs.keys() {
        let mut proc = std::mem::replace(&mut program.procs[id], Proc::new(String::new()));
        accumulations::convert(&mut proc, program);
        let liveness = Liveness::of(&proc);
        let is_blind = |action: &MemoryAction, target| matches!(*action, MemoryAction::Update { old, op, .. } if op != UpdateOp::Nand && !liveness.is_live(target, old));
        atomics::expand_unless(&mut proc, is_blind);
        let liveness = Liveness::of(&proc);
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
        program.procs[id] = proc;
    }
}
