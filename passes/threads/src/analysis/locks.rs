//! The locks that a thread is sure to hold, and what they say of an access.

use super::points_to::{Target, Targets};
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
    pub fn may_be(&self, targets: &[Target]) -> bool {
        self.targets.iter().any(|own| {
            targets
                .iter()
                .any(|other| own.overlaps(Some(1), other, Some(1)))
        })
    }

    pub fn forget(&mut self, var: Var) {
        self.address.take_if(|address| {
            let mut uses = false;
            address.for_each_var(&mut |it| uses |= it == var);
            uses
        });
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
        let (lock, data) = (Linear::of(self.address.as_ref()?)?, Linear::of(accessed)?);
        match (lock.base.constant(), data.base.constant()) {
            _ if lock.index.map(|it| it.0) != data.index.map(|it| it.0) => None,
            (Some(locks), Some(all)) => {
                let [own, other] = [(locks, &lock), (all, &data)].map(|(base, linear)| {
                    (
                        base.object(),
                        base.bits().wrapping_add(linear.offset),
                        linear.index.map_or(0, |it| it.1),
                    )
                });
                Some(match (own.0, own.2) == (other.0, other.2) {
                    true => Guard::Beside(own.1.wrapping_sub(other.1)),
                    false => Guard::Indexed([own, other]),
                })
            }
            _ => (lock.base == data.base && lock.index == data.index)
                .then(|| Guard::Beside(lock.offset.wrapping_sub(data.offset))),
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
    /// The lock and the data have the same index in static arrays: blocks, starts and strides.
    Indexed([(Option<u32>, i64, i64); 2]),
}

/// An address as `base + index * stride + offset`.
struct Linear<'e> {
    base: &'e Expr,
    index: Option<(&'e Expr, i64)>,
    offset: i64,
}

impl<'e> Linear<'e> {
    fn of(address: &'e Expr) -> Option<Linear<'e>> {
        let Expr::Apply(Op::Offset, _, operands) = address else {
            return Some(Linear {
                base: address,
                index: None,
                offset: 0,
            });
        };
        let inner = Linear::of(&operands[0])?;
        let index = match &operands[1] {
            Expr::Const(_, more) => {
                return Some(Linear {
                    offset: inner.offset.wrapping_add(more.bits()),
                    ..inner
                });
            }
            Expr::Apply(Op::Mul, _, factors) => (&factors[0], factors[1].constant()?.bits()),
            index => (index, 1),
        };
        (inner.index.is_none() && index.1 != 0).then_some(Linear {
            index: Some(index),
            ..inner
        })
    }
}
