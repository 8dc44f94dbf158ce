//! Proves checks by interval analysis, so that the values in them can be sliced away.
//!
//! `sleep` requires a duration that is not negative. Without a proof of that, a random duration
//! would make the generator's state and the clock part of every state of a search.
//!
//! The analysis works on demand, backward from the checks. It follows control flow for variables,
//! and keeps one interval for each field, global and parameter.

mod interval;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use foldhash::{HashMap, HashSet};
use interval::Interval;
use scoopc_ir::*;
use std::collections::VecDeque;

/// How often an interval may grow before it is widened.
const WIDENING_DELAY: u32 = 8;

/// Beyond so many evaluations, the checks stay as they are.
const MAX_STEPS: usize = 2_000_000;

/// Makes the checks that cannot fail trivial. Returns the procedures that have changed.
pub fn discharge_checks(program: &mut Program) -> EntitySet<ProcId> {
    let mut changed = EntitySet::new();
    let sleeps = |(_, action): (Site, &Action)| matches!(action, Action::Sleep(_));
    if program.actions().any(sleeps) {
        for site in Solver::new(program).proved_checks() {
            let edge = &mut program.procs[site.proc].locations[site.loc].edges[0];
            if let Action::Check(condition, _) = &mut edge.action {
                *condition = Expr::bool(true);
                changed.insert(site.proc);
            }
        }
    }
    changed
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unknown {
    /// A variable on entry to a site.
    Variable(Site, Var),
    Field(FieldId),
    Global(GlobalId),
}

#[derive(Default)]
struct Estimate {
    /// None while no value is known to arrive.
    interval: Option<Interval>,
    growths: u32,
    readers: Vec<Unknown>,
}

/// The locations that lead to one, each with its edge, or None if an exception leaves it.
type Arrivals<'p> = SecondaryMap<Loc, Vec<(Loc, Option<&'p Action>)>>;

struct Solver<'p> {
    program: &'p Program,
    arrivals: PrimaryMap<ProcId, Arrivals<'p>>,
    calls: SecondaryMap<ProcId, Vec<(Site, &'p [Expr])>>,
    stores: HashMap<Unknown, Vec<(Site, &'p Expr)>>,
    estimates: HashMap<Unknown, Estimate>,
    dependences: HashSet<(Unknown, Unknown)>,
    pending: VecDeque<Unknown>,
    /// The unknown that is being evaluated.
    reader: Option<Unknown>,
}

fn cell(place: &Place) -> Option<Unknown> {
    match *place {
        Place::Field(_, field) => Some(Unknown::Field(field)),
        Place::Global(global) => Some(Unknown::Global(global)),
        Place::Element(..) | Place::Length(_) => None,
    }
}

fn arrivals(proc: &Proc) -> Arrivals<'_> {
    let mut arrivals = Arrivals::new();
    for (loc, location) in &proc.locations {
        for edge in location.edges.iter().filter(|it| it.action.continues()) {
            arrivals[edge.target].push((loc, Some(&edge.action)));
        }
        if let Some(handler) = location.handler {
            arrivals[handler.target].push((loc, None));
        }
    }
    arrivals
}

fn join(intervals: impl IntoIterator<Item = Option<Interval>>) -> Option<Interval> {
    intervals.into_iter().flatten().reduce(Interval::join)
}

impl<'p> Solver<'p> {
    fn new(program: &'p Program) -> Solver<'p> {
        let mut calls = SecondaryMap::<ProcId, Vec<_>>::new();
        let mut stores = HashMap::<Unknown, Vec<_>>::default();
        for (site, action) in program.actions() {
            match action {
                Action::Call { callee, args, .. } => {
                    for target in program.callees(*callee) {
                        calls[target].push((site, &args[..]));
                    }
                }
                Action::Store(place, value) if let Some(cell) = cell(place) => {
                    stores.entry(cell).or_default().push((site, value));
                }
                _ => {}
            }
        }
        Solver {
            program,
            arrivals: program.procs.values().map(arrivals).collect(),
            calls,
            stores,
            estimates: HashMap::default(),
            dependences: HashSet::default(),
            pending: VecDeque::new(),
            reader: None,
        }
    }

    fn proved_checks(mut self) -> Vec<Site> {
        let mut checks = Vec::new();
        for (site, action) in self.program.actions() {
            if let Action::Check(condition, _) = action
                && condition.constant().is_none()
            {
                self.evaluate(site, condition);
                checks.push((site, condition));
            }
        }
        for _ in 0..MAX_STEPS {
            let Some(unknown) = self.pending.pop_front() else {
                self.reader = None;
                checks.retain(|&(site, it)| self.evaluate(site, it) == Some(Interval::TRUE));
                return checks.into_iter().map(|(site, _)| site).collect();
            };
            self.update(unknown);
        }
        Vec::new()
    }

    fn type_of(&self, unknown: Unknown) -> Type {
        match unknown {
            Unknown::Variable(site, var) => self.program.procs[site.proc].vars[var].ty,
            Unknown::Field(field) => self.program.fields[field].ty,
            Unknown::Global(global) => self.program.globals[global].ty,
        }
    }

    fn read(&mut self, unknown: Unknown) -> Option<Interval> {
        if matches!(self.type_of(unknown), Type::Ref | Type::Text | Type::Addr) {
            return Some(Interval::Anything);
        }
        let estimate = self.estimates.entry(unknown).or_insert_with(|| {
            self.pending.push_front(unknown);
            Estimate::default()
        });
        if let Some(reader) = self.reader
            && self.dependences.insert((unknown, reader))
        {
            estimate.readers.push(reader);
        }
        estimate.interval
    }

    fn update(&mut self, unknown: Unknown) {
        self.reader = Some(unknown);
        let ty = self.type_of(unknown);
        let zero = Some(Interval::of_value(ty, &Value::zero(ty)));
        // Every cycle passes through a merge, so only merges are widened.
        let (found, is_merge) = match unknown {
            Unknown::Variable(site, var) => self.variable(site, var, zero),
            Unknown::Field(_) | Unknown::Global(_) => {
                let stores = self.stores.get(&unknown).cloned().unwrap_or_default();
                let stored = stores.into_iter().map(|(at, it)| self.evaluate(at, it));
                (join(stored.chain([zero])), true)
            }
        };
        let estimate = self.estimates.entry(unknown).or_default();
        let grown = join([estimate.interval, found]);
        if grown != estimate.interval {
            estimate.growths += 1;
            estimate.interval = match (estimate.interval, grown) {
                (Some(old), Some(new)) if is_merge && estimate.growths > WIDENING_DELAY => {
                    Some(old.widen(new, ty))
                }
                _ => grown,
            };
            self.pending.extend(&estimate.readers);
        }
    }

    fn variable(
        &mut self,
        site: Site,
        var: Var,
        zero: Option<Interval>,
    ) -> (Option<Interval>, bool) {
        let proc = &self.program.procs[site.proc];
        let mut found = Vec::new();
        if site.loc == proc.entry && var.index() < proc.arity {
            for (call, args) in self.calls[site.proc].clone() {
                found.push(self.evaluate(call, &args[var.index()]));
            }
        } else if site.loc == proc.entry {
            found.push(zero);
        }
        for (loc, action) in self.arrivals[site.proc][site.loc].clone() {
            let before = Site::new(site.proc, loc);
            found.push(match action {
                Some(action) if action.defined() == Some(var) => self.assigned(before, action, var),
                Some(Action::Assume(condition) | Action::Check(condition, _)) => self
                    .read(Unknown::Variable(before, var))
                    .and_then(|known| self.refine(before, (var, known), condition, true)),
                _ => self.read(Unknown::Variable(before, var)),
            });
        }
        let is_merge = found.len() > 1 || site.loc == proc.entry || site.loc == proc.exit;
        (join(found), is_merge)
    }

    fn assigned(&mut self, site: Site, action: &Action, var: Var) -> Option<Interval> {
        let program = self.program;
        let whole = Interval::of_type(program.procs[site.proc].vars[var].ty);
        match action {
            Action::Assign(_, value) => self.evaluate(site, value),
            Action::Load(_, place) => cell(place).map_or(Some(whole), |cell| self.read(cell)),
            &Action::Havoc(_, input) => match (&program.inputs[input].range, whole) {
                (Some(range), Interval::Integers(..))
                    if *range.start() >= 0 && *range.end() >= 0 =>
                {
                    whole.within((*range.start()).into(), (*range.end()).into())
                }
                _ => Some(whole),
            },
            &Action::Call { callee, .. } => join(program.callees(callee).map(|id| {
                let target = &program.procs[id];
                target.result.map_or(Some(whole), |result| {
                    self.read(Unknown::Variable(Site::new(id, target.exit), result))
                })
            })),
            _ => Some(whole),
        }
    }

    /// What is left of a variable's interval where a condition is `truth`.
    fn refine(
        &mut self,
        site: Site,
        (var, known): (Var, Interval),
        condition: &Expr,
        truth: bool,
    ) -> Option<Interval> {
        let Expr::Apply(op, ty, operands) = condition else {
            return Some(known);
        };
        match (op, ty, &operands[..]) {
            (Op::Not, Type::Bool, [inner]) => self.refine(site, (var, known), inner, !truth),
            (Op::And | Op::Or, Type::Bool, [one, other]) if truth == (*op == Op::And) => {
                let known = self.refine(site, (var, known), one, truth)?;
                self.refine(site, (var, known), other, truth)
            }
            (Op::Lt | Op::Le, Type::Int(_), [left, right]) => {
                let (less, more) = if truth { (left, right) } else { (right, left) };
                let gap = i128::from((*op == Op::Lt) == truth);
                let bound = match (less, more) {
                    (&Expr::Var(own), bound) | (bound, &Expr::Var(own)) if own == var => bound,
                    _ => return Some(known),
                };
                match self.evaluate(site, bound)? {
                    Interval::Integers(_, high) if *less == Expr::Var(var) => {
                        known.within(i128::MIN, high - gap)
                    }
                    Interval::Integers(low, _) => known.within(low + gap, i128::MAX),
                    _ => Some(known),
                }
            }
            _ => Some(known),
        }
    }

    fn evaluate(&mut self, site: Site, expr: &Expr) -> Option<Interval> {
        match expr {
            Expr::Const(ty, value) => Some(Interval::of_value(*ty, value)),
            Expr::Var(var) => self.read(Unknown::Variable(site, *var)),
            Expr::Apply(op, ty, operands) => {
                // All are read, also after one without a value, so that each becomes known.
                let each = Vec::from_iter(operands.iter().map(|it| self.evaluate(site, it)));
                let each: Vec<Interval> = each.into_iter().collect::<Option<_>>()?;
                let whole = || Interval::of_type(expr.ty(&self.program.procs[site.proc]));
                Some(Interval::apply(*op, *ty, &each).unwrap_or_else(whole))
            }
        }
    }
}
