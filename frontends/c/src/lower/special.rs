//! Keywords whose operands are types or the like, such as `_Generic` and `offsetof`.

use super::body::{NULL, int};
use super::convert::VOID;
use super::place::Term;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Fragment;
use crate::syntax::token::{Tokens, inside, outermost, split, text_at};
use crate::types::*;
use scoopc_ir::{Op, Type};

impl<'a> Compiler<'a> {
    pub(super) fn special(&mut self, tokens: Tokens<'a>) -> Result<Term<'a>> {
        let operands = outermost(tokens)
            .last()
            .map_or(&[][..], |last| inside(tokens, last));
        let number = |number: u64, ty: Ty<'a>| Operand {
            expr: int(ty.scalar().unwrap_or(Type::I64), number as i64),
            ty,
        };
        let operand = match (tokens[0].text, &split(operands, ",")[..]) {
            ("sizeof", _) => self.type_of(operands).and_then(|ty| self.size_of(ty))?,
            ("_Alignof", _) => self
                .type_of(operands)
                .and_then(|ty| self.alignment_of(ty))?,
            ("__label__", _) => {
                self.declare_labels(&tokens[1..]);
                VOID
            }
            ("_Static_assert", [condition, ..]) => match self.constant_of(condition)? {
                0 => return self.error("this static assertion is false"),
                _ => VOID,
            },
            ("__builtin_types_compatible_p", [a, b]) => number(
                self.type_of(a)?
                    .is_compatible_unqualified(self.type_of(b)?)
                    .into(),
                INT,
            ),
            ("__builtin_offsetof", [ty, path]) => self.offset_of(ty, path)?,
            ("__builtin_va_arg", [list, ty]) => {
                let (list, ty) = (self.parse(list, Fragment::Expression)?, self.type_of(ty)?);
                return self.next_argument(list, ty);
            }
            ("_Generic", [subject, choices @ ..]) => return self.generic(subject, choices),
            ("asm", _) => self.assembly(tokens).map(|()| VOID)?,
            (word, _) => return self.error(format!("`{word}` has the wrong operands")),
        };
        Ok(operand.into())
    }

    pub(super) fn alignment_of(&mut self, ty: Ty<'a>) -> Result<Operand<'a>> {
        let alignment = match (ty.qualifiers().object_alignment, ty) {
            (Some(own), _) => own.into(),
            (None, Ty::Array(element, _)) => return self.alignment_of(*element),
            (None, _) => self.measure(ty)?.1,
        };
        self.convert(
            super::builtins::number(alignment as i64),
            self.layouts.model.word(false),
        )
    }

    fn offset_of(&mut self, ty: Tokens<'a>, path: Tokens<'a>) -> Result<Operand<'a>> {
        let (mut ty, mut address) = (self.type_of(ty)?, NULL);
        for index in outermost(path).filter(|&index| path[index].text != ".") {
            if let ("[", Ty::Array(element, _)) = (path[index].text, ty) {
                let position = self
                    .parse(inside(path, index), Fragment::Expression)
                    .and_then(|node| self.value(node))?;
                address = self
                    .step(
                        Operand {
                            expr: address,
                            ty: Ty::Pointer(element),
                        },
                        position,
                        false,
                    )?
                    .expr;
                ty = *element;
            } else {
                let member = self.member(ty, path[index].text)?;
                (ty, address) = (member.ty, self.body.offset(address, member.offset));
            }
        }
        let ty = self.layouts.model.word(false);
        Ok(Operand {
            expr: self
                .body
                .apply(Op::To(ty.scalar().unwrap_or(Type::I64)), [address]),
            ty,
        })
    }

    fn generic(&mut self, subject: Tokens<'a>, choices: &[Tokens<'a>]) -> Result<Term<'a>> {
        let subject = self.parse(subject, Fragment::Expression)?;
        let ty = self.detached(|this| this.value(subject))?.ty;
        let (mut fitting, mut default) = (Vec::new(), None);
        for choice in choices {
            let label = split(choice, ":").first().copied().unwrap_or_default();
            let value = choice.get(label.len() + 1..).unwrap_or_default();
            if text_at(label, 0) == "default" {
                default = Some(value);
            } else if self.type_of(label)?.is_compatible(ty) {
                fitting.push(value);
            }
        }
        match (&fitting[..], default) {
            (&[chosen], _) | (&[], Some(chosen)) => self
                .parse(chosen, Fragment::Expression)
                .and_then(|node| self.qualified_term(node)),
            ([], None) => self.error("no choice of this `_Generic` fits"),
            _ => self
                .unsupported("a `_Generic` that tells apart enumerations, or reals of one format"),
        }
    }
}
