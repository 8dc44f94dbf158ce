//! Expressions, other than calls.

use super::arithmetic::Excess;
use super::atomics::Atomic;
use super::body::int;
use super::convert::VOID;
use super::names::Declared;
use super::order::Siblings;
use super::place::{At, Term};
use super::scope::Symbol;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::syntax::literal::{self, Number};
use crate::syntax::token::Class;
use crate::types::*;
use scoopc_ir::*;

/// The name of a compound literal's block.
pub const LITERAL: &str = "a compound literal";

pub fn operator<'a>(node: &Node<'a>) -> &'a str {
    node.get("operator").map_or("", |it| it.first().text)
}

/// They are keywords since C23.
fn predefined_constant(name: &str) -> Option<Operand<'static>> {
    let (expr, ty) = match name {
        "true" | "false" => (Expr::bool(name == "true"), Ty::Bool),
        "nullptr" => (super::body::NULL, POINTER),
        _ => return None,
    };
    Some(Operand { expr, ty })
}

impl<'a> Compiler<'a> {
    pub(super) fn value(&mut self, node: &'a Node<'a>) -> Result<Operand<'a>> {
        self.term(node).and_then(|term| self.load(term))
    }

    /// Evaluates an expression whose value is not used.
    pub(super) fn effect(&mut self, node: &'a Node<'a>) -> Result<()> {
        let node = node.without_parentheses();
        match node.kind {
            "call_expression" => self.call(node, false).map(drop),
            _ if node
                .name()
                .is_some_and(|name| self.body.local(name).is_some()) =>
            {
                Ok(())
            }
            _ => self.value(node).map(drop),
        }
    }

    /// Later edges and faults belong to the node's operator.
    fn at_operator(&mut self, node: &Node) {
        self.body.span = node.get("operator").unwrap_or(node).span();
    }

    pub(super) fn term(&mut self, node: &'a Node<'a>) -> Result<Term<'a>> {
        let Term { at, ty } = self.qualified_term(node)?;
        Ok(Term {
            at,
            ty: ty.unqualified(),
        })
    }

    pub(super) fn qualified_term(&mut self, node: &'a Node<'a>) -> Result<Term<'a>> {
        let node = node.without_parentheses();
        self.body.span = node.span();
        let operand = match (node.kind, operator(node)) {
            ("identifier" | "number_literal", _) => return self.primary(node),
            ("subscript_expression", _) => return self.subscript(node, false),
            ("field_expression", _) => return self.field(node),
            ("compound_literal_expression", _) => return self.compound_literal(node),
            ("pointer_expression", "*") => {
                return self
                    .value(node.child("argument")?)
                    .and_then(|it| self.dereference(it));
            }
            ("pointer_expression", _) => {
                let object = node.child("argument")?.without_parentheses();
                let term = if object.kind == "subscript_expression" {
                    self.subscript(object, true)?
                } else {
                    self.qualified_term(object)?
                };
                self.address(term)?
            }
            ("parenthesized_expression", _) => self.statement_expression(&node.children[0])?,
            ("call_expression", _) => self.call(node, true)?,
            ("cast_expression", _) => match self.type_name(node.child("type")?)?.unqualified() {
                Ty::Void => self.effect(node.child("value")?).map(|()| VOID)?,
                ty => self
                    .value(node.child("value")?)
                    .and_then(|value| self.convert(value, ty))?,
            },
            ("sizeof_expression", _) => {
                let ty = self
                    .detached(|this| this.qualified_term(node.child("value")?))?
                    .ty;
                match node.first().text {
                    "_Alignof" => self.alignment_of(ty)?,
                    _ => self.size_of(ty)?,
                }
            }
            ("comma_expression", _) => {
                self.effect(node.child("left")?)?;
                self.value(node.child("right")?)?
            }
            ("conditional_expression", _) => self.conditional(node)?,
            ("binary_expression", "&&" | "||") => self.logical(node)?,
            ("binary_expression", operator) => {
                let (left, right) = self.operands(node, ["left", "right"], |this, left| {
                    this.value(left).map(Term::from)
                })?;
                let left = self.load(left)?;
                self.at_operator(node);
                self.binary(operator, left, right, Excess::IsUndefined)?
            }
            ("unary_expression", operator) => {
                let operand = self.value(node.child("argument")?)?;
                self.at_operator(node);
                self.unary(operator, operand)?
            }
            ("assignment_expression", operator) => {
                let (object, value) = self.operands(node, ["left", "right"], Self::term)?;
                self.at_operator(node);
                match &operator[..operator.len() - 1] {
                    "" => self.store(&object, value)?,
                    operator => self.update(&object, operator, value, false)?,
                }
            }
            ("update_expression", operator) => {
                let object = self.term(node.child("argument")?)?;
                self.at_operator(node);
                let one = Operand {
                    expr: int(Type::I32, 1),
                    ty: INT,
                };
                self.update(
                    &object,
                    &operator[1..],
                    one,
                    node.children[0].field == "argument",
                )?
            }
            _ => return Err(node.unexpected()),
        };
        Ok(operand.into())
    }

    /// Evaluates two children of the node: the first as told, and the second for its value.
    fn operands(
        &mut self,
        node: &'a Node<'a>,
        [first, second]: [&'static str; 2],
        evaluate_first: fn(&mut Self, &'a Node<'a>) -> Result<Term<'a>>,
    ) -> Result<(Term<'a>, Operand<'a>)> {
        let terms = self.unsequenced(
            node,
            (Siblings::Operands, 2),
            &mut |this, index| match index {
                0 => evaluate_first(this, node.child(first)?),
                _ => this.value(node.child(second)?).map(Term::from),
            },
        )?;
        Ok((terms[0].clone(), self.load(terms[1].clone())?))
    }

    pub(super) fn size_of(&mut self, ty: Ty<'a>) -> Result<Operand<'a>> {
        let expr = self.size(ty)?;
        self.convert(
            Operand {
                expr,
                ty: LONG_LONG,
            },
            self.layouts.model.word(false),
        )
    }

    fn primary(&mut self, node: &'a Node<'a>) -> Result<Term<'a>> {
        let text = node.first().text;
        let (expr, ty) = match node.first().class {
            Class::Name => return self.named(text),
            Class::Text => {
                return Ok(match self.string_bytes(node) {
                    Ok(bytes) => self.string(bytes),
                    Err(_) => self.wide_string(node.tokens()),
                });
            }
            Class::Mark => return self.label_address(node.tokens()).map(Term::from),
            Class::Character => match literal::narrow_bytes(text).as_deref() {
                Some([]) => return self.error("this character is empty"),
                Some(&[byte]) => (int(Type::I32, (byte as i8).into()), INT),
                Some(bytes) => (
                    int(
                        Type::I32,
                        bytes
                            .iter()
                            .fold(0, |code, &byte| code << 8 | i64::from(byte)),
                    ),
                    INT,
                ),
                None => return self.wide_character(node.tokens()).map(Term::from),
            },
            Class::Number => match literal::number(text) {
                Some(Number::Float(real)) => {
                    (Expr::Const(Type::F32, Value::real(real.into())), Ty::Float)
                }
                Some(Number::Double(real)) => {
                    (Expr::Const(Type::F64, Value::real(real)), Ty::Double)
                }
                Some(Number::LongDouble(real)) => return Ok(self.long_double(real).into()),
                Some(Number::Exotic) => return self.unsupported(format!("the number {text}")),
                Some(Number::Integer {
                    value,
                    is_decimal,
                    is_unsigned,
                    longs,
                }) => {
                    let ranks = &[Rank::Int, Rank::Long, Rank::LongLong][longs.into()..];
                    let signs = [true, false].into_iter().filter(|&signed| {
                        if signed {
                            !is_unsigned
                        } else {
                            is_unsigned || !is_decimal
                        }
                    });
                    let model = self.layouts.model;
                    let mut types = ranks.iter().flat_map(|&rank| {
                        signs.clone().map(move |signed| model.integer(rank, signed))
                    });
                    let fits =
                        |ty: &Ty| matches!(ty, Ty::Integer(it) if it.int.max() >= value.into());
                    let ty = types
                        .find(fits)
                        .unwrap_or(model.integer(Rank::LongLong, false));
                    (int(ty.scalar().unwrap_or(Type::I64), value as i64), ty)
                }
                None => return self.error("this is not a number, or is too large"),
            },
            _ => return self.special(node.tokens()),
        };
        Ok(Operand { expr, ty }.into())
    }

    fn named(&mut self, name: &'a str) -> Result<Term<'a>> {
        let term = match self.symbol(name)? {
            Some(Symbol::Term(term)) => term,
            Some(Symbol::Linked(ty)) => match (self.link(name)?, ty) {
                (Some(defined), Ty::Array(element, Length::Unknown))
                    if let Ty::Array(_, length) = defined.ty =>
                {
                    Term {
                        ty: Ty::Array(element, length),
                        ..defined
                    }
                }
                (Some(defined), _) => Term { ty, ..defined },
                // The linker leaves the address of a weak symbol null.
                (None, _) if self.is_weak(name)? => Term {
                    at: At::Memory(super::body::NULL),
                    ty,
                },
                (None, Ty::Function(signature)) => Term {
                    at: At::Function(self.undefined_function(name, signature)?),
                    ty,
                },
                (None, _) => return self.unsupported(format!("`{name}`, which has no definition")),
            },
            Some(Symbol::Typedef(_)) => {
                return self.error(format!("`{name}` is a type, not a value"));
            }
            None if matches!(name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                let Term { at, ty } = self.string(self.body.proc.name.clone().into_bytes());
                Term {
                    at,
                    ty: ty.qualified(Qualifiers::CONST, self.arena),
                }
            }
            None if let Some(constant) = predefined_constant(name) => constant.into(),
            // The library's functions need no declaration.
            None => match self.link(name)? {
                Some(
                    function @ Term {
                        at: At::Function(_),
                        ..
                    },
                ) => function,
                _ => return self.error(format!("`{name}` is not declared")),
            },
        };
        Ok(match term.at {
            At::ThreadLocal(global) => Term {
                at: At::Memory(
                    self.body
                        .compute(Type::Addr, |var| Action::Load(var, Place::Global(global))),
                ),
                ..term
            },
            _ => term,
        })
    }

    pub(super) fn dereference(&mut self, pointer: Operand<'a>) -> Result<Term<'a>> {
        match pointer.ty {
            Ty::Pointer(&ty) => Ok(Term {
                at: At::Memory(pointer.expr),
                ty: ty.without_object_alignment(self.arena),
            }),
            _ => self.error("this is not a pointer"),
        }
    }

    /// What is indexed: an array as an object, and anything else as a value.
    fn array<const ALLOWS_END: bool>(&mut self, node: &'a Node<'a>) -> Result<Term<'a>> {
        let term = match node.without_parentheses() {
            row if ALLOWS_END && row.kind == "subscript_expression" => self.subscript(row, true)?,
            node => self.term(node)?,
        };
        match term.ty {
            Ty::Array(..) => Ok(term),
            _ => self.load(term).map(Term::from),
        }
    }

    /// Only its address is taken if `allows_end`, so the element may be the one past the last.
    fn subscript(&mut self, node: &'a Node<'a>, allows_end: bool) -> Result<Term<'a>> {
        // `&rows[count][0]` is the end of all rows.
        let is_row_start = allows_end
            && node
                .child("index")?
                .tokens()
                .iter()
                .map(|token| token.text)
                .eq(["0"]);
        let evaluate_array = if is_row_start {
            Self::array::<true>
        } else {
            Self::array::<false>
        };
        let (array, mut index) = self.operands(node, ["argument", "index"], evaluate_array)?;
        let mut pointer = self.load(array.clone())?;
        if pointer.ty.is_integer() {
            (pointer, index) = (index, pointer);
        }
        self.body.span = node.span();
        let index = self.narrow_count(index)?;
        let bound = match array.ty {
            // Old code gives a last member the length 0 or 1, and allocates more.
            Ty::Array(_, Length::Known(length @ 2..)) => Some((
                int(Type::I64, length as i64),
                format!("an array of {length}"),
            )),
            Ty::Array(_, Length::Variable(length)) => {
                Some((Expr::Var(length), "its array".to_owned()))
            }
            _ => None,
        };
        if let Some((length, array)) = bound {
            let position = self.exact_as(index.clone(), LONG_LONG)?;
            let last = self
                .body
                .apply(Op::Sub, [length, int(Type::I64, (!allows_end).into())]);
            let is_inside = self.body.between(int(Type::I64, 0), position, last);
            self.check(is_inside, Kind::Memory, format!("an index outside {array}"));
        }
        self.step(pointer, index, false)
            .and_then(|element| self.dereference(element))
    }

    fn field(&mut self, node: &'a Node<'a>) -> Result<Term<'a>> {
        let mut record = self.qualified_term(node.child("argument")?)?;
        if operator(node) == "->" {
            record = self
                .load(record)
                .and_then(|pointer| self.dereference(pointer))?;
        }
        let name = node.child("field")?;
        self.body.span = name.span();
        let member = self.member(record.ty, name.first().text)?;
        let (At::Memory(address) | At::Value(address)) = record.at else {
            return Err(node.unexpected());
        };
        let term = Term {
            at: self.member_at(address, &member),
            ty: member.ty,
        };
        if let Some((watched, object)) = &mut self.body.watched_member
            && std::ptr::eq(*watched, node)
        {
            *object = Some(term.clone());
        }
        Ok(term)
    }

    fn compound_literal(&mut self, node: &'a Node<'a>) -> Result<Term<'a>> {
        let (mut ty, value) = (self.type_name(node.child("type")?)?, node.child("value")?);
        if self.body.scopes.is_empty() || self.body.is_in_initial_value {
            let declared = Declared {
                ty,
                span: node.span(),
                is_static: true,
                is_thread_local: false,
                is_defined: true,
                is_weak: false,
                code: Some(value),
            };
            // In a scope the value is set at once.
            return self.scoped(|this| this.static_object(LITERAL, declared, &mut |_, _| {}));
        }
        if matches!(ty, Ty::Array(_, Length::Unknown)) {
            ty = self.detached(|this| this.initializer(ty, value))?.0;
        }
        let term = Term {
            at: At::Memory(self.stack_object(LITERAL, ty)?),
            ty,
        };
        self.initialize(&term, value).map(|()| term)
    }

    /// `object op= value`. Gives the old value or the new one.
    pub(super) fn update(
        &mut self,
        object: &Term<'a>,
        operator: &str,
        value: Operand<'a>,
        gives_old: bool,
    ) -> Result<Operand<'a>> {
        if let Some(object) = Atomic::of(object) {
            let [old, new] = self.read_modify_write(&object, operator, value, Order::SeqCst)?;
            return Ok(if gives_old { old } else { new });
        }
        let excess = match object.ty {
            Ty::Atomic(_) => Excess::Wraps,
            _ => Excess::IsUndefined,
        };
        let mut old = self.load(object.clone())?;
        if gives_old && matches!(object.at, At::Var(_)) {
            old.expr = self.body.snapshot(old.expr);
        } else if gives_old {
            old = self.detach(old)?;
        }
        let new = self.binary(operator, old.clone(), value, excess)?;
        self.store(object, new)
            .map(|new| if gives_old { old } else { new })
    }
}
