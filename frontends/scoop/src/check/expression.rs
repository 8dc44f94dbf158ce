//! Checking expressions.

use super::routine::{Context, Part, Role, unsupported};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Ty};
use crate::syntax::ast::{self, Name, NodeKind};

type Syntax<'a> = &'a ast::Node<'a>;

impl<'a> Context<'_, 'a> {
    pub fn expression(&mut self, node: Syntax<'a>) -> Result<Node<'a>> {
        let checked = self.nested(node.pos, |context| context.value_or_call(node))?;
        if checked.ty == Ty::NOTHING {
            bail!(node.pos, VKCN, "a call of a procedure has no value");
        }
        Ok(checked)
    }

    pub fn expression_of(&mut self, node: Syntax<'a>, ty: Ty<'a>) -> Result<Node<'a>> {
        let checked = self.expression(node)?;
        self.fit(checked, ty)
    }

    pub fn condition(&mut self, node: Syntax<'a>) -> Result<Node<'a>> {
        let (checked, boolean) = (self.expression(node)?, self.checker.system.boolean());
        self.fit_as("VWBE", checked, boolean)
    }

    pub fn expressions(&mut self, nodes: ast::Args<'a>) -> Result<Vec<Node<'a>>> {
        nodes.iter().map(|node| self.expression(node)).collect()
    }

    pub fn boolean(&mut self, kind: Kind<'a>, pos: Pos) -> Node<'a> {
        Node::new(kind, self.checker.system.boolean(), pos)
    }

    pub fn not(&mut self, operand: Node<'a>) -> Node<'a> {
        let pos = operand.pos;
        self.boolean(Kind::Not(Box::new(operand)), pos)
    }

    pub fn and_then(&mut self, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        let pos = left.pos;
        self.boolean(Kind::AndThen(Box::new(left), Box::new(right)), pos)
    }

    pub fn or_else(&mut self, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        let (left, right) = (self.not(left), self.not(right));
        let neither = self.and_then(left, right);
        self.not(neither)
    }

    pub(super) fn value_or_call(&mut self, node: Syntax<'a>) -> Result<Node<'a>> {
        let pos = node.pos;
        match node.kind {
            NodeKind::Parenthesized(inner) => self.expression(inner),
            NodeKind::Call(None, name, args) => self.unqualified_call(name, args),
            NodeKind::Call(Some(target), name, args) => self.qualified_call(target, name, args),
            NodeKind::StaticCall(ty, name, args) => self.static_call(ty, name, args),
            NodeKind::Precursor(parent, args) => self.precursor(parent, args, pos),
            NodeKind::Bracket(target, alias, args) => {
                self.bracket(target, Name { text: alias, pos }, args)
            }
            NodeKind::Unary(operator, operand) => self.bracket(
                operand,
                Name {
                    text: operator,
                    pos,
                },
                &[],
            ),
            NodeKind::Binary(operator, left, right) => self.binary(
                Name {
                    text: operator,
                    pos,
                },
                left,
                right,
            ),
            NodeKind::Cursor(name) => self.cursor(name),
            NodeKind::Old(operand) => self.old(operand, pos),
            NodeKind::ObjectTest(ty, value, name) => self.object_test(ty, value, name, pos),
            NodeKind::Agent(call) => self.agent(call),
            NodeKind::InlineAgent(feature, args) => self.inline_agent(feature, args, pos),
            NodeKind::Create(creation) => self.creation(creation, pos),
            NodeKind::If(cases, default) => self.conditional(cases, default, pos, Self::expression),
            NodeKind::Inspect(value, whens, default) => {
                self.inspect(value, whens, default, Self::expression)
            }
            NodeKind::Loop(syntax) => self.loop_(syntax, pos),
            NodeKind::Typed(ty, value) => self.typed_constant(ty, value),
            NodeKind::Tuple(items) => self.tuple(items, pos),
            NodeKind::Array(items) => self.array(items, pos),
            _ => self.leaf(node),
        }
    }

    fn leaf(&mut self, node: Syntax<'a>) -> Result<Node<'a>> {
        let pos = node.pos;
        let string_class = |text: &str| {
            if text.chars().all(|c| c <= '\u{ff}') {
                "string_8"
            } else {
                "string_32"
            }
        };
        let (kind, class) = match node.kind {
            NodeKind::Boolean(truth) => (Kind::Discrete(truth.into()), "boolean"),
            NodeKind::Integer(value) if i32::try_from(value).is_ok() => {
                (Kind::Discrete(value), "integer_32")
            }
            NodeKind::Integer(value) if i64::try_from(value).is_ok() => {
                (Kind::Discrete(value), "integer_64")
            }
            NodeKind::Integer(value) if value > 0 => (Kind::Discrete(value), "natural_64"),
            NodeKind::Integer(_) => bail!(pos, "this number needs over 64 bits"),
            NodeKind::Real(value) => (Kind::Real(value), "real_64"),
            NodeKind::Character(c) if c <= '\u{ff}' => {
                (Kind::Discrete(u32::from(c).into()), "character_8")
            }
            NodeKind::Character(c) => (Kind::Discrete(u32::from(c).into()), "character_32"),
            NodeKind::String(text) => (Kind::String(text), string_class(text)),
            NodeKind::OnceString(text) => (Kind::OnceString(text), string_class(text)),
            NodeKind::TypeObject(written) => {
                let ty = self.resolve(written)?;
                return Ok(Node::new(
                    Kind::TypeObject(written),
                    self.checker.system.base_type("type", &[ty]),
                    pos,
                ));
            }
            NodeKind::Void => return Ok(Node::new(Kind::Void, Ty::NONE, pos)),
            NodeKind::Current => {
                return self
                    .check_instance_free(None, pos)
                    .map(|()| self.current(pos));
            }
            NodeKind::Result if self.result == Ty::NOTHING || self.part == Part::Precondition => {
                bail!(
                    pos,
                    VEEN,
                    "`Result` exists only in the body and postcondition of a function"
                )
            }
            NodeKind::Result => {
                return Ok(Node::new(Kind::Read(Variable::Result), self.result, pos));
            }
            NodeKind::Address(operand) => {
                if let NodeKind::Call(None, name, []) = operand.kind
                    && self.entity(name.text).is_none()
                    && let Some(feature) = self
                        .checker
                        .system
                        .feature_named(self.scope.current, name.text)?
                {
                    self.check_availability(name.text, feature.clients, feature.decl.class, pos)?;
                }
                return Ok(unsupported(
                    self.checker
                        .system
                        .missing("the address operator `$`".into()),
                    pos,
                ));
            }
            NodeKind::Open(_) => bail!(pos, "`?` can only be an operand of an agent"),
            _ => bail!(pos, "expected an expression"),
        };
        Ok(Node::new(
            kind,
            self.checker.system.base_type(class, &[]),
            pos,
        ))
    }

    pub fn current(&self, pos: Pos) -> Node<'a> {
        Node {
            controlled: true,
            ..Node::new(Kind::Current, self.scope.current, pos)
        }
    }

    fn typed_constant(&mut self, ty: &'a ast::Type<'a>, value: Syntax<'a>) -> Result<Node<'a>> {
        let ty = self.resolve(ty)?;
        let value = self.expression_of(value, ty)?;
        // Unlike a plain constant, it does not adapt to its context.
        let pos = value.pos;
        Ok(Node::new(Kind::Convert(Box::new(value)), ty, pos))
    }

    fn tuple(&mut self, items: ast::Args<'a>, pos: Pos) -> Result<Node<'a>> {
        let items = self.expressions(items)?;
        Ok(self.tuple_of(items, pos))
    }

    pub fn tuple_of(&mut self, items: Vec<Node<'a>>, pos: Pos) -> Node<'a> {
        let types: Vec<Ty> = items.iter().map(|item| item.ty).collect();
        Node::new(
            Kind::Tuple(items),
            self.checker.system.base_type("tuple", &types),
            pos,
        )
    }

    fn array(&mut self, items: ast::Args<'a>, pos: Pos) -> Result<Node<'a>> {
        let items = self.expressions(items)?;
        let element = self.common_type(items.iter().map(|item| item.ty))?;
        Ok(Node::new(
            Kind::Array(items),
            self.checker.system.base_type("array", &[element]),
            pos,
        ))
    }

    /// The one of the types that all others conform or widen to, or else ANY.
    pub fn common_type(&mut self, types: impl Iterator<Item = Ty<'a>>) -> Result<Ty<'a>> {
        let system = &mut self.checker.system;
        let (mut common, mut separate) = (None::<Ty>, false);
        for ty in types {
            separate |= ty.separate;
            let ty = ty.local();
            common = Some(match common {
                None => ty,
                Some(known)
                    if ty == known || ty.widens_to(known) || system.conforms(ty, known)? =>
                {
                    known
                }
                Some(known) if known.widens_to(ty) || system.conforms(known, ty)? => ty,
                Some(_) => system.base_type("any", &[]),
            });
        }
        Ok(common.unwrap_or(Ty::NONE).separate_if(separate))
    }

    fn binary(
        &mut self,
        operator: Name<'a>,
        left: Syntax<'a>,
        right: Syntax<'a>,
    ) -> Result<Node<'a>> {
        let left = self.expression(left)?;
        let right = self.expression(right)?;
        self.operation(operator, left, right)
    }

    pub fn operation(
        &mut self,
        operator: Name<'a>,
        left: Node<'a>,
        right: Node<'a>,
    ) -> Result<Node<'a>> {
        let is_logical = matches!(
            operator.text,
            "and" | "and then" | "or" | "or else" | "implies"
        );
        if is_logical && left.ty.is("boolean") {
            // As in EiffelStudio, `and` and `or` stop early too.
            let right = self.fit(right, left.ty)?;
            return Ok(match operator.text {
                "and" | "and then" => self.and_then(left, right),
                "implies" => {
                    let premise_fails = self.not(left);
                    self.or_else(premise_fails, right)
                }
                _ => self.or_else(left, right),
            });
        }
        if matches!(operator.text, "=" | "/=" | "~" | "/~") {
            return self.equality(operator, left, right);
        }
        let system = &mut self.checker.system;
        if let Some(feature) = system.feature_aliased(left.ty, operator.text, Some(1))? {
            let formal = system.signature(feature, left.ty)?.args[0];
            if !self.fits(&right, formal)?
                && left.ty != right.ty
                && self.converts(&left, right.ty)?
            {
                let left = self.fit(left, right.ty)?;
                return self.call_alias(left, operator, vec![right]);
            }
        }
        self.call_alias(left, operator, vec![right])
    }

    fn equality(
        &mut self,
        operator: Name<'a>,
        mut left: Node<'a>,
        mut right: Node<'a>,
    ) -> Result<Node<'a>> {
        let system = &mut self.checker.system;
        let (one, other) = (left.ty.local(), right.ty.local());
        if !system.conforms(one, other)? && !system.conforms(other, one)? {
            if self.converts(&right, one)? {
                right = self.fit(right, one)?;
            } else if self.converts(&left, other)? {
                left = self.fit(left, other)?;
            } else if one.basic().is_some() && other.basic().is_some() {
                bail!(operator.pos, VWEQ, "{one} cannot be compared with {other}");
            }
        }
        let compare = if operator.text.ends_with('~') {
            Kind::Equal
        } else {
            Kind::Same
        };
        let equal = self.boolean(compare(Box::new(left), Box::new(right)), operator.pos);
        Ok(if operator.text.starts_with('/') {
            self.not(equal)
        } else {
            equal
        })
    }

    fn old(&mut self, operand: Syntax<'a>, pos: Pos) -> Result<Node<'a>> {
        if self.part != Part::Postcondition {
            bail!(pos, VAOL, "`old` can only be used in a postcondition");
        }
        // On entry, only the arguments have values.
        let bound = self.entities.split_off(self.scope.args.len());
        self.part = Part::Precondition;
        let value = self.expression(operand);
        self.part = Part::Postcondition;
        self.entities.truncate(self.scope.args.len());
        self.entities.extend(bound);
        let value = value?;
        let old = Node {
            kind: Kind::Old(self.routine.olds.len()),
            ..value
        };
        self.routine.olds.push(value);
        Ok(old)
    }

    fn object_test(
        &mut self,
        written: Option<&'a ast::Type<'a>>,
        value: Syntax<'a>,
        name: Option<Name<'a>>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let value = self.expression(value)?;
        let ty = written.map_or(Ok(value.ty), |ty| self.resolve(ty))?;
        let mut local = None;
        if let Some(name) = name {
            self.refuse_feature_name(name, "VUOT")?;
            let number = self.new_local(Some(name.text), None);
            self.introduce(
                name,
                number,
                ty,
                value.controlled || !value.ty.separate,
                Role::ReadOnly,
            )?;
            self.local_origins
                .extend(self.head_argument(&value).map(|arg| (number, arg)));
            local = Some(number);
        }
        if let (Base::Missing(_), Some(_)) = (ty.base, written) {
            return Ok(Node {
                ty: self.checker.system.boolean(),
                ..unsupported(ty, pos)
            });
        }
        Ok(self.boolean(
            Kind::ObjectTest(written.map(TypeSource::Declared), Box::new(value), local),
            pos,
        ))
    }
}
