//! Checking agents.

use super::routine::{Context, Role};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Feature, Ty};
use crate::syntax::ast::{self, Args, NodeKind};

impl<'a> Context<'_, 'a> {
    pub fn agent(&mut self, call: &'a ast::Node<'a>) -> Result<Node<'a>> {
        let NodeKind::Call(written_target, name, args) = call.kind else {
            bail!(call.pos, "expected a call after `agent`");
        };
        let target = match written_target.map(|target| (target, target.kind)) {
            None if self
                .entity(name.text)
                .is_some_and(|entity| entity.role != Role::Writable) =>
            {
                bail!(name.pos, VPCA, "`{}` is not a feature", name.text)
            }
            None => Ok(self.current(call.pos)),
            Some((_, NodeKind::Open(Some(ty)))) => Err(self.resolve(ty)?),
            Some((_, NodeKind::Open(None))) => Err(self.scope.current),
            Some((target, _)) => Ok(self.target(target, name)?),
        };
        let ty = target
            .as_ref()
            .map_or_else(|&open| open, |closed| closed.ty);
        self.checker.system.refuse_ambiguity(ty, name, None)?;
        let Some(feature) = self.checker.system.feature_named(ty, name.text)? else {
            return self.absent(ty, name);
        };
        self.check_availability(feature.name, feature.clients, feature.decl.class, name.pos)?;
        if written_target.is_some() {
            self.check_export(feature, ty, name.pos)?;
        }
        self.close(
            AgentRoutine::Named(feature.seed),
            feature,
            (target.ok(), ty),
            args,
            call.pos,
        )
    }

    pub fn inline_agent(
        &mut self,
        syntax: &'a ast::Feature<'a>,
        args: Args<'a>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let feature = self.checker.system.declare_feature(
            self.scope.class,
            syntax.names[0],
            syntax,
            &[],
            None,
        );
        self.checker.routine(feature.decl)?;
        self.checker.inline_agents.push(feature.decl);
        self.close(
            AgentRoutine::Inline(feature),
            feature,
            (Some(self.current(pos)), self.scope.current),
            args,
            pos,
        )
    }

    /// `target` is the closed target, if there is one, and the target's type.
    fn close(
        &mut self,
        routine: AgentRoutine<'a>,
        feature: &Feature<'a>,
        (target, ty): (Option<Node<'a>>, Ty<'a>),
        args: Args<'a>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let signature = self.checker.system.signature(feature, ty)?;
        if !args.is_empty() && args.len() != signature.args.len() {
            bail!(
                pos,
                VUAR,
                "`{}` takes {} argument(s), not {}",
                feature.name,
                signature.args.len(),
                args.len()
            );
        }
        let is_separate = ty.separate && target.is_some();
        let controlled = target.as_ref().is_some_and(|target| target.controlled);
        let mut open = Vec::from_iter(target.is_none().then_some(ty));
        let mut operands = vec![target];
        for (index, &formal) in signature.args.iter().enumerate() {
            let mut closed = None;
            match args.get(index).map(|arg| (arg, arg.kind)) {
                None | Some((_, NodeKind::Open(None))) => open.push(formal),
                Some((arg, NodeKind::Open(Some(written)))) => {
                    let given = self.resolve(written)?;
                    if !self.checker.system.conforms(given, formal)? {
                        bail!(arg.pos, VPCA, "expected {formal}, found {given}");
                    }
                    open.push(given);
                }
                Some((arg, _)) => {
                    let value = self.expression(arg)?;
                    closed = Some(self.argument(value, formal, ty.separate)?);
                }
            }
            operands.push(closed);
        }
        let system = &mut self.checker.system;
        let open = system.base_type("tuple", &open);
        let agent_type = match signature.result {
            result if result == Ty::NOTHING => system.base_type("procedure", &[open]),
            result if result.is("boolean") => system.base_type("predicate", &[open]),
            result => system.base_type(
                "function",
                &[open, result.separate_if(ty.separate && !is_separate)],
            ),
        };
        let kind = Kind::Agent(Box::new(Agent { routine, operands }));
        Ok(Node {
            controlled,
            ..Node::new(kind, agent_type.separate_if(is_separate), pos)
        })
    }
}
