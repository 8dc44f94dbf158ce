//! The start of the program: constructors, then `main` or the functions that stand in for it.

use super::body::{NULL, int};
use super::link::Definition;
use super::place::{At, Term};
use super::units::Role;
use super::{Compiler, Operand};
use crate::error::{Fault, Result};
use crate::syntax::outline::{declared_names, specifiers};
use crate::syntax::token::{Class, Tokens, attributes};
use crate::types::*;
use scoopc_ir::*;

/// What the procedures that call constructors and destructors depend on.
const CONSTRUCTORS: &str = "the list of constructors";
const DEFAULT_PRIORITY: i64 = 65_535;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    Exit,
}

/// A function with the attribute `constructor` or `destructor`.
#[derive(Clone, Copy)]
pub struct Constructor<'a> {
    moment: Moment,
    priority: i64,
    function: Definition<'a>,
}

/// When the functions that a section of this name lists are called, and with which priority.
fn list_in_section(name: Tokens) -> Option<(Moment, i64)> {
    let name = String::from_iter(name.iter().map(|it| it.text.trim_matches('"')));
    let mut parts = name.strip_prefix('.')?.split('.');
    let (list, number) = (
        parts.next()?,
        parts.next().and_then(|it| it.parse::<u16>().ok()),
    );
    let priority = number.map_or(DEFAULT_PRIORITY, i64::from);
    let reversed = DEFAULT_PRIORITY - number.map_or(0, i64::from);
    match list {
        "preinit_array" => Some((Moment::Start, -1)),
        "init_array" => Some((Moment::Start, priority)),
        "fini_array" => Some((Moment::Exit, priority)),
        "ctors" => Some((Moment::Start, reversed)),
        "dtors" => Some((Moment::Exit, reversed)),
        _ => None,
    }
}

/// The first token in the body of a function that uses one of its parameters.
fn first_use_of_parameter<'a>(function: &str, tokens: Tokens<'a>) -> Option<Span> {
    let body = tokens.iter().position(|it| it.text == "{").unwrap_or(0);
    let is_parameter = |name| {
        let mut head = tokens[..body].iter();
        name != function && head.any(|it| it.class == Class::Name && it.text == name)
    };
    let is_use = |&index: &usize| {
        is_parameter(tokens[index].text) && tokens[index.saturating_sub(2)].text != "void"
    };
    (body..tokens.len())
        .find(is_use)
        .map(|index| tokens[index].span)
}

impl<'a> Compiler<'a> {
    pub(super) fn collect_constructors(&mut self, unit: usize) -> Result<()> {
        let (outline, mut marked) = (&self.units[unit].outline, Vec::new());
        let mut listed = Vec::new();
        for item in &outline.items {
            for (attribute, priority) in attributes(item.tokens) {
                let moment = match attribute {
                    "constructor" => Moment::Start,
                    "destructor" => Moment::Exit,
                    "section" => {
                        listed.extend(list_in_section(priority).map(|it| (it, item.tokens)));
                        continue;
                    }
                    _ => continue,
                };
                let start = specifiers(item.tokens, &|name| outline.typedefs.contains(name)).0;
                let name = declared_names(&item.tokens[start..]).next();
                marked.extend(name.map(|name| (moment, name, priority)));
            }
        }
        for (moment, name, priority) in marked {
            let is_known = |it: &Constructor| {
                (it.moment, it.function.unit, it.function.name) == (moment, unit, name)
            };
            if !self.constructors.iter().any(is_known)
                && let Some(function) = self.definition_in(unit, name)?
            {
                let priority = match priority {
                    [] => DEFAULT_PRIORITY,
                    _ => self.at_file_scope(unit, |this| this.constant_of(priority))?,
                };
                self.add_constructor(moment, priority, function);
            }
        }
        for ((moment, priority), tokens) in listed {
            let value = tokens.iter().skip_while(|it| it.text != "=");
            for token in value.filter(|it| it.class == Class::Name) {
                if self.units[unit].outline.typedefs.contains(token.text) {
                    continue;
                }
                match self.definition_in(unit, token.text)? {
                    Some(function) if matches!(function.declared.ty, Ty::Function(_)) => {
                        self.add_constructor(moment, priority, function)
                    }
                    _ => {
                        let what = "a constructor or destructor that its unit does not define";
                        self.fault_at_start = Some(Fault::unsupported(token.span, what));
                    }
                }
            }
        }
        Ok(())
    }

    fn add_constructor(&mut self, moment: Moment, priority: i64, function: Definition<'a>) {
        self.constructors.push(Constructor {
            moment,
            priority,
            function,
        });
        self.invalidate(CONSTRUCTORS);
        if moment == Moment::Exit {
            self.note_use("atexit");
        }
    }

    /// By ascending priority, and destructors the other way round.
    pub(super) fn call_constructors(&mut self, moment: Moment) -> Result<()> {
        self.depend_on(CONSTRUCTORS);
        let mut due = self.constructors.clone();
        due.retain(|it| it.moment == moment);
        due.sort_by_key(|it| it.priority);
        if moment == Moment::Exit {
            due.reverse();
        }
        for Constructor { function, .. } in due {
            if let At::Function(proc) = self.entity(function)?.at {
                self.body.span = function.declared.span;
                self.call_adapted(proc, Vec::new(), None);
            }
        }
        Ok(())
    }

    /// A function that `--entry` names may be static.
    fn entry_named(&mut self, name: &'a str) -> Result<Definition<'a>> {
        let mut found = self.users_definition(name)?;
        for unit in self.units_in(Role::Program) {
            found = found.or(self.definition_in(unit, name)?);
        }
        let span = Span {
            file: self.units[0].file,
            line: 1,
            column: 1,
        };
        let function = found.filter(|it| matches!(it.declared.ty, Ty::Function(_)));
        function.ok_or_else(|| {
            Fault::error(
                span,
                match name {
                    "main" => "there is no function `main`; name another with `--entry`".to_owned(),
                    _ => format!("there is no function `{name}`"),
                },
            )
        })
    }

    pub(super) fn start(&mut self) -> Result<()> {
        let entry = self.program.entry;
        self.define(entry, self.new_body(entry, 0, Default::default()), |this| {
            this.body.scopes.push(Default::default());
            this.body.call(this.thread_hooks[0], Vec::new(), None);
            this.call_constructors(Moment::Start)?;
            let status = match &this.options.entries[..] {
                [] => this.call_entry("main")?,
                [only] => this.call_entry(only)?,
                several => this.run_in_threads(several).map(|()| int(Type::I32, 0))?,
            };
            let has_more_to_do = this.uses("atexit")
                || this.is_native()
                || this.options.leaks != crate::Leaks::Ignored;
            if has_more_to_do {
                this.call_library(
                    "exit",
                    vec![Operand {
                        expr: status.clone(),
                        ty: INT,
                    }],
                )?;
            }
            this.body.emit(Action::Halt(status));
            Ok(())
        })
    }

    fn run_in_threads(&mut self, names: &'a [String]) -> Result<()> {
        let mut threads = Vec::new();
        for name in names {
            let signature = &Signature {
                result: POINTER,
                params: &[POINTER],
                is_variadic: false,
            };
            let proc = self.program.procs.push(Proc::new(name.clone()));
            self.signatures.insert(proc, signature);
            let body = self.new_body(proc, 0, signature.lowered());
            self.define(proc, body, |this| this.call_entry(name).map(drop))?;
            self.body.span = self.entry_named(name)?.declared.span;
            let function = Operand {
                expr: self.function_address(proc),
                ty: POINTER,
            };
            threads.push(self.call_library("__scoopc_start_entry", vec![function])?);
        }
        for thread in threads {
            self.call_library(
                "pthread_join",
                vec![
                    thread,
                    Operand {
                        expr: NULL,
                        ty: POINTER,
                    },
                ],
            )?;
        }
        Ok(())
    }

    /// Gives its exit status, which only `main` has.
    fn call_entry(&mut self, name: &'a str) -> Result<Expr> {
        let function = self.entry_named(name)?;
        let Term {
            at,
            ty: Ty::Function(signature),
        } = self.entity(function)?
        else {
            return self.error(format!("`{name}` is not a function"));
        };
        let tokens = function.declared.code.map_or(&[][..], |code| code.tokens());
        self.body.span = function.declared.span;
        let takes_command_line = name == "main"
            || matches!(signature.params, [count, Ty::Pointer(Ty::Pointer(_)), ..] if *count == INT);
        let values = match takes_command_line {
            true => {
                self.command_line(signature.params.len(), first_use_of_parameter(name, tokens))?
            }
            false => self.any_arguments(name, signature)?,
        };
        let status = self.invoke(at, signature, values)?;
        self.body.span = tokens.last().map_or(self.body.span, |brace| brace.span);
        match takes_command_line && status.ty.is_integer() {
            true => self.exact_as(status, INT),
            false => Ok(int(Type::I32, 0)),
        }
    }

    fn any_arguments(
        &mut self,
        function: &str,
        signature: &Signature<'a>,
    ) -> Result<Vec<Operand<'a>>> {
        let mut values = Vec::new();
        for (number, &ty) in (1..).zip(signature.params) {
            let expr = match ty.scalar() {
                _ if ty == POINTER => NULL,
                Some(scalar) if ty.is_arithmetic() => {
                    self.havoc(scalar, format!("argument {number} of `{function}`"))
                }
                _ => return self.error(
                    "an entry takes only numbers, which are inputs, and `void *`, which is null",
                ),
            };
            values.push(Operand { expr, ty });
        }
        Ok(values)
    }

    /// The first so many of `argc`, `argv` and `envp`.
    fn command_line(&mut self, count: usize, first_use: Option<Span>) -> Result<Vec<Operand<'a>>> {
        let given = self.options.arguments.iter().flatten().map(String::as_str);
        let words = Vec::from_iter(["a.out"].into_iter().chain(given));
        let mut values = vec![Operand {
            expr: int(Type::I32, words.len() as i64),
            ty: INT,
        }];
        for (name, words) in [("argv", &words[..]), ("envp", &[])]
            .into_iter()
            .take(count.saturating_sub(1))
        {
            values.push(self.array_of_strings(name, words));
        }
        values.truncate(count);
        match first_use.filter(|_| self.options.arguments.is_none()) {
            Some(_) if self.options.is_task && count > 0 => {
                values[0] = self.call_library("__scoopc_argument_count", Vec::new())?;
                if let [count, words, ..] = &mut values[..] {
                    *words = self.call_library("__scoopc_arguments", vec![count.clone()])?;
                }
            }
            Some(span) => {
                let outer = std::mem::replace(&mut self.body.span, span);
                self.caveat(Caveat::CommandLine);
                self.body.span = outer;
                self.note_use("__scoopc_lacks_arguments");
            }
            None => {}
        }
        Ok(values)
    }

    /// A static one, with a null pointer at its end.
    fn array_of_strings(&mut self, name: &str, words: &[&str]) -> Operand<'a> {
        let (bytes, mut initial) = (u32::from(self.layouts.model.address_bytes()), Vec::new());
        for (index, word) in (0..).zip(words) {
            let byte_at =
                |(at, byte): (u32, u8)| (at, Type::int(8, false), Value::Bits(byte.into()));
            let text = (0..).zip(word.bytes()).map(byte_at).collect();
            let ty = Ty::Array(&CHAR, Length::Unknown);
            let block = self.static_block(
                format!("{name}[{index}]"),
                word.len() as u64 + 1,
                false,
                text,
                ty,
            );
            initial.push((index * bytes, Type::Addr, block.address(0)));
        }
        let size = (initial.len() as u64 + 1) * u64::from(bytes);
        let block = self.static_block(
            name.to_owned(),
            size,
            false,
            initial,
            Ty::Array(&POINTER, Length::Unknown),
        );
        Operand {
            expr: Expr::Const(Type::Addr, block.address(0)),
            ty: POINTER,
        }
    }
}
