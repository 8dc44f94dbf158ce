//! The registers and flags of one `asm` statement, whose values are expressions.

use crate::error::Result;
use crate::lower::arithmetic::Excess;
use crate::lower::builtins::number;
use crate::lower::{Compiler, Operand};
use crate::syntax::assembly::Argument;
use crate::types::*;
use scoopc_ir::*;

#[derive(Clone)]
pub enum Site {
    /// An index of [`Machine::registers`].
    Register(usize),
    Memory(Expr),
    Immediate(i64),
}

/// Where an operand is.
pub struct Binding<'a> {
    pub name: &'a str,
    pub site: Site,
    pub ty: Ty<'a>,
}

#[derive(Default)]
pub struct Register<'a> {
    letter: Option<char>,
    /// Each covers the low bytes of those before.
    values: Vec<Operand<'a>>,
    /// An instruction has written its low 4 bytes, which clears the rest.
    is_zero_extended: bool,
    /// It is an output or a clobber.
    pub may_change: bool,
    /// The compiler may give it to an input too.
    pub may_hold_input: bool,
}

#[derive(Default)]
pub struct Flags {
    pub zero: Option<Expr>,
    pub carry: Option<Expr>,
    pub sign: Option<Expr>,
}

#[derive(Default)]
pub struct Machine<'a> {
    pub bindings: Vec<Binding<'a>>,
    pub registers: Vec<Register<'a>>,
    pub flags: Flags,
    /// The compiler moves no access across the statement.
    pub clobbers_memory: bool,
    /// A register that may hold an input has been written.
    inputs_may_be_lost: bool,
}

/// An argument of an instruction, with its size if it has one of its own.
pub struct Located {
    pub site: Site,
    pub bytes: Option<u8>,
    pub is_pointer: bool,
}

impl<'a> Machine<'a> {
    pub fn new(clobbers: impl Iterator<Item = String>) -> Machine<'a> {
        let mut machine = Machine::default();
        for clobber in clobbers {
            machine.clobbers_memory |= clobber == "memory";
            if let Some(Argument::Register(letter, _)) =
                crate::syntax::assembly::register(clobber.trim_start_matches('%'))
            {
                let index = machine.register(Some(letter));
                machine.registers[index].may_change = true;
            }
        }
        machine
    }

    /// The register with this letter, or without one a new register.
    pub fn register(&mut self, letter: Option<char>) -> usize {
        let known = self
            .registers
            .iter()
            .position(|it| letter.is_some() && it.letter == letter);
        known.unwrap_or_else(|| {
            self.registers.push(Register {
                letter,
                ..Register::default()
            });
            self.registers.len() - 1
        })
    }

    /// By number or by name.
    pub fn binding(&self, reference: &str) -> Option<&Binding<'a>> {
        match reference.parse::<usize>() {
            Ok(position) => self.bindings.get(position),
            Err(_) => self
                .bindings
                .iter()
                .find(|it| it.name == reference && !reference.is_empty()),
        }
    }
}

pub fn unsigned(bytes: u8) -> Ty<'static> {
    let rank = match bytes {
        1 => Rank::Byte,
        2 => Rank::Short,
        4 => Rank::Int,
        _ => Rank::LongLong,
    };
    DataModel::Lp64.integer(rank, false)
}

impl<'a> Compiler<'a> {
    pub(super) fn bytes_of(&self, ty: Ty<'a>) -> u8 {
        ty.scalar().map_or(0, |it| self.program.size_of(it) as u8)
    }

    pub(super) fn locate(
        &mut self,
        machine: &mut Machine<'a>,
        argument: Argument,
    ) -> Result<Located> {
        let plain = |site, bytes| Located {
            site,
            bytes,
            is_pointer: false,
        };
        let (name, bytes) = match argument {
            Argument::Immediate(number) => return Ok(plain(Site::Immediate(number), None)),
            Argument::Register(letter, bytes) => {
                return Ok(plain(
                    Site::Register(machine.register(Some(letter))),
                    Some(bytes),
                ));
            }
            Argument::Stack => return self.unsupported("inline assembly that uses the stack"),
            Argument::Operand(name, bytes) => (name, bytes),
            Argument::Indirect(_, name) => (name, None),
        };
        let Some(Binding { site, ty, .. }) = machine.binding(name) else {
            return self.unsupported("this operand of inline assembly");
        };
        let is_output =
            matches!(site, &Site::Register(index) if machine.registers[index].may_change);
        if machine.inputs_may_be_lost && !is_output && !matches!(site, Site::Immediate(_)) {
            return self.unsupported(
                "inline assembly that uses an input after it has written an output without `&`",
            );
        }
        Ok(match (argument, site) {
            (Argument::Indirect(displacement, _), &Site::Register(index)) => {
                let base = self.register_as(machine, index, POINTER)?.expr;
                plain(
                    Site::Memory(self.body.offset(base, displacement as u64)),
                    None,
                )
            }
            (Argument::Indirect(..), _) => {
                return self.unsupported("this operand of inline assembly");
            }
            _ => Located {
                site: site.clone(),
                bytes: bytes
                    .or(Some(self.bytes_of(*ty)))
                    .filter(|_| matches!(site, Site::Register(_))),
                is_pointer: matches!(ty, Ty::Pointer(_)),
            },
        })
    }

    pub(super) fn set_register(
        &mut self,
        machine: &mut Machine<'a>,
        index: usize,
        value: Operand<'a>,
    ) {
        let expr = self.body.snapshot(value.expr);
        machine.registers[index]
            .values
            .push(Operand { expr, ..value });
    }

    /// As an instruction does it.
    pub(super) fn write_register(
        &mut self,
        machine: &mut Machine<'a>,
        index: usize,
        value: Operand<'a>,
    ) -> Result<()> {
        let (bytes, register) = (self.bytes_of(value.ty), &mut machine.registers[index]);
        if !register.may_change {
            return self.unsupported("inline assembly that changes a register without saying so");
        }
        if bytes >= 4 {
            register.values.clear();
            register.is_zero_extended = bytes == 4;
        }
        machine.inputs_may_be_lost |= register.may_hold_input;
        self.set_register(machine, index, value);
        Ok(())
    }

    /// As many of the register's low bytes as the type has.
    pub(super) fn register_as(
        &mut self,
        machine: &Machine<'a>,
        index: usize,
        ty: Ty<'a>,
    ) -> Result<Operand<'a>> {
        let (register, bytes) = (&machine.registers[index], self.bytes_of(ty));
        let is_exact = |ty: Ty| ty.is_integer() || matches!(ty, Ty::Pointer(_));
        let base = register
            .values
            .iter()
            .rposition(|it| self.bytes_of(it.ty) >= bytes);
        let values = base
            .or(register.is_zero_extended.then_some(0))
            .map(|base| &register.values[base..]);
        match values {
            Some([only]) if only.ty == ty => Ok(only.clone()),
            Some([only])
                if self.bytes_of(only.ty) == bytes
                    && bytes > 0
                    && !(is_exact(ty) && is_exact(only.ty)) =>
            {
                self.reinterpret(only.clone(), ty)
            }
            Some([base, parts @ ..]) if is_exact(ty) && is_exact(base.ty) => {
                let mut whole =
                    self.convert(base.clone(), if ty == Ty::Bool { BYTE } else { ty })?;
                for part in parts {
                    let kept = self.binary(
                        "&",
                        whole,
                        number(-1 << (8 * self.bytes_of(part.ty))),
                        Excess::Wraps,
                    )?;
                    whole = self.binary("|", kept, part.clone(), Excess::Wraps)?;
                }
                self.convert(whole, ty)
            }
            _ => {
                self.unsupported("inline assembly that uses bits of a register that it has not set")
            }
        }
    }

    /// By its name in `sete` or `=@cce`.
    pub(super) fn condition(&mut self, machine: &Machine<'a>, name: &str) -> Result<Operand<'a>> {
        let flag = match name.trim_start_matches('n') {
            "z" | "e" => &machine.flags.zero,
            "c" | "b" => &machine.flags.carry,
            "s" => &machine.flags.sign,
            _ => &None,
        };
        let Some(mut expr) = flag.clone() else {
            return self.unsupported(format!("the condition `{name}` in this inline assembly"));
        };
        if name.starts_with('n') {
            expr = self.body.apply(Op::Not, [expr]);
        }
        Ok(Operand { expr, ty: Ty::Bool })
    }
}
