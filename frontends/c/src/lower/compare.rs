//! Comparisons of numbers and of addresses.

use super::body::NULL;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

type Computation<'c, 'a> = &'c dyn Fn(&mut Compiler<'a>, [Expr; 2]) -> Expr;

impl<'a> Compiler<'a> {
    /// Computes a value of type `ty` in the first way if the addresses are in one block. Otherwise
    /// it does so in the second, from their numbers, which depend on the layout.
    pub(super) fn by_block(
        &mut self,
        addresses: [Expr; 2],
        ty: Type,
        [near, apart]: [Computation<'_, 'a>; 2],
    ) -> Expr {
        let is_one = self.body.apply(Op::SameBlock, addresses.clone());
        if is_one.truth() == Some(true) {
            return near(self, addresses);
        }
        let [yes, no, end] = [(); 3].map(|()| self.body.location());
        let result = self.body.temporary(ty);
        self.body.branch(is_one, yes, no);
        let value = near(self, addresses.clone());
        self.body.emit(Action::Assign(result, value));
        self.body.jump(end, no);
        let word = self.program.address_as_integer();
        let numbers = addresses.map(|address| match address {
            Expr::Const(_, Value::Bits(_)) => self.body.to(word, address),
            _ => self.body.compute(word, |var| {
                Action::Memory(MemoryAction::Expose(var, address))
            }),
        });
        let value = apart(self, numbers);
        self.body.emit(Action::Assign(result, value));
        self.body.flow_into(end);
        Expr::Var(result)
    }

    pub(super) fn compare(
        &mut self,
        operator: &str,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Result<Operand<'a>> {
        let is_equality = matches!(operator, "==" | "!=");
        let [left, right] = match is_equality {
            true => self.operands_of_equality([left, right]),
            false => [left, right],
        };
        let holds_address = |it: &Operand| self.body.type_of(&it.expr) == Type::Addr;
        let is_address =
            |it: &Operand| matches!(it.ty, Ty::Pointer(_)) || is_equality && holds_address(it);
        let are_addresses = holds_address(&left) && holds_address(&right);
        // Programs order records to lock them in turn. Other pointers walk through one array.
        let is_cursor = |ty: Ty| matches!(ty, Ty::Pointer(to) if !matches!(to.unqualified(), Ty::Record(_) | Ty::Void));
        let may_be_apart = are_addresses
            && !self.body.is_in_loop_test
            && !is_cursor(left.ty)
            && self.program.is_users(self.body.span);
        let is_signed = |ty: Ty| matches!(ty, Ty::Integer(it) if it.int.signed);
        let ty = if is_address(&left)
            || is_address(&right)
            || may_be_apart && !is_signed(left.ty.common(right.ty))
        {
            POINTER
        } else {
            left.ty.common(right.ty)
        };
        let (a, b) = (self.exact_as(left, ty)?, self.exact_as(right, ty)?);
        let (op, operands) = match operator {
            "==" => (Op::Eq, [a, b]),
            "!=" => (Op::Ne, [a, b]),
            "<" => (Op::Lt, [a, b]),
            "<=" => (Op::Le, [a, b]),
            ">" => (Op::Lt, [b, a]),
            _ => (Op::Le, [b, a]),
        };
        let may_be_given_again = is_equality
            && ty == POINTER
            && operands.iter().all(|it| it.constant().is_none())
            && self.program.is_users(self.body.span)
            && !self.options.is_task;
        if may_be_given_again && self.may_free() {
            self.rule_out_reuse(operands.clone())?;
        }
        let expr = if ty != POINTER || is_equality {
            self.body.apply(op, operands)
        } else if may_be_apart {
            self.order_anywhere(op, operands)?
        } else {
            self.by_block(
                operands,
                Type::Bool,
                [
                    &|this, addresses| this.order_in_block(op, addresses),
                    &|this, numbers| this.body.apply(op, numbers),
                ],
            )
        };
        Ok(Operand { expr, ty: INT })
    }

    pub(super) fn may_free(&mut self) -> bool {
        self.uses("free") || self.uses("realloc") || self.uses("munmap")
    }

    /// A proof must not count on two addresses being different if one is of a freed block.
    pub(super) fn rule_out_reuse(&mut self, addresses: [Expr; 2]) -> Result<()> {
        let [in_proof, end] = [(); 2].map(|()| self.body.location());
        let is_run = self.is_plain_run();
        self.body.branch(is_run, end, in_proof);
        self.body.here = in_proof;
        let pointers = addresses.map(|expr| Operand { expr, ty: POINTER });
        self.call_library("__scoopc_rule_out_reuse", pointers.into())?;
        self.body.flow_into(end);
        Ok(())
    }

    /// Offsets in an object have a sign, and numbers in a pointer have none.
    fn order_in_block(&mut self, op: Op, operands: [Expr; 2]) -> Expr {
        let are_numbers = self.body.apply(Op::SameBlock, [operands[0].clone(), NULL]);
        let as_offsets = self.body.apply(op, operands.clone());
        let numbers = operands.map(|it| self.body.to(Type::int(64, false), it));
        let as_numbers = self.body.apply(op, numbers);
        self.body
            .apply(Op::If, [are_numbers, as_numbers, as_offsets])
    }

    /// The library chooses an order for different objects.
    fn order_anywhere(&mut self, op: Op, operands: [Expr; 2]) -> Result<Expr> {
        let is_one = self.body.apply(Op::SameBlock, operands.clone());
        let near = self.order_in_block(op, operands.clone());
        if is_one.truth() == Some(true) {
            return Ok(near);
        }
        let (expr, ty) = (near, Ty::Bool);
        let pointers = operands.map(|expr| Operand { expr, ty: POINTER });
        let arms = [
            self.arm(|_| Ok(Operand { expr, ty }))?,
            self.arm(|this| this.call_library("__scoopc_precedes", pointers.into()))?,
        ];
        Ok(self.choose(is_one, arms, ty)?.expr)
    }
}
