//! Checking instructions, and the conditionals that are also expressions.

use super::routine::{Context, Part, Role, unsupported};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Ty};
use crate::syntax::ast::{self, Name, NodeKind};

type Syntax<'a> = &'a ast::Node<'a>;

/// Checks a branch: as an instruction or as an expression.
type CheckBranch<'c, 'a> = fn(&mut Context<'c, 'a>, Syntax<'a>) -> Result<Node<'a>>;

impl<'c, 'a> Context<'c, 'a> {
    pub fn instruction(&mut self, node: Syntax<'a>) -> Result<Node<'a>> {
        let in_scope = self.entities.len();
        let checked = self.nested(node.pos, |context| context.unscoped_instruction(node));
        self.entities.truncate(in_scope);
        checked
    }

    fn unscoped_instruction(&mut self, node: Syntax<'a>) -> Result<Node<'a>> {
        let pos = node.pos;
        match node.kind {
            NodeKind::Block(all) => Ok(self.block(all, pos)),
            NodeKind::If(cases, default) => {
                self.conditional(cases, default, pos, Self::instruction)
            }
            NodeKind::Inspect(value, whens, default) => {
                self.inspect(value, whens, default, Self::instruction)
            }
            NodeKind::Assign(target, value) => self.assignment(target, value, pos),
            NodeKind::Attempt(target, value) => self.attempt(target, value, pos),
            NodeKind::Check(clauses, body) => self.check(clauses, body, pos),
            NodeKind::Separate(arguments, body) => self.separate(arguments, body, pos),
            NodeKind::Debug(body) => self
                .instruction(body)
                .map(|_| Node::instruction(Kind::Block(Vec::new()), pos)),
            NodeKind::Retry if self.part == Part::Rescue => Ok(Node::instruction(Kind::Retry, pos)),
            NodeKind::Retry => bail!(pos, "`retry` can only be used in a rescue clause"),
            _ => {
                let call = self.value_or_call(node)?;
                if !matches!(call.ty.base, Base::Nothing)
                    && !matches!(call.kind, Kind::Unsupported(_))
                {
                    bail!(
                        pos,
                        "this is an expression, not an instruction: its value must be used"
                    );
                }
                Ok(Node {
                    ty: Ty::NOTHING,
                    ..call
                })
            }
        }
    }

    fn block(&mut self, all: ast::Args<'a>, pos: Pos) -> Node<'a> {
        let checked = all.iter().filter_map(|node| {
            let node = self.instruction(node);
            self.checker.system.report(node)
        });
        Node::instruction(Kind::Block(checked.collect()), pos)
    }

    fn check(
        &mut self,
        clauses: &[ast::Clause<'a>],
        body: Option<Syntax<'a>>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let Some(body) = body else {
            return Ok(Node::instruction(
                Kind::Check(self.assertion("check", clauses)),
                pos,
            ));
        };
        let guard = Node::instruction(Kind::Guard(self.assertion("check", clauses)), pos);
        Ok(Node::instruction(
            Kind::Block(vec![guard, self.instruction(body)?]),
            pos,
        ))
    }

    fn separate(
        &mut self,
        arguments: &[(Syntax<'a>, Name<'a>)],
        body: Syntax<'a>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let values: Vec<Node> = arguments
            .iter()
            .map(|(value, _)| self.expression(value))
            .collect::<Result<_>>()?;
        let mut bindings = Vec::new();
        for (value, (_, name)) in values.into_iter().zip(arguments) {
            let number = self.new_local(Some(name.text), None);
            self.introduce(*name, number, value.ty, true, Role::ReadOnly)?;
            bindings.push((number, value));
        }
        Ok(Node::instruction(
            Kind::Separate(bindings, Box::new(self.instruction(body)?)),
            pos,
        ))
    }

    /// What an assignment or creation attaches, with its type. None if that type is missing.
    pub fn writable(&mut self, node: Syntax<'a>) -> Result<(Option<Writable>, Ty<'a>)> {
        let name = match node.kind {
            NodeKind::Result => {
                return Ok((
                    Some(Writable::Variable(Variable::Result)),
                    self.expression(node)?.ty,
                ));
            }
            NodeKind::Call(None, name, []) => name,
            _ => bail!(
                node.pos,
                "only a local, an attribute or `Result` can be assigned to"
            ),
        };
        if let Some(entity) = self.entity(name.text) {
            if entity.role != Role::Writable {
                bail!(name.pos, "`{}` is read-only", name.text);
            }
            return Ok((
                Some(Writable::Variable(Variable::Numbered(entity.number))),
                entity.ty,
            ));
        }
        let (system, current) = (&mut self.checker.system, self.scope.current);
        match system.feature_named(current, name.text)? {
            Some(feature) if feature.decl.is_attribute() => Ok((
                Some(Writable::Attribute(feature.seed)),
                system.signature(feature, current)?.result,
            )),
            Some(_) => bail!(name.pos, "`{}` is not a variable attribute", name.text),
            None => Ok((None, self.absent(current, name)?.ty)),
        }
    }

    fn assignment(&mut self, target: Syntax<'a>, value: Syntax<'a>, pos: Pos) -> Result<Node<'a>> {
        let (object, name, args, query) = match target.kind {
            NodeKind::Call(Some(object), name, args) => {
                let object = self.target(object, name)?;
                let query = self.checker.system.feature_named(object.ty, name.text)?;
                (object, name, args, query)
            }
            NodeKind::Bracket(object, text, args) => {
                let object = self.expression(object)?;
                let query = self.checker.system.feature_aliased(object.ty, text, None)?;
                (
                    object,
                    Name {
                        text,
                        pos: target.pos,
                    },
                    args,
                    query,
                )
            }
            _ => {
                let (target, ty) = self.writable(target)?;
                let value = Box::new(self.expression_of(value, ty)?);
                return Ok(target.map_or(unsupported(ty, pos), |target| {
                    Node::instruction(Kind::Assign(target, value), pos)
                }));
            }
        };
        let (args, value) = (self.expressions(args)?, self.expression(value)?);
        if let Some(index) = object
            .ty
            .labels
            .iter()
            .position(|label| *label == name.text)
        {
            self.check_target(&object, pos)?;
            let value = self.argument(value, object.ty.generics[index], object.ty.separate)?;
            return Ok(Node::instruction(
                Kind::TuplePut(Box::new(object), index, Box::new(value)),
                pos,
            ));
        }
        match query {
            Some(query) => self.assigner_call(object, query, args, value, name.pos),
            None => self.absent(object.ty, name),
        }
    }

    fn attempt(&mut self, target: Syntax<'a>, value: Syntax<'a>, pos: Pos) -> Result<Node<'a>> {
        let (Some(target), ty) = self.writable(target)? else {
            return self.expression(target);
        };
        let value = Box::new(self.expression(value)?);
        let local = self.new_local(None, None);
        let test = self.boolean(
            Kind::ObjectTest(Some(TypeSource::Of(target)), value, Some(local)),
            pos,
        );
        let assign = |kind, ty| {
            Node::instruction(
                Kind::Assign(target, Box::new(Node::new(kind, ty, pos))),
                pos,
            )
        };
        let kind = Kind::Branch {
            cases: vec![(test, assign(Kind::Read(Variable::Numbered(local)), ty))],
            default: (!ty.is_expanded()).then(|| Box::new(assign(Kind::Void, Ty::NONE))),
            must_match: false,
        };
        Ok(Node::instruction(kind, pos))
    }

    pub fn conditional(
        &mut self,
        cases: &[(Syntax<'a>, Syntax<'a>)],
        default: Option<Syntax<'a>>,
        pos: Pos,
        branch: CheckBranch<'c, 'a>,
    ) -> Result<Node<'a>> {
        let mut checked = Vec::new();
        for (guard, body) in cases {
            checked.push((self.condition(guard)?, branch(self, body)?));
        }
        let default = default.map(|body| branch(self, body)).transpose()?;
        if default.is_none() && checked.iter().any(|(_, body)| body.ty != Ty::NOTHING) {
            bail!(pos, "a conditional expression needs an `else`");
        }
        self.branch(checked, default, false, pos)
    }

    pub fn inspect(
        &mut self,
        value: Syntax<'a>,
        whens: &[ast::When<'a>],
        default: Option<Syntax<'a>>,
        branch: CheckBranch<'c, 'a>,
    ) -> Result<Node<'a>> {
        let pos = value.pos;
        let value = self.expression(value)?;
        let (binding, subject) = self.bind(value);
        let mut cases = Vec::new();
        for when in whens {
            let mut tests = Vec::new();
            for &(lower, upper) in when.choices {
                let mut compare = |text, bound: Syntax<'a>| {
                    let bound = self.expression_of(bound, subject.ty)?;
                    self.operation(
                        Name {
                            text,
                            pos: bound.pos,
                        },
                        subject.read(pos),
                        bound,
                    )
                };
                tests.push(match upper {
                    None => compare("=", lower)?,
                    Some(upper) => {
                        let (above, below) = (compare(">=", lower)?, compare("<=", upper)?);
                        self.and_then(above, below)
                    }
                });
            }
            cases.push((self.any_of(tests, pos), branch(self, when.body)?));
        }
        let default = default.map(|body| branch(self, body)).transpose()?;
        let choice = self.branch(cases, default, true, pos)?;
        let (ty, controlled) = (choice.ty, choice.controlled);
        Ok(Node {
            kind: Kind::Block(vec![binding, choice]),
            ty,
            controlled,
            pos,
        })
    }

    /// Balanced, so that a long list of choices does not nest deeply.
    fn any_of(&mut self, mut tests: Vec<Node<'a>>, pos: Pos) -> Node<'a> {
        if tests.len() < 2 {
            return tests
                .pop()
                .unwrap_or_else(|| self.boolean(Kind::Discrete(0), pos));
        }
        let later = tests.split_off(tests.len() / 2);
        let (left, right) = (self.any_of(tests, pos), self.any_of(later, pos));
        self.or_else(left, right)
    }

    fn branch(
        &mut self,
        mut cases: Vec<(Node<'a>, Node<'a>)>,
        mut default: Option<Node<'a>>,
        must_match: bool,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let bodies: Vec<&Node> = cases.iter().map(|(_, body)| body).chain(&default).collect();
        let controlled = bodies
            .iter()
            .all(|body| body.controlled || !body.ty.separate);
        let mut ty = Ty::NOTHING;
        if bodies.iter().any(|body| body.ty != Ty::NOTHING) {
            // A manifest number takes the type of the other branches.
            let is_number = |body: &&&Node| matches!(body.kind, Kind::Discrete(_) | Kind::Real(_));
            ty = self.common_type(
                bodies
                    .iter()
                    .filter(|body| !is_number(body))
                    .map(|body| body.ty),
            )?;
            if !bodies
                .iter()
                .all(|body| self.fits(body, ty).unwrap_or(false))
            {
                ty = self.common_type(bodies.iter().map(|body| body.ty))?;
            }
            let fitted = cases
                .into_iter()
                .map(|(guard, body)| Ok((guard, self.fit(body, ty)?)));
            cases = fitted.collect::<Result<_>>()?;
            default = default.map(|body| self.fit(body, ty)).transpose()?;
        }
        Ok(Node {
            kind: Kind::Branch {
                cases,
                default: default.map(Box::new),
                must_match,
            },
            ty,
            controlled,
            pos,
        })
    }
}
