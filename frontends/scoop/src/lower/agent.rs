//! Agents. Each agent expression has a shape of its own, whose items are the closed operands.

use super::{Job, Lowerer, body::*, cfg::is_object, dispatch::Selector};
use crate::check::tree::{Agent, AgentRoutine};
use crate::error::{Pos, Result};
use crate::model::{Base, Ty};
use scoopc_ir::{CallKind, Callee, ClassId, Kind, Proc, Type};
use std::rc::Rc;

pub struct Closure<'a> {
    routine: AgentRoutine<'a>,
    /// The shape that an inline agent was written for.
    owner: ClassId,
    /// The types of the target and the arguments; None where open.
    operands: Vec<Option<Ty<'a>>>,
    pos: Pos,
}

impl<'a> Lowerer<'a> {
    pub(super) fn agent_maker(&mut self, shape: ClassId) -> Result<Proc> {
        let ty = self.shapes[shape].ty;
        let class = self.shapes[shape].class;
        let closure = self.shapes[shape].closure.clone();
        let pos = closure
            .as_ref()
            .map_or(class.ast.name.pos, |closure| closure.pos);
        let mut body = Body::new(self, "agent".into(), shape, false, pos);
        let closed = closure
            .iter()
            .flat_map(|closure| closure.operands.iter().flatten());
        let closed = closed.map(|&ty| body.parameter(None, ty).expr).collect();
        let agent = body.object_of(shape, closed)?;
        body.give(agent, ty)?;
        Ok(body.finish())
    }
}

impl<'a> Body<'_, 'a> {
    pub fn agent(&mut self, agent: &Agent<'a>, ty: Ty<'a>) -> Result<Val<'a>> {
        let ty = self.instantiate(ty)?;
        let operands = agent
            .operands
            .iter()
            .map(|operand| operand.as_ref().map(|node| self.value(node)).transpose());
        let operands: Vec<Option<Val>> = operands.collect::<Result<_>>()?;
        let open = ty.generics.first().copied();
        let mut types = operands
            .iter()
            .flatten()
            .map(|operand| operand.ty)
            .chain([ty])
            .chain(open);
        if let Some(Base::Missing(reason)) = types
            .find(|ty| ty.class().is_none() && *ty != Ty::NONE)
            .map(|ty| ty.base)
        {
            return Ok(self.unsupported(reason, ty));
        }
        // An agent lives where its target does.
        let home = operands[0]
            .clone()
            .filter(|target| ty.separate && target.ty.separate);
        let formals = match (&home, agent.routine) {
            (Some(target), AgentRoutine::Named(seed)) => {
                self.lower
                    .signature(target.ty.local(), Selector::Feature(seed))?
                    .args
            }
            _ => Vec::new(),
        };
        let (mut types, mut closed) = (Vec::new(), Vec::new());
        for (index, operand) in operands.into_iter().enumerate() {
            let Some(operand) = operand else {
                types.push(None);
                continue;
            };
            let (held, value) = match &home {
                _ if index == 0 => {
                    self.require_attached(&operand, "agent");
                    let operand = self.attach(operand.clone(), operand.ty)?;
                    (
                        if home.is_some() {
                            operand.ty.local()
                        } else {
                            operand.ty
                        },
                        operand.expr,
                    )
                }
                Some(target) => (
                    formals[index - 1],
                    self.pass_across(operand, formals[index - 1], &target.expr)?,
                ),
                None => (operand.ty, self.attach(operand.clone(), operand.ty)?.expr),
            };
            types.push(Some(held));
            closed.push(value);
        }
        let items: Vec<Ty> = types.iter().flatten().copied().collect();
        let closure = Closure {
            routine: agent.routine,
            owner: self.shape,
            operands: types,
            pos: self.cfg.pos,
        };
        let shape = self
            .lower
            .new_shape(ty.local(), &items, Some(Rc::new(closure)))?;
        let Some(target) = home else {
            return self.object_of(shape, closed);
        };
        let maker = self.lower.request(Job::MakeAgent(shape));
        let agent = self.cfg.call(
            Callee::Direct(maker),
            closed,
            CallKind::Plant,
            Some(Type::Ref),
        );
        Ok(Val {
            controlled: target.controlled,
            ..Val::attached(agent, ty)
        })
    }

    /// Calls the routine of `agent`, an object of this shape, with a tuple of open operands.
    pub fn invoke(
        &mut self,
        shape: ClassId,
        agent: Val<'a>,
        mut tuple: Val<'a>,
        result: Ty<'a>,
    ) -> Result<Val<'a>> {
        let Some(closure) = self.lower.shapes[shape].closure.clone() else {
            return Ok(self.unsupported("a routine object that no agent expression made", result));
        };
        self.cfg.pos = closure.pos;
        let reserves = closure.operands.contains(&None);
        if reserves {
            let description = "the need of this agent for its open operands".into();
            self.require(is_object(&tuple.expr), Kind::Contract, description);
            self.cfg.reserve(vec![tuple.expr.clone()]);
            (tuple.attached, tuple.controlled) = (true, true);
        }
        let mut operands = Vec::new();
        let mut closed = 0;
        let mut open = 0;
        for operand in &closure.operands {
            operands.push(match *operand {
                Some(ty) => {
                    closed += 1;
                    self.load(&agent.expr, self.lower.shapes[shape].items[closed - 1], ty)
                }
                None => {
                    open += 1;
                    let item =
                        self.call_on(tuple.clone(), Selector::TupleItem(open - 1), Vec::new())?;
                    Val {
                        controlled: false,
                        ..self.coerce(item, tuple.ty.generics[open - 1])?
                    }
                }
            });
        }
        if reserves {
            self.cfg.release();
        }
        let mut target = operands.remove(0);
        target.attached |= closure.operands[0].is_some();
        let value = match closure.routine {
            AgentRoutine::Named(seed) => self.call_on(target, Selector::Feature(seed), operands)?,
            AgentRoutine::Inline(feature) => {
                self.call_attaching(closure.owner, target, feature, operands)?
            }
        };
        if result == Ty::NOTHING {
            Ok(self.nothing())
        } else {
            self.coerce(value, result)
        }
    }
}
