//! Pure, total, typed expressions.

use crate::{ClassId, Type, Value, Var};

/// An operator. `T` below is the type of the first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `T, T -> T` on numbers, wrapping on integers. On texts, concatenation.
    Add,
    /// `T, T -> T` on numbers.
    Sub,
    /// `T, T -> T` on numbers.
    Mul,
    /// `T, T -> T` on numbers. On integers it truncates, and gives 0 for a divisor of 0.
    Div,
    /// `T, T -> T` on integers, with the dividend's sign. A divisor of 0 gives the dividend.
    Rem,
    /// `T -> T` on numbers.
    Neg,
    /// `T, T -> T` on Booleans and, bit by bit, on integers.
    And,
    /// As [`Op::And`].
    Or,
    /// As [`Op::And`].
    Xor,
    /// `T -> T` on Booleans and, bit by bit, on integers.
    Not,
    /// `T, i32 -> T` on integers. A distance outside the width shifts every bit out.
    Shl,
    /// As [`Op::Shl`]; arithmetic if `T` is signed.
    Shr,
    /// `T, T -> bool` on every type: identity on references, IEEE 754 on reals.
    Eq,
    /// The negation of [`Op::Eq`].
    Ne,
    /// `T, T -> bool` on numbers, on the offsets of addresses, and in lexicographic order on texts.
    Lt,
    /// As [`Op::Lt`].
    Le,
    /// `bool, U, U -> U`.
    If,
    /// `T -> U` between Booleans, numbers and texts. Integers wrap, reals truncate and
    /// saturate, a number's text is decimal, and a text that is no number gives 0. Also between
    /// integers and addresses: an integer is a plain number unless it [stands for an
    /// address](crate::MemoryAction::Expose), and an address gives its offset.
    To(Type),
    /// `T, T -> T` on reals.
    Pow,
    /// `T -> T` on reals, like the eight that follow.
    Floor,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Asin,
    Acos,
    Atan,
    /// `text -> i32`.
    Length,
    /// `text, i32 -> u32`: the code at an index counted from 0, or 0 outside the text.
    CharAt,
    /// `text, i32, i32 -> text`: from the first index up to the second, both clamped.
    Slice,
    /// `u32 -> text` of one character.
    FromChar,
    /// `ref -> bool`: is it an object of exactly this class?
    Is(ClassId),
    /// `ref, ref -> bool`: are both objects, in one region?
    SameRegion,
    /// `addr, i64 -> addr`: so many bytes further on, in the same block.
    Offset,
    /// `addr, addr -> bool`: are both in one block, or both plain numbers?
    SameBlock,
    /// `T, T -> bool` on integers: is the exact sum outside `T`?
    AddOverflows,
    /// As [`Op::AddOverflows`].
    SubOverflows,
    /// As [`Op::AddOverflows`].
    MulOverflows,
    /// `T, i32, i32, i32 -> text` on numbers, as C's `printf` writes them: with the letter and
    /// [flags](crate::FORMAT_FLAGS) of a conversion, a width, and a precision or -1.
    Format,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// Never a [`Value::Ref`]. An address is in a static block.
    Const(Type, Value),
    Var(Var),
    /// An operator, the type of its first operand, and the operands.
    Apply(Op, Type, Box<[Expr]>),
}

impl Expr {
    pub const NULL: Expr = Expr::Const(Type::Ref, Value::Null);

    pub fn bool(truth: bool) -> Expr {
        Expr::Const(Type::Bool, Value::bool(truth))
    }

    pub fn zero(ty: Type) -> Expr {
        Expr::Const(ty, Value::zero(ty))
    }

    pub fn apply<const N: usize>(op: Op, ty: Type, operands: [Expr; N]) -> Expr {
        Expr::Apply(op, ty, Box::new(operands))
    }

    /// The guard of a branch's second edge, given that of its first.
    pub fn negated(self) -> Expr {
        Expr::apply(Op::Not, Type::Bool, [self])
    }

    /// The operator, the type and the operands of a comparison, whether or not it is negated.
    pub fn comparison(&self) -> Option<(Op, Type, &[Expr])> {
        match self {
            Expr::Apply(Op::Not, Type::Bool, operands) => operands[0].comparison(),
            Expr::Apply(op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le), ty, operands) => {
                Some((*op, *ty, operands))
            }
            _ => None,
        }
    }

    /// The number of constants, variables and operators.
    pub fn size(&self) -> usize {
        match self {
            Expr::Const(..) | Expr::Var(_) => 1,
            Expr::Apply(_, _, operands) => 1 + operands.iter().map(Expr::size).sum::<usize>(),
        }
    }

    pub fn constant(&self) -> Option<&Value> {
        match self {
            Expr::Const(_, value) => Some(value),
            _ => None,
        }
    }

    pub fn uses_any(&self, is_wanted: impl Fn(Var) -> bool) -> bool {
        let mut is_found = false;
        self.for_each_var(&mut |var| is_found |= is_wanted(var));
        is_found
    }

    pub fn for_each_constant(&self, visit: &mut impl FnMut(Type, &Value)) {
        match self {
            Expr::Const(ty, value) => visit(*ty, value),
            Expr::Var(_) => {}
            Expr::Apply(_, _, operands) => operands.iter().for_each(|e| e.for_each_constant(visit)),
        }
    }

    /// Calls `visit` on each occurrence of a variable.
    pub fn for_each_var(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Expr::Const(..) => {}
            Expr::Var(var) => visit(*var),
            Expr::Apply(_, _, operands) => operands.iter().for_each(|e| e.for_each_var(visit)),
        }
    }
}
