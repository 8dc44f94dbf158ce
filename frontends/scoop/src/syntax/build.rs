//! What the grammar's actions share.

use super::{ast::*, lexer::canonical_operator};
use crate::error::Pos;
use bumpalo::Bump;

#[derive(Clone, Copy)]
pub struct Builder<'a>(pub &'a Bump);

/// An assertion is parsed as a flat list, since a tag need not be followed by a condition.
pub enum AssertionPart<'a> {
    Tag(Name<'a>),
    Condition(Pos, &'a Node<'a>),
    /// A semicolon.
    Break,
    Class,
}

/// Binding strength; free operators bind tightest.
fn precedence(operator: &str) -> u8 {
    match operator {
        "implies" => 1,
        "or" | "or else" | "xor" => 2,
        "and" | "and then" => 3,
        "=" | "/=" | "~" | "/~" | "<" | ">" | "<=" | ">=" => 4,
        "+" | "-" => 5,
        "*" | "/" | "//" | "\\\\" => 6,
        "^" => 7,
        _ => 8,
    }
}

pub fn is_free_operator(operator: &str) -> bool {
    precedence(operator) == 8
}

impl<'a> Builder<'a> {
    pub fn one<T: Copy>(self, value: T) -> &'a T {
        self.0.alloc(value)
    }

    pub fn many<T: Copy>(self, values: &[T]) -> &'a [T] {
        self.0.alloc_slice_copy(values)
    }

    pub fn node(self, pos: Pos, kind: NodeKind<'a>) -> &'a Node<'a> {
        self.one(Node { kind, pos })
    }

    pub fn alias(self, text: &str) -> &'a str {
        self.0.alloc_str(canonical_operator(&text.to_lowercase()))
    }

    /// The old `infix "+"` is a feature of that name, with an alias.
    pub fn operator_name(self, pos: Pos, fix: &str, operator: &str) -> FeatureName<'a> {
        let alias = self.alias(operator);
        let text = self.0.alloc_str(&format!("{fix} \"{alias}\""));
        self.feature_name(Name { text, pos }, &[(alias, false)])
    }

    /// Each alias comes with whether `convert` follows it.
    pub fn feature_name(self, name: Name<'a>, aliases: &[(&'a str, bool)]) -> FeatureName<'a> {
        let converting = aliases.iter().filter(|alias| alias.1);
        FeatureName {
            name,
            aliases: self.many(&Vec::from_iter(aliases.iter().map(|alias| alias.0))),
            converting: self.many(&Vec::from_iter(converting.map(|alias| alias.0))),
            frozen: false,
        }
    }

    pub fn ty(self, pos: Pos, kind: TypeKind<'a>) -> Type<'a> {
        Type {
            kind,
            separate: false,
            detachable: false,
            pos,
        }
    }

    pub fn named_type(self, name: Name<'a>, generics: &[Type<'a>], labels: &[&'a str]) -> Type<'a> {
        let kind = TypeKind::Named {
            name: name.text,
            generics: self.many(generics),
            labels: self.many(labels),
        };
        self.ty(name.pos, kind)
    }

    pub fn assertion(self, parts: Vec<AssertionPart<'a>>) -> &'a [Clause<'a>] {
        let (mut clauses, mut pending) = (Vec::new(), None);
        for part in parts {
            match part {
                AssertionPart::Tag(tag) => pending = Some(tag),
                AssertionPart::Break | AssertionPart::Class => pending = None,
                AssertionPart::Condition(start, condition) => {
                    let tag = pending.take();
                    let pos = tag.map_or(start, |tag| tag.pos);
                    clauses.push(Clause {
                        tag,
                        condition,
                        pos,
                    });
                }
            }
        }
        self.many(&clauses)
    }

    /// Groups operands, each followed by its operator, and a last operand by precedence.
    pub fn operation(
        self,
        leading: Vec<(&'a Node<'a>, Name<'a>)>,
        last: &'a Node<'a>,
    ) -> &'a Node<'a> {
        let join = |(left, operator): (&'a Node<'a>, Name<'a>), right| {
            self.node(operator.pos, NodeKind::Binary(operator.text, left, right))
        };
        let mut waiting: Vec<(&Node, Name)> = Vec::new();
        for (mut operand, operator) in leading {
            let strength = precedence(operator.text) + u8::from(operator.text == "^");
            while let Some(left) =
                waiting.pop_if(|(_, earlier)| precedence(earlier.text) >= strength)
            {
                operand = join(left, operand);
            }
            waiting.push((operand, operator));
        }
        waiting
            .into_iter()
            .rfold(last, |right, left| join(left, right))
    }

    /// A sign is part of a number, so that the least integer can be written.
    pub fn unary(self, pos: Pos, operator: &'a str, operand: &'a Node<'a>) -> &'a Node<'a> {
        let kind = match (operator, operand.kind) {
            ("-", NodeKind::Integer(value)) => NodeKind::Integer(-value),
            ("-", NodeKind::Real(value)) => NodeKind::Real(-value),
            ("+", number @ (NodeKind::Integer(_) | NodeKind::Real(_))) => number,
            _ => NodeKind::Unary(operator, operand),
        };
        self.node(pos, kind)
    }

    pub fn symbolic_loop(
        self,
        pos: Pos,
        kind: LoopKind,
        iteration: Iteration<'a>,
        body: &'a Node<'a>,
    ) -> &'a Node<'a> {
        let whole = Loop {
            kind,
            iteration: Some(iteration),
            start: None,
            invariant: &[],
            exit: None,
            body,
            variant: None,
        };
        self.node(pos, NodeKind::Loop(self.one(whole)))
    }
}
