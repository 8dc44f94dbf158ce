//! What each instruction does.
//!
//! On x86 a locked instruction and a load are `seq_cst`, and a store is a release.

use super::machine::{Flags, Located, Machine, Site, unsigned};
use crate::error::Result;
use crate::lower::arithmetic::Excess;
use crate::lower::atomics::Atomic;
use crate::lower::body::int;
use crate::lower::builtins::number;
use crate::lower::place::{At, Term};
use crate::lower::{Compiler, Operand};
use crate::syntax::assembly::{Argument, Instruction, suffix_bytes};
use crate::types::*;
use scoopc_ir::*;

/// The mnemonics that take a suffix for their size.
const SIZED: [&str; 21] = [
    "mov", "xchg", "xadd", "cmpxchg", "add", "sub", "inc", "dec", "and", "or", "xor", "not", "neg",
    "bts", "btr", "btc", "bsf", "bsr", "bswap", "shl", "shr",
];

/// An instruction with a size, whose arguments have been located.
struct Step<'a, 'm> {
    machine: &'m mut Machine<'a>,
    is_locked: bool,
    /// An unsigned integer of its size, or a pointer if it only moves one.
    ty: Ty<'a>,
}

fn refusal(instruction: &Instruction) -> String {
    format!("this `{}` in inline assembly", instruction.mnemonic)
}

impl<'a> Compiler<'a> {
    pub(super) fn instruction(
        &mut self,
        machine: &mut Machine<'a>,
        instruction: &Instruction,
    ) -> Result<()> {
        let &Instruction {
            is_locked,
            mnemonic,
            ..
        } = instruction;
        match (mnemonic, &instruction.arguments[..], is_locked) {
            ("nop" | "pause", [], false) => {}
            (_, [_], false) if mnemonic.starts_with("prefetch") => {}
            ("mfence" | "lfence" | "sfence", [], false) => self.x86_fence(mnemonic),
            ("addl" | "addq" | "orl" | "orq", [Argument::Immediate(0), Argument::Stack], true) => {
                machine.flags = Flags::default();
                self.x86_fence("mfence");
            }
            ("rdtsc" | "rdtscp", [], false) => {
                self.read_time_stamp(machine, mnemonic == "rdtscp")?
            }
            ("cmpxchg8b" | "cmpxchg16b", &[object], true) => {
                match self.locate(machine, object)?.site {
                    Site::Memory(address) => self.compare_exchange_pair(
                        machine,
                        address,
                        if mnemonic == "cmpxchg8b" { 4 } else { 8 },
                    )?,
                    _ => return self.unsupported(refusal(instruction)),
                }
            }
            (_, &[target], false) if let Some(condition) = mnemonic.strip_prefix("set") => {
                let (site, truth) = (
                    self.locate(machine, target)?.site,
                    self.condition(machine, condition)?,
                );
                match site {
                    Site::Memory(address) => drop(self.store(
                        &Term {
                            at: At::Memory(address),
                            ty: BYTE,
                        },
                        truth,
                    )?),
                    _ => self.put(
                        &mut Step {
                            machine,
                            is_locked,
                            ty: BYTE,
                        },
                        &site,
                        truth,
                    )?,
                }
            }
            _ => self.sized_instruction(machine, instruction)?,
        }
        Ok(())
    }

    /// Code that stores back what it expects in `rdx:rax` only loads, whatever those hold at first.
    pub(super) fn prepare_wide_load(&mut self, machine: &mut Machine<'a>, code: &[Instruction]) {
        let copies = |from, to| {
            let arguments = [Argument::Register(from, 8), Argument::Register(to, 8)];
            code.iter()
                .any(|it| it.mnemonic.starts_with("mov") && it.arguments == arguments)
        };
        if matches!(code, [_, _, last] if last.mnemonic == "cmpxchg16b")
            && copies('a', 'b')
            && copies('d', 'c')
        {
            for letter in ['a', 'd'] {
                let (index, expr) = (machine.register(Some(letter)), Expr::zero(Type::I64));
                self.set_register(
                    machine,
                    index,
                    Operand {
                        expr,
                        ty: LONG_LONG,
                    },
                );
            }
        }
    }

    fn sized_instruction(
        &mut self,
        machine: &mut Machine<'a>,
        instruction: &Instruction,
    ) -> Result<()> {
        let with_size = |&name: &&'static str| match instruction.mnemonic.strip_prefix(name)? {
            "" => Some((name, None)),
            suffix => Some((name, Some(suffix_bytes(suffix)?))),
        };
        let Some((name, suffix)) = SIZED.iter().find_map(with_size) else {
            return self.unsupported(refusal(instruction));
        };
        let arguments = instruction
            .arguments
            .iter()
            .map(|&it| self.locate(machine, it));
        let arguments: Vec<Located> = arguments.collect::<Result<_>>()?;
        let Some(bytes @ (1 | 2 | 4 | 8)) =
            suffix.or(arguments.iter().rev().find_map(|it| it.bytes))
        else {
            return self.unsupported(refusal(instruction));
        };
        let moves_pointer = matches!(name, "mov" | "xchg" | "cmpxchg")
            && bytes == self.layouts.model.address_bytes()
            && arguments.iter().any(|it| it.is_pointer);
        let ty = if moves_pointer {
            POINTER
        } else {
            unsigned(bytes)
        };
        let step = &mut Step {
            machine,
            is_locked: instruction.is_locked,
            ty,
        };
        let sites: Vec<Site> = arguments.into_iter().map(|it| it.site).collect();
        match (name, &sites[..]) {
            ("mov", [from, to]) => {
                let value = self.get(step, from)?;
                self.put(step, to, value)
            }
            ("xchg", [Site::Memory(address), register] | [register, Site::Memory(address)]) => {
                let (value, object) = (self.get(step, register)?, self.shared(step, address));
                let old =
                    self.between_fences(true, |this| this.exchange(&object, value, Order::SeqCst))?;
                self.put(step, register, old)
            }
            ("cmpxchg", [new, Site::Memory(address)]) if step.is_locked => {
                self.compare_exchange_word(step, new, address)
            }
            ("xor" | "sub", [Site::Register(a), to @ Site::Register(b)]) if a == b => {
                step.machine.flags = Flags::default();
                self.put(step, to, number(0))
            }
            ("xadd" | "add" | "sub" | "and" | "or" | "xor", [from, to]) => {
                let value = self.get(step, from)?;
                let old = self.calculate(step, name, value, to)?;
                if name == "xadd" {
                    self.put(step, from, old)
                } else {
                    Ok(())
                }
            }
            ("inc" | "dec", [to]) => self.calculate(step, name, number(1), to).map(drop),
            ("not" | "neg", [to]) => self.calculate(step, name, number(-1), to).map(drop),
            ("shl" | "shr", [Site::Immediate(distance), to @ Site::Register(_)])
                if (1..8 * i64::from(bytes)).contains(distance) =>
            {
                self.calculate(step, name, number(*distance), to).map(drop)
            }
            ("bts" | "btr" | "btc", [position, to]) => self.change_bit(step, name, position, to),
            ("bsf" | "bsr", [from @ Site::Register(_), to]) => {
                self.scan_bits(step, name == "bsf", from, to)
            }
            ("bswap", [register]) if bytes >= 4 => {
                let value = self.get(step, register)?.expr;
                let expr = self.body.swap_bytes(value);
                self.put(step, register, Operand { expr, ty })
            }
            _ => self.unsupported(refusal(instruction)),
        }
    }

    /// The object of an atomic access.
    fn shared(&mut self, step: &Step<'a, '_>, address: &Expr) -> Atomic<'a> {
        if !step.machine.clobbers_memory {
            self.caveat(Caveat::WeakOrder);
        }
        Atomic {
            address: address.clone(),
            ty: step.ty,
        }
    }

    fn get(&mut self, step: &Step<'a, '_>, site: &Site) -> Result<Operand<'a>> {
        match site {
            &Site::Register(index) => self.register_as(step.machine, index, step.ty),
            &Site::Immediate(number) => self.convert(
                Operand {
                    expr: int(Type::I64, number),
                    ty: LONG_LONG,
                },
                step.ty,
            ),
            Site::Memory(address) => {
                let object = self.shared(step, address);
                self.atomic_load(&object, Order::SeqCst)
            }
        }
    }

    fn put(&mut self, step: &mut Step<'a, '_>, site: &Site, value: Operand<'a>) -> Result<()> {
        let value = self.convert(value, step.ty)?;
        match site {
            &Site::Register(index) => self.write_register(step.machine, index, value),
            Site::Immediate(_) => self.unsupported("inline assembly that assigns to a constant"),
            Site::Memory(address) => {
                let object = self.shared(step, address);
                self.atomic_store(&object, value, Order::Release)
            }
        }
    }

    /// `site operator= value`. Gives the old value and the new one.
    fn change(
        &mut self,
        step: &mut Step<'a, '_>,
        operator: &str,
        value: Operand<'a>,
        site: &Site,
    ) -> Result<[Expr; 2]> {
        let both = if let (Site::Memory(address), true) = (site, step.is_locked) {
            let object = self.shared(step, address);
            self.between_fences(true, |this| {
                this.read_modify_write(&object, operator, value, Order::SeqCst)
            })?
        } else {
            let old = self.get(step, site)?;
            let wide = self.convert(old.clone(), unsigned(8))?;
            let new = self.binary(operator, wide, value, Excess::Wraps)?;
            self.put(step, site, new.clone())?;
            [old, new]
        };
        let [old, new] = both.map(|it| self.exact_as(it, step.ty));
        Ok([old?, new?])
    }

    /// Sets the flags, and gives the old value.
    fn calculate(
        &mut self,
        step: &mut Step<'a, '_>,
        name: &str,
        value: Operand<'a>,
        to: &Site,
    ) -> Result<Operand<'a>> {
        let operator = match name {
            "xadd" | "add" | "inc" => "+",
            "sub" | "dec" => "-",
            "and" => "&",
            "or" => "|",
            "xor" | "not" => "^",
            "shl" => "<<",
            "shr" => ">>",
            _ => "*",
        };
        let [old, new] = self.change(step, operator, value, to)?;
        let (ty, body) = (self.body.type_of(&new), &mut self.body);
        let carry = match name {
            "not" => {
                return Ok(Operand {
                    expr: old,
                    ty: step.ty,
                });
            }
            "inc" | "dec" => step.machine.flags.carry.take(),
            "xadd" | "add" => Some(body.apply(Op::Lt, [new.clone(), old.clone()])),
            "sub" => Some(body.apply(Op::Lt, [old.clone(), new.clone()])),
            "neg" => Some(body.apply(Op::Ne, [old.clone(), int(ty, 0)])),
            "shl" | "shr" => None,
            _ => Some(Expr::bool(false)),
        };
        let greatest = (u64::MAX >> (65 - 8 * self.bytes_of(step.ty))) as i64;
        step.machine.flags = Flags {
            zero: Some(self.body.apply(Op::Eq, [new.clone(), int(ty, 0)])),
            sign: Some(self.body.apply(Op::Lt, [int(ty, greatest), new])),
            carry,
        };
        Ok(Operand {
            expr: old,
            ty: step.ty,
        })
    }

    fn change_bit(
        &mut self,
        step: &mut Step<'a, '_>,
        name: &str,
        position: &Site,
        to: &Site,
    ) -> Result<()> {
        let bytes = self.bytes_of(step.ty);
        let (bits, index) = (8 * bytes, self.get(step, position)?.expr);
        let signed = self.body.to(Type::int(bits, true), index);
        let index = self.body.to(Type::I64, signed);
        // A position in a register may lie in another word.
        let to = match (position, to) {
            (Site::Register(_), Site::Memory(address)) => {
                let words = self.body.apply(
                    Op::Shr,
                    [index.clone(), int(Type::I32, bits.ilog2().into())],
                );
                let offset = self
                    .body
                    .apply(Op::Mul, [words, int(Type::I64, bytes.into())]);
                Site::Memory(self.body.apply(Op::Offset, [address.clone(), offset]))
            }
            _ => to.clone(),
        };
        let within = self
            .body
            .apply(Op::And, [index, int(Type::I64, i64::from(bits) - 1)]);
        let (ty, distance) = (Type::int(bits, false), self.body.to(Type::I32, within));
        let mask = self.body.apply(Op::Shl, [int(ty, 1), distance]);
        let (operator, expr) = match name {
            "bts" => ("|", mask.clone()),
            "btc" => ("^", mask.clone()),
            _ => ("&", self.body.apply(Op::Not, [mask.clone()])),
        };
        let [old, _] = self.change(step, operator, Operand { expr, ty: step.ty }, &to)?;
        let bit = self.body.apply(Op::And, [old, mask]);
        step.machine.flags = Flags {
            carry: Some(self.coerce(bit, Type::Bool)),
            ..Flags::default()
        };
        Ok(())
    }

    fn scan_bits(
        &mut self,
        step: &mut Step<'a, '_>,
        is_forward: bool,
        from: &Site,
        to: &Site,
    ) -> Result<()> {
        let value = self.get(step, from)?.expr;
        let is_not_zero = self.coerce(value.clone(), Type::Bool);
        self.body.unless(
            is_not_zero,
            Action::Unsupported("a `bsf` or `bsr` of 0".to_owned()),
        );
        let expr = if is_forward {
            self.body.trailing_zeros(value)
        } else {
            let top = int(
                self.body.type_of(&value),
                8 * i64::from(self.bytes_of(step.ty)) - 1,
            );
            let zeros = self.body.leading_zeros(value);
            self.body.apply(Op::Sub, [top, zeros])
        };
        step.machine.flags = Flags {
            zero: Some(Expr::bool(false)),
            ..Flags::default()
        };
        self.put(step, to, Operand { expr, ty: step.ty })
    }

    fn compare_exchange_word(
        &mut self,
        step: &mut Step<'a, '_>,
        new: &Site,
        address: &Expr,
    ) -> Result<()> {
        let accumulator = Site::Register(step.machine.register(Some('a')));
        let values = [self.get(step, &accumulator)?, self.get(step, new)?];
        let object = self.shared(step, address);
        let (old, is_swapped) = self.between_fences(true, |this| {
            this.compare_swap(&object, values, [Order::SeqCst; 2])
        })?;
        step.machine.flags = Flags {
            zero: Some(is_swapped),
            ..Flags::default()
        };
        self.put(step, &accumulator, old)
    }

    /// On two words of so many bytes.
    fn compare_exchange_pair(
        &mut self,
        machine: &mut Machine<'a>,
        address: Expr,
        bytes: u8,
    ) -> Result<()> {
        let [a, d, b, c] =
            ['a', 'd', 'b', 'c'].map(|letter| Site::Register(machine.register(Some(letter))));
        let (half, whole) = (
            unsigned(bytes),
            if bytes == 8 {
                Ty::Int128 { signed: false }
            } else {
                unsigned(8)
            },
        );
        let step = &mut Step {
            machine,
            is_locked: true,
            ty: half,
        };
        let halves_of = |this: &mut Self, address: &Expr| {
            [0, bytes].map(|offset| Term {
                at: At::Memory(this.body.offset(address.clone(), offset.into())),
                ty: half,
            })
        };
        // In memory the halves can be joined and parted without arithmetic on addresses.
        let places = [self.place_for_result(whole)?, self.place_for_result(whole)?];
        for (place, registers) in places.iter().zip([[&a, &d], [&b, &c]]) {
            for (part, register) in halves_of(self, place).iter().zip(registers) {
                let value = self.get(step, register)?;
                self.store(part, value)?;
            }
        }
        let [expected, new] = places.clone().map(|place| Term {
            at: At::Memory(place),
            ty: whole,
        });
        let values = [self.load(expected.clone())?, self.load(new)?];
        let object = Atomic {
            ty: whole,
            ..self.shared(step, &address)
        };
        let (old, is_swapped) = self.between_fences(true, |this| {
            this.compare_swap(&object, values, [Order::SeqCst; 2])
        })?;
        self.store(&expected, old)?;
        step.machine.flags = Flags {
            zero: Some(is_swapped),
            ..Flags::default()
        };
        for (part, register) in halves_of(self, &places[0]).into_iter().zip([a, d]) {
            let value = self.load(part)?;
            self.put(step, &register, value)?;
        }
        Ok(())
    }

    fn read_time_stamp(&mut self, machine: &mut Machine<'a>, gives_processor: bool) -> Result<()> {
        let stamp = self.time_stamp();
        let mut parts = vec![
            ('a', stamp.clone()),
            ('d', self.binary(">>", stamp, number(32), Excess::Wraps)?),
        ];
        if gives_processor {
            parts.push(('c', self.processor_number()));
        }
        for (letter, value) in parts {
            let (index, value) = (
                machine.register(Some(letter)),
                self.convert(value, UNSIGNED)?,
            );
            self.write_register(machine, index, value)?;
        }
        Ok(())
    }
}
