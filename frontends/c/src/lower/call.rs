//! Calls of functions, directly or through pointers.

use super::body::{NULL, int};
use super::order::Siblings;
use super::place::{At, Term};
use super::scope::Symbol;
use super::units::Role;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::types::*;
use scoopc_ir::*;

/// What is assumed of a function that is called without a declaration.
const IMPLICIT: Signature = Signature {
    result: INT,
    params: &[],
    is_variadic: false,
};

pub const DISPATCHER: &str = "an indirect call";

impl<'a> Compiler<'a> {
    pub(super) fn call(&mut self, node: &'a Node<'a>, is_used: bool) -> Result<Operand<'a>> {
        let result = self.result_of_call(node, is_used)?;
        if let (Expr::Var(var), Ty::Pointer(Ty::Void)) = (&result.expr, result.ty) {
            self.body.untyped_result = Some((*var, node));
        }
        Ok(result)
    }

    fn result_of_call(&mut self, node: &'a Node<'a>, is_used: bool) -> Result<Operand<'a>> {
        let (function, arguments) = (node.child("function")?, node.child("arguments")?.children);
        self.body.span = node.span();
        let is_linked = |name: &&str| {
            self.body
                .local(name)
                .is_none_or(|it| matches!(it, Symbol::Linked(_)))
        };
        let linked_name = function.name().filter(is_linked);
        let callee = match linked_name {
            Some(name) if let Some(result) = self.intrinsic(name, arguments, is_used)? => {
                return Ok(result);
            }
            Some(name) => match self.symbol(name)? {
                None => {
                    let callee = self.function_named(name, None)?;
                    self.doubt_undeclared(name, callee.ty);
                    callee
                }
                Some(Symbol::Linked(Ty::Function(signature))) => {
                    self.function_named(name, Some(signature))?
                }
                Some(_) => self.term(function)?,
            },
            None => self.term(function)?,
        };
        let callee = match callee.ty {
            Ty::Function(_) => callee,
            _ => self
                .load(callee)
                .and_then(|pointer| self.dereference(pointer))?,
        };
        let Ty::Function(signature) = callee.ty else {
            return self.error("this is not a function");
        };
        let logs = signature.is_variadic && self.is_log_function(linked_name)?;
        let mut members = Vec::from_iter(arguments.iter().map(|_| None));
        let values = self.unsequenced(
            node,
            (Siblings::Arguments, arguments.len()),
            &mut |this, index| {
                if logs && index >= signature.params.len() {
                    return this.logged(&arguments[index]).map(Term::from);
                }
                this.argument(&arguments[index], &mut members[index])
                    .map(Term::from)
            },
        )?;
        let mut values = values
            .into_iter()
            .map(|term| self.load(term))
            .collect::<Result<Vec<_>>>()?;
        self.body.span = node.span();
        if matches!(callee.at, At::Value(_)) {
            return self.call_undefined(function.name().unwrap_or_default(), signature.result);
        }
        self.prepare_library_call(linked_name.unwrap_or_default(), &mut values)?;
        let name = match linked_name {
            Some(name) if self.users_definition(name)?.is_none() => {
                crate::library::plain_name(name, self.layouts.model)
            }
            _ => "",
        };
        self.body.span = node.span();
        self.note_closing(name, arguments, &values)?;
        if let Some(first) = values.first() {
            self.require_whole_object(name, first);
        }
        if matches!(
            name,
            "memcpy" | "memmove" | "realloc" | "reallocarray" | "qsort"
        ) {
            for value in &values {
                if let Ty::Pointer(&target) = value.ty {
                    self.note_copy_of(target);
                }
            }
        }
        let result = match self.for_plain_format(name, arguments) {
            Some(plain) => self.call_library(plain, values.clone())?,
            None => self.invoke(callee.at, signature, values.clone())?,
        };
        if self.program.is_users(node.span()) && !self.options.is_task {
            self.require_within_members((name, arguments), &values, members, &result)?;
        }
        Ok(result)
    }

    /// The function, or a value if nothing defines it.
    fn function_named(
        &mut self,
        name: &'a str,
        declared: Option<&'a Signature<'a>>,
    ) -> Result<Term<'a>> {
        Ok(match (self.link(name)?, declared) {
            (Some(defined), None) => defined,
            // A declaration without parameters does not tell how further arguments are passed.
            (
                Some(defined),
                Some(Signature {
                    params: [],
                    is_variadic: false,
                    ..
                }),
            ) if matches!(defined.ty, Ty::Function(own) if own.is_variadic) => defined,
            (defined, _) => Term {
                at: defined.map_or(At::Value(NULL), |it| it.at),
                ty: Ty::Function(declared.unwrap_or(&IMPLICIT)),
            },
        })
    }

    pub(super) fn call_library(
        &mut self,
        name: &'a str,
        values: Vec<Operand<'a>>,
    ) -> Result<Operand<'a>> {
        let library = self.units_in(Role::Library)[0];
        match self.at_file_scope(library, |this| this.link(name))? {
            Some(Term {
                at,
                ty: Ty::Function(signature),
            }) => self.invoke(at, signature, values),
            _ => self.error(format!("`{name}` is reserved for the library")),
        }
    }

    pub(super) fn invoke(
        &mut self,
        callee: At,
        signature: &Signature<'a>,
        values: Vec<Operand<'a>>,
    ) -> Result<Operand<'a>> {
        let (fixed, ty) = (signature.params.len(), signature.result);
        if values.len() < fixed || values.len() > fixed && fixed > 0 && !signature.is_variadic {
            return self.error(format!(
                "the function takes {fixed} arguments, not {}",
                values.len()
            ));
        }
        let place = (ty.passed() != ty.scalar())
            .then(|| self.place_for_result(ty))
            .transpose()?;
        let (mut args, mut further) = (Vec::from_iter(place.clone()), Vec::new());
        for (index, value) in values.into_iter().enumerate() {
            match signature.params.get(index) {
                Some(&param) => args.push(self.exact_as(value, param)?),
                None if signature.is_variadic => further.push(self.promote_argument(value)?),
                None => args.push(self.promote_argument(value).map(|it| self.exact(it))?),
            }
        }
        let alive = self.body.alive;
        if signature.is_variadic {
            args.push(self.pack(further)?);
        }
        let result = match callee {
            At::Function(proc) => self.call_adapted(proc, args, ty.scalar()),
            At::Memory(address) => {
                let types = args.iter().map(|arg| self.body.type_of(arg)).collect();
                let procs = &mut self.program.procs;
                let dispatcher = *self
                    .dispatchers
                    .entry((types, ty.scalar()))
                    .or_insert_with(|| procs.push(Proc::new(DISPATCHER.to_owned())));
                let result = ty.scalar().map(|it| self.body.temporary(it));
                self.body
                    .call(dispatcher, [vec![address], args].concat(), result);
                result.map(Expr::Var)
            }
            _ => return self.error("this is not a function"),
        };
        self.body.pass_to(alive);
        self.body.alive = alive;
        Ok(Operand {
            expr: result.or(place).unwrap_or(NULL),
            ty,
        })
    }

    /// Calls a function that may have been defined with other scalar types than the caller saw.
    pub(super) fn call_adapted(
        &mut self,
        proc: ProcId,
        args: Vec<Expr>,
        wanted: Option<Type>,
    ) -> Option<Expr> {
        let signature = self.signatures[&proc];
        let (params, result) = signature.lowered();
        if args.len() < params.len() {
            self.body.emit(Action::Unsupported(format!(
                "a call of `{}` with too few arguments",
                self.program.procs[proc].name
            )));
            return wanted.map(|ty| int(ty, 0));
        }
        let args = args
            .into_iter()
            .zip(params)
            .map(|(arg, ty)| self.coerce(arg, ty))
            .collect();
        let result = result
            .filter(|_| wanted.is_some())
            .map(|ty| self.body.temporary(ty));
        self.body.call(proc, args, result);
        wanted.map(|ty| match result {
            Some(result) => self.coerce(Expr::Var(result), ty),
            None => self.havoc(
                ty,
                format!("the missing result of `{}`", self.program.procs[proc].name),
            ),
        })
    }
}
