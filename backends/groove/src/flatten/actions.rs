//! Flattens the action of one location.

use super::{Flattened, Flattener, dispatch};
use scoopc_ir::*;
use std::ops::RangeInclusive;

pub(super) const LAP: Action = Action::Sleep(Expr::Const(Type::I64, Value::Bits(0)));

const MAX_INPUT_VALUES: i64 = 256;

/// Can no verdict depend on the action?
pub(super) fn is_silent(action: &Action) -> bool {
    matches!(
        action,
        Action::Skip | Action::Output(_) | Action::Sleep(_) | Action::Havoc(None, _)
    )
}

/// The values of an input, if they are few enough to list.
pub(crate) fn input_values(input: &Input) -> Option<RangeInclusive<i32>> {
    let (low, high) = match (input.ty, &input.range) {
        (Type::Bool, _) => (0, 1),
        (Type::Int(int), Some(range)) => (int.widen(*range.start()), int.widen(*range.end())),
        (Type::Int(int), None) => (int.min(), int.max()),
        _ => return None,
    };
    let values = i32::try_from(low).ok()?..=i32::try_from(high).ok()?;
    (high - low < MAX_INPUT_VALUES.into()).then_some(values)
}

impl Flattener<'_> {
    pub(super) fn location(&mut self, loc: Loc, edge: &Edge) -> Flattened {
        let target = match &edge.action {
            Action::Raise => self.unwind(loc),
            Action::Halt(_) | Action::Unsupported(_) => loc,
            Action::Wait(..) => self.reach(edge.target),
            _ => self.jump(loc, edge.target),
        };
        let action = match &edge.action {
            Action::Assume(guard) => {
                let otherwise = self.jump(loc, self.source.locations[loc].edges[1].target);
                return self.branch(guard, target, otherwise);
            }
            Action::Assign(var, value) => return self.assign(*var, value, target),
            Action::Check(condition, check) => {
                self.admit_check(*check)?;
                let failure = self.dead_end(Action::Check(Expr::bool(false), *check));
                return self.branch(condition, target, failure);
            }
            Action::Memory(_) | Action::Thread(_) => return self.refuse("a program of threads"),
            Action::Unsupported(what) => return self.refuse(what),
            Action::Havoc(Some(_), input) => {
                let input = &self.program.inputs[*input];
                if input_values(input).is_none() {
                    let name = &input.description;
                    return self.refuse(format!(
                        "{name}, an input with more than {MAX_INPUT_VALUES} values"
                    ));
                }
                edge.action.clone()
            }
            &Action::Allocate {
                result,
                class,
                ref length,
                placement,
            } => return self.allocate(result, class, length.as_ref(), placement, target),
            Action::Call {
                kind: CallKind::Plant,
                ..
            } => return self.refuse("an agent on a separate target"),
            Action::Call { .. } => return self.call(loc, &edge.action, target),
            Action::Wait(_, check) => {
                self.admit_check(*check)?;
                if !self.leads_to_reserve(edge.target) {
                    return self
                        .refuse("a wait that does not lead straight back to its reservation");
                }
                self.with_atoms(&edge.action)?
            }
            Action::Load(..) | Action::Store(..) | Action::Reserve(_) | Action::Release => {
                self.with_atoms(&edge.action)?
            }
            Action::Halt(_) => Action::Halt(Expr::zero(Type::I32)),
            Action::Raise
            | Action::Skip
            | Action::Output(_)
            | Action::Sleep(_)
            | Action::Havoc(None, _) => Action::Skip,
        };
        self.emit(action, target);
        Ok(())
    }

    fn with_atoms(&mut self, action: &Action) -> Flattened<Action> {
        let mut action = action.clone();
        for operand in action.operands_mut() {
            *operand = self.atom(operand)?;
        }
        Ok(action)
    }

    fn admit_check(&self, check: CheckId) -> Flattened {
        match self.program.checks[check].kind {
            Kind::Contract | Kind::VoidCall | Kind::Exception => Ok(()),
            kind => self.refuse(format!("a check of the kind {kind}")),
        }
    }

    /// The rules let a client fall asleep only at its next reservation.
    fn leads_to_reserve(&self, start: Loc) -> bool {
        let edge_at = |loc: Loc| self.source.locations[loc].edges.first();
        std::iter::successors(edge_at(start), |edge| edge_at(edge.target))
            .take(self.source.locations.len())
            .find(|edge| !matches!(edge.action, Action::Skip | Action::Assign(..)))
            .is_some_and(|edge| matches!(edge.action, Action::Reserve(_)))
    }

    fn allocate(
        &mut self,
        result: Var,
        class: ClassId,
        length: Option<&Expr>,
        placement: Placement,
        mut target: Loc,
    ) -> Flattened {
        let Class { name, expanded, .. } = &self.program.classes[class];
        if *expanded {
            return self.refuse(format!("an object of the expanded class {name}"));
        }
        if let Some(length) = length {
            let store = Action::Store(Place::Length(Expr::Var(result)), self.atom(length)?);
            target = self.before(store, target);
        }
        // Processors that each create the next one are a loop too.
        if placement == Placement::Active {
            let next = self.new_location();
            self.emit(LAP, next);
        }
        let action = Action::Allocate {
            result,
            class,
            length: None,
            placement,
        };
        self.emit(action, target);
        Ok(())
    }

    fn call(&mut self, loc: Loc, action: &Action, target: Loc) -> Flattened {
        let mut action = self.with_atoms(action)?;
        if let Action::Call { callee, .. } = &mut action {
            let id = dispatch::id(self.program, *callee);
            self.callees.entry(id).or_insert(self.blame);
            *callee = Callee::Direct(id);
        }
        if self.has_exceptions {
            self.proc.locations[self.at].handler = Some(Handler {
                target: self.unwind(loc),
                reservations: self.depths[loc].unwrap_or(0),
            });
        }
        self.emit(action, target);
        Ok(())
    }
}
