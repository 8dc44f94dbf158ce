//! Updates whose order does not matter: they have one operator, nobody uses what they read, and they are all atomic or
//! all under one lock.

use super::synchronise::SHARED;
use crate::access::bytes_within;
use crate::clock::VectorClock;
use crate::fault::Verb;
use crate::interpret::{Flow, Turn};
use scoopc_ir::*;
use scoopc_jit::GRANULE;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// Stands among locks for the atomicity of an update.
const ATOMIC: u64 = 0;
const MAX_FAMILIES: usize = 64;

pub type Granule = SmallVec<[Family; 1]>;

/// Two updates commute if they agree in this.
#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Sum,
    Bitwise(UpdateOp),
    Extremum(UpdateOp, Type),
    Set(u64),
}

/// Updates of some bytes that commute with one another.
#[derive(Clone)]
pub struct Family {
    bytes: u8,
    operator: Operator,
    /// Those that all of them have held.
    locks: SmallVec<[u64; 2]>,
    epochs: VectorClock,
    /// What the last has left, as a signed number, and the values that a sum takes in any order.
    value: i64,
    reach: RangeInclusive<i128>,
    must_fit: bool,
}

impl Family {
    /// Gives whether the sum fits in every order, if it must.
    #[inline]
    fn add(&mut self, [old, new]: [i64; 2], change: i128, bits: u32) -> bool {
        // Any other write comes after all earlier updates, and before all later ones.
        if std::mem::replace(&mut self.value, new) != old {
            self.reach = old.into()..=old.into();
        }
        self.reach = self.reach.start() + change.min(0)..=self.reach.end() + change.max(0);
        let limit = 1_i128 << (bits - 1);
        !self.must_fit || -limit <= *self.reach.start() && *self.reach.end() < limit
    }
}

impl Turn<'_, '_, '_> {
    /// Other accesses race with an update as with an atomic write.
    #[inline]
    pub(super) fn accumulate(
        &mut self,
        (address, ty): (u64, Type),
        op: UpdateOp,
        operand: u64,
        order: Order,
    ) -> Flow<u64> {
        let size = self.program.size_of(ty);
        if address & u64::from(size - 1) != 0 {
            return self.doubt("an update that is not aligned");
        }
        self.require_valid(address, size.into(), Verb::Write)?;
        if op != UpdateOp::Exchange {
            self.record(address, size.into(), Verb::Read, true)?;
        }
        self.record(address, size.into(), Verb::Write, true)?;
        let old = ty.loaded(self.world.memory.load(address, size));
        let new = op.on_bits(ty, old, operand);
        self.world.memory.store(address, size, ty.stored(new));

        let operator = match op {
            UpdateOp::Add | UpdateOp::Sub => Operator::Sum,
            UpdateOp::Min | UpdateOp::Max => Operator::Extremum(op, ty),
            UpdateOp::Exchange => Operator::Set(operand),
            _ => Operator::Bitwise(op),
        };
        let start = address / GRANULE * GRANULE;
        let bytes = bytes_within(start, &(address..address + u64::from(size)));
        let held = if order.is_atomic() {
            &[ATOMIC]
        } else {
            &self.thread.held_locks[..]
        };
        let (Some(run), clock) = (&mut self.world.sole_run, &self.thread.clock) else {
            return Ok(0);
        };
        let families = run.accumulations.entry(start).or_default();
        let is_own = |family: &Family| {
            (family.bytes, family.operator) == (bytes, operator)
                && (family.locks.iter().any(|lock| held.contains(lock)) || family.locks.is_empty())
        };
        let own = families.iter().position(is_own);
        let may_meet = |(index, family): (usize, &Family)| {
            (Some(index) != own || family.locks.is_empty())
                && family.bytes & bytes != 0
                && !clock.knows_all(&family.epochs)
        };
        if families.len() > MAX_FAMILIES || families.iter().enumerate().any(may_meet) {
            return self.doubt("two updates that may not commute");
        }
        let signed = |bits| Type::int(8 * size as u8, true).loaded(bits) as i64;
        let own = own.unwrap_or_else(|| {
            let (locks, value) = (
                held.iter()
                    .copied()
                    .filter(|lock| lock & SHARED == 0)
                    .collect(),
                signed(old),
            );
            families.push(Family {
                bytes,
                operator,
                locks,
                epochs: VectorClock::default(),
                value,
                reach: value.into()..=value.into(),
                must_fit: false,
            });
            families.len() - 1
        });
        let family = &mut families[own];
        family.epochs.add(clock.epoch);
        if family.locks.len() > 1 {
            family.locks.retain(|lock| held.contains(lock));
        }
        if operator == Operator::Sum {
            family.must_fit |= !order.is_atomic() && matches!(ty, Type::Int(int) if int.signed);
            let change = i128::from(signed(operand));
            if !family.add(
                [signed(old), signed(new)],
                if op == UpdateOp::Add { change } else { -change },
                8 * size,
            ) {
                return self.doubt("a sum that may overflow in another order");
            }
        }
        Ok(0)
    }
}
