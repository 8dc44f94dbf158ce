//! Integer terms and their comparisons, in a linear normal form.

use super::{BitOp, Bounds, Node, Operator, Sort, Symbol, Term, Terms};
use num_integer::Integer;

/// Sums hold no larger numbers, so that they can be negated and stepped without overflow.
const MAX_MAGNITUDE: u128 = 1 << 120;
/// A comparison moves into the arms of a choice up to this size.
const MAX_LIFTED: u32 = 40;

/// A sum of multiples of distinct, sorted terms, and a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub summands: Vec<(Term, i128)>,
    pub constant: i128,
}

impl Linear {
    pub fn coefficient(&self, term: Term) -> i128 {
        let found = self.summands.iter().find(|&&(summand, _)| summand == term);
        found.map_or(0, |&(_, factor)| factor)
    }

    fn plus(mut self, other: &Linear, factor: i128) -> Option<Linear> {
        let add = |a: i128, b: i128| {
            let sum = a.checked_add(b.checked_mul(factor)?)?;
            (sum.unsigned_abs() <= MAX_MAGNITUDE).then_some(sum)
        };
        self.constant = add(self.constant, other.constant)?;
        for &(term, count) in &other.summands {
            match self
                .summands
                .binary_search_by_key(&term, |&(summand, _)| summand)
            {
                Ok(index) => self.summands[index].1 = add(self.summands[index].1, count)?,
                Err(index) => self.summands.insert(index, (term, add(0, count)?)),
            }
        }
        self.summands.retain(|&(_, factor)| factor != 0);
        Some(self)
    }
}

impl Terms {
    pub fn linear(&self, term: Term) -> Linear {
        let (summands, constant) = match self.node(term) {
            Node::Int(number) => (Vec::new(), number),
            Node::Sum(summands, constant) => (summands.to_vec(), constant),
            _ => (vec![(term, 1)], 0),
        };
        Linear { summands, constant }
    }

    fn of_linear(&self, Linear { summands, constant }: Linear) -> Term {
        match (&summands[..], constant) {
            ([], _) => self.int(constant),
            (&[(term, 1)], 0) => term,
            _ => self.intern(Node::Sum(summands.into(), constant)),
        }
    }

    /// The constant plus each term times its coefficient.
    pub fn sum(&self, summands: impl IntoIterator<Item = (Term, i128)>, constant: i128) -> Term {
        let (mut total, mut too_large) = (Linear::default(), Vec::new());
        for (term, factor) in summands.into_iter().chain([(self.int(constant), 1)]) {
            match total.clone().plus(&self.linear(term), factor) {
                Some(sum) => total = sum,
                None => too_large.push(self.raw(Operator::Mul, &[self.int(factor), term])),
            }
        }
        let add = |sum, product| self.raw(Operator::Add, &[sum, product]);
        too_large.into_iter().fold(self.of_linear(total), add)
    }

    pub fn add(&self, a: Term, b: Term) -> Term {
        self.sum([(a, 1), (b, 1)], 0)
    }

    pub fn sub(&self, a: Term, b: Term) -> Term {
        self.sum([(a, 1), (b, -1)], 0)
    }

    pub fn offset(&self, term: Term, constant: i128) -> Term {
        self.sum([(term, 1)], constant)
    }

    pub fn scale(&self, term: Term, factor: i128) -> Term {
        self.sum([(term, factor)], 0)
    }

    pub fn mul(&self, a: Term, b: Term) -> Term {
        match (self.as_int(a), self.as_int(b)) {
            (Some(factor), _) => self.scale(b, factor),
            (_, Some(factor)) => self.scale(a, factor),
            _ => self.raw(Operator::Mul, &[a.min(b), a.max(b)]),
        }
    }

    /// Euclidean.
    pub fn div(&self, a: Term, b: Term) -> Term {
        if let Some(divisor @ 1..) = self.as_int(b) {
            let Linear { summands, constant } = self.linear(a);
            if summands.iter().all(|&(_, factor)| factor % divisor == 0) {
                let parts = summands.into_iter().map(|(term, n)| (term, n / divisor));
                return self.sum(parts, constant.div_euclid(divisor));
            }
        }
        self.or_its_value(self.raw(Operator::Div, &[a, b]))
    }

    /// Euclidean, so never negative.
    pub fn modulo(&self, mut a: Term, b: Term) -> Term {
        if let Some(divisor @ 1..) = self.as_int(b) {
            let Linear { summands, constant } = self.linear(a);
            let parts = summands.into_iter().map(|(term, n)| (term, n % divisor));
            a = self.sum(parts, constant.rem_euclid(divisor));
            if self.bounds(a).is_within(0, divisor - 1) {
                return a;
            }
        }
        self.raw(Operator::Mod, &[a, b])
    }

    fn or_its_value(&self, term: Term) -> Term {
        let bounds = self.bounds(term);
        let value = bounds.low.filter(|_| bounds.low == bounds.high);
        value.map_or(term, |value| self.int(value))
    }

    /// See [`Operator::Bits`]. The width is at most 64.
    pub fn bits(&self, op: BitOp, width: u8, a: Term, b: Term) -> Term {
        let modulus = self.int(1 << width);
        let (mask, other) = match (self.as_int(a), self.as_int(b)) {
            (Some(mask), _) => (mask, b),
            (_, Some(mask)) => (mask, a),
            _ => return self.raw(Operator::Bits(op, width), &[a.min(b), a.max(b)]),
        };
        let mask = mask.rem_euclid(1 << width);
        // Each run of ones in a constant cuts a field out of the other operand.
        let (mut fields, mut rest) = (Vec::new(), mask);
        while rest != 0 {
            let start = rest.trailing_zeros();
            let length = (rest >> start).trailing_ones();
            let shifted = self.div(other, self.int(1 << start));
            fields.push((self.modulo(shifted, self.int(1 << length)), 1 << start));
            rest &= !0 << (start + length);
        }
        let (both, other) = (self.sum(fields, 0), self.modulo(other, modulus));
        match op {
            BitOp::And => both,
            BitOp::Or => self.sum([(other, 1), (both, -1)], mask),
            BitOp::Xor => self.sum([(other, 1), (both, -2)], mask),
        }
    }

    pub fn le(&self, a: Term, b: Term) -> Term {
        self.compare(Operator::AtMost, self.sub(a, b))
    }

    pub fn lt(&self, a: Term, b: Term) -> Term {
        self.not(self.le(b, a))
    }

    /// On any sort.
    pub fn eq(&self, a: Term, b: Term) -> Term {
        match self.sort(a) {
            Sort::Int => self.compare(Operator::Equals, self.sub(a, b)),
            _ => self.same(a, b),
        }
    }

    pub fn ne(&self, a: Term, b: Term) -> Term {
        self.not(self.eq(a, b))
    }

    pub fn within(&self, term: Term, low: i128, high: i128) -> Term {
        self.and([self.le(self.int(low), term), self.le(term, self.int(high))])
    }

    pub fn is_within(&self, term: Term, bounds: Bounds) -> Term {
        let low = bounds.low.map(|low| self.le(self.int(low), term));
        let high = bounds.high.map(|high| self.le(term, self.int(high)));
        self.and(low.into_iter().chain(high))
    }

    /// Compares with zero. The first coefficient of an atom is positive, and all are coprime.
    fn compare(&self, relation: Operator, difference: Term) -> Term {
        let bounds = self.bounds(difference);
        let is_equation = relation == Operator::Equals;
        if bounds.is_at_least(1) || is_equation && bounds.is_at_most(-1) {
            return Term::FALSE;
        }
        if bounds.is_at_most(0) && (!is_equation || bounds.is_at_least(0)) {
            return Term::TRUE;
        }
        let Linear { summands, constant } = self.linear(difference);
        if let Some(lifted) = self.lift_choice(relation, difference, &summands) {
            return lifted;
        }
        let divisor = summands
            .iter()
            .fold(0, |all: i128, (_, factor)| all.gcd(factor));
        let sign = summands[0].1.signum();
        let summands = summands.iter().map(|&(t, n)| (t, n / divisor * sign));
        let (left, limit) = (self.sum(summands, 0), (-constant).div_euclid(divisor));
        match (is_equation, sign) {
            (true, _) if constant % divisor != 0 => Term::FALSE,
            (true, _) => self.raw(relation, &[left, self.int(limit * sign)]),
            (false, 1) => self.at_most(left, limit),
            (false, _) => self.not(self.at_most(left, -limit - 1)),
        }
    }

    /// At the edge of its bounds, an inequation is an equation.
    fn at_most(&self, left: Term, limit: i128) -> Term {
        let equals = |value| self.raw(Operator::Equals, &[left, self.int(value)]);
        match self.bounds(left) {
            bounds if bounds.low == Some(limit) => equals(limit),
            bounds if bounds.high == Some(limit + 1) => self.not(equals(limit + 1)),
            _ => self.raw(Operator::AtMost, &[left, self.int(limit)]),
        }
    }

    /// Turns a test of C's `c ? 1 : 0` back into `c`.
    fn lift_choice(&self, relation: Operator, whole: Term, parts: &[(Term, i128)]) -> Option<Term> {
        let &[(choice, factor)] = parts else {
            return None;
        };
        let arms = self.operands(choice, Operator::If)?;
        let is_small = |&arm: &Term| self.size(arm) <= MAX_LIFTED;
        let is_known = |&arm: &Term| self.as_int(arm).is_some();
        if !arms[1..].iter().any(is_known) || !arms[1..].iter().all(is_small) {
            return None;
        }
        let [then, otherwise] = [arms[1], arms[2]].map(|arm| {
            let chosen = self.sum([(whole, 1), (choice, -factor), (arm, factor)], 0);
            self.compare(relation, chosen)
        });
        Some(self.ite(arms[0], then, otherwise))
    }

    /// By how much the new value of a counter exceeds its old one, where it does not wrap.
    pub fn stride(&self, counter: Symbol, value: Term) -> Option<i128> {
        let parts = self.linear(value);
        let step = match parts.summands[..] {
            [(only, 1)] if only == self.var(counter) => 0,
            [(only, 1)] => {
                let arms = self.operands(only, Operator::If)?;
                let steps = arms[1..]
                    .iter()
                    .filter_map(|&arm| self.stride(counter, arm));
                steps.min_by_key(|step| step.abs())?
            }
            _ => return None,
        };
        step.checked_add(parts.constant)
    }

    /// For a comparison of integers: its operator, and the term that it compares with zero.
    pub fn as_comparison(&self, atom: Term) -> Option<(Operator, Term)> {
        match self.node(atom) {
            Node::Apply(relation @ (Operator::AtMost | Operator::Equals), sides) => {
                Some((relation, self.sub(sides[0], sides[1])))
            }
            _ => None,
        }
    }
}
