//! Checking loops. An iteration becomes calls on a cursor.

use super::routine::{Context, Entity, Role};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Ty};
use crate::syntax::ast::{self, LoopKind, Name, NodeKind};
use scoopc_ir::Type;

impl<'a> Context<'_, 'a> {
    pub fn loop_(&mut self, syntax: &'a ast::Loop<'a>, pos: Pos) -> Result<Node<'a>> {
        let in_scope = self.entities.len();
        let (mut steps, mut exits) = (Vec::new(), Vec::new());
        let cursor = syntax
            .iteration
            .map(|iteration| self.start_iteration(iteration, &mut steps))
            .transpose()?;
        steps.extend(
            syntax
                .start
                .map(|start| self.instruction(start))
                .transpose()?,
        );

        // A quantifier goes on while its outcome is still that of an empty structure.
        let mut outcome = None;
        if syntax.kind != LoopKind::Instruction {
            let vacuous = self.boolean(Kind::Discrete((syntax.kind == LoopKind::All).into()), pos);
            let (binding, variable) = self.bind(vacuous);
            steps.push(binding);
            let so_far = variable.read(pos);
            exits.push(if syntax.kind == LoopKind::All {
                self.not(so_far)
            } else {
                so_far
            });
            outcome = Some(variable);
        }
        exits.extend(
            cursor
                .map(|cursor| self.call_cursor(cursor, "after", pos))
                .transpose()?,
        );
        let invariant = self.assertion("loop invariant", syntax.invariant);
        exits.extend(syntax.exit.map(|exit| self.condition(exit)).transpose()?);
        if exits.is_empty() {
            bail!(pos, "this loop has no `until`");
        }
        let mut body = vec![match outcome {
            None => self.instruction(syntax.body)?,
            Some(outcome) => {
                let target = Writable::Variable(Variable::Numbered(outcome.number));
                Node::instruction(
                    Kind::Assign(target, Box::new(self.condition(syntax.body)?)),
                    pos,
                )
            }
        }];
        body.extend(
            cursor
                .map(|cursor| self.call_cursor(cursor, "forth", pos))
                .transpose()?,
        );
        let variant = syntax
            .variant
            .map(|variant| self.variant(&variant))
            .transpose()?;
        self.entities.truncate(in_scope);

        steps.push(Node::instruction(
            Kind::Loop(Box::new(Loop {
                invariant,
                exits,
                body,
                variant,
            })),
            pos,
        ));
        steps.extend(outcome.map(|outcome| outcome.read(pos)));
        Ok(Node::new(
            Kind::Block(steps),
            outcome.map_or(Ty::NOTHING, |outcome| outcome.ty),
            pos,
        ))
    }

    fn variant(&mut self, syntax: &ast::Clause<'a>) -> Result<Clause<'a>> {
        let variant = self.clause("loop variant", syntax, None)?;
        let ty = variant.condition.ty;
        if !matches!(ty.number(), Some(Type::Int(_))) && !matches!(ty.base, Base::Missing(_)) {
            bail!(syntax.pos, VAVE, "a variant must be an integer, not {ty}");
        }
        Ok(variant)
    }

    fn start_iteration(
        &mut self,
        iteration: ast::Iteration<'a>,
        steps: &mut Vec<Node<'a>>,
    ) -> Result<Entity<'a>> {
        let structure = self.expression(iteration.over)?;
        let cursor = self.call_iteration_feature(structure, "iterable", "new_cursor")?;
        let (binding, cursor) = self.bind(cursor);
        steps.push(binding);
        let role = Role::Iteration {
            may_name_cursor: iteration.may_name_cursor,
        };
        self.refuse_feature_name(iteration.name, "VOIT")?;
        self.introduce(
            iteration.name,
            cursor.number,
            cursor.ty,
            cursor.controlled,
            role,
        )?;
        Ok(cursor)
    }

    fn call_cursor(
        &mut self,
        cursor: Entity<'a>,
        name: &'static str,
        pos: Pos,
    ) -> Result<Node<'a>> {
        self.call_iteration_feature(cursor.read(pos), "iteration_cursor", name)
    }

    /// Goes by the seed, since the target's class may have renamed the feature.
    fn call_iteration_feature(
        &mut self,
        target: Node<'a>,
        class: &'static str,
        name: &'static str,
    ) -> Result<Node<'a>> {
        let (system, pos) = (&mut self.checker.system, target.pos);
        let seed = system.base_feature(class, name)?.seed;
        match system.version(target.ty, seed)? {
            Some(feature) => self.call_feature(target, feature, Vec::new(), pos),
            None if target.ty.basic().is_some()
                || system
                    .absent_feature(target.ty, Name { text: name, pos })
                    .is_err() =>
            {
                bail!(
                    pos,
                    VOIT,
                    "{} does not conform to {}",
                    target.ty,
                    class.to_uppercase()
                )
            }
            None => self.absent(target.ty, Name { text: name, pos }),
        }
    }

    pub fn item_of(&mut self, cursor: Entity<'a>, pos: Pos) -> Result<Node<'a>> {
        self.call_cursor(cursor, "item", pos)
    }

    /// `@ name`
    pub fn cursor(&mut self, name: Name<'a>) -> Result<Node<'a>> {
        match self.entity(name.text) {
            Some(entity) if matches!(entity.role, Role::Iteration { .. }) => {
                Ok(entity.read(name.pos))
            }
            _ => bail!(name.pos, "`{}` is not the name of an iteration", name.text),
        }
    }

    /// The target of a call of `feature`. After `across ... as x`, older code means the cursor
    /// by `x`, and newer code the item: the one that has the feature is meant.
    pub fn target(&mut self, target: &'a ast::Node<'a>, feature: Name<'a>) -> Result<Node<'a>> {
        let value = self.expression(target)?;
        if let NodeKind::Call(None, name, []) = target.kind
            && let Some(cursor) = self.entity(name.text)
            && cursor.role
                == (Role::Iteration {
                    may_name_cursor: true,
                })
        {
            let system = &mut self.checker.system;
            let of_cursor = system.feature_named(cursor.ty, feature.text)?;
            let cursor_has_it = of_cursor
                .is_some_and(|found| !found.decl.class.is("any") && found.clients.is_none());
            let item_has_it = value.ty.labels.contains(&feature.text)
                || system.feature_named(value.ty, feature.text)?.is_some();
            if cursor_has_it && !(item_has_it && system.settings(self.scope.class).iterates_items) {
                return Ok(cursor.read(name.pos));
            }
        }
        Ok(value)
    }
}
