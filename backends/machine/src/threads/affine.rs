//! Expressions over one open input, and the intervals of it in which each is constant or affine.

use scoopc_ir::*;

/// A division is split into at most so many quotients.
const MAX_QUOTIENTS: i128 = 16;

/// `scale * input + shift`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    scale: i32,
    shift: i128,
}

impl Affine {
    pub const INPUT: Affine = Affine { scale: 1, shift: 0 };

    fn new(scale: i128, shift: i128) -> Option<Affine> {
        (shift.abs() < 1 << 72).then_some(Affine {
            scale: scale.try_into().ok()?,
            shift,
        })
    }

    fn parts(self) -> (i128, i128) {
        (self.scale.into(), self.shift)
    }

    pub fn at(self, input: i128) -> i128 {
        i128::from(self.scale) * input + self.shift
    }

    fn as_constant(self) -> Option<i128> {
        (self.scale == 0).then_some(self.shift)
    }
}

/// How an expression behaves over a whole interval of the input.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Constant,
    /// With a scale other than 0.
    Affine(Affine),
}

impl Form {
    fn or(self, other: Form) -> Form {
        if self == Form::Constant { other } else { self }
    }
}

#[derive(Clone, Copy)]
pub struct Part {
    pub low: i128,
    pub high: i128,
    pub form: Option<Form>,
}

pub enum Obstacle {
    /// The inputs from this one on behave otherwise than those before.
    Cut(i128),
    /// Only single values will do.
    Irregular,
}

#[derive(Clone, Copy)]
pub struct Interval<'i> {
    pub var: Var,
    pub image: Affine,
    pub low: i128,
    pub high: i128,
    /// The number that an expression of an integer type has for an input, unless it depends on something else that is open.
    pub value: &'i dyn Fn(&Expr, IntType, i128) -> Option<i128>,
}

impl Interval<'_> {
    /// Fails unless the function is on one side of the threshold throughout: below it, or not.
    fn stays(&self, function: Affine, threshold: i128) -> Result<(), Obstacle> {
        let is_below = |input| function.at(input) < threshold;
        let (mut same, mut other) = (self.low, self.high);
        if is_below(same) == is_below(other) {
            return Ok(());
        }
        while other - same > 1 {
            let middle = same + (other - same) / 2;
            *(if is_below(middle) == is_below(self.low) {
                &mut same
            } else {
                &mut other
            }) = middle;
        }
        Err(Obstacle::Cut(other))
    }

    /// Whether the function's values are all of the type, or none.
    fn fits(&self, function: Affine, ty: IntType) -> Result<bool, Obstacle> {
        self.stays(function, ty.min())?;
        self.stays(function, ty.max() + 1)?;
        Ok((ty.min()..=ty.max()).contains(&function.at(self.low)))
    }

    fn function(&self, expr: &Expr, ty: IntType) -> Result<Affine, Obstacle> {
        match self.form(expr)? {
            Form::Affine(function) => Ok(function),
            Form::Constant => (self.value)(expr, ty, self.low)
                .and_then(|number| Affine::new(0, number))
                .ok_or(Obstacle::Irregular),
        }
    }

    /// Its parts, in ascending order, each with the forms of the expressions there, unless one has none.
    pub fn parts(self, exprs: &[&Expr]) -> Vec<Part> {
        let (mut parts, mut pending) = (Vec::new(), vec![self]);
        while let Some(interval @ Interval { low, high, .. }) = pending.pop() {
            let forms = exprs.iter().try_fold(Form::Constant, |so_far, expr| {
                Ok(interval.form(expr)?.or(so_far))
            });
            match forms {
                Err(Obstacle::Cut(cut)) => pending.extend([
                    Interval {
                        low: cut,
                        ..interval
                    },
                    Interval {
                        high: cut - 1,
                        ..interval
                    },
                ]),
                _ if low == high => parts.push(Part {
                    low,
                    high,
                    form: Some(Form::Constant),
                }),
                forms => parts.push(Part {
                    low,
                    high,
                    form: forms.ok(),
                }),
            }
        }
        parts
    }

    pub fn form(&self, expr: &Expr) -> Result<Form, Obstacle> {
        let Expr::Apply(op, ty, operands) = expr else {
            return Ok(if *expr == Expr::Var(self.var) {
                Form::Affine(self.image)
            } else {
                Form::Constant
            });
        };
        let forms = operands
            .iter()
            .map(|operand| self.form(operand))
            .collect::<Result<smallvec::SmallVec<[_; 3]>, _>>()?;
        match (op, *ty, &forms[..]) {
            _ if forms.iter().all(|&form| form == Form::Constant) => Ok(Form::Constant),
            (Op::To(Type::Int(target)), _, &[Form::Affine(function)]) => {
                self.unless_wrapping(Some(function), *target)
            }
            (Op::To(Type::Bool), _, &[Form::Affine(function)]) => self.compare(function, &[0, 1]),
            (Op::Neg, Type::Int(int), &[Form::Affine(function)]) => self.unless_wrapping(
                combined(Op::Sub, Affine { scale: 0, shift: 0 }, function),
                int,
            ),
            (Op::Shl | Op::Shr, ..) => Err(Obstacle::Irregular),
            (_, Type::Int(int), &[left, right]) => {
                let function = |form, operand| match form {
                    Form::Affine(function) => Ok(function),
                    Form::Constant => self.function(operand, int),
                };
                self.binary(
                    *op,
                    int,
                    function(left, &operands[0])?,
                    function(right, &operands[1])?,
                )
            }
            _ => Err(Obstacle::Irregular),
        }
    }

    fn unless_wrapping(&self, function: Option<Affine>, ty: IntType) -> Result<Form, Obstacle> {
        match function {
            Some(function) if function.scale == 0 => Ok(Form::Constant),
            Some(function) if self.fits(function, ty)? => Ok(Form::Affine(function)),
            _ => Err(Obstacle::Irregular),
        }
    }

    fn compare(&self, difference: Affine, thresholds: &[i128]) -> Result<Form, Obstacle> {
        thresholds
            .iter()
            .try_for_each(|&threshold| self.stays(difference, threshold))
            .map(|()| Form::Constant)
    }

    fn binary(&self, op: Op, ty: IntType, left: Affine, right: Affine) -> Result<Form, Obstacle> {
        let result = |op| combined(op, left, right).ok_or(Obstacle::Irregular);
        let overflows = |op| self.fits(result(op)?, ty).map(|_| Form::Constant);
        match op {
            Op::Add | Op::Sub | Op::Mul => self.unless_wrapping(combined(op, left, right), ty),
            Op::AddOverflows => overflows(Op::Add),
            Op::SubOverflows => overflows(Op::Sub),
            Op::MulOverflows => overflows(Op::Mul),
            Op::Eq | Op::Ne => self.compare(result(Op::Sub)?, &[0, 1]),
            Op::Lt => self.compare(result(Op::Sub)?, &[0]),
            Op::Le => self.compare(result(Op::Sub)?, &[1]),
            Op::Div | Op::Rem if let Some(divisor @ 1..) = right.as_constant() => {
                let [first, last] = [self.low, self.high].map(|input| left.at(input) / divisor);
                if (last - first).abs() > MAX_QUOTIENTS {
                    return Err(Obstacle::Irregular);
                }
                // Division truncates, so the quotient 0 has dividends of both signs.
                self.stays(
                    left,
                    first * divisor - if first <= 0 { divisor - 1 } else { 0 },
                )?;
                self.stays(left, first * divisor + if first >= 0 { divisor } else { 1 })?;
                let (scale, shift) = left.parts();
                self.unless_wrapping(
                    Affine::new(
                        if op == Op::Div { 0 } else { scale },
                        shift - first * divisor,
                    ),
                    ty,
                )
            }
            _ => Err(Obstacle::Irregular),
        }
    }
}

fn combined(op: Op, left: Affine, right: Affine) -> Option<Affine> {
    let ((left_scale, left_shift), (right_scale, right_shift)) = (left.parts(), right.parts());
    match op {
        Op::Add => Affine::new(left_scale + right_scale, left_shift + right_shift),
        Op::Sub => Affine::new(left_scale - right_scale, left_shift - right_shift),
        _ if left_scale != 0 && right_scale != 0 => None,
        _ => Affine::new(
            left_scale * right_shift + right_scale * left_shift,
            left_shift.checked_mul(right_shift)?,
        ),
    }
}
