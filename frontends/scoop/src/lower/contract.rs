//! Lowering assertions, and the wait conditions among them.

use super::{Job, Lowerer, body::*, cfg::*};
use crate::check::tree::Clause;
use crate::error::Result;
use scoopc_ir::{
    Action, CallKind, Callee, Check, CheckId, ClassId, Expr, Kind, Loc, Op, Proc, Type, Var,
};

/// A loop variant, with the variables that hold its last value and whether it has one.
pub struct Variant<'c, 'a> {
    clause: &'c Clause<'a>,
    previous: Var,
    is_first: Var,
}

impl<'a> Lowerer<'a> {
    pub fn clause_check(&mut self, index: usize) -> CheckId {
        *self.clause_checks.entry(index).or_insert_with(|| {
            let source = &self.checker.clauses[index];
            let tag = source.tag.map_or(String::new(), |tag| format!(" `{tag}`"));
            let routine = source
                .routine
                .map_or(String::new(), |routine| format!(".{routine}"));
            self.program.checks.push(Check {
                kind: Kind::Contract,
                description: format!("{}{tag} of {}{routine}", source.role, source.class),
                span: source.pos.span(),
            })
        })
    }

    pub(super) fn invariant(&mut self, shape: ClassId) -> Result<Proc> {
        let (class, current) = (self.shapes[shape].class, self.shapes[shape].ty);
        let ancestors: Vec<_> = self.system().ancestry(class)?.classes().collect();
        let mut body = Body::new(
            self,
            format!("{class}.invariant"),
            shape,
            true,
            class.ast.name.pos,
        );
        body.take_current();
        for class in ancestors.into_iter().rev() {
            let code = body.lower.checker.invariant(class);
            body.frame = body.new_frame(
                crate::model::Scope {
                    class,
                    current,
                    args: &[],
                },
                code.clone(),
                &[],
            );
            body.assert_all(&code.postcondition)?;
        }
        Ok(body.finish())
    }
}

impl<'a> Body<'_, 'a> {
    /// No assertion is evaluated on behalf of another.
    pub fn unchecked<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let checked = std::mem::replace(&mut self.checked, false);
        let result = lower(self);
        self.checked = checked;
        result
    }

    /// Also makes the clause the current position.
    fn evaluate(&mut self, clause: &Clause<'a>) -> Result<(Expr, CheckId)> {
        self.cfg.pos = clause.pos;
        let condition = self.unchecked(|body| body.condition(&clause.condition))?;
        Ok((condition, self.lower.clause_check(clause.source)))
    }

    pub fn assert_all(&mut self, clauses: &[Clause<'a>]) -> Result<()> {
        for clause in clauses {
            let (condition, check) = self.evaluate(clause)?;
            self.cfg.emit(Action::Check(condition, check));
        }
        Ok(())
    }

    pub fn check_invariant_if(&mut self, wanted: bool) {
        if wanted && self.checked && self.lower.shapes[self.shape].has_invariant {
            let proc = self.lower.request(Job::Invariant(self.shape));
            self.cfg.call(
                Callee::Direct(proc),
                vec![self.current.expr.clone()],
                CallKind::Local,
                None,
            );
        }
    }

    /// One of the frames' preconditions must hold. A false clause that calls `reserved`
    /// arguments waits for them, and starts again at `restart`.
    pub fn precondition(
        &mut self,
        frames: &mut [&mut Frame<'a>],
        reserved: &[usize],
        restart: Loc,
    ) -> Result<()> {
        let waits_for = |clause: &Clause| -> Vec<usize> {
            clause
                .called_args
                .iter()
                .copied()
                .filter(|arg| reserved.contains(arg))
                .collect()
        };
        let can_wait = |frame: &&mut Frame| {
            frame
                .code
                .precondition
                .iter()
                .any(|clause| !waits_for(clause).is_empty())
        };
        if !self.checked && !frames.iter().any(can_wait) {
            return Ok(());
        }
        // The arguments that failed clauses of earlier alternatives have called; null for others.
        let mut awaited: Vec<(usize, Var)> = Vec::new();
        if frames
            .split_last()
            .is_some_and(|(_, earlier)| earlier.iter().any(can_wait))
        {
            awaited.extend(
                reserved
                    .iter()
                    .map(|&arg| (arg, self.cfg.keep(Expr::NULL, Type::Ref))),
            );
        }
        let (holds, alternatives) = (self.cfg.location(), frames.len());
        for (index, frame) in frames.iter_mut().enumerate() {
            let (code, next) = (frame.code.clone(), self.cfg.location());
            for clause in &code.precondition {
                let (condition, check) = self.in_frame(frame, |body| body.evaluate(clause))?;
                let called = waits_for(clause);
                let is_last = index + 1 == alternatives;
                if is_last && called.is_empty() && awaited.is_empty() {
                    self.cfg.emit(Action::Check(condition, check));
                    continue;
                }
                let passed = self.cfg.location();
                self.cfg.proceed_if(not(condition), passed);
                if is_last {
                    let objects = called.iter().map(|&arg| frame.variables[arg].expr.clone());
                    let objects = objects.chain(awaited.iter().map(|&(_, var)| Expr::Var(var)));
                    self.cfg
                        .leave(Action::Wait(objects.collect(), check), restart);
                } else {
                    for &(arg, var) in awaited.iter().filter(|(arg, _)| called.contains(arg)) {
                        self.cfg.assign(var, frame.variables[arg].expr.clone());
                    }
                    self.cfg.jump(next);
                }
                self.cfg.at = passed;
            }
            self.cfg.jump(holds);
            self.cfg.at = next;
        }
        if alternatives > 0 {
            self.cfg.at = holds;
        }
        Ok(())
    }

    /// A void target or a division by zero in an `old` matters only if the value is used.
    pub fn evaluate_olds(&mut self) -> Result<()> {
        for node in &self.frame.code.clone().olds {
            let failure = self.cfg.location();
            self.on_failure = Some((failure, false));
            let value = self.unchecked(|body| {
                let value = body.value(node)?;
                let ty = value.ty;
                body.attach(value, ty)
            })?;
            let value = self.keep(None, value);
            let mut failed = None;
            if let Some((_, true)) = self.on_failure.take() {
                let done = std::mem::replace(&mut self.cfg.at, failure);
                failed = Some(self.cfg.keep(Expr::bool(true), Type::Bool));
                self.cfg.join(done);
            }
            self.frame.olds.push((value, failed));
        }
        Ok(())
    }

    pub fn old(&mut self, index: usize) -> Val<'a> {
        let (value, failed) = self.frame.olds[index].clone();
        if let Some(failed) = failed {
            self.require(
                not(Expr::Var(failed)),
                Kind::Contract,
                "the evaluation of `old` on entry".into(),
            );
        }
        value
    }

    pub fn start_variant<'c>(&mut self, clause: &'c Clause<'a>) -> Variant<'c, 'a> {
        Variant {
            clause,
            previous: self.cfg.variable(None, Type::I64),
            is_first: self.cfg.keep(Expr::bool(true), Type::Bool),
        }
    }

    pub fn check_variant(
        &mut self,
        Variant {
            clause,
            previous,
            is_first,
        }: Variant<'_, 'a>,
    ) -> Result<()> {
        self.cfg.pos = clause.pos;
        let value = self.unchecked(|body| body.value(&clause.condition))?;
        let value = self.cfg.share(
            convert(value.expr, value.ty.representation(), Type::I64),
            Type::I64,
        );
        let is_natural = Expr::apply(Op::Le, Type::I64, [int(Type::I64, 0), value.clone()]);
        let decreases = or(
            Expr::Var(is_first),
            Expr::apply(Op::Lt, Type::I64, [value.clone(), Expr::Var(previous)]),
        );
        let check = self.lower.clause_check(clause.source);
        self.cfg
            .emit(Action::Check(and(is_natural, decreases), check));
        self.cfg.assign(previous, value);
        self.cfg.assign(is_first, Expr::bool(false));
        Ok(())
    }
}
