//! Expressions that evaluate only some of their operands: `&&`, `||` and `?:`.

use super::body::NULL;
use super::expression::operator;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::types::*;
use scoopc_ir::*;

impl<'a> Compiler<'a> {
    /// Leads to `yes` or `no`, and goes on from `yes`.
    pub(super) fn branch(&mut self, node: &'a Node<'a>, yes: Loc, no: Loc) -> Result<()> {
        let node = node.without_parentheses();
        match (node.kind, operator(node)) {
            ("unary_expression", "!") => self.branch(node.child("argument")?, no, yes)?,
            ("binary_expression", operator @ ("&&" | "||")) => {
                let second = self.body.location();
                let (if_true, if_false) = if operator == "&&" {
                    (second, no)
                } else {
                    (yes, second)
                };
                self.branch(node.child("left")?, if_true, if_false)?;
                self.body.here = second;
                self.branch(node.child("right")?, yes, no)?;
            }
            _ => {
                let condition = self.value_as(node, Ty::Bool)?;
                self.body.branch(condition, yes, no);
            }
        }
        self.body.here = yes;
        Ok(())
    }

    pub(super) fn logical(&mut self, node: &'a Node<'a>) -> Result<Operand<'a>> {
        let (left, right, is_and) = (
            self.value_as(node.child("left")?, Ty::Bool)?,
            node.child("right")?,
            operator(node) == "&&",
        );
        let goes_on = if is_and {
            left
        } else {
            self.body.apply(Op::Not, [left])
        };
        let truth = |expr| Operand { expr, ty: Ty::Bool };
        let arms = [
            self.arm(|this| this.value_as(right, Ty::Bool).map(truth))?,
            self.arm(|_| Ok(truth(Expr::bool(!is_and))))?,
        ];
        Ok(Operand {
            expr: self.choose(goes_on, arms, Ty::Bool)?.expr,
            ty: INT,
        })
    }

    pub(super) fn conditional(&mut self, node: &'a Node<'a>) -> Result<Operand<'a>> {
        let tested = self.value(node.child("condition")?)?;
        let condition = self.exact_as(tested.clone(), Ty::Bool)?;
        let first = self.arm(|this| {
            node.get("consequence")
                .map_or(Ok(tested), |it| this.value(it))
        })?;
        let second = self.arm(|this| this.value(node.child("alternative")?))?;
        let ty = self.either_type(&first.value, &second.value);
        self.choose(condition, [first, second], ty)
    }

    pub(super) fn arm(
        &mut self,
        evaluate: impl FnOnce(&mut Self) -> Result<Operand<'a>>,
    ) -> Result<Arm<'a>> {
        let (here, start) = (self.body.here, self.body.location());
        self.body.here = start;
        let value = evaluate(self);
        let end = std::mem::replace(&mut self.body.here, here);
        Ok(Arm {
            start,
            end,
            value: value?,
        })
    }

    /// Runs the first arm if the condition holds, and else the second.
    pub(super) fn choose(
        &mut self,
        condition: Expr,
        mut arms: [Arm<'a>; 2],
        ty: Ty<'a>,
    ) -> Result<Operand<'a>> {
        let here = self.body.here;
        for arm in &mut arms {
            self.body.here = arm.end;
            arm.value.expr = self.exact_as(arm.value.clone(), ty)?;
            arm.end = self.body.here;
        }
        self.body.here = here;
        if arms.iter().all(|arm| arm.start == arm.end) {
            let [yes, no] = arms.map(|arm| arm.value.expr);
            let expr = match no.truth() {
                Some(false) => self.body.apply(Op::And, [condition, yes]),
                Some(true) => {
                    let fails = self.body.apply(Op::Not, [condition]);
                    self.body.apply(Op::Or, [fails, yes])
                }
                None => self.body.apply(Op::If, [condition, yes, no]),
            };
            return Ok(Operand { expr, ty });
        }
        self.body
            .branch(condition.clone(), arms[0].start, arms[1].start);
        if let Some(truth) = condition.truth() {
            let arm = &arms[usize::from(!truth)];
            self.body.here = arm.end;
            return Ok(Operand {
                expr: arm.value.expr.clone(),
                ty,
            });
        }
        let (result, end) = (
            ty.passed().map(|it| self.body.temporary(it)),
            self.body.location(),
        );
        for arm in arms {
            self.body.here = arm.end;
            result.inspect(|&var| self.body.emit(Action::Assign(var, arm.value.expr)));
            self.body.flow_into(end);
        }
        Ok(Operand {
            expr: result.map_or(NULL, Expr::Var),
            ty,
        })
    }
}

/// Code that nothing leads to yet, and the value that it computes.
pub(super) struct Arm<'a> {
    start: Loc,
    end: Loc,
    value: Operand<'a>,
}
