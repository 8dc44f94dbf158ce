//! Checks the types of actions and expressions.

use super::{Checked, check_span, check_type, lookup, require};
use crate::*;

pub(super) fn check(program: &Program, proc: &Proc, edges: &[Edge]) -> Checked {
    edges.iter().try_for_each(|edge| {
        check_span(program, edge.span)?;
        let scope = Scope { program, proc };
        for operand in edge.action.operands() {
            scope.well_formed(operand)?;
        }
        scope.action(&edge.action)
    })
}

pub(super) struct Scope<'a> {
    pub program: &'a Program,
    pub proc: &'a Proc,
}

impl Scope<'_> {
    fn well_formed(&self, expr: &Expr) -> Checked {
        match expr {
            Expr::Const(ty, value) => {
                check_type(*ty)?;
                require(
                    inhabits(self.program, value, *ty),
                    "a constant is no value of its type",
                )
            }
            Expr::Var(var) => lookup(&self.proc.vars, *var).map(drop),
            Expr::Apply(op, first, operands) => {
                operands.iter().try_for_each(|e| self.well_formed(e))?;
                match op {
                    Op::To(target) => check_type(*target)?,
                    Op::Is(class) => lookup(&self.program.classes, *class).map(drop)?,
                    _ => {}
                }
                if !op.applies_to(*first) {
                    return Err(format!("`{op}` does not apply to {first}"));
                }
                self.expect_all(operands, &op.operand_types(*first, expr.ty(self.proc)))
            }
        }
    }

    pub fn expect(&self, expr: &Expr, wanted: Type) -> Checked {
        match expr.ty(self.proc) {
            found if found == wanted => Ok(()),
            found => Err(format!("`{expr}` is of type {found}, not {wanted}")),
        }
    }

    pub fn expect_all(&self, exprs: &[Expr], types: &[Type]) -> Checked {
        if exprs.len() != types.len() {
            let (wanted, found) = (types.len(), exprs.len());
            return Err(format!("expected {wanted} operands, found {found}"));
        }
        let mut pairs = exprs.iter().zip(types);
        pairs.try_for_each(|(expr, &ty)| self.expect(expr, ty))
    }

    fn expect_objects(&self, exprs: &[Expr]) -> Checked {
        exprs.iter().try_for_each(|e| self.expect(e, Type::Ref))
    }

    pub fn assigns(&self, var: Option<Var>, ty: Type) -> Checked {
        var.map_or(Ok(()), |var| {
            lookup(&self.proc.vars, var)?;
            self.expect(&Expr::Var(var), ty)
        })
    }

    fn place(&self, place: &Place) -> Checked<Type> {
        match place {
            Place::Field(object, field) => {
                self.expect(object, Type::Ref)?;
                Ok(lookup(&self.program.fields, *field)?.ty)
            }
            Place::Element(array, class, index) => {
                self.expect(array, Type::Ref)?;
                self.expect(index, Type::I32)?;
                let element = lookup(&self.program.classes, *class)?.element;
                element.ok_or_else(|| format!("{class} is no array"))
            }
            Place::Length(array) => self.expect(array, Type::Ref).map(|()| Type::I32),
            Place::Global(global) => Ok(lookup(&self.program.globals, *global)?.ty),
        }
    }

    fn action(&self, action: &Action) -> Checked {
        let program = self.program;
        self.suits_program(action)?;
        match action {
            Action::Memory(action) => self.on_memory(action),
            Action::Thread(action) => self.on_threads(action),
            Action::Skip | Action::Release | Action::Raise | Action::Unsupported(_) => Ok(()),
            Action::Assume(guard) => self.expect(guard, Type::Bool),
            Action::Assign(var, value) => self.assigns(Some(*var), value.ty(self.proc)),
            Action::Havoc(var, input) => self.assigns(*var, lookup(&program.inputs, *input)?.ty),
            Action::Load(var, place) => self.assigns(Some(*var), self.place(place)?),
            Action::Store(Place::Length(_), _) => Err("a length cannot be stored to".into()),
            Action::Store(place, value) => self.expect(value, self.place(place)?),
            Action::Allocate {
                result,
                class,
                length,
                ..
            } => {
                let is_array = lookup(&program.classes, *class)?.element.is_some();
                require(
                    is_array == length.is_some(),
                    "arrays, and only they, have a length",
                )?;
                length.iter().try_for_each(|e| self.expect(e, Type::I32))?;
                self.assigns(Some(*result), Type::Ref)
            }
            Action::Call {
                result,
                callee,
                args,
                kind,
            } => self.call(*result, *callee, args, *kind),
            Action::Check(condition, check) => {
                lookup(&program.checks, *check)?;
                self.expect(condition, Type::Bool)
            }
            Action::Reserve(objects) => self.expect_objects(objects),
            Action::Wait(objects, check) => {
                lookup(&program.checks, *check)?;
                self.expect_objects(objects)
            }
            Action::Halt(status) => self.expect(status, Type::I32),
            Action::Output(text) => self.expect(text, Type::Text),
            Action::Sleep(nanoseconds) => self.expect(nanoseconds, Type::I64),
        }
    }

    fn call(&self, result: Option<Var>, callee: Callee, args: &[Expr], kind: CallKind) -> Checked {
        if let Callee::Method(method) = callee {
            lookup(&self.program.methods, method)?;
        }
        if kind != CallKind::Local || matches!(callee, Callee::Method(_)) {
            self.expect(args.first().ok_or("the call has no target")?, Type::Ref)?;
        }
        if let Some(result) = result {
            lookup(&self.proc.vars, result)?;
            require(kind != CallKind::Command, "a command has no result")?;
        }
        let is_direct = matches!(callee, Callee::Direct(_));
        // A method without targets belongs to a type without objects, so it is never called.
        let Some(first) = self.program.callees(callee).next() else {
            return Ok(());
        };
        let callee = lookup(&self.program.procs, first)?;
        if kind == CallKind::Plant {
            require(
                is_direct && only_builds(callee),
                "a planted procedure may only make and fill objects",
            )?;
        }
        let params: Vec<Type> = callee.params().map(|var| callee.vars[var].ty).collect();
        self.expect_all(args, &params)?;
        match callee.result {
            Some(returned) => self.assigns(result, callee.vars[returned].ty),
            None => require(result.is_none(), "the callee has no result"),
        }
    }
}

pub(super) fn inhabits(program: &Program, value: &Value, ty: Type) -> bool {
    match (value, ty) {
        (Value::Bits(_), Type::Addr) => true,
        (Value::Address { object, .. }, Type::Addr) => {
            let block = program.blocks.values().as_slice().get(*object as usize);
            block.is_some_and(|block| matches!(block.storage, Storage::Static { .. }))
        }
        (Value::Bits(bits), Type::Int(int)) => int.wrap(*bits) == *bits,
        (Value::Bits(0 | 1), Type::Bool) | (Value::Bits(_), Type::F32 | Type::F64) => true,
        (Value::Null, Type::Ref) | (Value::Text(_), Type::Text) => true,
        _ => false,
    }
}

fn only_builds(proc: &crate::Proc) -> bool {
    let actions = || proc.edges().map(|(_, edge)| &edge.action);
    let is_made = |var: Var| {
        let mut sources = actions().filter(|action| action.defined() == Some(var));
        !proc.params().any(|param| param == var)
            && sources.all(|source| matches!(source, Action::Allocate { .. }))
    };
    actions().all(|action| match action {
        Action::Skip | Action::Assign(..) => true,
        Action::Allocate { placement, .. } => *placement == crate::Placement::Here,
        Action::Store(Place::Field(Expr::Var(object), _), _) => is_made(*object),
        _ => false,
    })
}
