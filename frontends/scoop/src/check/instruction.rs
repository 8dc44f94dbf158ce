//! Checking instructions, and the conditionals that are also expressions.

use super::routine::{Context, Part, Role, unsupported};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Ty};
use crate::syntax::ast::{self, Name, NodeKind};
use scoopc_ir::Type;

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
            NodeKind::Debug(keys, body) => {
                let body = self.instruction(body)?;
                let settings = self.checker.system.settings(self.scope.class);
                let is_enabled = |key: &&str| settings.debug_keys.contains(&key.to_lowercase());
                let keys = if keys.is_empty() { &[""] } else { keys };
                let runs = settings.runs_debug && keys.iter().any(is_enabled);
                Ok(Node::instruction(
                    Kind::Block(Vec::from_iter(runs.then_some(body))),
                    pos,
                ))
            }
            NodeKind::Retry if self.part == Part::Rescue => Ok(Node::instruction(Kind::Retry, pos)),
            NodeKind::Retry => bail!(pos, VXRT, "`retry` can only be used in a rescue clause"),
            _ => {
                let call = self.value_or_call(node)?;
                if !matches!(call.ty.base, Base::Nothing)
                    && !matches!(call.kind, Kind::Unsupported(_))
                {
                    bail!(
                        pos,
                        VKCN,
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
            let checked = self.instruction(node);
            checked.map_or_else(|error| self.recover(error, node.pos), Some)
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
                VJAW,
                "only a local, an attribute or `Result` can be assigned to"
            ),
        };
        if let Some(entity) = self.entity(name.text) {
            if entity.role != Role::Writable {
                bail!(name.pos, VJAW, "`{}` is read-only", name.text);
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
            Some(_) => bail!(
                name.pos,
                VJAW,
                "`{}` is not a variable attribute",
                name.text
            ),
            None => Ok((None, self.absent(current, name)?.ty)),
        }
    }

    fn assignment(&mut self, target: Syntax<'a>, value: Syntax<'a>, pos: Pos) -> Result<Node<'a>> {
        let (object, name, args, query) = match target.kind {
            NodeKind::Call(Some(object), name, args) => {
                let object = self.target(object, name)?;
                self.checker
                    .system
                    .refuse_ambiguity(object.ty, name, None)?;
                let query = self.checker.system.feature_named(object.ty, name.text)?;
                (object, name, args, query)
            }
            NodeKind::Bracket(object, text, args) => {
                let object = self.expression(object)?;
                let alias = Name {
                    text,
                    pos: target.pos,
                };
                self.checker
                    .system
                    .refuse_ambiguity(object.ty, alias, Some(args.len()))?;
                let query = self.checker.system.feature_aliased(object.ty, text, None)?;
                (object, alias, args, query)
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
        if let Some((tuple, index)) = self.checker.system.label(object.ty, name.text)? {
            self.check_target(&object, pos)?;
            let value = self.argument(value, tuple.generics[index], object.ty.separate)?;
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
        let is_discrete = |ty: Ty| {
            matches!(ty.basic(), Some(Type::Int(_)))
                || ty
                    .class()
                    .is_none_or(|it| it.has_mark(ast::ClassMark::Once))
        };
        if !is_discrete(value.ty) {
            bail!(
                pos,
                VOMB,
                "`inspect` takes an integer or a character, not {}",
                value.ty
            );
        }
        let (binding, subject) = self.bind(value);
        let (mut cases, mut taken) = (Vec::new(), Vec::new());
        for when in whens {
            let mut tests = Vec::new();
            for &(lower, upper) in when.choices {
                if self.is_users() && subject.ty.basic().is_some() {
                    self.check_choice(lower, upper.unwrap_or(lower), &mut taken)?;
                }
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

    /// The choices of an `inspect` are constants, and no value is among two of them.
    fn check_choice(
        &mut self,
        lower: Syntax<'a>,
        upper: Syntax<'a>,
        taken: &mut Vec<(i128, i128)>,
    ) -> Result<()> {
        if let (Some(low), Some(high)) = (self.constant(lower)?, self.constant(upper)?)
            && low <= high
        {
            if taken
                .iter()
                .any(|&(first, last)| first <= high && low <= last)
            {
                bail!(lower.pos, VOMB, "an earlier choice has this value too");
            }
            taken.push((low, high));
        }
        Ok(())
    }

    /// The value of a choice as it is written, whatever `-D` says. None if that is not known.
    fn constant(&mut self, choice: Syntax<'a>) -> Result<Option<i128>> {
        let (ty, name) = match choice.kind {
            NodeKind::Integer(value) => return Ok(Some(value)),
            NodeKind::Character(value) => return Ok(Some(u32::from(value).into())),
            NodeKind::Typed(_, inner) | NodeKind::Parenthesized(inner) => {
                return self.constant(inner);
            }
            NodeKind::Call(None, name, []) if self.entity(name.text).is_none() => {
                (self.scope.current, name)
            }
            NodeKind::StaticCall(ty, name, []) => (self.resolve(ty)?, name),
            _ => bail!(choice.pos, VOMB, "a choice must be a constant"),
        };
        match self
            .checker
            .system
            .feature_named(ty, name.text)?
            .map(|it| it.decl)
        {
            Some(decl) if let ast::FeatureValue::Constant(value) = decl.ast.value => {
                self.constant(value)
            }
            Some(decl) if !decl.is_constant() && !decl.class.is_embedded => {
                bail!(choice.pos, VOMB, "a choice must be a constant")
            }
            _ => Ok(None),
        }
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
