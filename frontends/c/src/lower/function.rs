//! The bodies of functions.

use super::body::{Body, int};
use super::declarator::Lengths;
use super::scope::{Life, Scope, Target};
use super::{Compiler, Operand};
use crate::error::{Fault, Result};
use crate::syntax::Node;
use crate::syntax::token::{Class, Tokens};
use crate::types::Signature;
use foldhash::HashSet;
use scoopc_ir::*;

/// SV-COMP's convention for a function that runs without interruption.
const ATOMIC_PREFIX: &str = "__VERIFIER_atomic_";

/// The names whose address may be taken. It is enough that a `&` stands before them.
fn addressed_names<'a>(tokens: Tokens<'a>) -> HashSet<&'a str> {
    let by_value: HashSet<usize> =
        super::atomic_builtins::ampersands_without_effect(tokens).collect();
    let ampersands = (1..tokens.len()).filter(|&index| {
        tokens[index].text == "&"
            && !by_value.contains(&index)
            && !matches!(tokens[index - 1].class, Class::Name | Class::Number)
    });
    let operands = ampersands.filter_map(|index| {
        let opened = tokens[index + 1..]
            .iter()
            .take_while(|it| it.text == "(")
            .count();
        let mut rest = tokens[index + 1 + opened..].iter();
        let name = rest.next().filter(|it| it.class == Class::Name)?;
        // In `&(p)[1]` the index comes first, and in `(&x)[0]` the address.
        let closed = rest
            .clone()
            .take(opened)
            .take_while(|it| it.text == ")")
            .count();
        rest.nth(closed)
            .is_none_or(|next| !matches!(next.text, "->" | "["))
            .then_some(name.text)
    });
    operands
        .chain(super::assembly::names_in_memory(tokens))
        .collect()
}

impl<'a> Compiler<'a> {
    /// An empty body with these parameters and this result.
    pub(super) fn new_body(
        &self,
        proc: ProcId,
        unit: usize,
        (params, result): (Vec<Type>, Option<Type>),
    ) -> Body<'a> {
        let mut body = Body::new(&self.program.procs[proc].name, unit, self.body.span);
        body.proc.arity = params.into_iter().map(|ty| body.temporary(ty)).count();
        body.proc.result = result.map(|ty| body.temporary(ty));
        body
    }

    /// Fills the body, leads it to its exit, and makes it the procedure's.
    pub(super) fn define(
        &mut self,
        proc: ProcId,
        body: Body<'a>,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (result, mut body) = self.within(body, fill);
        body.flow_into(body.proc.exit);
        if body.proc.routine.is_some() && !self.options.is_task {
            self.frame_bytes.insert(proc, body.frame_bytes());
            self.orders.candidates.insert(proc, body.unsequenced);
        }
        for (label, locations) in body.labelled {
            self.labels
                .push((label.to_owned(), CodeRange { proc, locations }));
        }
        self.program.procs[proc] = body.proc;
        result
    }

    pub(super) fn function(&mut self, proc: ProcId, unit: usize, node: &'a Node<'a>) -> Result<()> {
        let signature = self.signatures[&proc];
        self.body.span = node.child("declarator")?.span();
        let mut body = self.new_body(proc, unit, signature.lowered());
        let (name, span) = (body.proc.name.clone(), body.span);
        body.proc.routine = self.program.is_users(span).then(|| {
            let routine = Routine {
                name: name.clone(),
                span,
            };
            let known = self.program.procs[proc].routine;
            known.unwrap_or_else(|| self.program.routines.push(routine))
        });
        (body.result, body.epilogue, body.addressed) = (
            signature.result,
            body.location(),
            addressed_names(node.tokens()),
        );
        body.further_arguments = body.proc.params().last().filter(|_| signature.is_variadic);
        body.scopes.push(Scope::default());
        self.define(proc, body, |this| {
            let is_atomic = name.starts_with(ATOMIC_PREFIX);
            if is_atomic {
                this.body.thread(ThreadAction::Begin);
            }
            match this.parameters(node, signature) {
                Err(
                    fault @ Fault {
                        is_error: false, ..
                    },
                ) => this.body.emit(Action::Unsupported(fault.message)),
                result => result.and_then(|()| this.statements(node.child("body")?.children))?,
            }
            this.body.span = node.tokens().last().unwrap_or(node.first()).span;
            this.leave_result_open();
            this.leave_function();
            this.resolve_gotos()?;
            this.prepare_for_jumps(proc);
            this.body.here = this.body.epilogue;
            if name != "main" || this.is_native() {
                this.end_allocas();
                this.body.end_lasting_blocks();
            }
            if is_atomic {
                this.body.thread(ThreadAction::End);
            }
            Ok(())
        })
    }

    fn parameters(&mut self, node: &'a Node<'a>, signature: &Signature<'a>) -> Result<()> {
        let mut declarator = node.child("declarator")?;
        let mut params = &[][..];
        while let Some(inner) = declarator.get("declarator").or(declarator.children.first()) {
            params = declarator
                .get("parameters")
                .map_or(params, |list| list.children);
            declarator = inner;
        }
        let has_result_place = signature.result.passed() != signature.result.scalar();
        let mut vars = self
            .body
            .proc
            .params()
            .skip(has_result_place.into())
            .zip(signature.params);
        for param in params {
            if let Some(param) = self.parameter(param, Lengths::Evaluated)?
                && let Some((var, &ty)) = vars.next()
            {
                let own = self.variable(param.name, param.ty, false)?;
                self.store(
                    &own,
                    Operand {
                        expr: Expr::Var(var),
                        ty: if ty.scalar() == param.ty.scalar() {
                            param.ty.plain()
                        } else {
                            ty
                        },
                    },
                )?;
            }
        }
        Ok(())
    }

    /// The function ends without `return` having given a value.
    pub(super) fn leave_result_open(&mut self) {
        if let Some(result) = self.body.proc.result {
            let (name, ty) = (&self.body.proc.name, self.body.proc.vars[result].ty);
            let action = match name.as_str() {
                "main" => Action::Assign(result, int(ty, 0)),
                _ => Action::Havoc(
                    Some(result),
                    self.arbitrary(ty, format!("the missing result of `{name}`")),
                ),
            };
            self.body.emit(action);
        }
    }

    pub(super) fn leave_function(&mut self) {
        // For a verifier the program ends with `main`, so other threads may use its objects to the
        // last, unless there is code to run in between.
        let mut lives = std::iter::successors(self.body.alive, |&it| self.body.lives[it].1);
        let is_last = self.body.proc.name == "main"
            && !lives.any(|it| matches!(self.body.lives[it].0, Life::Cleanup(..)))
            && !self.is_native()
            && self.options.leaks == crate::Leaks::Ignored
            && !self.uses("atexit");
        let alive = self.body.alive.filter(|_| is_last);
        self.body.go_to(Target {
            loc: self.body.epilogue,
            alive,
        });
    }

    fn resolve_gotos(&mut self) -> Result<()> {
        self.resolve_computed_gotos();
        let body = &mut self.body;
        for (label, from, span) in std::mem::take(&mut body.gotos) {
            (body.here, body.alive, body.span) = (from.loc, from.alive, span);
            match body.labels.get(label) {
                Some(&target) => body.go_to(target),
                None if body.has_holes => {}
                None => return Err(Fault::error(span, format!("there is no label `{label}`"))),
            }
        }
        let is_open = |&(loc, at): &(Loc, &Location)| {
            at.edges.is_empty() && loc != body.proc.exit && loc != body.epilogue
        };
        let holes: Vec<Loc> = body
            .proc
            .locations
            .iter()
            .filter(is_open)
            .map(|it| it.0)
            .filter(|_| body.has_holes)
            .collect();
        for hole in holes {
            body.here = hole;
            body.emit(Action::Unsupported(
                "a jump into a statement that is not supported".to_owned(),
            ));
        }
        Ok(())
    }
}
