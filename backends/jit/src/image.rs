//! What compiled code and the interpreter must agree on: addresses, frames and sites.

use cranelift_entity::{EntityRef, PrimaryMap};
use foldhash::fast::FixedState;
use scoopc_ir::*;
use std::hash::BuildHasher;
use std::sync::OnceLock;

/// A call's part of a thread's slots, which hold the globals and then the frames. A value is the
/// bits of a [`Value`], and an address is a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub proc: ProcId,
    /// In a caller, the location of the call.
    pub loc: Loc,
    /// The slot where compiled code says how it has stopped. The variables follow.
    pub base: usize,
}

impl Frame {
    #[inline]
    pub fn slot(&self, var: Var) -> usize {
        self.base + 1 + var.index()
    }

    /// The base of a callee's frame.
    #[inline]
    pub fn end(&self, program: &Program) -> usize {
        // The lower bound limits how many compiled calls nest on the machine's own stack.
        self.base + (1 + program.procs[self.proc].vars.len()).max(8)
    }

    /// None at the procedure's exit.
    #[inline]
    pub fn edge<'p>(&self, program: &'p Program) -> Option<&'p Edge> {
        program.procs[self.proc].locations[self.loc].edges.first()
    }
}

/// A hash of a location and, in the library, of the user's call that leads there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site(pub u32);

impl Site {
    pub fn of(program: &Program, frames: &[Frame]) -> Site {
        let is_users = |frame: &&Frame| program.procs[frame.proc].routine.is_some();
        let places = [frames.last(), frames.iter().rfind(is_users)];
        let places = places.map(|frame| frame.map(|it| (it.proc, it.loc)));
        Site(FixedState::default().hash_one(places) as u32)
    }
}

/// Whether the action synchronises, so that a turn may end before it.
#[inline]
pub fn is_step(action: &Action) -> bool {
    use ThreadAction::*;
    match action {
        Action::Memory(action) => {
            action.order().is_atomic() && !matches!(action, MemoryAction::Fence(_))
        }
        Action::Thread(action) => !matches!(
            action,
            Current(_) | Holds(..) | End | Await(_) | Park(_) | Progress
        ),
        _ => false,
    }
}

/// The code of the one character that the action prints, if that is all that it does.
#[inline]
pub fn printed_character(action: &Action) -> Option<&Expr> {
    match action {
        Action::Output(Expr::Apply(Op::FromChar, _, code)) => Some(&code[0]),
        _ => None,
    }
}

/// The two addresses, if the operator subtracts or compares their offsets. Those in one block are as
/// far apart as their numbers, which saves looking for the block.
#[inline]
pub fn addresses_of_offsets(op: Op, operands: &[Expr]) -> Option<[&Expr; 2]> {
    match (op, operands) {
        (
            Op::Sub | Op::Lt | Op::Le,
            [
                Expr::Apply(Op::To(Type::Int(int)), Type::Addr, a),
                Expr::Apply(Op::To(_), Type::Addr, b),
            ],
        ) if int.bits == 64 => Some([&a[0], &b[0]]),
        _ => None,
    }
}

/// A program whose static blocks have been given their places.
pub struct Image<'p> {
    pub program: &'p Program,
    addresses: PrimaryMap<BlockId, u64>,
    /// The bits of an address from this one up are its block's *tag*. That of a number is 0.
    pub tag_shift: u32,
    liveness: PrimaryMap<ProcId, OnceLock<Liveness>>,
}

impl<'p> Image<'p> {
    pub fn new(program: &'p Program, addresses: PrimaryMap<BlockId, u64>, tag_shift: u32) -> Self {
        let liveness = program.procs.values().map(|_| OnceLock::new()).collect();
        Image {
            program,
            addresses,
            tag_shift,
            liveness,
        }
    }

    #[inline]
    pub fn liveness(&self, proc: ProcId) -> &Liveness {
        self.liveness[proc].get_or_init(|| Liveness::of(&self.program.procs[proc]))
    }

    /// The bits of a constant that is no text.
    #[inline]
    pub fn bits(&self, value: &Value) -> u64 {
        match *value {
            Value::Address { object, offset } => {
                self.addresses[BlockId::from_u32(object)].wrapping_add_signed(offset)
            }
            _ => value.bits() as u64,
        }
    }

    /// The variables of a procedure that must start as zero, since it may read them first.
    pub fn zeroed(&self, id: ProcId) -> impl Iterator<Item = Var> {
        let proc = &self.program.procs[id];
        let live = self.liveness(id).live_at(proc.entry).iter().copied();
        live.filter(|var| var.index() >= proc.arity)
    }

    /// Whether the edge takes an input that nothing reads. Such an input is not chosen.
    pub fn is_unused_input(&self, proc: ProcId, edge: &Edge) -> bool {
        let Action::Havoc(var, input) = edge.action else {
            return false;
        };
        self.program.inputs[input].kind == InputKind::Arbitrary
            && var.is_none_or(|var| !self.liveness(proc).is_live(edge.target, var))
    }

    /// The type that the action reads or writes, if any.
    #[inline]
    pub fn accessed_type(&self, proc: ProcId, action: &Action) -> Type {
        match (action, action.defined()) {
            (Action::Memory(MemoryAction::Write(_, ty, ..)), _) => *ty,
            (_, Some(var)) => self.program.procs[proc].vars[var].ty,
            _ => Type::Bool,
        }
    }
}
