//! What each action may do to memory.

use super::{PointsTo, Target, Threads};
use foldhash::HashMap;
use scoopc_ir::*;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Read,
    Write,
    Free,
    /// Ends the life of a stack block, which cannot race.
    Leave,
    /// Uses a lock or a condition variable, which only needs the block to be alive.
    Use,
}

impl AccessKind {
    pub fn ends_life(self) -> bool {
        matches!(self, AccessKind::Free | AccessKind::Leave)
    }

    /// Would the two be a data race on one byte, if nothing ordered them and one were not atomic?
    pub fn races_with(self, other: AccessKind) -> bool {
        use AccessKind::*;
        matches!(
            (self, other),
            (Write | Free, Read | Write | Free) | (Read, Write | Free)
        )
    }
}

/// An operand of an action that is an address.
#[derive(Clone, Copy)]
struct AddressOperand {
    position: usize,
    kind: AccessKind,
    /// In bytes, if it is known.
    size: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub site: Site,
    pub kind: AccessKind,
    pub target: Target,
    /// In bytes, if it is known.
    pub size: Option<i64>,
    /// Which of the action's operands is the address.
    pub operand: usize,
}

impl Access {
    pub fn overlaps(&self, other: &Access) -> bool {
        self.target.overlaps(self.size, &other.target, other.size)
    }

    pub fn address<'p>(&self, program: &'p Program) -> &'p Expr {
        program.action(self.site).operands()[self.operand]
    }
}

fn address_operands(program: &Program, site: Site) -> SmallVec<[AddressOperand; 2]> {
    use {MemoryAction::*, ThreadAction::*};
    let bytes = |ty| Some(i64::from(program.size_of(ty)));
    let count = |size: &Expr| size.constant().map(Value::bits);
    let operand = |position, kind, size| AddressOperand {
        position,
        kind,
        size,
    };
    let (kind, size) = match program.action(site) {
        Action::Memory(Read(var, ..)) => (
            AccessKind::Read,
            bytes(program.procs[site.proc].vars[*var].ty),
        ),
        Action::Memory(Write(_, ty, ..)) => (AccessKind::Write, bytes(*ty)),
        Action::Memory(Update { old, .. } | CompareSwap { old, .. }) => {
            let size = bytes(program.procs[site.proc].vars[*old].ty);
            return smallvec![
                operand(0, AccessKind::Read, size),
                operand(0, AccessKind::Write, size)
            ];
        }
        Action::Memory(Fill { size, .. }) => (AccessKind::Write, count(size)),
        Action::Memory(Copy { size, .. }) => {
            return smallvec![
                operand(0, AccessKind::Write, count(size)),
                operand(1, AccessKind::Read, count(size))
            ];
        }
        Action::Memory(Free(_)) => (AccessKind::Free, None),
        Action::Memory(Leave(_)) => (AccessKind::Leave, None),
        Action::Thread(Holds(..)) => (AccessKind::Read, Some(1)),
        Action::Memory(Size(..))
        | Action::Thread(
            Lock(..)
            | TryLock(..)
            | Unlock(_)
            | Enlist(_)
            | Park(_)
            | Withdraw(_)
            | Retire(_)
            | Meet { .. }
            | Notify { .. },
        ) => (AccessKind::Use, Some(1)),
        _ => return SmallVec::new(),
    };
    smallvec![operand(0, kind, size)]
}

pub fn find(
    program: &Program,
    threads: &Threads,
    points_to: &PointsTo,
) -> HashMap<Site, Vec<Access>> {
    let mut accesses = HashMap::<Site, Vec<Access>>::default();
    for (site, action) in threads.actions(program) {
        let mut add = |operand, kind, target, size| {
            accesses.entry(site).or_default().push(Access {
                site,
                kind,
                target,
                size,
                operand,
            });
        };
        for AddressOperand {
            position,
            kind,
            size,
        } in address_operands(program, site)
        {
            for &target in points_to
                .targets(site.proc, action.operands()[position])
                .iter()
            {
                add(position, kind, target, size);
            }
        }
        if let Action::Thread(ThreadAction::Exit(_)) = action {
            for block in threads.stack_blocks(program, site.proc) {
                add(0, AccessKind::Leave, Target::exactly(block, 0), None);
            }
        }
    }
    accesses
}

/// Whether all that the action touches is in static blocks, at constant places.
pub fn is_always_valid(program: &Program, site: Site) -> bool {
    address_operands(program, site).into_iter().all(|operand| {
        let Some(address) = program.action(site).operands()[operand.position].constant() else {
            return false;
        };
        let (Some(block), Some(size @ 0..)) = (address.object(), operand.size) else {
            return false;
        };
        match program.blocks[BlockId::from_u32(block)].storage {
            Storage::Static {
                size: length,
                read_only,
                ..
            } => {
                (0..=i64::from(length) - size).contains(&address.bits())
                    && (operand.kind == AccessKind::Read || !read_only)
            }
            Storage::Stack | Storage::Heap => false,
        }
    })
}
