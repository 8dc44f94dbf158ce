//! Lowering instructions and expressions.

use super::{body::*, cfg::*, dispatch::Selector};
use crate::check::tree::{Kind, Loop, Node, TypeSource, Variable, Writable};
use crate::error::Result;
use crate::model::{Base, Origin, Ty};
use crate::syntax::ast;
use scoopc_ir::{self as ir, Action, Expr, Type, Value};

impl<'a> Body<'_, 'a> {
    pub fn value(&mut self, node: &Node<'a>) -> Result<Val<'a>> {
        let outer = std::mem::replace(&mut self.cfg.pos, node.pos);
        let mut value = self.unplaced_value(node)?;
        if let Base::Missing(reason) = value.ty.base {
            value = self.unsupported(reason, value.ty);
        }
        self.cfg.pos = outer;
        Ok(value)
    }

    pub fn values(&mut self, nodes: &[Node<'a>]) -> Result<Vec<Val<'a>>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    pub fn condition(&mut self, node: &Node<'a>) -> Result<Expr> {
        let value = self.value(node)?;
        Ok(if value.ty.is("boolean") {
            value.expr
        } else {
            Expr::bool(false)
        })
    }

    pub fn resolve(&mut self, written: &ast::Type<'a>) -> Result<Ty<'a>> {
        self.lower.checker.system.resolve(written, self.frame.scope)
    }

    pub fn instantiate(&mut self, ty: Ty<'a>) -> Result<Ty<'a>> {
        self.lower.checker.system.instantiate(ty, self.frame.scope)
    }

    pub fn type_from(&mut self, source: TypeSource<'a>) -> Result<Ty<'a>> {
        match source {
            TypeSource::Declared(written) => self.resolve(written),
            TypeSource::Inferred(ty) => self.instantiate(ty),
            TypeSource::Of(Writable::Variable(variable)) => Ok(self.variable(variable).ty),
            TypeSource::Of(Writable::Attribute(seed)) => Ok(self
                .lower
                .signature(self.current.ty, Selector::Feature(seed))?
                .result),
        }
    }

    fn unplaced_value(&mut self, node: &Node<'a>) -> Result<Val<'a>> {
        match &node.kind {
            Kind::Discrete(value) => Ok(Val::new(
                int(node.ty.representation(), *value as i64),
                node.ty,
            )),
            Kind::Real(value) => Ok(real(*value, node.ty)),
            Kind::String(content) => {
                if self.frame.scope.class.origin != Origin::Base {
                    self.lower.literals.push(content);
                }
                self.new_string(text(content), node.ty)
            }
            Kind::OnceString(content) => self.once_string(content, node.ty, node.pos),
            Kind::TypeObject(written) => self.resolve(written).and_then(|ty| self.type_object(ty)),
            Kind::Void => Ok(Val::zero(Ty::NONE)),
            Kind::Current => Ok(self.current.clone()),
            Kind::Read(variable) => Ok(self.variable(*variable)),
            Kind::Tuple(items) => self.manifest_tuple(items, node.ty),
            Kind::Array(items) => self.manifest_array(items, node.ty),
            Kind::Call(target, seed, args) => self.call(target, *seed, args),
            Kind::Precursor(feature, args) => {
                let args = self.values(args)?;
                self.call_attaching(self.shape, self.current.clone(), feature, args)
            }
            Kind::TupleItem(tuple, index) => {
                self.tuple_access(tuple, Selector::TupleItem(*index), None)
            }
            Kind::TuplePut(tuple, index, item) => {
                self.tuple_access(tuple, Selector::TuplePut(*index), Some(item))
            }
            Kind::Create(creation) => self.creation(creation),
            Kind::Agent(agent) => self.agent(agent, node.ty),
            Kind::Convert(operand) => {
                let (value, ty) = (self.value(operand)?, self.instantiate(node.ty)?);
                self.coerce(value, ty)
            }
            Kind::Not(operand) => self
                .condition(operand)
                .map(|operand| Val::new(not(operand), node.ty)),
            Kind::AndThen(left, right) => self
                .and_then(left, right)
                .map(|both| Val::new(both, node.ty)),
            Kind::Same(left, right) => self.comparison(left, right, Self::same),
            Kind::Equal(left, right) => self.comparison(left, right, Self::equal),
            Kind::Old(index) => Ok(self.old(*index)),
            Kind::ObjectTest(ty, value, local) => self.object_test(*ty, value, *local),
            Kind::Block(nodes) => self.block(nodes, node.ty),
            Kind::Branch {
                cases,
                default,
                must_match,
            } => self.branch(cases, default.as_deref(), *must_match, node.ty),
            Kind::Unsupported(what) => Ok(self.unsupported(what, node.ty)),
            _ => self.instruction(node).map(|()| self.nothing()),
        }
    }

    fn instruction(&mut self, node: &Node<'a>) -> Result<()> {
        match &node.kind {
            Kind::Loop(parts) => self.loop_(parts),
            Kind::Bind(local, value) => self.value(value).map(|value| self.bind(*local, value)),
            Kind::Assign(target, value) => self.assignment(*target, value),
            Kind::Check(clauses) if self.checked => self.assert_all(clauses),
            Kind::Guard(clauses) => self.assert_all(clauses),
            Kind::Separate(bindings, body) => self.separate(bindings, body),
            Kind::Retry => {
                if let Some((start, reservations)) = self.retry {
                    for _ in reservations..self.cfg.reservations {
                        self.cfg.emit(Action::Release);
                    }
                    self.cfg.jump(start);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn variable(&self, variable: Variable) -> Val<'a> {
        match variable {
            Variable::Result => self.result.clone(),
            Variable::Numbered(number) => self.frame.variables[number].clone(),
        }
    }

    fn bind(&mut self, number: usize, value: Val<'a>) {
        let name = self.frame.code.locals[number - self.frame.scope.args.len()].name;
        self.frame.variables[number] = self.keep(name, value);
    }

    fn assignment(&mut self, target: Writable, source: &Node<'a>) -> Result<()> {
        let ty = self.type_from(TypeSource::Of(target))?;
        let value = self.value(source)?;
        let value = if matches!(source.kind, Kind::Create(_)) {
            self.coerce(value, ty)?
        } else {
            self.attach(value, ty)?
        };
        match target {
            Writable::Attribute(seed) => {
                let attribute = self.lower.version(self.current.ty, seed)?;
                let current = self.current.expr.clone();
                let field = self.lower.shapes[self.shape].attributes[attribute];
                self.store(&current, field, value.expr);
            }
            Writable::Variable(variable) => {
                if let Expr::Var(var) = self.variable(variable).expr {
                    self.cfg.assign(var, value.expr);
                    if let (Variable::Result, Some(slot)) = (variable, self.result_slot) {
                        self.write_slot(slot, Expr::Var(var));
                    }
                }
            }
        }
        Ok(())
    }

    fn tuple_access(
        &mut self,
        tuple: &Node<'a>,
        selector: Selector,
        item: Option<&Node<'a>>,
    ) -> Result<Val<'a>> {
        let tuple = self.value(tuple)?;
        let item = item.map(|item| self.value(item)).transpose()?;
        self.call_on(tuple, selector, Vec::from_iter(item))
    }

    fn and_then(&mut self, left: &Node<'a>, right: &Node<'a>) -> Result<Expr> {
        let left = self.condition(left)?;
        let (fork, start) = (self.cfg.at, self.cfg.location());
        self.cfg.at = start;
        let right = self.condition(right)?;
        let end = std::mem::replace(&mut self.cfg.at, fork);
        if end == start {
            return Ok(and(left, right));
        }
        let (both, done) = (self.cfg.keep(left, Type::Bool), self.cfg.location());
        self.cfg.proceed_if(Expr::Var(both), done);
        self.cfg.jump(start);
        self.cfg.at = end;
        self.cfg.assign(both, right);
        self.cfg.join(done);
        Ok(Expr::Var(both))
    }

    fn comparison(
        &mut self,
        left: &Node<'a>,
        right: &Node<'a>,
        compare: fn(&mut Self, Val<'a>, Val<'a>) -> Result<Expr>,
    ) -> Result<Val<'a>> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let outcome = compare(self, left, right)?;
        Ok(self.boolean(outcome))
    }

    fn object_test(
        &mut self,
        ty: Option<TypeSource<'a>>,
        value: &Node<'a>,
        local: Option<usize>,
    ) -> Result<Val<'a>> {
        let value = self.value(value)?;
        let ty = ty.map_or(Ok(value.ty), |source| self.type_from(source))?;
        if let Base::Missing(reason) = ty.base {
            self.unsupported(reason, ty);
        }
        let mut succeeds = self.is_attached_to(&value, ty)?;
        if let Some(local) = local {
            succeeds = Expr::Var(self.cfg.keep(succeeds, Type::Bool));
            // A failed test clears the local, or its last object would stay part of the state.
            let kept = self.cfg.variable(None, ty.representation());
            self.cfg.assign(kept, Expr::zero(ty.representation()));
            let done = self.cfg.location();
            self.cfg.proceed_if(succeeds.clone(), done);
            let bound = self.narrowed(value, ty)?;
            let bound = self.attach(bound, ty)?;
            self.cfg.assign(kept, bound.expr.clone());
            self.cfg.join(done);
            // The checker's scopes are wider than the language's, so the local can be void.
            self.bind(
                local,
                Val {
                    expr: Expr::Var(kept),
                    attached: ty.basic().is_some(),
                    ..bound
                },
            );
        }
        Ok(self.boolean(succeeds))
    }

    fn block(&mut self, nodes: &[Node<'a>], ty: Ty<'a>) -> Result<Val<'a>> {
        let mut last = self.nothing();
        for node in nodes {
            last = self.value(node)?;
        }
        Ok(if ty == Ty::NOTHING {
            self.nothing()
        } else {
            last
        })
    }

    fn branch(
        &mut self,
        cases: &[(Node<'a>, Node<'a>)],
        default: Option<&Node<'a>>,
        must_match: bool,
        ty: Ty<'a>,
    ) -> Result<Val<'a>> {
        let ty = self.instantiate(ty)?;
        let result = (ty != Ty::NOTHING).then(|| self.cfg.variable(None, ty.representation()));
        let done = self.cfg.location();
        let take = |body: &mut Self, node: &Node<'a>| -> Result<()> {
            let value = body.value(node)?;
            if let Some(result) = result {
                let value = body.coerce(value, ty)?;
                body.cfg.assign(result, value.expr);
            }
            Ok(())
        };
        let start = self.cfg.pos;
        for (guard, node) in cases {
            let (condition, next) = (self.condition(guard)?, self.cfg.location());
            self.cfg.pos = guard.pos;
            self.cfg.proceed_if(condition, next);
            take(self, node)?;
            self.cfg.jump(done);
            self.cfg.at = next;
        }
        self.cfg.pos = start;
        match default {
            Some(node) => take(self, node)?,
            None if must_match => self.require(
                Expr::bool(false),
                ir::Kind::Exception,
                "the search for a matching `when`".into(),
            ),
            None => {}
        }
        self.cfg.join(done);
        Ok(Val::new(result.map_or(Expr::NULL, Expr::Var), ty))
    }

    fn loop_(&mut self, parts: &Loop<'a>) -> Result<()> {
        let variant = parts
            .variant
            .as_ref()
            .filter(|_| self.checked)
            .map(|clause| self.start_variant(clause));
        let (head, done) = (self.cfg.location(), self.cfg.location());
        self.cfg.join(head);
        if self.checked {
            self.assert_all(&parts.invariant)?;
        }
        if let Some(variant) = variant {
            self.check_variant(variant)?;
        }
        for exit in &parts.exits {
            let condition = self.condition(exit)?;
            self.cfg.pos = exit.pos;
            self.cfg.proceed_if(not(condition), done);
        }
        self.values(&parts.body)?;
        self.cfg.jump(head);
        self.cfg.at = done;
        Ok(())
    }

    fn separate(&mut self, bindings: &[(usize, Node<'a>)], body: &Node<'a>) -> Result<()> {
        let mut objects = Vec::new();
        for (local, node) in bindings {
            let value = self.value(node)?;
            let is_separate = value.ty.separate;
            self.bind(
                *local,
                Val {
                    controlled: true,
                    ..value
                },
            );
            if is_separate {
                objects.push(self.frame.variables[*local].expr.clone());
            }
        }
        let reserves = !objects.is_empty();
        if reserves {
            self.cfg.reserve(objects);
        }
        self.value(body)?;
        if reserves {
            self.cfg.release();
        }
        Ok(())
    }
}

fn real(value: f64, ty: Ty) -> Val {
    let representation = ty.representation();
    let rounded = if representation == Type::F32 {
        f64::from(value as f32)
    } else {
        value
    };
    Val::new(Expr::Const(representation, Value::real(rounded)), ty)
}
