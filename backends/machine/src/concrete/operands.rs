//! The values that a false assertion has been computed from.

use crate::region::{Processor, RegionId};
use cranelift_entity::EntityRef;
use hashbrown::HashMap;
use scoopc_ir::*;

const MAX_OPERANDS: usize = 12;

#[derive(Clone)]
struct Operand {
    var: Var,
    span: Span,
    name: String,
    value: Value,
}

/// By processor and depth: what each frame has lately loaded, or got from calls.
#[derive(Clone, Default)]
pub(super) struct Operands(HashMap<(RegionId, usize), Vec<Operand>>);

/// Code that runs after a later line, as a loop's invariant does, has nothing from that.
fn forget_later_lines(operands: &mut Vec<Operand>, now: Span) {
    operands.retain(|operand| operand.span.file == now.file && operand.span.line <= now.line);
}

/// That of a check, or of the branch that has led to a wait.
fn condition_at(proc: &Proc, loc: Loc) -> Option<&Expr> {
    match proc.action(loc) {
        Action::Check(condition, _) => Some(condition),
        _ => proc.edges().find_map(|(_, edge)| match &edge.action {
            Action::Assume(guard) if edge.target == loc => Some(guard),
            _ => None,
        }),
    }
}

impl Operands {
    pub fn enter(&mut self, processor: RegionId, stack: &Processor) {
        self.0.remove(&(processor, stack.frames.len()));
    }

    /// The top frame's edge has assigned the variable.
    pub fn record(&mut self, processor: RegionId, stack: &Processor, var: Var, program: &Program) {
        let Some((top, edge)) = stack.frames.last().zip(stack.next_edge(program)) else {
            return;
        };
        let (target, feature) = match &edge.action {
            Action::Load(_, Place::Field(object, field)) => {
                (Some(object), &program.fields[*field].name)
            }
            Action::Call {
                callee: Callee::Direct(proc),
                args,
                ..
            } => (args.first(), &program.procs[*proc].name),
            Action::Call {
                callee: Callee::Method(method),
                args,
                ..
            } => (args.first(), &program.methods[*method].name),
            _ => return,
        };
        let feature = feature.rsplit('.').next().unwrap_or_default();
        if !feature.starts_with(char::is_alphabetic) {
            return;
        }
        let operands = self.0.entry((processor, stack.frames.len())).or_default();
        let target =
            match target {
                Some(&Expr::Var(target)) => program.procs[top.proc].vars[target]
                    .name
                    .as_ref()
                    .or_else(|| {
                        let earlier = operands.iter().rfind(|operand| operand.var == target);
                        earlier.map(|operand| &operand.name)
                    }),
                _ => None,
            };
        let name = match target {
            Some(target) if target != "Current" => format!("{target}.{feature}"),
            _ => feature.to_owned(),
        };
        forget_later_lines(operands, edge.span);
        operands.retain(|operand| operand.name != name);
        operands.drain(..operands.len().saturating_sub(MAX_OPERANDS));
        operands.push(Operand {
            var,
            span: edge.span,
            name,
            value: stack.vars()[var.index()].clone(),
        });
    }

    /// Those of the assertion that the processor stands at, which starts at `start`.
    pub fn of_assertion(
        &self,
        (processor, stack): (RegionId, &Processor),
        start: Span,
        program: &Program,
        show: impl Fn(&Value, Type) -> String,
    ) -> Vec<NamedValue> {
        let Some((top, edge)) = stack.frames.last().zip(stack.next_edge(program)) else {
            return Vec::new();
        };
        let (proc, vars) = (&program.procs[top.proc], stack.vars());
        let mut operands = self
            .0
            .get(&(processor, stack.frames.len()))
            .cloned()
            .unwrap_or_default();
        forget_later_lines(&mut operands, edge.span);
        operands.retain(|operand| operand.span >= start);
        let mut values = Vec::new();
        let mut add = |name: &str, value: &Value, ty: Type| {
            let named = NamedValue {
                name: name.to_owned(),
                value: show(value, ty),
            };
            // Of an object, only its absence tells anything.
            if value.pointer().is_none() && !values.contains(&named) {
                values.push(named);
            }
        };
        let condition = condition_at(proc, top.loc);
        if let Some(condition) = condition {
            condition.for_each_var(&mut |var| {
                if let Variable {
                    name: Some(name),
                    ty,
                } = &proc.vars[var]
                {
                    add(name, &vars[var.index()], *ty);
                }
            });
        }
        for operand in &operands {
            add(&operand.name, &operand.value, proc.vars[operand.var].ty);
        }
        let is_shown = |side: &Expr| match *side {
            Expr::Var(var) => {
                proc.vars[var].name.is_some() || operands.iter().any(|it| it.var == var)
            }
            _ => side.constant().is_some(),
        };
        if let Some(comparison) = condition.and_then(Expr::comparison)
            && let (op, ty, [left, right]) = comparison
            && ty != Type::Ref
            && !(is_shown(left) && is_shown(right))
        {
            let symbol = match op {
                Op::Eq => "=",
                Op::Ne => "/=",
                Op::Lt => "<",
                _ => "<=",
            };
            let name = format!(
                "{} {symbol} {}",
                show(&left.eval(vars), ty),
                show(&right.eval(vars), ty)
            );
            add(
                &name,
                &Expr::apply(op, ty, [left.clone(), right.clone()]).eval(vars),
                Type::Bool,
            );
        }
        values
    }
}
