//! The locks that a thread is sure to hold, and what they say of an access.

use super::targets::{Target, Targets};
use scoopc_ir::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    pub mode: LockMode,
    pub targets: Targets,
    /// Whether the targets are one place in one object, in every run.
    pub is_fixed: bool,
    /// The address, while none of its variables has changed.
    pub address: Option<Expr>,
}

impl Held {
    pub fn forget(&mut self, var: Var) {
        self.address
            .take_if(|address| address.uses_any(|used| used == var));
    }

    /// What holds of the lock on two paths, if it is the same on both.
    pub fn meet(&self, other: &Held) -> Option<Held> {
        let address = self
            .address
            .clone()
            .filter(|_| self.address == other.address);
        let is_same = self.mode == other.mode
            && self.targets == other.targets
            && (self.is_fixed || address.is_some());
        is_same.then(|| Held {
            address,
            ..self.clone()
        })
    }

    /// The ways in which the lock follows from an access at this address.
    pub fn guards(&self, accessed: &Expr) -> impl Iterator<Item = Guard> + use<> {
        let fixed = self.is_fixed.then(|| Guard::Fixed(self.targets[0]));
        fixed.into_iter().chain(self.relative_guard(accessed))
    }

    fn relative_guard(&self, accessed: &Expr) -> Option<Guard> {
        let lock = Linear::of(self.address.as_ref()?)?;
        let data = Linear::of(accessed)?;
        if lock.index != data.index {
            return None;
        }
        match (lock.in_static_array(), data.in_static_array()) {
            (Some(locks), Some(cells))
                if (locks.block, locks.stride) == (cells.block, cells.stride) =>
            {
                Some(Guard::Beside(locks.start.wrapping_sub(cells.start)))
            }
            (Some(locks), Some(cells)) => Some(Guard::Indexed { locks, cells }),
            _ if lock.base == data.base && lock.stride == data.stride => {
                Some(Guard::Beside(lock.offset.wrapping_sub(data.offset)))
            }
            _ => None,
        }
    }
}

/// Two accesses with equal guards hold the same lock if they start at the same address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    /// They do so in any case.
    Fixed(Target),
    /// The lock lies so many bytes from the access.
    Beside(i64),
    /// The lock and the data have the same index.
    Indexed {
        locks: StaticArray,
        cells: StaticArray,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticArray {
    block: Option<u32>,
    start: i64,
    stride: i64,
}

/// An address as `base + index * stride + offset`. Without an index the stride is 0.
struct Linear<'e> {
    base: &'e Expr,
    index: Option<&'e Expr>,
    stride: i64,
    offset: i64,
}

impl<'e> Linear<'e> {
    fn of(address: &'e Expr) -> Option<Linear<'e>> {
        let Expr::Apply(Op::Offset, _, operands) = address else {
            return Some(Linear {
                base: address,
                index: None,
                stride: 0,
                offset: 0,
            });
        };
        let inner = Linear::of(&operands[0])?;
        let (index, stride) = match &operands[1] {
            Expr::Const(_, more) => {
                let offset = inner.offset.wrapping_add(more.bits());
                return Some(Linear { offset, ..inner });
            }
            Expr::Apply(Op::Mul, _, factors) => (&factors[0], factors[1].constant()?.bits()),
            index => (index, 1),
        };
        (inner.index.is_none() && stride != 0).then_some(Linear {
            index: Some(index),
            stride,
            ..inner
        })
    }

    fn in_static_array(&self) -> Option<StaticArray> {
        let base = self.base.constant()?;
        Some(StaticArray {
            block: base.object(),
            start: base.bits().wrapping_add(self.offset),
            stride: self.stride,
        })
    }
}
