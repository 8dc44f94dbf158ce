//! Declarators and type names.

use super::Compiler;
use super::specifiers::{Specifiers, qualifiers_among};
use crate::error::Result;
use crate::syntax::old_style::PROMOTED;
use crate::syntax::outline::specifiers;
use crate::syntax::token::{Tokens, attributes, outermost, text_at};
use crate::syntax::{Fragment, Node};
use crate::types::*;
use scoopc_ir::{Action, Type};

pub struct Declarator<'a> {
    /// Empty if it is abstract.
    pub name: &'a str,
    pub ty: Ty<'a>,
    /// With the attributes that follow.
    pub tokens: Tokens<'a>,
    /// The parameters of the function that it declares.
    pub params: &'a [Node<'a>],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lengths {
    Evaluated,
    /// In a prototype, where a length may name an earlier parameter.
    ConstantOnly,
}

impl<'a> Compiler<'a> {
    pub(super) fn declarator(
        &mut self,
        base: &Specifiers<'a>,
        node: Option<&'a Node<'a>>,
    ) -> Result<Declarator<'a>> {
        self.derive(base, node, Lengths::Evaluated)
    }

    fn derive(
        &mut self,
        base: &Specifiers<'a>,
        mut next: Option<&'a Node<'a>>,
        lengths: Lengths,
    ) -> Result<Declarator<'a>> {
        let rest = next.map_or(&[][..], |node| node.rest);
        let end =
            outermost(rest).find(|&index| matches!(rest[index].text, "," | ";" | "=" | "{" | ")"));
        let tokens = &rest[..end.unwrap_or(rest.len())];
        let ty = self.with_attributes(base.ty, base.tokens)?;
        let mut result = Declarator {
            name: "",
            ty: self.with_attributes(ty, tokens)?,
            tokens,
            params: &[],
        };
        while let Some(node) = next {
            self.body.span = node.span();
            next = node.get("declarator");
            let inner = result.ty;
            match node.kind.trim_start_matches("abstract_") {
                "identifier" | "field_identifier" => result.name = text_at(node.tokens(), 0),
                "parenthesized_declarator" => next = node.children.first(),
                "pointer_declarator" => {
                    let rest = &node.rest[1..];
                    let qualifiers = &rest[..specifiers(rest, &|_| false).0];
                    result.ty = self
                        .pointer_to(inner)
                        .qualified(qualifiers_among(qualifiers), self.arena);
                    if qualifiers.iter().any(|it| it.text == "_Atomic") {
                        result.ty = result.ty.atomic(self.arena);
                    }
                }
                "array_declarator" => {
                    result.ty = Ty::Array(
                        self.arena.alloc(inner),
                        self.length(node.get("size"), lengths)?,
                    )
                }
                "function_declarator" => {
                    result.params = node.child("parameters")?.children;
                    result.ty = self.function_type(inner.plain(), result.params)?;
                }
                _ => return Err(node.unexpected()),
            }
        }
        Ok(result)
    }

    fn with_attributes(&mut self, mut ty: Ty<'a>, tokens: Tokens<'a>) -> Result<Ty<'a>> {
        for (name, arguments) in attributes(tokens) {
            let changed = match (name, ty.unqualified()) {
                ("vector_size", _) => {
                    let size = self.constant_of(arguments)?.clamp(1, 1 << 12) as u32;
                    Ty::Opaque {
                        name: "vector",
                        size,
                        alignment: size,
                    }
                }
                ("mode", plain) => self.in_mode(plain, text_at(arguments, 0).trim_matches('_')),
                _ => continue,
            };
            ty = changed.qualified(ty.qualifiers(), self.arena);
        }
        Ok(ty)
    }

    fn in_mode(&self, ty: Ty<'a>, mode: &'a str) -> Ty<'a> {
        let (model, signed) = (
            self.layouts.model,
            matches!(ty, Ty::Integer(it) if it.int.signed),
        );
        match mode {
            "QI" | "byte" => model.integer(Rank::Byte, signed),
            "HI" => model.integer(Rank::Short, signed),
            "SI" => model.integer(Rank::Int, signed),
            "DI" if model == DataModel::Ilp32 => model.integer(Rank::LongLong, signed),
            "DI" | "word" | "pointer" => model.word(signed),
            "TI" => Ty::Int128 { signed },
            "SF" => Ty::Float,
            "DF" => Ty::Double,
            "XF" => Ty::LongDouble,
            name => Ty::Opaque {
                name,
                size: 16,
                alignment: 16,
            },
        }
    }

    fn length(&mut self, size: Option<&'a Node<'a>>, lengths: Lengths) -> Result<Length> {
        let Some(size) = size else {
            return Ok(Length::Unknown);
        };
        match self.constant(size) {
            Ok(length @ 0..) => Ok(Length::Known(length as u64)),
            Ok(_) => self.error("the length of an array cannot be negative"),
            Err(_) if lengths == Lengths::ConstantOnly => Ok(Length::Unknown),
            Err(fault) if self.body.scopes.is_empty() => Err(fault),
            Err(_) => {
                let length = self.value_as(size, LONG_LONG)?;
                let var = self.body.temporary(Type::I64);
                self.body.emit(Action::Assign(var, length));
                Ok(Length::Variable(var))
            }
        }
    }

    /// The named and unnamed parameters, without `void` and `...`.
    pub(super) fn parameter(
        &mut self,
        node: &'a Node<'a>,
        lengths: Lengths,
    ) -> Result<Option<Declarator<'a>>> {
        match node.kind {
            "variadic_parameter" => return Ok(None),
            "parameter_declaration" if node.child("type")?.kind == "primitive_type" => {}
            _ => return Err(super::declaration::unknown_type(node)),
        }
        let base = self.specifiers(node.child("type")?.tokens())?;
        let mut param = self.derive(&base, node.get("declarator"), lengths)?;
        param.ty = match param.ty {
            ty if ty.unqualified() == Ty::Void => return Ok(None),
            Ty::Array(element, _) => Ty::Pointer(element),
            Ty::Function(_) => self.pointer_to(param.ty),
            ty => ty,
        };
        Ok(Some(param))
    }

    fn function_type(&mut self, result: Ty<'a>, nodes: &'a [Node<'a>]) -> Result<Ty<'a>> {
        let mut params = Vec::new();
        for node in nodes {
            if let Some(param) = self.parameter(node, Lengths::ConstantOnly)? {
                let ty = param.ty.plain();
                params.push(match self.transparent_member(ty) {
                    Some(member) => member,
                    None if node.first().text == PROMOTED => ty.promoted_as_argument(),
                    None => ty,
                });
            }
        }
        let is_variadic = nodes
            .last()
            .is_some_and(|last| last.kind == "variadic_parameter");
        let params = self.arena.alloc_slice_copy(&params);
        Ok(Ty::Function(self.arena.alloc(Signature {
            result,
            params,
            is_variadic,
        })))
    }

    pub(super) fn type_name(&mut self, node: &'a Node<'a>) -> Result<Ty<'a>> {
        let base = node.child("type")?;
        if base.kind != "primitive_type" {
            return Err(super::declaration::unknown_type(base));
        }
        let base = self.specifiers(base.tokens())?;
        Ok(self.declarator(&base, node.get("declarator"))?.ty)
    }

    pub(super) fn starts_type(&self, tokens: Tokens<'a>) -> bool {
        specifiers(tokens, &|name| {
            self.body.is_typedef(name, &self.units[self.body.unit])
        })
        .0 > 0
    }

    /// The type that the tokens name, or that their value has.
    pub(super) fn type_of(&mut self, tokens: Tokens<'a>) -> Result<Ty<'a>> {
        if self.starts_type(tokens) {
            let node = self.parse(tokens, Fragment::TypeName)?;
            return self.type_name(node);
        }
        let node = self.parse(tokens, Fragment::Expression)?;
        Ok(self.detached(|this| this.qualified_term(node))?.ty)
    }
}
