//! What each action may do to memory.

use super::intervals::Interval;
use super::{Analysis, PointsTo, Target, Threads};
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

impl AddressOperand {
    fn fits(self, block: &Block, offsets: Interval) -> bool {
        let (
            &Storage::Static {
                size: length,
                read_only,
                ..
            },
            Some(size @ 0..),
        ) = (&block.storage, self.size)
        else {
            return false;
        };
        let high = i128::from(length) - i128::from(size);
        offsets.is_within(Interval { low: 0, high })
            && (self.kind == AccessKind::Read || !read_only)
    }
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

    /// Not so where a thread's end takes its stack along.
    pub fn follows_operand(&self, program: &Program) -> bool {
        !matches!(
            program.action(self.site),
            Action::Thread(ThreadAction::Exit(_))
        )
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
        let offsets = Interval::point(address.bits().into());
        let block = address.object().map(BlockId::from_u32);
        block.is_some_and(|block| operand.fits(&program.blocks[block], offsets))
    })
}

/// Whether all that the action touches is in static blocks, at any offset that it may have.
pub fn is_in_range(program: &Program, analysis: &Analysis, site: Site) -> bool {
    address_operands(program, site).into_iter().all(|operand| {
        let address = program.action(site).operands()[operand.position];
        let offsets = analysis.intervals(program).offsets(program, site, address);
        let targets = analysis.points_to.targets(site.proc, address);
        offsets.is_some_and(|offsets| {
            let fits = |target: &Target| operand.fits(&program.blocks[target.block], offsets);
            !targets.is_empty() && targets.iter().all(fits)
        })
    })
}
