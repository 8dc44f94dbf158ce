//! The ranges of integer variables, and of the offsets of addresses.
//!
//! A procedure's parameters have the ranges of all its arguments. Memory may hold anything, and no
//! check is taken to hold, since a run may go on after one that is not asked for.

use super::Analysis;
use cranelift_entity::SecondaryMap;
use scoopc_analysis::dataflow::{self, Problem, Solution};
use scoopc_ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ALL: Interval = Interval {
        low: i128::MIN,
        high: i128::MAX,
    };

    pub fn point(value: i128) -> Interval {
        Interval::between(value, value)
    }

    fn between(low: i128, high: i128) -> Interval {
        Interval { low, high }
    }

    fn of_type(ty: Type) -> Interval {
        Interval::between(*ty.bounds().start(), *ty.bounds().end())
    }

    /// From whether a condition is surely true, and whether it is surely false.
    fn truth(holds: bool, fails: bool) -> Interval {
        Interval::between(holds.into(), (!fails).into())
    }

    pub fn is_within(self, outer: Interval) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    fn hull(self, other: Interval) -> Interval {
        Interval::between(self.low.min(other.low), self.high.max(other.high))
    }

    /// For an operator that is monotone in each operand while the other is fixed.
    fn corners(self, other: Interval, apply: fn(i128, i128) -> Option<i128>) -> Option<Interval> {
        let corner = |a, b| apply(a, b).map(Interval::point);
        let low = corner(self.low, other.low)?.hull(corner(self.low, other.high)?);
        let high = corner(self.high, other.low)?.hull(corner(self.high, other.high)?);
        Some(low.hull(high))
    }
}

/// The exact results, before they wrap.
fn arithmetic(op: Op, a: Interval, b: Interval) -> Option<Interval> {
    match op {
        Op::Add | Op::AddOverflows | Op::Offset => a.corners(b, i128::checked_add),
        Op::Sub | Op::SubOverflows => a.corners(b, i128::checked_sub),
        Op::Mul | Op::MulOverflows => a.corners(b, i128::checked_mul),
        Op::Div if b.low > 0 => a.corners(b, i128::checked_div),
        Op::Rem if b.low > 0 => Some(Interval::between(
            a.low.clamp(1 - b.high, 0),
            a.high.clamp(0, b.high - 1),
        )),
        Op::And => {
            let masks = [a, b].into_iter().filter(|mask| mask.low >= 0);
            Some(Interval::between(0, masks.map(|mask| mask.high).min()?))
        }
        Op::Shr if b.is_within(Interval::between(0, 63)) => a.corners(b, |a, b| Some(a >> b)),
        _ => None,
    }
}

/// A variable without a range may hold anything. An address with one is in a block.
#[derive(Clone, Default)]
struct Ranges(PersistentMap<Var, Interval>);

impl Ranges {
    fn of(&self, expr: &Expr, proc: &Proc) -> Option<Interval> {
        let ty = expr.ty(proc);
        let is_number = matches!(ty, Type::Bool | Type::Int(_));
        let exact = match (expr, ty) {
            (Expr::Var(var), _) => self.0.get(*var).copied(),
            (Expr::Const(_, value), Type::Int(int)) if value.object().is_none() => {
                Some(Interval::point(int.widen(value.bits())))
            }
            (Expr::Const(_, value), _) => (ty == Type::Bool
                || ty == Type::Addr && value.object().is_some())
            .then(|| Interval::point(value.bits().into())),
            (Expr::Apply(op, first, operands), _) => self.apply(*op, *first, operands, proc),
        };
        let whole = Interval::of_type(ty);
        let exact = exact.filter(|range| range.is_within(whole));
        exact.or(is_number.then_some(whole))
    }

    fn apply(&self, op: Op, ty: Type, operands: &[Expr], proc: &Proc) -> Option<Interval> {
        if !matches!((op, ty), (Op::Offset, _) | (_, Type::Bool | Type::Int(_))) {
            return None;
        }
        let operand = |index: usize| self.of(operands.get(index)?, proc);
        let (a, b) = (operand(0)?, operand(1));
        let is_apart = |b: Interval| a.high < b.low || b.high < a.low;
        let is_equal = |b: Interval| a == b && a.low == a.high;
        match (op, ty) {
            (Op::If, _) => Some(b?.hull(operand(2)?)),
            (Op::To(Type::Int(_)), _) => Some(a),
            (Op::Not, Type::Bool) => Some(Interval::between(1 - a.high, 1 - a.low)),
            (Op::And, Type::Bool) => a.corners(b?, |a, b| Some(a & b)),
            (Op::Or, Type::Bool) => a.corners(b?, |a, b| Some(a | b)),
            (Op::Eq, _) => Some(Interval::truth(is_equal(b?), is_apart(b?))),
            (Op::Ne, _) => Some(Interval::truth(is_apart(b?), is_equal(b?))),
            (Op::Lt, _) => Some(Interval::truth(a.high < b?.low, a.low >= b?.high)),
            (Op::Le, _) => Some(Interval::truth(a.high <= b?.low, a.low > b?.high)),
            (Op::AddOverflows | Op::SubOverflows | Op::MulOverflows, _) => {
                let fits = arithmetic(op, a, b?)?.is_within(Interval::of_type(ty));
                Some(Interval::truth(false, fits))
            }
            _ => arithmetic(op, a, b?),
        }
    }

    fn set(&mut self, var: Var, range: Option<Interval>, proc: &Proc) {
        match range.filter(|&range| range != Interval::of_type(proc.vars[var].ty)) {
            Some(range) => self.0.insert(var, range),
            None => self.0.remove(var),
        }
    }

    /// Learns that an integer is within bounds. None if it cannot be.
    fn restrict(&mut self, expr: &Expr, bounds: Interval, proc: &Proc) -> Option<()> {
        let known = self.of(expr, proc)?;
        let both = Interval::between(known.low.max(bounds.low), known.high.min(bounds.high));
        match expr {
            _ if both.low > both.high => return None,
            Expr::Var(var) => self.set(*var, Some(both), proc),
            Expr::Apply(Op::To(to), Type::Int(_), inner)
                if self.of(&inner[0], proc)?.is_within(Interval::of_type(*to)) =>
            {
                self.restrict(&inner[0], both, proc)?
            }
            _ => {}
        }
        Some(())
    }

    /// None if the condition cannot have this truth.
    fn assume(&mut self, condition: &Expr, truth: bool, proc: &Proc) -> Option<()> {
        self.restrict(condition, Interval::point(truth.into()), proc)?;
        let Expr::Apply(op, ty, operands) = condition else {
            return Some(());
        };
        let (less, more, gap) = match (op, ty, truth, &operands[..]) {
            (Op::Not, Type::Bool, _, [inner]) => return self.assume(inner, !truth, proc),
            (Op::And, Type::Bool, true, both) | (Op::Or, Type::Bool, false, both) => {
                return both
                    .iter()
                    .try_for_each(|part| self.assume(part, truth, proc));
            }
            (Op::Eq, Type::Int(_), true, [a, b]) | (Op::Ne, Type::Int(_), false, [a, b]) => {
                self.restrict(a, self.of(b, proc)?, proc)?;
                return self.restrict(b, self.of(a, proc)?, proc);
            }
            (Op::Lt, Type::Int(_), true, [a, b]) | (Op::Le, Type::Int(_), false, [b, a]) => {
                (a, b, 1)
            }
            (Op::Le, Type::Int(_), true, [a, b]) | (Op::Lt, Type::Int(_), false, [b, a]) => {
                (a, b, 0)
            }
            _ => return Some(()),
        };
        let (low, high) = (self.of(less, proc)?.low, self.of(more, proc)?.high);
        self.restrict(less, Interval::between(low, high - gap), proc)?;
        self.restrict(more, Interval::between(low + gap, high), proc)
    }
}

struct Transfer<'p>(&'p Proc);

impl Problem for Transfer<'_> {
    type Fact = Ranges;

    fn transfer(&self, loc: Loc, before: Ranges, reach: &mut impl FnMut(Loc, Ranges)) {
        let proc = self.0;
        for Edge { action, target, .. } in &proc.locations[loc].edges {
            let mut after = before.clone();
            let value = match action {
                Action::Assume(guard) if after.assume(guard, true, proc).is_none() => continue,
                Action::Assign(_, value) => before.of(value, proc),
                Action::Memory(MemoryAction::New { .. }) => Some(Interval::point(0)),
                _ => None,
            };
            if let Some(var) = action.defined() {
                after.set(var, value, proc);
            }
            if action.continues() {
                reach(*target, after);
            }
        }
    }

    fn join(&self, known: &mut Ranges, new: &Ranges, closes_cycle: bool) -> bool {
        known.0.intersect_with(&new.0, |var, &old, &new| {
            let whole = Interval::of_type(self.0.vars[var].ty);
            let widest = if closes_cycle { whole } else { new };
            Some(Interval::between(
                if new.low < old.low {
                    widest.low
                } else {
                    old.low
                },
                if new.high > old.high {
                    widest.high
                } else {
                    old.high
                },
            ))
        })
    }
}

pub struct Intervals {
    ranges: SecondaryMap<ProcId, Solution<Ranges>>,
    /// A number may lead from one block into another, so offsets say nothing.
    has_numeric_addresses: bool,
}

impl Intervals {
    pub fn of(program: &Program, analysis: &Analysis) -> Intervals {
        let _span = tracing::info_span!("intervals").entered();
        let graph = &analysis.threads.invocations;
        let mut ranges = SecondaryMap::<ProcId, Solution<Ranges>>::new();
        let mut starts = SecondaryMap::<ProcId, Option<Ranges>>::new();
        starts[program.entry] = Some(Ranges::default());
        for &id in graph.components().callees_first().iter().rev() {
            let start = match starts[id].take() {
                _ if analysis.threads.is_recursive(id) => Ranges::default(),
                Some(start) => start,
                None => continue,
            };
            let proc = &program.procs[id];
            ranges[id] = dataflow::solve(proc, &Transfer(proc), start);
            for call in graph.invocations_in(id) {
                let (Some(before), Some(callee)) =
                    (&ranges[id][call.site.loc], call.direct_callee())
                else {
                    continue;
                };
                let (mut start, inner) = (Ranges::default(), &program.procs[callee]);
                for (param, argument) in inner.params().zip(program.action(call.site).operands()) {
                    start.set(param, before.of(argument, proc), inner);
                }
                let known = starts[callee].get_or_insert_with(|| start.clone());
                Transfer(inner).join(known, &start, false);
            }
        }
        Intervals {
            ranges,
            has_numeric_addresses: analysis.has_numeric_addresses(program),
        }
    }

    pub fn is_reachable(&self, site: Site) -> bool {
        self.ranges[site.proc][site.loc].is_some()
    }

    fn range(&self, program: &Program, site: Site, expr: &Expr) -> Option<Interval> {
        let ranges = self.ranges[site.proc][site.loc].as_ref()?;
        ranges.of(expr, &program.procs[site.proc])
    }

    pub fn holds(&self, program: &Program, site: Site, condition: &Expr) -> bool {
        self.range(program, site, condition) == Some(Interval::point(1))
    }

    /// Only for an address that is surely in a block.
    pub fn offsets(&self, program: &Program, site: Site, address: &Expr) -> Option<Interval> {
        self.range(program, site, address)
            .filter(|_| !self.has_numeric_addresses)
    }
}
