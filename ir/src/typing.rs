//! The types that operators take and give.

use crate::{Expr, Op, Proc, Type};
use smallvec::{SmallVec, smallvec};

impl Expr {
    /// The type of an expression whose variables are those of `proc`.
    pub fn ty(&self, proc: &Proc) -> Type {
        match self {
            Expr::Const(ty, _) => *ty,
            Expr::Var(var) => proc.vars[*var].ty,
            Expr::Apply(op, first, operands) => match op {
                Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Is(_) | Op::SameRegion => Type::Bool,
                Op::SameBlock | Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => {
                    Type::Bool
                }
                Op::If => operands.get(1).map_or(*first, |chosen| chosen.ty(proc)),
                Op::To(target) => *target,
                Op::Length => Type::I32,
                Op::CharAt => Type::U32,
                Op::FromChar | Op::Format => Type::Text,
                _ => *first,
            },
        }
    }
}

impl Op {
    /// Can the first operand be of this type?
    pub(crate) fn applies_to(self, first: Type) -> bool {
        let integer = matches!(first, Type::Int(_));
        let real = matches!(first, Type::F32 | Type::F64);
        match self {
            Op::Add => integer || real || first == Type::Text,
            Op::Lt | Op::Le => integer || real || matches!(first, Type::Text | Type::Addr),
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => integer,
            Op::Offset | Op::SameBlock => first == Type::Addr,
            Op::Sub | Op::Mul | Op::Div | Op::Neg | Op::Format => integer || real,
            Op::Rem | Op::Shl | Op::Shr => integer,
            Op::And | Op::Or | Op::Xor | Op::Not => integer || first == Type::Bool,
            Op::Eq | Op::Ne => true,
            Op::If => first == Type::Bool,
            Op::To(Type::Addr) => integer,
            Op::To(target) if first == Type::Addr => matches!(target, Type::Int(_)),
            Op::To(target) => first != Type::Ref && target != Type::Ref,
            Op::Pow | Op::Floor | Op::Sqrt | Op::Exp | Op::Log => real,
            Op::Sin | Op::Cos | Op::Asin | Op::Acos | Op::Atan => real,
            Op::Length | Op::CharAt | Op::Slice => first == Type::Text,
            Op::FromChar => first == Type::U32,
            Op::Is(_) | Op::SameRegion => first == Type::Ref,
        }
    }

    /// The types of all operands, given those of the first operand and of the result.
    pub(crate) fn operand_types(self, first: Type, result: Type) -> SmallVec<[Type; 3]> {
        match self {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Pow => smallvec![first, first],
            Op::And | Op::Or | Op::Xor => smallvec![first, first],
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::SameRegion => smallvec![first, first],
            Op::Shl | Op::Shr | Op::CharAt => smallvec![first, Type::I32],
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows | Op::SameBlock => {
                smallvec![first, first]
            }
            Op::Offset => smallvec![first, Type::I64],
            Op::Format => smallvec![first, Type::I32, Type::I32, Type::I32],
            Op::Slice => smallvec![first, Type::I32, Type::I32],
            Op::If => smallvec![first, result, result],
            Op::Neg | Op::Not | Op::To(_) | Op::Is(_) => smallvec![first],
            Op::Length | Op::FromChar | Op::Floor | Op::Sqrt | Op::Exp => smallvec![first],
            Op::Log | Op::Sin | Op::Cos | Op::Asin | Op::Acos | Op::Atan => smallvec![first],
        }
    }
}
