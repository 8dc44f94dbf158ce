//! Integers that stand for addresses. A state has no layout, so such an integer stays a block and an
//! offset, and an operator has a result only if that is the same in every layout.

use super::interpret::{Flow, Host, Interpreter};
use scoopc_ir::*;

/// No block starts below this address, and none ends so close to the last one.
const GUARD: i64 = 4096;

/// A block, and an offset from its start.
type Place = (u32, i64);

fn place(value: &Value) -> Option<Place> {
    Some((value.object()?, value.bits()))
}

fn apply_to_plain(op: Op, ty: Type, operands: Vec<(Type, Value)>) -> Value {
    let operands = operands.into_iter().map(|(ty, it)| Expr::Const(ty, it));
    Expr::Apply(op, ty, operands.collect()).eval(&[])
}

impl<H: Host> Interpreter<'_, H> {
    /// Stops unless the edge does the same in every layout.
    pub(super) fn require_any_layout(&mut self, proc: &Proc, action: &Action) -> Flow {
        use MemoryAction::*;
        let only_moves_values = matches!(
            action,
            Action::Assign(..)
                | Action::Store(..)
                | Action::Call { .. }
                | Action::Memory(Write(..) | Update { .. } | CompareSwap { .. })
                | Action::Thread(ThreadAction::Spawn { .. })
        );
        if matches!(
            action,
            Action::Output(_) | Action::Sleep(_) | Action::Halt(_)
        ) {
            return Ok(());
        }
        for operand in action.operands() {
            let value = self.exact(operand)?;
            if value.object().is_some() && operand.ty(proc) != Type::Addr && !only_moves_values {
                return self.depends_on_layout();
            }
        }
        Ok(())
    }

    fn depends_on_layout<T>(&self) -> Flow<T> {
        self.gap("a result that depends on where an object lies in memory")
    }

    /// The value of an expression whose integers may stand for addresses.
    pub(super) fn exact(&mut self, expr: &Expr) -> Flow<Value> {
        let Expr::Apply(op, ty, operands) = expr else {
            return Ok(expr.eval(self.variables()));
        };
        if *op == Op::If {
            let is_first = self.exact(&operands[0])?.is_true();
            return self.exact(&operands[if is_first { 1 } else { 2 }]);
        }
        let proc = self.proc();
        let mut values = Vec::new();
        for operand in operands {
            values.push((operand.ty(proc), self.exact(operand)?));
        }
        let is_numeric = |it: &(Type, Value)| it.0 != Type::Addr && it.1.object().is_some();
        if !values.iter().any(is_numeric) {
            return Ok(apply_to_plain(*op, *ty, values));
        }
        let second = values.get(1).map_or(Value::Bits(0), |it| it.1.clone());
        match self.on_numbers(*op, *ty, &values[0].1, &second)? {
            Some(value) => Ok(value),
            None => self.depends_on_layout(),
        }
    }

    /// At least one operand stands for an address.
    fn on_numbers(&mut self, op: Op, ty: Type, a: &Value, b: &Value) -> Flow<Option<Value>> {
        let bits = 8 * self.code.program.size_of(Type::Addr) as u8;
        let signed = |number: i64| IntType { bits, signed: true }.wrap(number);
        let at = |object, offset| Value::Address {
            object,
            offset: signed(offset),
        };
        let (own, number, is_first) = match (place(a), place(b)) {
            (Some(a), Some(b)) if ty != Type::Addr => return self.on_two_addresses(op, ty, a, b),
            (Some(own), None) => (own, signed(b.bits()), true),
            (None, Some(own)) => (own, signed(a.bits()), false),
            _ => return Ok(None),
        };
        let (object, offset) = own;
        let block = self.host.block(object)?;
        let (declaration, size) = (block.declaration, i64::from(block.size()));
        let alignment = i64::from(self.code.program.blocks[declaration].alignment);
        let is_low = |mask: i64| (0..alignment).contains(&mask);
        let is_apart_from_number = (-GUARD / 2..GUARD / 2).contains(&number)
            && (-GUARD / 2..size + GUARD / 2).contains(&offset);
        let is_unsigned = matches!(ty, Type::Int(int) if !int.signed);
        Ok(Some(match op {
            Op::To(Type::Addr) => a.clone(),
            Op::To(Type::Int(int)) if int.bits == bits => a.clone(),
            Op::Add | Op::Offset => at(object, offset.wrapping_add(number)),
            Op::Sub if is_first => at(object, offset.wrapping_sub(number)),
            Op::And if is_low(number) => Value::Bits(offset & number),
            Op::And if is_low(!number) => at(object, offset & number),
            Op::Or if is_low(number) => at(object, offset | number),
            Op::Xor if is_low(number) => at(object, offset ^ number),
            Op::Rem if is_first && is_unsigned && number > 0 && alignment % number == 0 => {
                Value::Bits(offset & (number - 1))
            }
            Op::Mul if number == 1 => at(object, offset),
            Op::Shl | Op::Shr if is_first && number == 0 => a.clone(),
            Op::Shl | Op::Shr if is_first && is_unsigned && !(0..bits.into()).contains(&number) => {
                Value::Bits(0)
            }
            Op::Eq | Op::Ne if is_apart_from_number => Value::bool(op == Op::Ne),
            Op::Lt | Op::Le if is_apart_from_number && is_unsigned => {
                Value::bool(is_first == (number < 0))
            }
            // A 64-bit address lies in the lower half, but a 32-bit one may lie anywhere.
            Op::AddOverflows | Op::SubOverflows
                if is_apart_from_number && bits == 64 && !is_unsigned =>
            {
                Value::bool(false)
            }
            _ => return Ok(None),
        }))
    }

    fn on_two_addresses(&mut self, op: Op, ty: Type, a: Place, b: Place) -> Flow<Option<Value>> {
        let Type::Int(int) = ty else { return Ok(None) };
        let is_wide = int.bits == 64;
        if a.0 != b.0 {
            let is_decided = matches!(op, Op::Eq | Op::Ne) && self.are_distinct(a, b)?;
            return Ok(is_decided.then(|| Value::bool(op == Op::Ne)));
        }
        let size = i64::from(self.host.block(a.0)?.size());
        let is_near = |place: Place| (-GUARD / 2..size + GUARD / 2).contains(&place.1);
        let cannot_wrap = is_near(a) && is_near(b) && (is_wide || !int.signed);
        Ok(Some(match op {
            Op::Sub => Value::Bits(int.wrap(a.1.wrapping_sub(b.1))),
            Op::Eq | Op::Ne => Value::bool((a == b) == (op == Op::Eq)),
            Op::Lt if cannot_wrap => Value::bool(a.1 < b.1),
            Op::Le if cannot_wrap => Value::bool(a.1 <= b.1),
            Op::SubOverflows if cannot_wrap && int.signed => Value::bool(false),
            Op::Xor if a == b => Value::Bits(0),
            Op::And | Op::Or if a == b => Value::Address {
                object: a.0,
                offset: a.1,
            },
            _ => return Ok(None),
        }))
    }

    /// Whether places in two blocks differ in every layout. The end of one block may be the start
    /// of another, and the address of a dead block may be given again, though not to a static one.
    fn are_distinct(&mut self, a: Place, b: Place) -> Flow<bool> {
        let (mut are_inside, mut are_alive, mut has_static) = (true, true, false);
        let mut alignments = [0; 2];
        for ((object, offset), alignment) in [a, b].into_iter().zip(&mut alignments) {
            let block = self.host.block(object)?;
            let declared = &self.code.program.blocks[block.declaration];
            *alignment = i64::from(declared.alignment);
            are_inside &= (0..i64::from(block.size()).max(1)).contains(&offset);
            are_alive &= block.is_alive;
            has_static |= matches!(declared.storage, Storage::Static { .. });
        }
        let common = alignments[0].min(alignments[1]);
        let are_tags = (0..common).contains(&a.1) && (0..common).contains(&b.1);
        Ok((are_inside || are_tags) && (are_alive || has_static)
            || a.1.wrapping_sub(b.1) % common != 0)
    }
}
