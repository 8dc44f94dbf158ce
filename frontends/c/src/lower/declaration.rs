//! Declarations, at file scope and in blocks.

use super::Compiler;
use super::declarator::Declarator;
use super::names::Declared;
use super::place::{At, Term};
use super::scope::{Life, Symbol};
use super::specifiers::Specifiers;
use crate::error::{Fault, Result};
use crate::syntax::Node;
use crate::syntax::token::{attributes, text_at};
use crate::types::{Length, Ty};
use scoopc_ir::Variable;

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
            if let Some(value) = value.filter(|_| base.has("__auto_type")) {
                base.ty = self.detached(|this| this.value(value))?.ty;
            }
            let declarator = self.declarator(
                &base,
                Some(if value.is_some() {
                    part.child("declarator")?
                } else {
                    part
                }),
            )?;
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
                self.declare(name, Symbol::Typedef(ty));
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
            } else if declared.is_static {
                let mut publish = |this: &mut Self, term| this.declare(name, Symbol::Term(term));
                let term = self.static_object(name, declared, &mut publish)?;
                publish(self, term);
            } else {
                self.local(&base, &declarator, value)?;
            }
        }
        Ok(())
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
                At::Memory(self.stack_object(name, ty)?)
            }
        };
        self.declare(name, Symbol::Term(Term { at: at.clone(), ty }));
        Ok(Term { at, ty })
    }

    fn local(
        &mut self,
        base: &Specifiers<'a>,
        declarator: &Declarator<'a>,
        value: Option<&'a Node<'a>>,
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
        if let Some(value) = value {
            self.initialize(&term, value)?;
        }
        if let (Some((_, function)), At::Memory(address)) = (cleanup, term.at) {
            match self.link(text_at(function, 0))? {
                Some(Term {
                    at: At::Function(proc),
                    ty: Ty::Function(signature),
                }) if signature.lowered().0 == [scoopc_ir::Type::Addr] => {
                    self.body.adopt(Life::Cleanup(proc, address));
                }
                _ => return self.unsupported("this cleanup function"),
            }
        }
        Ok(())
    }
}
