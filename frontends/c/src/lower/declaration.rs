//! Declarations, at file scope and in blocks.

use super::declarator::Declarator;
use super::names::Declared;
use super::place::{At, Term};
use super::scope::{Life, Symbol};
use super::specifiers::{Specifiers, before_body, has_attribute};
use super::{Compiler, Operand};
use crate::error::{Fault, Result};
use crate::syntax::Node;
use crate::syntax::token::{Class, Token, attributes, text_at};
use crate::types::{Length, POINTER, Qualifiers, Ty};
use scoopc_ir::{Check, Expr, Kind, Order, ProcId, Type, Variable};

pub fn unknown_type(node: &Node) -> Fault {
    Fault::error(
        node.span(),
        format!("`{}` is not a known type", node.first().text),
    )
}

impl<'a> Compiler<'a> {
    pub(super) fn declaration(&mut self, node: &'a Node<'a>) -> Result<()> {
        let base = node.get("type").unwrap_or(node);
        if base.kind != "primitive_type" {
            return Err(if base.kind == "type_identifier" {
                unknown_type(base)
            } else {
                base.unexpected()
            });
        }
        let mut base = self.specifiers(base.tokens())?;
        for part in node.all("declarator") {
            let value = part.get("value");
            let mut evaluated = None;
            if let Some(value) = value.filter(|_| base.has("__auto_type")) {
                let ty = if self.body.scopes.is_empty() || base.has("static") {
                    self.detached(|this| this.value(value))?.ty
                } else {
                    evaluated.insert(self.value(value)?).ty
                };
                base.ty = ty.qualified(base.ty.qualifiers(), self.arena);
            }
            let mut declarator = self.declarator(
                &base,
                Some(if value.is_some() {
                    part.child("declarator")?
                } else {
                    part
                }),
            )?;
            declarator.ty = self.with_declared_attributes(&base, &declarator)?;
            let (name, ty, is_local) =
                (declarator.name, declarator.ty, !self.body.scopes.is_empty());
            let code = value.or(Some(node).filter(|_| node.kind == "function_definition"));
            let is_foreign =
                code.is_none() && (base.has("extern") || matches!(ty, Ty::Function(_)));
            let is_weak = attributes(base.tokens)
                .chain(attributes(declarator.tokens))
                .any(|it| it.0 == "weak");
            let declared = Declared {
                ty,
                span: self.body.span,
                is_static: base.has("static"),
                is_thread_local: base.has("_Thread_local"),
                is_defined: !is_foreign,
                is_weak: is_weak || base.has("inline"),
                code,
            };
            if base.has("typedef") {
                if let Ty::Record(id) = ty.unqualified()
                    && let Some(record) = self.layouts.records[id]
                        .as_mut()
                        .filter(|it| it.name.is_empty())
                {
                    record.name = name;
                }
                let is_thread_name = ty.is_thread_name() || matches!(name, "pthread_t" | "thrd_t");
                self.declare(name, Symbol::Typedef(ty.as_thread_name(is_thread_name)));
            } else if matches!(ty, Ty::Function(_)) != (node.kind == "function_definition")
                && code.is_some()
            {
                return self.error("only a function has a body, and only a variable a value");
            } else if !is_local {
                self.declare_linked(name, declared)?;
            } else if is_foreign {
                self.declare(name, Symbol::Linked(ty));
            } else if matches!(ty, Ty::Function(_)) {
                self.declare(name, Symbol::Linked(ty));
                return self.unsupported("a nested function");
            } else if declared.is_static || self.is_fixed(&declarator, value) {
                let mut publish = |this: &mut Self, term| this.declare(name, Symbol::Term(term));
                let term = self.static_object(name, declared, &mut publish)?;
                publish(self, term);
            } else {
                self.local(&base, &declarator, value, evaluated)?;
            }
        }
        Ok(())
    }

    /// The type, with what the attributes of a typedef or a variable say of it.
    fn with_declared_attributes(
        &mut self,
        base: &Specifiers<'a>,
        declarator: &Declarator<'a>,
    ) -> Result<Ty<'a>> {
        let (ty, is_type) = (declarator.ty, base.has("typedef"));
        if let Ty::Record(id) = ty
            && [base.tokens, declarator.tokens]
                .iter()
                .any(|it| has_attribute(it, "transparent_union"))
        {
            self.complete(ty)?;
            if let Some(record) = &mut self.layouts.records[id] {
                record.is_transparent = true;
            }
        }
        let span = self.body.span;
        let requested = self
            .requested_alignment(before_body(base.tokens))?
            .max(self.requested_alignment(declarator.tokens)?);
        self.body.span = span;
        let requested = requested.map(|it| it as u32);
        let qualifiers = Qualifiers {
            alignment: requested.filter(|_| is_type),
            object_alignment: requested.filter(|_| !is_type),
            ..Qualifiers::default()
        };
        Ok(ty.qualified(qualifiers, self.arena))
    }

    /// Whether a local `const` object in memory always has the same value. It is then made static, and so read-only.
    fn is_fixed(&self, declarator: &Declarator<'a>, value: Option<&'a Node<'a>>) -> bool {
        let (qualifiers, tokens) = (
            declarator.ty.qualifiers(),
            value.map_or(&[][..], Node::tokens),
        );
        let is_literal = |(index, token): (usize, &Token)| {
            token.class != Class::Name || index > 0 && tokens[index - 1].text == "."
        };
        let is_in_memory =
            declarator.ty.scalar().is_none() || self.body.addressed.contains(declarator.name);
        qualifiers.is_const
            && is_in_memory
            && !self.options.is_task
            && value.is_some()
            && attributes(declarator.tokens).next().is_none()
            && tokens.iter().enumerate().all(is_literal)
    }

    /// Has the end of a `const` scalar check that nothing has changed it.
    fn watch_constant(&mut self, name: &str, address: Expr, ty: Type) {
        let value = self.body.read(ty, address.clone(), Order::Plain);
        let (description, span) = (
            format!("a change of the `const` variable `{name}`"),
            self.body.span,
        );
        let check = self.program.checks.push(Check {
            kind: Kind::Memory,
            description,
            span,
        });
        self.body.adopt(Life::Constant(address, value, check));
    }

    /// Declares a variable of the function, without a value.
    pub(super) fn variable(
        &mut self,
        name: &'a str,
        ty: Ty<'a>,
        needs_address: bool,
    ) -> Result<Term<'a>> {
        let at = match ty
            .scalar()
            .filter(|_| !needs_address && !self.body.addressed.contains(name))
        {
            Some(scalar) => {
                let var = self.body.proc.vars.push(Variable {
                    name: Some(name.to_owned()),
                    ty: scalar,
                });
                let input = self.arbitrary(scalar, format!("the uninitialised `{name}`"));
                self.body.adopt(Life::Scalar(var, input));
                if ty.qualifiers().is_volatile {
                    self.body.volatiles.push(var);
                }
                At::Var(var)
            }
            None => {
                // The name must exist even if the object cannot.
                self.declare(
                    name,
                    Symbol::Term(Term {
                        at: At::Memory(super::body::NULL),
                        ty,
                    }),
                );
                let label = self.body.scopes.last().and_then(|scope| scope.first_label);
                At::Memory(self.object_after(name, ty, label)?)
            }
        };
        self.declare(name, Symbol::Term(Term { at: at.clone(), ty }));
        Ok(Term {
            at,
            ty: ty.unqualified(),
        })
    }

    fn local(
        &mut self,
        base: &Specifiers<'a>,
        declarator: &Declarator<'a>,
        value: Option<&'a Node<'a>>,
        evaluated: Option<Operand<'a>>,
    ) -> Result<()> {
        let (name, span) = (declarator.name, self.body.span);
        let ty = match (declarator.ty, value) {
            (Ty::Void, _) => return self.error(format!("`{name}` cannot be `void`")),
            (ty @ Ty::Array(_, Length::Unknown), Some(value)) => {
                self.detached(|this| this.initializer(ty, value))?.0
            }
            (ty, _) => ty,
        };
        self.body.span = span;
        let cleanup = attributes(base.tokens)
            .chain(attributes(declarator.tokens))
            .find(|it| it.0 == "cleanup");
        let term = self.variable(name, ty, cleanup.is_some())?;
        let reads_itself = |value: &Node| value.tokens().iter().any(|token| token.text == name);
        if let (At::Var(_), Some((life, _))) = (&term.at, self.body.lives.last())
            && value.is_none_or(reads_itself)
        {
            self.body.begin(life.clone());
        }
        if let Some(value) = evaluated {
            self.store(&term, value)?;
        } else if let Some(value) = value {
            self.initialize(&term, value)?;
        }
        if let (At::Memory(address), Some(scalar @ (Type::Int(_) | Type::Bool))) =
            (&term.at, ty.scalar())
            && ty.qualifiers().is_const
            && value.is_some()
            && !self.options.is_task
        {
            self.watch_constant(name, address.clone(), scalar);
        }
        if let (Some((_, function)), At::Memory(address)) = (cleanup, term.at) {
            match self.link(text_at(function, 0))? {
                Some(Term {
                    at: At::Function(proc),
                    ty: Ty::Function(signature),
                }) if signature.lowered().0 == [Type::Addr] => {
                    self.body.adopt(Life::Cleanup(proc, address.clone()));
                    if self.units[self.body.unit].unwinds && self.uses("pthread_exit") {
                        self.clean_up_at_thread_exit(proc, address)?;
                    }
                }
                _ => return self.unsupported("this cleanup function"),
            }
        }
        Ok(())
    }

    /// Makes the function one of the thread's cleanup handlers while the variable lives.
    fn clean_up_at_thread_exit(&mut self, function: ProcId, variable: Expr) -> Result<()> {
        let handler = self.stack_object("a cleanup", Ty::Array(&POINTER, Length::Known(3)))?;
        let arguments = [handler.clone(), self.function_address(function), variable];
        let arguments = arguments.map(|expr| Operand { expr, ty: POINTER });
        self.call_library("__scoopc_push_cleanup", arguments.into())?;
        if let Some(remove) = self.library_function("__pthread_unregister_cancel")? {
            self.body.adopt(Life::Cleanup(remove, handler));
        }
        Ok(())
    }
}
