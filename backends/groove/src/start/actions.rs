//! An `Action` node for each edge of a flattened procedure.

use super::{Node, StartGraph};
use crate::flatten::{Flat, input_values};
use cranelift_entity::EntityRef;
use scoopc_ir::*;
use std::io;

impl<'a> StartGraph<'a, '_> {
    fn flat(&self) -> &'a Flat {
        &self.methods[&self.method]
    }

    pub(super) fn location(&mut self, loc: Loc, depth: u32) -> io::Result<()> {
        let (proc, state) = (&self.flat().proc, Node::State(self.method, loc));
        if loc == proc.exit {
            let action = self.action(state, "Return")?;
            if let Some(result) = proc.result {
                self.link(action, "left", self.variable(result))?;
            }
        }
        for edge in &proc.locations[loc].edges {
            let action = self.describe(state, edge, depth)?;
            if !is_last(&edge.action) {
                self.connect(action, loc, edge.action.defined(), edge.target)?;
            }
            if let Some(handler) = proc.locations[loc].handler {
                let skip = self.successor(action, "rescue", "Skip")?;
                self.connect(skip, loc, None, handler.target)?;
            }
        }
        Ok(())
    }

    /// Leads an action to its target, and leaves cells for exactly the variables that are live there.
    fn connect(&mut self, action: Node, from: Loc, result: Option<Var>, to: Loc) -> io::Result<()> {
        let Flat { proc, liveness } = self.flat();
        let ends_frame = proc.locations[to]
            .edges
            .iter()
            .all(|edge| is_last(&edge.action));
        let is_dead = |var| !ends_frame && !liveness.is_live(to, var);
        for &var in liveness.live_at(from) {
            if Some(var) == result || is_dead(var) {
                self.link(action, "kills", self.variable(var))?;
            }
        }
        let mut last = action;
        if let Some(result) = result {
            self.link(action, "result", self.variable(result))?;
            if is_dead(result) {
                last = self.successor(action, "out", "Skip")?;
                self.link(last, "kills", self.variable(result))?;
            }
        }
        self.link(last, "out", Node::State(self.method, to))
    }

    fn describe(&mut self, state: Node, edge: &Edge, depth: u32) -> io::Result<Node> {
        let action = match &edge.action {
            Action::Skip => return self.action(state, "Skip"),
            Action::Sleep(_) => return self.action(state, "Lap"),
            Action::Assume(value) | Action::Assign(_, value) => {
                return self.operation(state, value);
            }
            Action::Load(_, place) => return self.access(state, "Load", place),
            Action::Store(place, value) => {
                let action = self.access(state, "Store", place)?;
                return self
                    .link(action, "right", self.operand(value))
                    .map(|()| action);
            }
            Action::Raise => return self.action(state, "Raise"),
            Action::Halt(_) => self.action(state, "Halt")?,
            Action::Havoc(_, input) => {
                let action = self.action(state, "Input")?;
                for value in input_values(&self.program.inputs[*input])
                    .into_iter()
                    .flatten()
                {
                    self.link(action, "option", Node::Constant(value))?;
                }
                action
            }
            Action::Allocate {
                class, placement, ..
            } => {
                let action = match placement {
                    Placement::Here => self.action(state, "New")?,
                    Placement::Active => self.reservation(state, "New_Active", depth + 1, &[])?,
                    Placement::Passive => self.reservation(state, "New_Passive", depth + 1, &[])?,
                };
                self.link(action, "class", Node::Class(*class))?;
                action
            }
            Action::Call {
                callee: Callee::Direct(callee),
                args,
                kind,
                ..
            } => self.call(state, *callee, args, *kind)?,
            Action::Check(_, check) => self.fault(state, *check)?,
            Action::Reserve(objects) => self.reservation(state, "Lock", depth + 1, objects)?,
            Action::Release => return self.reservation(state, "Unlock", depth, &[]),
            Action::Wait(objects, check) => {
                let action = self.reservation(state, "Wait", depth, objects)?;
                let otherwise = self.next_state(action, "otherwise")?;
                self.fault(otherwise, *check)?;
                action
            }
            Action::Call { .. }
            | Action::Output(_)
            | Action::Unsupported(_)
            | Action::Memory(_)
            | Action::Thread(_) => not_flat(),
        };
        if self.program.files.is_valid(edge.span.file) {
            let Position { file, line, .. } = self.program.position(edge.span);
            self.text(action, "position", &format!("{file}:{line}"))?;
        }
        Ok(action)
    }

    fn operation(&mut self, state: Node, value: &Expr) -> io::Result<Node> {
        let (holds, value) = match value {
            Expr::Apply(Op::Not, _, negated) => (false, &negated[0]),
            _ => (true, value),
        };
        let (op, operands) = match value {
            Expr::Apply(op, _, operands) => (Some(*op), &operands[..]),
            atom => (None, std::slice::from_ref(atom)),
        };
        let ty = match (op, holds) {
            (None, _) => "Assign",
            (Some(Op::Add), _) => "Add",
            (Some(Op::Sub), _) => "Subtract",
            (Some(Op::Mul), _) => "Multiply",
            (Some(Op::Div), _) => "Divide",
            (Some(Op::Rem), _) => "Remainder",
            (Some(Op::Eq), true) => "Equal",
            (Some(Op::Eq), false) => "Unequal",
            (Some(Op::Lt), true) => "Less",
            (Some(Op::Lt), false) => "Not_Less",
            (Some(Op::SameRegion), true) => "Same_Region",
            (Some(Op::SameRegion), false) => "Other_Region",
            (Some(Op::Is(_)), true) => "Is",
            (Some(Op::Is(_)), false) => "Is_Not",
            _ => not_flat(),
        };
        let action = self.action(state, ty)?;
        for (label, operand) in ["left", "right"].into_iter().zip(operands) {
            self.link(action, label, self.operand(operand))?;
        }
        if let Some(Op::Is(class)) = op {
            self.link(action, "class", Node::Class(class))?;
        }
        Ok(action)
    }

    fn access(&mut self, state: Node, ty: &str, place: &Place) -> io::Result<Node> {
        let (holder, field) = match place {
            Place::Field(object, field) => (self.operand(object), Node::Field(*field)),
            Place::Element(array, ..) => (self.operand(array), Node::Elements),
            Place::Length(array) => (self.operand(array), Node::Length),
            Place::Global(global) => (Node::Region, Node::Global(*global)),
        };
        let index = match place {
            Place::Element(_, _, index) => self.operand(index),
            _ => Node::Constant(0),
        };
        let action = if holder == Node::Region {
            let lookup = self.action(state, "Region")?;
            self.link(lookup, "result", holder)?;
            let action = self.successor(lookup, "out", ty)?;
            self.link(action, "kills", holder)?;
            action
        } else {
            self.action(state, ty)?
        };
        self.link(action, "left", holder)?;
        self.link(action, "field", field)?;
        self.link(action, "index", index)?;
        Ok(action)
    }

    fn call(&mut self, state: Node, id: ProcId, args: &[Expr], kind: CallKind) -> io::Result<Node> {
        let ty = match kind {
            CallKind::Local => "Call",
            CallKind::Command => "Command",
            CallKind::Query => "Query",
            CallKind::Plant => not_flat(),
        };
        let action = self.action(state, ty)?;
        self.link(action, "method", Node::Method(id))?;
        if kind != CallKind::Local {
            self.link(action, "left", self.operand(&args[0]))?;
        }
        let callee = &self.methods[&id];
        for (index, arg) in args.iter().enumerate() {
            let parameter = Var::new(index);
            let is_read = callee.liveness.is_live(callee.proc.entry, parameter);
            let may_pass_lock = kind == CallKind::Command && arg.ty(&self.flat().proc) == Type::Ref;
            if is_read || may_pass_lock {
                let argument = self.fresh("Argument")?;
                self.link(action, "argument", argument)?;
                self.link(argument, "operand", self.operand(arg))?;
                if is_read {
                    self.link(argument, "parameter", Node::Variable(id, parameter))?;
                }
            }
        }
        Ok(action)
    }

    fn reservation(&mut self, state: Node, ty: &str, depth: u32, of: &[Expr]) -> io::Result<Node> {
        let action = self.action(state, ty)?;
        self.number(action, "depth", depth)?;
        for object in of {
            self.link(action, "object", self.operand(object))?;
        }
        Ok(action)
    }

    fn fault(&mut self, state: Node, check: CheckId) -> io::Result<Node> {
        let check = &self.program.checks[check];
        let ty = match check.kind {
            Kind::Contract => "Contract",
            Kind::VoidCall => "Void_Call",
            Kind::Exception => "Exception",
            _ => not_flat(),
        };
        let action = self.action(state, ty)?;
        self.text(action, "description", &check.description)?;
        Ok(action)
    }

    fn action(&mut self, state: Node, ty: &str) -> io::Result<Node> {
        let action = self.fresh(&format!("Action_{ty}"))?;
        self.link(state, "in", action).map(|()| action)
    }

    /// A state that the flattened procedure has no location for.
    fn next_state(&mut self, action: Node, label: &str) -> io::Result<Node> {
        let state = self.fresh("State")?;
        self.mark_attempt(state)?;
        self.link(action, label, state).map(|()| state)
    }

    fn successor(&mut self, action: Node, label: &str, ty: &str) -> io::Result<Node> {
        let state = self.next_state(action, label)?;
        self.action(state, ty)
    }

    fn variable(&self, var: Var) -> Node {
        Node::Variable(self.method, var)
    }

    /// Null is the constant 0, which refers to Void like every number.
    fn operand(&self, atom: &Expr) -> Node {
        match atom {
            Expr::Var(var) => self.variable(*var),
            Expr::Const(_, value) => Node::Constant(value.bits() as i32),
            Expr::Apply(..) => not_flat(),
        }
    }
}

/// Does the frame end with this action?
fn is_last(action: &Action) -> bool {
    matches!(action, Action::Check(..) | Action::Raise | Action::Halt(_))
}

fn not_flat() -> ! {
    unreachable!("flattening leaves no such construct")
}
