//! Parses actions.

use super::cursor::{Cursor, Parsed};
use crate::{Action, CallKind, Callee, Expr, Place, Placement, Proc, Var};

pub(super) const CALL_KINDS: [(&str, CallKind); 4] = [
    ("call", CallKind::Local),
    ("command", CallKind::Command),
    ("query", CallKind::Query),
    ("plant", CallKind::Plant),
];

impl Cursor<'_> {
    pub fn action(&mut self, proc: &Proc) -> Parsed<Action> {
        let result = self.eat_var(proc)?;
        if result.is_some() {
            self.expect("=")?;
        }
        if let Some(kind) = self.eat_one_of(&CALL_KINDS) {
            return self.call(proc, result, kind);
        }
        if self.eat("havoc") {
            return Ok(Action::Havoc(result, self.id()?));
        }
        if let Some(action) = self.eat_shared_action(proc, result)? {
            return Ok(action);
        }
        match result {
            Some(var) if self.eat("load") => Ok(Action::Load(var, self.place(proc)?)),
            Some(var) if self.eat("new") => self.allocation(proc, var),
            Some(var) => Ok(Action::Assign(var, self.expr(proc)?)),
            None => self.action_without_result(proc),
        }
    }

    fn action_without_result(&mut self, proc: &Proc) -> Parsed<Action> {
        Ok(if self.eat("skip") {
            Action::Skip
        } else if self.eat("if") {
            Action::Assume(self.expr(proc)?)
        } else if self.eat("store") {
            let place = self.place(proc)?;
            self.expect("=")?;
            Action::Store(place, self.expr(proc)?)
        } else if let Some(check) = self.eat_id() {
            Action::Check(self.expr(proc)?, check)
        } else if self.eat("reserve") {
            Action::Reserve(self.exprs(proc)?)
        } else if self.eat("release") {
            Action::Release
        } else if self.eat("wait") {
            let check = self.id()?;
            Action::Wait(self.exprs(proc)?, check)
        } else if self.eat("raise") {
            Action::Raise
        } else if self.eat("halt") {
            Action::Halt(self.expr(proc)?)
        } else if self.eat("output") {
            Action::Output(self.expr(proc)?)
        } else if self.eat("sleep") {
            Action::Sleep(self.expr(proc)?)
        } else if self.eat("unsupported") {
            Action::Unsupported(self.string()?)
        } else {
            return self.expected("an action");
        })
    }

    fn exprs(&mut self, proc: &Proc) -> Parsed<Vec<Expr>> {
        self.list(|cursor| cursor.expr(proc))
    }

    fn call(&mut self, proc: &Proc, result: Option<Var>, kind: CallKind) -> Parsed<Action> {
        let callee = match self.eat_id() {
            Some(method) => Callee::Method(method),
            None => Callee::Direct(self.id()?),
        };
        Ok(Action::Call {
            result,
            callee,
            args: self.exprs(proc)?,
            kind,
        })
    }

    fn allocation(&mut self, proc: &Proc, result: Var) -> Parsed<Action> {
        let placement = self.eat_one_of(&[
            ("active", Placement::Active),
            ("passive", Placement::Passive),
        ]);
        Ok(Action::Allocate {
            result,
            class: self.id()?,
            length: self.after("[", |cursor| cursor.index(proc))?,
            placement: placement.unwrap_or(Placement::Here),
        })
    }

    /// Reads what follows a `[`.
    fn index(&mut self, proc: &Proc) -> Parsed<Expr> {
        let index = self.expr(proc)?;
        self.expect("]")?;
        Ok(index)
    }

    fn place(&mut self, proc: &Proc) -> Parsed<Place> {
        if let Some(global) = self.eat_id() {
            return Ok(Place::Global(global));
        }
        let object = self.expr(proc)?;
        self.expect(".")?;
        if self.eat("length") {
            Ok(Place::Length(object))
        } else if let Some(class) = self.eat_id() {
            self.expect("[")?;
            Ok(Place::Element(object, class, self.index(proc)?))
        } else {
            Ok(Place::Field(object, self.id()?))
        }
    }
}
