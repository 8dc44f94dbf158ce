//! What temporal formulas see of threads. A step makes at most one change that they can see, and
//! makes it with its first edge.

use super::code::{Boundary, Code, Machine, Sharing};
use super::interpret::{Host, Interpreter};
use super::object::Object;
use super::system::System;
use cranelift_entity::EntityRef;
use scoopc_ir::{
    Action, BlockId, Callee, CodeRange, Expr, Kind, MemoryAction, Op, ProcId, Program,
    ThreadAction, Var,
};
use scoopc_search::{Preserve, Slot, StateGraph, StateId};

/// An expression that takes more edges is taken to have no value.
const MAX_EDGES: u64 = 1_000_000;

impl<'c> Machine<'c> {
    /// Every access to memory starts a step, as does every edge into or out of a range.
    pub fn observing(code: &'c Code<'c>, ranges: &[&CodeRange], preserve: Preserve) -> Machine<'c> {
        let mut machine = Machine::new(code, &[Kind::Deadlock], false, &|_| Sharing::Exposed);
        let procs = &code.program.procs;
        let is_watched = |proc, loc| ranges.iter().any(|range| range.contains(proc, loc));
        let mut pause_at = |proc, loc| machine.rules[proc][loc].1 = Boundary::Always;
        for (id, proc) in procs {
            for (loc, edge) in proc.edges() {
                let crosses =
                    |range: &&CodeRange| range.contains(id, loc) != range.contains(id, edge.target);
                let is_visible = match edge.action {
                    Action::Call {
                        callee: Callee::Direct(callee),
                        ..
                    } => is_watched(callee, procs[callee].entry),
                    Action::Halt(_) | Action::Thread(ThreadAction::Exit(_)) => true,
                    Action::Havoc(..) => preserve == Preserve::Branching,
                    _ => false,
                };
                if is_visible || ranges.iter().any(crosses) {
                    pause_at(id, loc);
                }
                // The last thread's end takes all memory with it.
                if let Action::Thread(ThreadAction::Spawn { proc: first, .. }) = edge.action {
                    pause_at(first, procs[first].exit);
                }
            }
            if id == code.program.entry || is_watched(id, proc.exit) {
                pause_at(id, proc.exit);
            }
        }
        machine.preserves = Some(preserve);
        machine
    }
}

impl<H: Host> Interpreter<'_, H> {
    /// Whether the next edge, which gives the variable an input, must not leave that open.
    pub(super) fn must_choose_at_once(&self, var: Var) -> bool {
        self.machine.preserves == Some(Preserve::Branching)
            && self.thread.site().is_some_and(|(proc, loc)| {
                let mut successors = self.proc().successors(loc);
                successors.any(|next| self.code.liveness(proc).is_live(next, var))
            })
    }

    /// Whether the next edge means something only for a thread of the program, as `errno` does.
    fn needs_own_thread(&self) -> bool {
        self.thread.site().is_some_and(|(proc, loc)| {
            let edges = &self.code.program.procs[proc].locations[loc].edges;
            edges.iter().any(|edge| match &edge.action {
                Action::Thread(action) => {
                    !matches!(action, ThreadAction::Begin | ThreadAction::End)
                }
                action => matches!(action, Action::Load(..) | Action::Store(..)),
            })
        })
    }

    /// Runs a thread whose first procedure is this one, and gives the truth of its result.
    pub(super) fn run_to_result(&mut self, proc: ProcId) -> Option<bool> {
        let own = &self.code.program.procs[proc];
        let has_result = |this: &Self| {
            this.thread.frames.len() == 1 && this.thread.site() == Some((proc, own.exit))
        };
        self.advance(|this| has_result(this) || this.needs_own_thread() || this.edges > MAX_EDGES);
        let is_settled = self.thread.open_inputs.is_empty() && self.thread.undefined.is_empty();
        (has_result(self) && is_settled).then_some(self.eval(&Expr::Var(own.result?)).is_true())
    }
}

impl System<'_> {
    /// Whether the run is over: nothing is left of its memory then.
    pub fn has_ended(graph: &StateGraph<Self>, state: StateId) -> bool {
        !graph.bodies(state).any(|body| *body == Object::Root)
    }

    /// The threads that are in one of the ranges, or in a call from there.
    pub fn threads_within(graph: &StateGraph<Self>, state: StateId, ranges: &[CodeRange]) -> u32 {
        let is_within = |body: &&Object| {
            let Object::Thread(thread) = body else {
                return false;
            };
            let mut frames = thread.frames.iter();
            frames.any(|frame| {
                ranges
                    .iter()
                    .any(|range| range.contains(frame.proc, frame.loc))
            })
        };
        graph.bodies(state).filter(is_within).count() as u32
    }

    /// What a thread does next, as a sentence without its subject, unless that is the library's
    /// own business.
    pub fn next_action(
        &self,
        graph: &StateGraph<Self>,
        state: StateId,
        actor: Slot,
    ) -> Option<String> {
        let site = graph.inspect(state, |view| match view.read(actor)?.0 {
            Object::Thread(thread) => thread.site(),
            _ => None,
        });
        let (program, (id, loc)) = (self.machine.code.program, site?);
        let proc = &program.procs[id];
        let Some(edge) = proc.locations[loc].edges.first() else {
            return proc.routine.map(|_| format!("returns from {}", proc.name));
        };
        let on = |verb: &str, address: &Expr| Some(format!("{verb} {}", name_of(program, address)));
        match &edge.action {
            Action::Thread(ThreadAction::Lock(..)) => Some("takes a lock".to_owned()),
            Action::Thread(ThreadAction::TryLock(..)) => Some("tries a lock".to_owned()),
            Action::Thread(ThreadAction::Unlock(_)) => Some("releases a lock".to_owned()),
            Action::Thread(ThreadAction::Spawn { .. }) => Some("starts a thread".to_owned()),
            Action::Thread(ThreadAction::Join { .. }) => Some("joins a thread".to_owned()),
            Action::Thread(ThreadAction::Park(_) | ThreadAction::Withdraw(_)) => {
                Some("wakes".to_owned())
            }
            Action::Thread(ThreadAction::Notify { .. }) => Some("signals".to_owned()),
            Action::Halt(_) => Some("ends the program".to_owned()),
            Action::Call {
                callee: Callee::Direct(callee),
                ..
            } => {
                let callee = &program.procs[*callee];
                callee.routine.map(|_| format!("calls {}", callee.name))
            }
            _ if !program.is_users(edge.span) => None,
            Action::Memory(MemoryAction::Read(_, address, _)) => on("reads", address),
            Action::Memory(MemoryAction::Write(address, ..)) => on("writes", address),
            Action::Memory(
                MemoryAction::Update { address, .. } | MemoryAction::CompareSwap { address, .. },
            ) => on("updates", address),
            _ => None,
        }
    }
}

/// As far as the code tells it.
fn name_of(program: &Program, address: &Expr) -> String {
    let mut base = address;
    while let Expr::Apply(Op::Offset, _, operands) = base {
        base = &operands[0];
    }
    let Some((object, offset)) = base
        .constant()
        .and_then(|it| Some((it.object()?, it.bits())))
    else {
        return "memory".to_owned();
    };
    let block = &program.blocks[BlockId::new(object as usize)];
    if base == address {
        format!("{}{}", block.name, block.shape.path(offset as u32))
    } else {
        format!("a part of {}", block.name)
    }
}
