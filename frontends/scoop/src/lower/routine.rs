//! Lowering a feature: its reservation, contracts, body and rescue clause.

use super::{Lowerer, body::*, call::initializes_itself, call::is_stored_under_contract, cfg::*};
use crate::error::{Pos, Result};
use crate::model::{Feature, Origin, Ty};
use crate::syntax::ast::{self, FeatureValue};
use scoopc_ir::{Action, ClassId, Expr, Handler, Loc, Proc, Var};

impl<'a> Lowerer<'a> {
    pub(super) fn routine(
        &mut self,
        shape: ClassId,
        feature: &'a Feature<'a>,
        checked: bool,
    ) -> Result<Proc> {
        let (decl, ty) = (feature.decl, self.shapes[shape].ty);
        let signature = self.system().signature(feature, ty)?;
        let routine = self.routine_id(decl).filter(|_| !feature.deferred);
        let mut body = Body::new(self, decl.to_string(), shape, checked, decl.name.name.pos);
        body.cfg.proc.routine = routine;
        body.take_current();
        let args = decl.ast.args.iter().zip(signature.args);
        let args: Vec<Val> = args
            .map(|(arg, ty)| body.parameter(Some(arg.name.text), ty))
            .collect();
        let has_code = matches!(decl.body(), Some(ast::Body::Do(_) | ast::Body::Once(..)))
            || matches!(decl.body(), Some(ast::Body::External(_))) && !decl.class.is_embedded
            || initializes_itself(feature, signature.result);
        match decl.ast.value {
            FeatureValue::Routine(text) if has_code && !feature.deferred => {
                body.routine(feature, text, args, signature.result)?
            }
            _ if checked && is_stored_under_contract(feature, signature.result) => {
                body.read_under_contract(feature, signature.result)?
            }
            _ => {
                let value = body.call_known(shape, body.current.clone(), feature, args)?;
                body.give(value, signature.result)?;
            }
        }
        Ok(body.finish())
    }
}

impl<'a> Body<'_, 'a> {
    fn routine(
        &mut self,
        feature: &'a Feature<'a>,
        text: &ast::Routine<'a>,
        mut args: Vec<Val<'a>>,
        result: Ty<'a>,
    ) -> Result<()> {
        let (decl, start) = (feature.decl, self.cfg.pos);
        if result != Ty::NOTHING {
            self.declare_result(result);
        }
        let reserved = self.reserved_arguments(feature, &mut args)?;
        let restart = self.cfg.at;
        if !reserved.is_empty() {
            self.cfg
                .reserve(reserved.iter().map(|&arg| args[arg].expr.clone()).collect());
        }

        let mut contracts = self.enter_contracts(feature, &args, &reserved, restart)?;

        self.cfg.pos = start;
        let code = self.lower.checker.routine(decl)?;
        self.frame = self.new_frame(decl.scope(self.current.ty), code, &args);
        let run = |body: &mut Self| body.protected_body(feature, &mut contracts, text.end);
        match text.body {
            ast::Body::Once(keys, _) => self.once(decl, keys, run)?,
            ast::Body::Attribute(_) => self.initialize_attribute(feature, run)?,
            // What the foreign code promises is not the program's to keep.
            ast::Body::External(_) => {
                let value = self.external(decl, result);
                if let Some(var) = self.cfg.proc.result {
                    self.cfg.assign(var, value.expr);
                }
            }
            _ => ({ run })(self)?,
        }
        if !reserved.is_empty() {
            self.cfg.release();
        }
        Ok(())
    }

    fn read_under_contract(&mut self, feature: &'a Feature<'a>, result: Ty<'a>) -> Result<()> {
        let var = self.declare_result(result);
        let mut contracts = self.enter_contracts(feature, &[], &[], self.cfg.at)?;
        let value = self.unchecked(|body| {
            body.call_known(body.shape, body.current.clone(), feature, Vec::new())
        })?;
        self.cfg.assign(var, value.expr);
        self.assert_postconditions(&mut contracts)
    }

    fn declare_result(&mut self, ty: Ty<'a>) -> Var {
        let var = self.cfg.variable(Some("Result"), ty.representation());
        self.cfg.proc.result = Some(var);
        self.result = Val::new(Expr::Var(var), ty);
        var
    }

    /// Lowers the preconditions and `old` expressions of all versions of a feature. Returns the
    /// frames whose postconditions are to be checked.
    fn enter_contracts(
        &mut self,
        feature: &'a Feature<'a>,
        args: &[Val<'a>],
        reserved: &[usize],
        restart: Loc,
    ) -> Result<Vec<Frame<'a>>> {
        let mut contracts = Vec::new();
        // An original declaration without a precondition accepts every call.
        let mut accepts_all = false;
        for &version in feature.versions {
            let code = self.lower.checker.routine(version)?;
            accepts_all |= version.precursors.is_empty() && code.precondition.is_empty();
            contracts.push(self.new_frame(version.scope(self.current.ty), code, args));
        }
        let mut alternatives: Vec<_> = contracts
            .iter_mut()
            .filter(|frame| !accepts_all && !frame.code.precondition.is_empty())
            .collect();
        self.precondition(&mut alternatives, reserved, restart)?;
        // The base library is trusted to keep its own promises, but its heirs are held to them.
        if !self.checked || self.lower.shapes[self.shape].class.origin == Origin::Base {
            contracts.clear();
        }
        for frame in &mut contracts {
            self.in_frame(frame, Self::evaluate_olds)?;
        }
        Ok(contracts)
    }

    fn assert_postconditions(&mut self, contracts: &mut [Frame<'a>]) -> Result<()> {
        for frame in contracts {
            let code = frame.code.clone();
            self.in_frame(frame, |body| body.assert_all(&code.postcondition))?;
        }
        Ok(())
    }

    /// A formal generic is reserved only if it is declared separate, whatever it stands for:
    /// otherwise putting an object in a list would lock it.
    fn reserved_arguments(
        &mut self,
        feature: &Feature<'a>,
        args: &mut [Val<'a>],
    ) -> Result<Vec<usize>> {
        let mut reserved = Vec::new();
        for (index, arg) in args
            .iter_mut()
            .enumerate()
            .filter(|(_, arg)| arg.ty.separate)
        {
            let system = self.lower.system();
            let written = system
                .signature(feature, system.own_type(feature.decl.class))?
                .args[index];
            if system.is_separate(written)? {
                arg.controlled = true;
                reserved.push(index);
            }
        }
        Ok(reserved)
    }

    fn declare_locals(&mut self) -> Result<()> {
        let code = self.frame.code.clone();
        for (index, local) in code.locals.iter().enumerate() {
            if let Some(written) = local.declared {
                let ty = self.resolve(written)?;
                let var = self.cfg.variable(local.name, ty.representation());
                let value = Val::new(Expr::Var(var), ty);
                self.initialize(&value)?;
                self.frame.variables[self.frame.scope.args.len() + index] = value;
            }
        }
        self.initialize(&self.result.clone())
    }

    /// Variables start as zero, which is right for all but expanded objects.
    fn initialize(&mut self, variable: &Val<'a>) -> Result<()> {
        if let Expr::Var(var) = &variable.expr
            && variable.ty.is_copied()
        {
            let object = self.default_value(variable.ty)?;
            self.cfg.assign(*var, object.expr);
        }
        Ok(())
    }

    /// The body and the postconditions, under the rescue clause.
    fn protected_body(
        &mut self,
        feature: &Feature<'a>,
        contracts: &mut [Frame<'a>],
        end: Pos,
    ) -> Result<()> {
        self.declare_locals()?;
        let code = self.frame.code.clone();
        let outer = self.cfg.handler;
        let reservations = self.cfg.reservations;
        let default_rescue = self
            .lower
            .base_version(self.current.ty, "any", "default_rescue")?;
        let is_rescued = code.rescue.is_some()
            || !default_rescue.decl.class.is("any") && default_rescue != feature;
        let handled = if is_rescued {
            self.track_exception("handled", Vec::new())?
        } else {
            None
        };
        let start = self.cfg.at;
        let rescue = is_rescued.then(|| self.cfg.location());
        if let Some(target) = rescue {
            self.cfg.handler = Some(Handler {
                target,
                reservations,
            });
        }
        self.values(code.body.as_slice())?;
        self.assert_postconditions(contracts)?;
        self.cfg.pos = end;
        self.cfg.handler = outer;
        if let Some(target) = rescue {
            let done = self.cfg.location();
            self.cfg.jump(done);
            (self.cfg.at, self.retry) = (target, Some((start, reservations)));
            self.track_exception("enter_rescue", Vec::new())?;
            match &code.rescue {
                Some(clause) => self.value(clause)?,
                None => {
                    self.call_known(self.shape, self.current.clone(), default_rescue, Vec::new())?
                }
            };
            self.track_exception("fail", Vec::new())?;
            self.cfg.stop(Action::Raise);
            self.cfg.at = done;
            self.track_exception("set_handled", Vec::from_iter(handled))?;
        }
        Ok(())
    }

    fn initialize_attribute(
        &mut self,
        feature: &Feature<'a>,
        run: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let attribute = self.lower.version(self.current.ty, feature.seed)?;
        let field = self.lower.shapes[self.shape].attributes[attribute];
        let current = self.current.expr.clone();
        let result = self.result.clone();
        let done = self.cfg.location();
        let value = self.load(&current, field, result.ty).expr;
        if let Some(var) = self.cfg.proc.result {
            self.cfg.assign(var, value);
        }
        self.cfg.proceed_if(is_null(&result.expr), done);
        run(self)?;
        self.store(&current, field, result.expr);
        self.cfg.join(done);
        Ok(())
    }
}
