//! What the IR's operators mean as terms. The evaluator in `scoopc_ir` is the other definition.
//!
//! An integer is its number. An address is its offset, plus 2^64 times a number above 0 for its
//! block; offsets are taken not to wrap. Reals and texts are opaque: a result that depends on
//! one is arbitrary.

use crate::{BitOp, Bounds, Sort, Symbol, Term, Terms};
use scoopc_ir::{Expr, IntType, Op, Type, Value, Var};

const BLOCK_SPACING: i128 = 1 << 64;
const I64: IntType = IntType {
    bits: 64,
    signed: true,
};

/// The address of the start of a block. Number 0 is that of the plain numbers.
pub fn block_start(number: i128) -> i128 {
    number * BLOCK_SPACING
}

/// What the arithmetic of signed types does at the ends of their range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signed {
    Wraps,
    /// It goes on. That is the evaluator's result in each run without an overflow.
    Unbounded,
}

impl Signed {
    /// The bounds of a variable of this type.
    pub fn bounds(self, ty: Type) -> Bounds {
        match ty {
            Type::Int(int) if !int.signed || self == Signed::Wraps => int.into(),
            _ => Bounds::NONE,
        }
    }
}

impl From<Type> for Sort {
    fn from(ty: Type) -> Sort {
        match ty {
            Type::Bool => Sort::Bool,
            _ => Sort::Int,
        }
    }
}

impl Terms {
    /// Rounds towards zero. A divisor of 0 gives 0.
    pub fn quotient(&self, a: Term, b: Term) -> Term {
        let negative = self.scale(self.div(self.scale(a, -1), b), -1);
        let truncated = self.ite(self.le(Term::ZERO, a), self.div(a, b), negative);
        self.ite(self.eq(b, Term::ZERO), Term::ZERO, truncated)
    }

    /// With the dividend's sign. A divisor of 0 gives the dividend.
    pub fn remainder(&self, a: Term, b: Term) -> Term {
        let negative = self.scale(self.modulo(self.scale(a, -1), b), -1);
        let truncated = self.ite(self.le(Term::ZERO, a), self.modulo(a, b), negative);
        self.ite(self.eq(b, Term::ZERO), a, truncated)
    }

    /// The value of the type with the same low bits. The term lies within `known`.
    pub fn wrap(&self, term: Term, known: Bounds, int: IntType) -> Term {
        let low = int.min();
        let high = int.max();
        let modulus = 1 << int.bits;
        let known = known.meet(self.bounds(term));
        if !known.is_within(low - modulus, high + modulus) {
            let shifted = self.modulo(self.offset(term, -low), self.int(modulus));
            return self.offset(shifted, low);
        }
        let mut wrapped = term;
        if !known.is_at_least(low) {
            let is_below = self.lt(term, self.int(low));
            wrapped = self.ite(is_below, self.offset(term, modulus), wrapped);
        }
        if !known.is_at_most(high) {
            let is_above = self.lt(self.int(high), term);
            wrapped = self.ite(is_above, self.offset(term, -modulus), wrapped);
        }
        wrapped
    }

    /// The inverse of [`block_start`], for any address in the block.
    pub fn block_of(&self, address: Term) -> Term {
        let centred = self.offset(address, BLOCK_SPACING / 2);
        self.div(centred, self.int(BLOCK_SPACING))
    }

    pub fn offset_of(&self, address: Term) -> Term {
        self.wrap(address, Bounds::NONE, I64)
    }
}

/// Encodes the expressions of one edge.
pub struct Encoder<'t> {
    terms: &'t Terms,
    signed: Signed,
    /// The variables that it has made for arbitrary results.
    pub inputs: Vec<Symbol>,
}

impl<'t> Encoder<'t> {
    pub fn new(terms: &'t Terms, signed: Signed) -> Encoder<'t> {
        Encoder {
            terms,
            signed,
            inputs: Vec::new(),
        }
    }

    /// A new input.
    pub fn input(&mut self, name: &str, sort: Sort, bounds: Bounds) -> Term {
        let symbol = self.terms.declare(name, sort, bounds);
        self.inputs.push(symbol);
        self.terms.var(symbol)
    }

    /// Any value of the type.
    pub fn arbitrary(&mut self, ty: Type) -> Term {
        self.input("$any", ty.into(), Signed::Wraps.bounds(ty))
    }

    /// A static block has the number of its id plus 1. A real is its bits, and a text is 0.
    pub fn constant(&self, ty: Type, value: &Value) -> Term {
        match (ty, value.object()) {
            (Type::Bool, _) => Term::bool(value.is_true()),
            (Type::Int(int), _) => self.terms.int(int.widen(value.bits())),
            (_, object) => {
                let number = object.map_or(0, |object| i128::from(object) + 1);
                self.terms
                    .int(block_start(number) + i128::from(value.bits()))
            }
        }
    }

    /// `known` gives the term of each variable. It is asked about every part of the expression
    /// first, so it can also give what an operator on references means.
    pub fn encode(&mut self, expr: &Expr, known: &mut dyn FnMut(&Expr) -> Option<Term>) -> Term {
        if let Some(term) = known(expr) {
            return term;
        }
        let (op, ty, operands) = match expr {
            Expr::Const(ty, value) => return self.constant(*ty, value),
            Expr::Var(var) => unreachable!("{var} has no term"),
            Expr::Apply(op, ty, operands) => (*op, *ty, operands),
        };
        let all = Vec::from_iter(operands.iter().map(|operand| self.encode(operand, known)));
        let terms = self.terms;
        let a = all[0];
        let b = all[all.len() - 1];
        match (op, ty) {
            (Op::If, _) => terms.ite(a, all[1], b),
            (Op::To(target), _) => self.convert(a, ty, target),
            (Op::Length, _) => self.arbitrary(Type::I32),
            (Op::CharAt, _) => self.arbitrary(Type::U32),
            (Op::FromChar | Op::Format, _) => Term::ZERO,
            (Op::Eq, Type::Bool | Type::Int(_) | Type::Addr | Type::Ref) => terms.eq(a, b),
            (Op::Ne, Type::Bool | Type::Int(_) | Type::Addr | Type::Ref) => terms.ne(a, b),
            (_, Type::Int(int)) => self.on_integers(op, int, a, b),
            (Op::And, _) => terms.and([a, b]),
            (Op::Or, _) => terms.or([a, b]),
            (Op::Xor, _) => terms.ne(a, b),
            (Op::Not, _) => terms.not(a),
            (Op::Offset, _) => terms.add(a, b),
            (Op::SameBlock, _) => terms.eq(terms.block_of(a), terms.block_of(b)),
            (Op::Lt, Type::Addr) => terms.lt(terms.offset_of(a), terms.offset_of(b)),
            (Op::Le, Type::Addr) => terms.le(terms.offset_of(a), terms.offset_of(b)),
            (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Is(_) | Op::SameRegion, _) => {
                self.arbitrary(Type::Bool)
            }
            _ => self.arbitrary(ty),
        }
    }

    /// [`Encoder::encode`] where only variables need terms.
    pub fn encode_over(&mut self, expr: &Expr, var: impl Fn(Var) -> Term) -> Term {
        self.encode(expr, &mut |part| match part {
            Expr::Var(found) => Some(var(*found)),
            _ => None,
        })
    }

    /// What [`Op::To`] gives.
    pub fn convert(&mut self, value: Term, from: Type, to: Type) -> Term {
        let terms = self.terms;
        match (from, to) {
            _ if from == to => value,
            (Type::Bool, Type::Int(_)) => terms.indicator(value),
            (Type::Int(_), Type::Bool) => terms.ne(value, Term::ZERO),
            (Type::Int(from), Type::Int(to)) => terms.wrap(value, from.into(), to),
            (Type::Int(from), Type::Addr) => terms.wrap(value, from.into(), I64),
            (Type::Addr, Type::Int(to)) => terms.wrap(value, Bounds::NONE, to),
            _ => self.arbitrary(to),
        }
    }

    fn on_integers(&mut self, op: Op, int: IntType, a: Term, b: Term) -> Term {
        let terms = self.terms;
        let [of_a, of_b] = [a, b].map(|operand| terms.bounds(operand).meet(int.into()));
        let fit = |exact, known| {
            if int.signed && self.signed == Signed::Unbounded {
                exact
            } else {
                terms.wrap(exact, known, int)
            }
        };
        let overflows = |exact| terms.not(terms.within(exact, int.min(), int.max()));
        let bitwise = |op| terms.wrap(terms.bits(op, int.bits, a, b), Bounds::NONE, int);
        match op {
            Op::Lt => terms.lt(a, b),
            Op::Le => terms.le(a, b),
            Op::AddOverflows => overflows(terms.add(a, b)),
            Op::SubOverflows => overflows(terms.sub(a, b)),
            Op::MulOverflows => overflows(terms.mul(a, b)),
            Op::Add => fit(terms.add(a, b), of_a.plus(of_b)),
            Op::Sub => fit(terms.sub(a, b), of_a.plus(of_b.scaled(-1))),
            Op::Neg => fit(terms.scale(a, -1), of_a.scaled(-1)),
            Op::Mul => fit(terms.mul(a, b), Bounds::NONE),
            Op::Div if int.signed && !of_b.excludes(-1) => {
                fit(terms.quotient(a, b), Bounds::between(int.min(), -int.min()))
            }
            Op::Div => terms.quotient(a, b),
            Op::Rem => terms.remainder(a, b),
            Op::Not => terms.sum([(a, -1)], int.min() + int.max()),
            Op::And | Op::Or | Op::Xor if of_a.is_within(0, 1) && of_b.is_within(0, 1) => {
                let [a, b] = [a, b].map(|bit| terms.ne(bit, Term::ZERO));
                terms.indicator(match op {
                    Op::And => terms.and([a, b]),
                    Op::Or => terms.or([a, b]),
                    _ => terms.ne(a, b),
                })
            }
            Op::And => bitwise(BitOp::And),
            Op::Or => bitwise(BitOp::Or),
            Op::Xor => bitwise(BitOp::Xor),
            Op::Shl | Op::Shr => self.shift(op, int, a, b),
            _ => unreachable!("the verifier refuses {op:?} on integers"),
        }
    }

    fn shift(&self, op: Op, int: IntType, value: Term, distance: Term) -> Term {
        let terms = self.terms;
        let is_negative = terms.and([Term::bool(op == Op::Shr), terms.lt(value, Term::ZERO)]);
        let mut result = terms.ite(is_negative, terms.int(-1), Term::ZERO);
        for bits in 0..int.bits {
            let is_it = terms.eq(distance, terms.int(bits.into()));
            let shifted = match op {
                _ if is_it == Term::FALSE => continue,
                Op::Shl => terms.wrap(terms.scale(value, 1 << bits), Bounds::NONE, int),
                _ => terms.div(value, terms.int(1 << bits)),
            };
            result = terms.ite(is_it, shifted, result);
        }
        result
    }
}
