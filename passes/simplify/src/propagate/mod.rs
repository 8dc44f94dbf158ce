//! Propagates constants, copies, the classes of objects and the contents of fields through a
//! procedure, following only the branches that can be taken.

mod contents;
mod facts;
mod fold;

pub use facts::Known;

use crate::{flow::bypass, observed::Observed};
use cranelift_entity::{EntityRef, SecondaryMap};
use facts::Facts;
use fold::fold;
use scoopc_analysis::dataflow::{self, Problem, Solution};
use scoopc_ir::*;

/// A procedure keeps at most so many facts in all, but a few at each location in any case.
const MAX_FACTS: usize = 2_000_000;
const MIN_FACTS_PER_LOCATION: usize = 16;

/// Rewrites the procedure with what is known, and returns what is known of its result.
pub fn propagate(
    proc: &mut Proc,
    program: &Program,
    results: &SecondaryMap<ProcId, Known>,
    observed: &Observed,
) -> Known {
    let analysis = Analysis {
        proc,
        program,
        results,
        liveness: Liveness::of(proc),
        most_facts: (MAX_FACTS / proc.locations.len()).max(MIN_FACTS_PER_LOCATION),
    };
    let facts_at = analysis.solve();
    let is_droppable = |id: CheckId| {
        let check = &program.checks[id];
        (check.kind == Kind::VoidCall
            || matches!(program.dialect, Dialect::Threads { .. })
            || !program.is_users(check.span))
            && !observed.checks.contains(id)
    };
    for (loc, facts) in facts_at.iter() {
        let Some(facts) = facts.as_ref().filter(|_| loc != proc.exit) else {
            continue;
        };
        let mut location = std::mem::take(&mut proc.locations[loc]);
        let action = &mut location.edges[0].action;
        if let Action::Call { callee, args, .. } = action {
            *callee = resolve(*callee, args, facts, program);
        }
        if let Action::Load(var, place) = action
            && let Some(value) = facts.stored_at(place)
        {
            *action = Action::Assign(*var, value);
        }
        for operand in action.operands_mut() {
            *operand = fold(operand, facts, proc);
        }
        match action {
            Action::Assume(guard) => match guard.truth() {
                Some(taken) => bypass(&mut location, usize::from(!taken)),
                None => location.edges[1].action = Action::Assume(guard.clone().negated()),
            },
            Action::Check(holds, check) if holds.truth() == Some(true) && is_droppable(*check) => {
                *action = Action::Skip;
            }
            Action::Assign(var, Expr::Var(source)) if var == source => *action = Action::Skip,
            _ => {}
        }
        proc.locations[loc] = location;
    }
    let at_exit = facts_at[proc.exit].as_ref().zip(proc.result);
    at_exit.map_or(Known::Nothing, |(facts, var)| facts.known(&Expr::Var(var)))
}

/// The procedure that a call runs, where the class of its target is known.
fn resolve(callee: Callee, args: &[Expr], facts: &Facts, program: &Program) -> Callee {
    if let Callee::Method(method) = callee
        && let Known::Object(Some(class)) = facts.known(&args[0])
        && let Some(proc) = program.methods[method].target(class)
    {
        return Callee::Direct(proc);
    }
    callee
}

struct Analysis<'a> {
    proc: &'a Proc,
    program: &'a Program,
    results: &'a SecondaryMap<ProcId, Known>,
    liveness: Liveness,
    most_facts: usize,
}

impl Problem for Analysis<'_> {
    type Fact = Facts;

    /// Only live variables have facts, which keeps the sets small.
    fn transfer(&self, loc: Loc, before: Facts, reach: &mut impl FnMut(Loc, Facts)) {
        self.step(loc, before, |next, mut after| {
            after.retain(|var| self.liveness.is_live(next, var), self.most_facts);
            reach(next, after);
        });
    }

    fn join(&self, known: &mut Facts, new: &Facts, _: bool) -> bool {
        known.merge(new)
    }
}

impl Analysis<'_> {
    fn solve(&self) -> Solution<Facts> {
        let proc = self.proc;
        let mut start = Facts::default();
        for &var in self.liveness.live_at(proc.entry) {
            if var.index() >= proc.arity {
                let ty = proc.vars[var].ty;
                start.assign(var, Known::Constant(ty, Value::zero(ty)), None);
            }
        }
        dataflow::solve(proc, self, start)
    }

    /// Calls `reach` for each location that can come next, with the facts there.
    fn step(&self, loc: Loc, mut facts: Facts, mut reach: impl FnMut(Loc, Facts)) {
        let Location { edges, handler, .. } = &self.proc.locations[loc];
        let Some(Edge { action, target, .. }) = edges.first() else {
            return;
        };
        // Other code runs meanwhile, in this region too, and even if the action then raises.
        if matches!(
            action,
            Action::Call { .. } | Action::Reserve(_) | Action::Wait(..)
        ) {
            facts.contents.forget_all();
        }
        if let Some(handler) = handler.filter(|_| action.may_raise()) {
            reach(handler.target, facts.clone());
        }
        if let Action::Assume(guard) = action {
            let fixed = fold(guard, &facts, self.proc).truth();
            for (edge, taken) in edges.iter().zip([true, false]) {
                if fixed != Some(!taken) {
                    let mut facts = facts.clone();
                    facts.assume(guard, taken);
                    reach(edge.target, facts);
                }
            }
        } else if action.continues() {
            self.apply(action, &mut facts);
            reach(*target, facts);
        }
    }

    fn load(&self, var: Var, place: &Place, facts: &mut Facts) {
        if let Some(value) = facts.stored_at(place) {
            return self.apply(&Action::Assign(var, value), facts);
        }
        facts.assign(var, Known::Nothing, None);
        if let Place::Field(Expr::Var(object), field) = place
            && *object != var
        {
            facts
                .contents
                .record(facts.original(*object), *field, Expr::Var(var));
        }
    }

    fn apply(&self, action: &Action, facts: &mut Facts) {
        let (value, source) = match action {
            Action::Check(_, check)
                if self
                    .program
                    .conventions
                    .goes_on_after(self.program.checks[*check].kind) =>
            {
                return;
            }
            Action::Check(condition, _) => return facts.assume(condition, true),
            Action::Assign(_, copied @ Expr::Var(source)) => (facts.known(copied), Some(*source)),
            Action::Assign(_, value) => (facts.known(&fold(value, facts, self.proc)), None),
            Action::Load(var, place) => return self.load(*var, place, facts),
            Action::Store(Place::Field(object, field), value) => {
                facts.contents.forget_field(*field);
                if let Expr::Var(object) = object {
                    let object = facts.original(*object);
                    let value = fold(value, facts, self.proc);
                    facts.contents.record(object, *field, value);
                }
                return;
            }
            Action::Allocate { class, .. } => (Known::Object(Some(*class)), None),
            Action::Call { callee, args, .. } => {
                match resolve(*callee, args, facts, self.program) {
                    Callee::Direct(callee) => (self.results[callee].clone(), None),
                    Callee::Method(_) => (Known::Nothing, None),
                }
            }
            _ => (Known::Nothing, None),
        };
        if let Some(var) = action.defined() {
            facts.assign(var, value, source);
        }
    }
}
