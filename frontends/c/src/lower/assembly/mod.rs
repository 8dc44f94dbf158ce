//! Inline assembly for x86: its operands and constraints. Only straight-line code has semantics.

mod instructions;
mod machine;

use super::Compiler;
use super::place::{At, Term};
use crate::error::Result;
use crate::syntax::assembly::instructions;
use crate::syntax::token::{Class, Tokens, inside, outermost, split, text_at};
use crate::syntax::{Fragment, literal};
use machine::{Binding, Machine, Site};
use scoopc_ir::*;

/// An operand as it is written: `[name] "constraint" (value)`.
struct Written<'a> {
    name: &'a str,
    constraint: String,
    value: Tokens<'a>,
}

fn text_of(literals: Tokens) -> String {
    let parts = literals.iter().filter(|it| it.class == Class::Text);
    let bytes = parts.flat_map(|it| literal::narrow_bytes(it.text).unwrap_or_default());
    bytes.map(char::from).collect()
}

fn operands<'a>(list: Option<&Tokens<'a>>) -> impl Iterator<Item = Written<'a>> + use<'a> {
    split(list.copied().unwrap_or_default(), ",")
        .into_iter()
        .map(|tokens| {
            let last = outermost(tokens).last().unwrap_or(0);
            Written {
                name: if text_at(tokens, 0) == "[" {
                    text_at(tokens, 1)
                } else {
                    ""
                },
                constraint: text_of(&tokens[..last]),
                value: inside(tokens, last),
            }
        })
}

impl Written<'_> {
    fn flag(&self) -> Option<&str> {
        self.constraint.strip_prefix("=@cc")
    }

    fn is_in_memory(&self) -> bool {
        let allows = |letters: &str| self.constraint.contains(|it| letters.contains(it));
        self.flag().is_none() && allows("moV") && !allows("rqQRgabcdSDx")
    }

    /// The one register that it allows.
    fn fixed_register(&self) -> Option<char> {
        let letters = self.constraint.trim_start_matches(['=', '+', '&', '%']);
        letters
            .chars()
            .next()
            .filter(|_| matches!(letters, "a" | "b" | "c" | "d" | "S" | "D"))
    }
}

/// The tokens start with `asm`. Gives the text, the outputs, the inputs and the clobbers.
fn sections<'a>(tokens: Tokens<'a>) -> Vec<Tokens<'a>> {
    let open = tokens.iter().position(|it| it.class == Class::Mark);
    split(open.map_or(&[], |open| inside(tokens, open)), ":")
}

/// The variables that a function's assembly needs in memory.
pub fn names_in_memory<'a>(function: Tokens<'a>) -> impl Iterator<Item = &'a str> {
    let statements = (0..function.len()).filter(|&index| function[index].text == "asm");
    let all = statements.flat_map(|index| {
        let sections = sections(&function[index..]);
        operands(sections.get(1)).chain(operands(sections.get(2)))
    });
    all.filter(Written::is_in_memory).filter_map(|operand| {
        let mut words = operand
            .value
            .iter()
            .filter(|it| !matches!(it.text, "(" | ")"));
        words
            .next()
            .filter(|_| words.next().is_none())
            .map(|it| it.text)
    })
}

impl<'a> Compiler<'a> {
    /// The tokens start with `asm`.
    pub(super) fn assembly(&mut self, tokens: Tokens<'a>) -> Result<()> {
        let (span, sections) = (self.body.span, sections(tokens));
        let text = text_of(sections.first().copied().unwrap_or_default());
        let has_operands = tokens.iter().any(|it| it.text == ":");
        let Some(code) = instructions(&text, has_operands).filter(|_| sections.len() <= 4) else {
            return self.unsupported("this inline assembly");
        };
        let clobbers = split(sections.get(3).copied().unwrap_or_default(), ",");
        let mut machine = Machine::new(clobbers.into_iter().map(text_of));
        let mut outputs = Vec::new();
        for operand in operands(sections.get(1)) {
            let term = self
                .parse(operand.value, Fragment::Expression)
                .and_then(|it| self.term(it))?;
            self.bind_output(&mut machine, &operand, &term)?;
            outputs.push((operand, term));
        }
        for operand in operands(sections.get(2)) {
            self.bind_input(&mut machine, &operand)?;
        }
        self.body.span = span;
        if outputs.iter().all(|it| it.0.flag().is_none()) {
            self.prepare_wide_load(&mut machine, &code);
        }
        for instruction in &code {
            self.instruction(&mut machine, instruction)?;
        }
        // All are read before any is assigned.
        let mut results = Vec::new();
        for (binding, (operand, term)) in machine.bindings.iter().zip(outputs) {
            let value = match (operand.flag(), &binding.site) {
                (Some(condition), _) => self.condition(&machine, condition)?,
                (None, &Site::Register(index)) => {
                    self.register_as(&machine, index, term.ty.plain())?
                }
                _ => continue,
            };
            results.push((term, value));
        }
        results
            .into_iter()
            .try_for_each(|(term, value)| self.store(&term, value).map(drop))
    }

    fn memory_site(&mut self, term: &Term<'a>) -> Result<Site> {
        match &term.at {
            At::Memory(address) => Ok(Site::Memory(self.body.snapshot(address.clone()))),
            _ => self.unsupported("this operand of inline assembly"),
        }
    }

    fn bind_output(
        &mut self,
        machine: &mut Machine<'a>,
        operand: &Written<'a>,
        term: &Term<'a>,
    ) -> Result<()> {
        let site = if operand.is_in_memory() {
            self.memory_site(term)?
        } else if operand.constraint.contains('A') {
            return self.unsupported("the constraint `A` of inline assembly");
        } else {
            let index = machine.register(operand.fixed_register());
            machine.registers[index].may_change = true;
            machine.registers[index].may_hold_input =
                operand.fixed_register().is_none() && !operand.constraint.contains(['+', '&']);
            if operand.constraint.contains('+') {
                let value = self.load(term.clone())?;
                self.set_register(machine, index, value);
            }
            Site::Register(index)
        };
        machine.bindings.push(Binding {
            name: operand.name,
            site,
            ty: term.ty.plain(),
        });
        Ok(())
    }

    fn bind_input(&mut self, machine: &mut Machine<'a>, operand: &Written<'a>) -> Result<()> {
        let term = self
            .parse(operand.value, Fragment::Expression)
            .and_then(|it| self.term(it))?;
        let tied = machine
            .binding(operand.constraint.trim_matches(['[', ']', '%']))
            .map(|it| it.site.clone());
        let name = operand.name;
        if operand.is_in_memory() || matches!(tied, Some(Site::Memory(_))) {
            let site = self.memory_site(&term)?;
            machine.bindings.push(Binding {
                name,
                site,
                ty: term.ty.plain(),
            });
            return Ok(());
        }
        let value = self.load(term)?;
        let ty = value.ty;
        let site = match (tied, self.exact(value.clone())) {
            (None, Expr::Const(Type::Int(_), Value::Bits(number)))
                if operand
                    .constraint
                    .contains(['i', 'n', 'e', 'g', 'I', 'J', 'Z']) =>
            {
                Site::Immediate(number)
            }
            (tied, _) => {
                let index = match tied {
                    Some(Site::Register(index)) => index,
                    _ => machine.register(operand.fixed_register()),
                };
                machine.registers[index].may_hold_input = false;
                self.set_register(machine, index, value);
                Site::Register(index)
            }
        };
        machine.bindings.push(Binding { name, site, ty });
        Ok(())
    }
}
