//! Flattens expressions to tests and arithmetic on `i32`s.
//!
//! A Boolean is 0 or 1, and a `u32` is its bits. Any other integer is the number itself, so
//! whatever could make a 64-bit one leave the range of `i32` is refused.

use super::{Flattened, Flattener};
use scoopc_ir::{Action, Expr, IntType, Loc, Op, Type, Value, Var, Variable};

fn number(value: i64) -> Expr {
    Expr::Const(Type::I32, Value::Bits(value))
}

fn on_i32(op: Op, left: Expr, right: Expr) -> Expr {
    Expr::apply(op, Type::I32, [left, right])
}

/// Brings an `i32` into the range of a type of at most 32 bits.
fn wrapped(value: Expr, int: IntType) -> Expr {
    if int.bits == 32 {
        return value;
    }
    let (size, low) = (1 << int.bits, int.min() as i64);
    let positive = on_i32(
        Op::Add,
        on_i32(Op::Rem, value, number(size)),
        number(size - low),
    );
    let offset = on_i32(Op::Rem, positive, number(size));
    match low {
        0 => offset,
        _ => on_i32(Op::Add, offset, number(low)),
    }
}

impl Flattener<'_> {
    /// A variable or constant that holds the expression's value.
    pub(super) fn atom(&mut self, value: &Expr) -> Flattened<Expr> {
        match value {
            Expr::Var(_) => Ok(value.clone()),
            Expr::Const(ty, constant) => self.constant(*ty, constant),
            Expr::Apply(..) => {
                let ty = value.ty(&self.proc);
                let temporary = self.proc.vars.push(Variable { name: None, ty });
                let next = self.new_location();
                self.assign(temporary, value, next)?;
                Ok(Expr::Var(temporary))
            }
        }
    }

    fn constant(&self, ty: Type, value: &Value) -> Flattened<Expr> {
        let bits = value.bits();
        match ty {
            // Slicing leaves zeroes in the place of values that do not matter.
            _ if *value == Value::zero(ty) => Ok(number(0)),
            Type::Bool | Type::U32 => Ok(number((bits as i32).into())),
            Type::Int(int) if i32::try_from(int.widen(bits)).is_ok() => Ok(number(bits)),
            _ => self.refuse_type(ty),
        }
    }

    fn refuse_type<T>(&self, ty: Type) -> Flattened<T> {
        self.refuse(match ty {
            Type::Text => "a text that the verdict may depend on",
            Type::F32 | Type::F64 => "a real number that the verdict may depend on",
            _ => "an integer that may need more than 32 bits",
        })
    }

    /// Assigns, and goes on from `target`.
    pub(super) fn assign(&mut self, var: Var, value: &Expr, target: Loc) -> Flattened {
        let Expr::Apply(op, ty, operands) = value else {
            let atom = self.atom(value)?;
            self.emit(Action::Assign(var, atom), target);
            return Ok(());
        };
        let simpler = match (*op, *ty, &operands[..]) {
            (Op::If, _, [condition, then, otherwise]) => {
                let sides = [self.new_location(), self.new_location()];
                self.branch(condition, sides[0], sides[1])?;
                for (side, value) in sides.into_iter().zip([then, otherwise]) {
                    self.at = side;
                    self.assign(var, value, target)?;
                }
                return Ok(());
            }
            (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem, Type::I32, [left, right]) => {
                let flat = on_i32(*op, self.atom(left)?, self.atom(right)?);
                self.emit(Action::Assign(var, flat), target);
                return Ok(());
            }
            (Op::Not, Type::Bool, [truth]) => on_i32(Op::Sub, number(1), truth.clone()),
            _ if value.ty(&self.proc) == Type::Bool => {
                Expr::apply(Op::If, Type::Bool, [value.clone(), number(1), number(0)])
            }
            (Op::To(to), from, [operand]) => self.converted(operand, from, to)?,
            (op, Type::Int(int), _) if int.bits <= 32 => self.arithmetic(op, int, operands)?,
            (Op::FromChar, ..) => return self.refuse_type(Type::Text),
            (_, ty, _) => return self.refuse_type(ty),
        };
        self.assign(var, &simpler, target)
    }

    fn converted(&mut self, operand: &Expr, from: Type, to: Type) -> Flattened<Expr> {
        match (from, to) {
            (Type::Bool, Type::Int(_)) => Ok(operand.clone()),
            (Type::Int(from), Type::Int(to)) if to.bits <= 32 => {
                let fits = to.min() <= from.min() && from.max() <= to.max();
                Ok(if fits {
                    operand.clone()
                } else {
                    wrapped(self.atom(operand)?, to)
                })
            }
            (Type::Int(int), Type::Int(to)) if from != Type::U32 && (to.signed || !int.signed) => {
                Ok(operand.clone())
            }
            (Type::Int(_) | Type::Bool, other) | (other, _) => self.refuse_type(other),
        }
    }

    /// An operator on a type of at most 32 bits, in terms of those on `i32`.
    fn arithmetic(&mut self, op: Op, int: IntType, operands: &[Expr]) -> Flattened<Expr> {
        let (left, right) = match (op, operands) {
            (Op::Div | Op::Rem, _) if Type::Int(int) == Type::U32 => {
                return self.refuse("a division of 32-bit naturals");
            }
            (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem, [left, right]) => (left, right),
            (Op::Neg, [operand]) => (&number(0), operand),
            (Op::Not, [operand]) => (&number(-1), operand),
            _ => return self.refuse("an operation on the bits of an integer"),
        };
        let op = if operands.len() == 1 { Op::Sub } else { op };
        Ok(wrapped(
            on_i32(op, self.atom(left)?, self.atom(right)?),
            int,
        ))
    }

    pub(super) fn branch(&mut self, condition: &Expr, yes: Loc, no: Loc) -> Flattened {
        let Expr::Apply(op, ty, operands) = condition else {
            return self.test(Op::Eq, [condition, &number(0)], no, yes);
        };
        match (*op, *ty, &operands[..]) {
            (_, Type::Text | Type::F32 | Type::F64, _) => self.refuse_type(*ty),
            (Op::Not, _, [operand]) => self.branch(operand, no, yes),
            (Op::And | Op::Or, _, [first, second]) => {
                let undecided = self.new_location();
                match op {
                    Op::And => self.branch(first, undecided, no)?,
                    _ => self.branch(first, yes, undecided)?,
                }
                self.at = undecided;
                self.branch(second, yes, no)
            }
            (Op::Lt | Op::Le, Type::U32, [left, right]) => {
                let shifted = |side: &Expr| on_i32(Op::Add, side.clone(), number(i32::MIN.into()));
                self.branch(&on_i32(*op, shifted(left), shifted(right)), yes, no)
            }
            (Op::Eq | Op::Lt | Op::SameRegion, _, [left, right]) => {
                self.test(*op, [left, right], yes, no)
            }
            (Op::Ne | Op::Xor, _, [left, right]) => self.test(Op::Eq, [left, right], no, yes),
            (Op::Le, _, [left, right]) => self.test(Op::Lt, [right, left], no, yes),
            (Op::Is(_), _, [object]) => self.test(*op, [object], yes, no),
            (Op::To(_), _, [operand]) => self.test(Op::Eq, [operand, &number(0)], no, yes),
            _ => self.test(Op::Eq, [condition, &number(0)], no, yes),
        }
    }

    fn test<const N: usize>(&mut self, op: Op, sides: [&Expr; N], yes: Loc, no: Loc) -> Flattened {
        let atoms = sides.into_iter().map(|side| self.atom(side));
        let guard = Expr::Apply(op, Type::I32, atoms.collect::<Flattened<_>>()?);
        self.add_edge(self.at, Action::Assume(guard.clone()), yes);
        self.add_edge(self.at, Action::Assume(guard.negated()), no);
        Ok(())
    }
}
