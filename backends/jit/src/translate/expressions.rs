//! The code of each operator. An integer is kept as [`IntType::wrap`] leaves it.

use super::Translator;
use crate::calls::{FUNCTIONS, apply};
use crate::pages::Entry;
use crate::{PAGE, addresses_of_offsets};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, InstructionData, Opcode, Value};
use scoopc_ir::{Expr, IntType, Op, Type};
use std::mem::offset_of;

fn as_integer(ty: Type) -> IntType {
    match ty {
        Type::Int(int) => int,
        Type::Bool => IntType {
            bits: 1,
            signed: false,
        },
        _ => IntType {
            bits: 64,
            signed: true,
        },
    }
}

fn narrow_type(int: IntType) -> clif::Type {
    clif::Type::int(int.bits.into()).unwrap_or(I64)
}

impl Translator<'_, '_> {
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Value {
        match ty {
            Type::F32 | Type::F64 => self.builder.ins().f64const(f64::from_bits(bits)),
            _ => self.builder.ins().iconst(I64, bits as i64),
        }
    }

    /// A value, and whether the guard holds where that is not 0, or where it is.
    pub(super) fn condition(&mut self, guard: &Expr) -> (Value, bool) {
        match guard {
            Expr::Apply(Op::Not, _, inner) => {
                let (value, holds_if) = self.condition(&inner[0]);
                (value, !holds_if)
            }
            _ => (self.value(guard), true),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let (op, ty, operands) = match expr {
            Expr::Const(ty, value) => return self.constant(*ty, self.code.image.bits(value)),
            Expr::Var(var) => return self.get(self.nodes[self.at].top(), *var),
            Expr::Apply(op, ty, operands) => (*op, *ty, operands),
        };
        let base = self.nodes[self.at].top().base;
        if let Some(known) = self
            .deferred
            .exact
            .iter()
            .find(|it| (it.0, it.1, &it.2) == (base, op, operands))
        {
            return known.3;
        } else if let Some([a, b]) = addresses_of_offsets(op, operands) {
            let (a, b) = (self.value(a), self.value(b));
            return self.on_integers(op, ty, a, b, None);
        }
        let a = self.value(&operands[0]);
        let b = operands.get(1).map_or(a, |second| self.value(second));
        match (op, ty) {
            (Op::If, _) => {
                let otherwise = self.value(&operands[2]);
                self.builder.ins().select(a, b, otherwise)
            }
            (Op::To(target), Type::Addr) => {
                let offset = self.offset_in_block(a);
                self.wrap(offset, target)
            }
            (Op::To(target), _) => self.convert(a, ty, target),
            (_, Type::F32 | Type::F64) => self.on_reals(op, ty, a, b),
            (Op::SameBlock, _) => {
                let difference = self.builder.ins().bxor(a, b);
                let tags = self
                    .builder
                    .ins()
                    .ushr_imm_u(difference, i64::from(self.code.image.tag_shift));
                let are_equal = self.builder.ins().icmp_imm_u(IntCC::Equal, tags, 0);
                self.builder.ins().uextend(I64, are_equal)
            }
            _ => {
                let known = operands.get(1).and_then(Expr::constant).map(|it| it.bits());
                self.on_integers(op, ty, a, b, known)
            }
        }
    }

    /// A check has passed. If it was one for overflow, the result needs no wrapping.
    pub(super) fn note_that_result_fits(&mut self, holds: &Expr) {
        let Expr::Apply(Op::Not, _, test) = holds else {
            return;
        };
        let (op, operands) = match &test[0] {
            Expr::Apply(Op::AddOverflows, _, operands) => (Op::Add, operands),
            Expr::Apply(Op::SubOverflows, _, operands) => (Op::Sub, operands),
            Expr::Apply(Op::MulOverflows, _, operands) => (Op::Mul, operands),
            _ => return,
        };
        if let Some(exact) = self.last_exact.take() {
            let known = &mut self.deferred.exact;
            known.drain(..known.len().saturating_sub(1));
            known.push((self.nodes[self.at].top().base, op, operands.clone(), exact));
        }
    }

    /// A plain number is its own. An address that is in no page is left to the interpreter.
    fn offset_in_block(&mut self, address: Value) -> Value {
        let (in_block, end) = (self.builder.create_block(), self.builder.create_block());
        let offset = self.builder.append_block_param(end, I64);
        let tag = self
            .builder
            .ins()
            .ushr_imm_u(address, i64::from(self.code.image.tag_shift));
        self.builder
            .ins()
            .brif(tag, in_block, &[], end, &[address.into()]);
        self.continue_in(in_block);
        let (entry, page) = (
            self.entry(address),
            self.builder.ins().band_imm_s(address, -(PAGE as i64)),
        );
        let base = self.load_at(I64, entry, offset_of!(Entry, base));
        let is_mapped = self.builder.ins().icmp(IntCC::Equal, base, page);
        self.exit_unless(is_mapped);
        let first = self.load_at(I32, entry, offset_of!(Entry, info.block));
        let first = self.builder.ins().uextend(I64, first);
        let start = self.builder.ins().imul_imm_u(first, PAGE as i64);
        let untagged = self
            .builder
            .ins()
            .band_imm_u(address, (1 << self.code.image.tag_shift) - 1);
        let distance = self.builder.ins().isub(untagged, start);
        self.builder.ins().jump(end, &[distance.into()]);
        self.continue_in(end);
        offset
    }

    /// A real of 32 bits in a register of its own width.
    pub(super) fn narrowed(&mut self, real: Value) -> Value {
        let graph = &self.builder.func.dfg;
        match graph.value_def(real).inst().map(|inst| graph.insts[inst]) {
            Some(InstructionData::Unary {
                opcode: Opcode::Fpromote,
                arg,
            }) => arg,
            _ => self.builder.ins().fdemote(F32, real),
        }
    }

    pub(super) fn wrap(&mut self, value: Value, ty: Type) -> Value {
        let int = as_integer(ty);
        match (int.bits, int.signed) {
            (64, _) => value,
            (1, _) => self.builder.ins().band_imm_u(value, 1),
            (_, signed) => {
                let low = self.builder.ins().ireduce(narrow_type(int), value);
                self.extend(low, signed)
            }
        }
    }

    fn extend(&mut self, value: Value, signed: bool) -> Value {
        match (self.builder.func.dfg.value_type(value), signed) {
            (I64, _) => value,
            (_, true) => self.builder.ins().sextend(I64, value),
            (_, false) => self.builder.ins().uextend(I64, value),
        }
    }

    /// `known` is the second operand, if it is a constant.
    fn on_integers(&mut self, op: Op, ty: Type, a: Value, b: Value, known: Option<i64>) -> Value {
        let (int, ins) = (as_integer(ty), self.builder.ins());
        let by_sign = |order: IntCC| if int.signed { order } else { order.unsigned() };
        let truth = match op {
            Op::And => return ins.band(a, b),
            Op::Or => return ins.bor(a, b),
            Op::Xor => return ins.bxor(a, b),
            Op::Not if ty == Type::Bool => return ins.bxor_imm_u(a, 1),
            Op::Eq => ins.icmp(IntCC::Equal, a, b),
            Op::Ne => ins.icmp(IntCC::NotEqual, a, b),
            Op::Lt => ins.icmp(by_sign(IntCC::SignedLessThan), a, b),
            Op::Le => ins.icmp(by_sign(IntCC::SignedLessThanOrEqual), a, b),
            Op::AddOverflows => self.overflows(Op::Add, int, a, b),
            Op::SubOverflows => self.overflows(Op::Sub, int, a, b),
            Op::MulOverflows => self.overflows(Op::Mul, int, a, b),
            Op::Div | Op::Rem => return self.divide(op, int, [a, b], known),
            Op::Shl | Op::Shr => return self.shift(op, int, [a, b], known),
            _ => {
                let exact = self.arithmetic(op, a, b);
                return self.wrap(exact, ty);
            }
        };
        self.builder.ins().uextend(I64, truth)
    }

    fn arithmetic(&mut self, op: Op, a: Value, b: Value) -> Value {
        let ins = self.builder.ins();
        match op {
            Op::Add | Op::Offset => ins.iadd(a, b),
            Op::Sub => ins.isub(a, b),
            Op::Mul => ins.imul(a, b),
            Op::Neg => ins.ineg(a),
            Op::Not => ins.bnot(a),
            _ => unreachable!("the verifier refuses {op:?} on integers"),
        }
    }

    fn overflows(&mut self, op: Op, int: IntType, a: Value, b: Value) -> Value {
        if int.bits < 64 {
            let exact = self.arithmetic(op, a, b);
            let wrapped = self.wrap(exact, Type::Int(int));
            self.last_exact = Some(exact);
            return self.builder.ins().icmp(IntCC::NotEqual, exact, wrapped);
        }
        let ins = self.builder.ins();
        let (exact, overflows) = match (op, int.signed) {
            (Op::Add, true) => ins.sadd_overflow(a, b),
            (Op::Add, false) => ins.uadd_overflow(a, b),
            (Op::Sub, true) => ins.ssub_overflow(a, b),
            (Op::Sub, false) => ins.usub_overflow(a, b),
            (_, true) => ins.smul_overflow(a, b),
            (_, false) => ins.umul_overflow(a, b),
        };
        self.last_exact = Some(exact);
        overflows
    }

    /// The processor would trap at a divisor of 0, and at one of -1, so those are left to the
    /// interpreter.
    fn divide(&mut self, op: Op, int: IntType, operands: [Value; 2], known: Option<i64>) -> Value {
        if known.is_none_or(|divisor| matches!(divisor, 0 | -1)) {
            let lowest = i64::from(int.signed);
            let moved = self.builder.ins().iadd_imm_s(operands[1], lowest);
            let is_ordinary =
                self.builder
                    .ins()
                    .icmp_imm_u(IntCC::UnsignedGreaterThan, moved, lowest);
            self.exit_unless(is_ordinary);
        }
        let [a, b] = operands.map(|it| match int.bits {
            32 => self.builder.ins().ireduce(narrow_type(int), it),
            _ => it,
        });
        let ins = self.builder.ins();
        let result = match (op, int.signed) {
            (Op::Div, true) => ins.sdiv(a, b),
            (Op::Div, false) => ins.udiv(a, b),
            (_, true) => ins.srem(a, b),
            (_, false) => ins.urem(a, b),
        };
        self.extend(result, int.signed)
    }

    fn shift(&mut self, op: Op, int: IntType, [a, b]: [Value; 2], known: Option<i64>) -> Value {
        let keeps_sign = op == Op::Shr && int.signed;
        let shifted = match op {
            Op::Shl => {
                let wide = self.builder.ins().ishl(a, b);
                self.wrap(wide, Type::Int(int))
            }
            _ if keeps_sign => self.builder.ins().sshr(a, b),
            _ => self.builder.ins().ushr(a, b),
        };
        if known.is_some_and(|distance| (0..int.bits.into()).contains(&distance)) {
            return shifted;
        }
        let emptied = match keeps_sign {
            true => self.builder.ins().sshr_imm_u(a, 63),
            false => self.builder.ins().iconst(I64, 0),
        };
        let is_inside =
            self.builder
                .ins()
                .icmp_imm_u(IntCC::UnsignedLessThan, b, i64::from(int.bits));
        self.builder.ins().select(is_inside, shifted, emptied)
    }

    fn round(&mut self, real: Value, ty: Type) -> Value {
        if ty != Type::F32 {
            return real;
        }
        let narrow = self.builder.ins().fdemote(F32, real);
        self.builder.ins().fpromote(F64, narrow)
    }

    fn on_reals(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Value {
        let comparison = match op {
            Op::Eq => Some(FloatCC::Equal),
            Op::Ne => Some(FloatCC::NotEqual),
            Op::Lt => Some(FloatCC::LessThan),
            Op::Le => Some(FloatCC::LessThanOrEqual),
            _ => None,
        };
        if let Some(comparison) = comparison {
            let truth = self.builder.ins().fcmp(comparison, a, b);
            return self.builder.ins().uextend(I64, truth);
        }
        let is_narrow = ty == Type::F32 && !FUNCTIONS.contains(&op);
        let [a, b] = [a, b].map(|it| if is_narrow { self.narrowed(it) } else { it });
        let ins = self.builder.ins();
        let exact = match op {
            Op::Add => ins.fadd(a, b),
            Op::Sub => ins.fsub(a, b),
            Op::Mul => ins.fmul(a, b),
            Op::Div => ins.fdiv(a, b),
            Op::Neg => ins.fneg(a),
            Op::Floor => ins.floor(a),
            Op::Sqrt => ins.sqrt(a),
            _ => {
                let index = FUNCTIONS.iter().position(|&it| it == op);
                let index = ins.iconst(I64, index.expect("the verifier allows no other") as i64);
                let function = self.pointer(apply as *const ());
                self.call(function, &[index, a, b], F64)
            }
        };
        match is_narrow {
            true => self.builder.ins().fpromote(F64, exact),
            false => self.round(exact, ty),
        }
    }

    fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        let is_real = |ty| matches!(ty, Type::F32 | Type::F64);
        let (source, target) = (as_integer(from), as_integer(to));
        match (is_real(from), to) {
            (_, Type::Bool) => {
                let zero = self.constant(from, 0);
                match is_real(from) {
                    true => self.on_reals(Op::Ne, from, value, zero),
                    false => self.on_integers(Op::Ne, from, value, zero, None),
                }
            }
            (true, Type::F32 | Type::F64) => self.round(value, to),
            (false, Type::F32 | Type::F64) => {
                let real = if to == Type::F32 { F32 } else { F64 };
                let converted = match source.signed || source.bits < 64 {
                    true => self.builder.ins().fcvt_from_sint(real, value),
                    false => self.builder.ins().fcvt_from_uint(real, value),
                };
                if real == F32 {
                    self.builder.ins().fpromote(F64, converted)
                } else {
                    converted
                }
            }
            (true, _) if (target.bits, target.signed) == (64, false) => {
                self.builder.ins().fcvt_to_uint_sat(I64, value)
            }
            (true, _) => {
                let whole = self.builder.ins().fcvt_to_sint_sat(I64, value);
                let [low, high] = [target.min(), target.max()]
                    .map(|it| self.builder.ins().iconst(I64, it as i64));
                let raised = self.builder.ins().smax(whole, low);
                self.builder.ins().smin(raised, high)
            }
            (false, _) if target.min() <= source.min() && source.max() <= target.max() => value,
            (false, _) => self.wrap(value, to),
        }
    }
}
