//! The values of expressions, where addresses are numbers.

use crate::interpret::Turn;
use scoopc_ir::*;
use scoopc_jit::{Frame, addresses_of_offsets};

impl Turn<'_, '_, '_> {
    #[inline]
    pub fn evaluate(&mut self, frame: Frame, expr: &Expr) -> u64 {
        match expr {
            Expr::Var(var) => self.thread.slots[frame.slot(*var)],
            Expr::Const(_, Value::Bits(bits)) => *bits as u64,
            _ => self.compute(frame, expr),
        }
    }

    #[inline]
    pub fn operands(&mut self, frame: Frame, action: &Action) -> [u64; 3] {
        let mut values = [0; 3];
        for (value, operand) in values.iter_mut().zip(action.operands()) {
            *value = self.evaluate(frame, operand);
        }
        values
    }

    fn compute(&mut self, frame: Frame, expr: &Expr) -> u64 {
        let (op, ty, operands) = match expr {
            Expr::Const(Type::Text, _)
            | Expr::Apply(_, Type::Text, _)
            | Expr::Apply(Op::Format | Op::FromChar | Op::To(Type::Text), ..) => {
                return match self.value(frame, expr) {
                    Value::Text(text) => self.world.texts.insert_full(text).0 as u64,
                    other => other.bits() as u64,
                };
            }
            Expr::Const(_, value) => return self.image.bits(value),
            Expr::Var(_) => return self.evaluate(frame, expr),
            Expr::Apply(op, ty, operands) => (*op, *ty, operands),
        };
        if let Some([a, b]) = addresses_of_offsets(op, operands) {
            return op.on_bits(ty, self.evaluate(frame, a), self.evaluate(frame, b));
        }
        let a = self.evaluate(frame, &operands[0]);
        if op == Op::If {
            return self.evaluate(frame, &operands[if a != 0 { 1 } else { 2 }]);
        }
        let b = operands
            .get(1)
            .map_or(0, |second| self.evaluate(frame, second));
        match (op, ty) {
            (Op::Offset, _) => a.wrapping_add(b),
            (Op::SameBlock, _) => self.are_in_one_block(a, b).into(),
            (Op::To(Type::Addr), _) => a,
            (Op::To(_), Type::Addr) => op.on_bits(Type::I64, self.offset_in_block(a), 0),
            (_, Type::Addr) => op.on_bits(Type::I64, a, b),
            _ => op.on_bits(ty, a, b),
        }
    }

    /// A plain number is its own.
    fn offset_in_block(&mut self, address: u64) -> u64 {
        let memory = &self.world.memory;
        let block = (address >> self.image.tag_shift != 0).then(|| {
            memory
                .living_block(address)
                .or_else(|| memory.origin_of(address))
        });
        if let (Some(run), Some(None)) = (&mut self.world.sole_run, block) {
            run.doubt = Some("the offset of an address that is far from its block");
        }
        address.wrapping_sub(block.flatten().map_or(0, |it| it.start))
    }

    /// Two blocks may have one tag. That does no harm where addresses are numbers anyway.
    fn are_in_one_block(&self, a: u64, b: u64) -> bool {
        let start = |address| {
            self.world
                .memory
                .living_block(address)
                .map(|block| block.start)
        };
        (a ^ b) >> self.image.tag_shift == 0
            && !(self.world.is_for_any_layout
                && start(a).zip(start(b)).is_some_and(|(a, b)| a != b))
    }

    /// The value of an expression that may be a text, or be made from one.
    pub fn value(&mut self, frame: Frame, expr: &Expr) -> Value {
        let proc = &self.program.procs[frame.proc];
        match expr {
            Expr::Const(Type::Text, text) => text.clone(),
            Expr::Apply(op, ty, operands) if *ty == Type::Text || expr.ty(proc) == Type::Text => {
                let values = operands
                    .iter()
                    .map(|it| Expr::Const(it.ty(proc), self.value(frame, it)));
                Expr::Apply(*op, *ty, values.collect()).eval(&[])
            }
            _ => match (expr.ty(proc), self.evaluate(frame, expr)) {
                (Type::Text, position) => Value::Text(self.world.texts[position as usize].clone()),
                (_, bits) => Value::Bits(bits as i64),
            },
        }
    }
}
