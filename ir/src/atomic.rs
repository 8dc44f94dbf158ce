//! The orders and operators of atomic accesses, as C11 has them.

use crate::{Expr, Op, Type};

/// How an access synchronises. `memory_order_consume` counts as [`Order::Acquire`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Not atomic, unless it is in an atomic region.
    Plain,
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Order {
    pub fn is_atomic(self) -> bool {
        self != Order::Plain
    }

    pub fn acquires(self) -> bool {
        matches!(self, Order::Acquire | Order::AcqRel | Order::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Order::Release | Order::AcqRel | Order::SeqCst)
    }
}

/// What a read-modify-write stores. Arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UpdateOp {
    /// On any type.
    Exchange,
    /// On integers, like all that follow. It also moves an address by an `i64` of bytes.
    Add,
    Sub,
    And,
    Or,
    Xor,
    Nand,
    Min,
    Max,
}

impl UpdateOp {
    /// The type of the operand, if the operator applies to an object of this type.
    pub fn operand_type(self, object: Type) -> Option<Type> {
        match (self, object) {
            (UpdateOp::Exchange, _) | (_, Type::Int(_)) => Some(object),
            (UpdateOp::Add, Type::Addr) => Some(Type::I64),
            _ => None,
        }
    }

    /// The new value of an object of type `ty`.
    pub fn result(self, ty: Type, old: Expr, operand: Expr) -> Expr {
        let operands = [old, operand];
        let op = match self {
            UpdateOp::Exchange => return operands[1].clone(),
            UpdateOp::Add if ty == Type::Addr => Op::Offset,
            UpdateOp::Add => Op::Add,
            UpdateOp::Sub => Op::Sub,
            UpdateOp::And => Op::And,
            UpdateOp::Or => Op::Or,
            UpdateOp::Xor => Op::Xor,
            UpdateOp::Min | UpdateOp::Max => {
                let [old, operand] = operands.clone();
                let [if_less, otherwise] = if self == UpdateOp::Min {
                    [old, operand]
                } else {
                    [operand, old]
                };
                return Expr::apply(
                    Op::If,
                    Type::Bool,
                    [Expr::apply(Op::Lt, ty, operands), if_less, otherwise],
                );
            }
            UpdateOp::Nand => {
                return Expr::apply(Op::Not, ty, [Expr::apply(Op::And, ty, operands)]);
            }
        };
        match (op, ty) {
            // The solvers count on a check before any signed result that does not fit.
            (Op::Add | Op::Sub, Type::Int(int)) if int.signed => {
                let unsigned = Type::int(int.bits, false);
                let operands = operands.map(|it| Expr::apply(Op::To(unsigned), ty, [it]));
                Expr::apply(Op::To(ty), unsigned, [Expr::apply(op, unsigned, operands)])
            }
            _ => Expr::apply(op, ty, operands),
        }
    }

    /// [`UpdateOp::result`] on the bits of values. Only the object's own bytes are right.
    pub fn on_bits(self, ty: Type, old: u64, operand: u64) -> u64 {
        match self {
            UpdateOp::Exchange => operand,
            UpdateOp::Add => old.wrapping_add(operand),
            UpdateOp::Sub => old.wrapping_sub(operand),
            UpdateOp::And => old & operand,
            UpdateOp::Or => old | operand,
            UpdateOp::Xor => old ^ operand,
            UpdateOp::Nand => !(old & operand),
            UpdateOp::Min | UpdateOp::Max
                if (Op::Lt.on_bits(ty, old, operand) != 0) == (self == UpdateOp::Min) =>
            {
                old
            }
            UpdateOp::Min | UpdateOp::Max => operand,
        }
    }
}
