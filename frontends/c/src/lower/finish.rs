//! The procedures that need the whole program: its start, indirect calls, and thread-locals.

use super::body::{NULL, int};
use super::place::{At, Term};
use super::{Compiler, Operand, Pending};
use crate::error::{Fault, Result};
use crate::syntax::outline::{declared_names, specifiers};
use crate::syntax::token::{Class, attributes};
use crate::types::*;
use scoopc_ir::*;

impl<'a> Compiler<'a> {
    pub(super) fn whole_program(&mut self) -> Result<()> {
        let (entry, own_span) = (self.program.entry, self.body.span);
        let Some((unit, main)) = self.users_definition("main")? else {
            return Err(Fault::error(
                Span {
                    file: FileId::from_u32(1),
                    ..own_span
                },
                "there is no function `main`",
            ));
        };
        self.define(
            entry,
            self.new_body(entry, unit, Default::default()),
            |this| {
                this.body.scopes.push(Default::default());
                this.body.call(this.thread_hooks[0], Vec::new(), None);
                this.call_constructors()?;
                this.body.span = main.span;
                let status = this.call_main(main.code.map_or(&[], |code| code.tokens()))?;
                this.body.span = main
                    .code
                    .and_then(|code| code.tokens().last())
                    .map_or(main.span, |brace| brace.span);
                if this.mentions("atexit") {
                    this.call_library(
                        "__scoopc_end_program",
                        vec![Operand {
                            expr: status.clone(),
                            ty: INT,
                        }],
                    )?;
                }
                this.body.emit(Action::Halt(status));
                Ok(())
            },
        )?;
        for name in self.options.observers.iter().flatten() {
            self.link(name)?;
        }
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::Function(proc, unit, node) => self.function(proc, unit, node)?,
                Pending::Value(block, unit, ty, node) => {
                    _ = self.at_file_scope(unit, |this| this.set_initial_value(block, ty, node))?
                }
            }
        }
        self.body.span = own_span;
        for (signature, proc) in self.dispatchers.clone() {
            self.dispatcher(proc, signature)?;
        }
        if let Some(Fault { span, message, .. }) = self.fault_at_start.take() {
            let start = &mut self.program.procs[entry];
            start.locations[start.entry].edges = vec![Edge {
                action: Action::Unsupported(message),
                target: start.exit,
                span,
            }];
        }
        self.define_thread_hooks()
    }

    fn call_constructors(&mut self) -> Result<()> {
        for unit in 0..self.units.len() {
            let outline = &self.units[unit].outline;
            let marked = outline.items.iter().filter_map(|item| {
                let mark = attributes(item.tokens)
                    .find(|it| matches!(it.0, "constructor" | "destructor"))?;
                let start = specifiers(item.tokens, &|name| outline.typedefs.contains(name)).0;
                Some((
                    mark.0 == "constructor" && mark.1.is_empty(),
                    declared_names(&item.tokens[start..]).next()?,
                    item.tokens[0].span,
                ))
            });
            let mut marked: Vec<_> = marked.collect();
            marked.dedup_by_key(|it| it.1);
            for (is_plain, name, span) in marked {
                (self.body.unit, self.body.span) = (unit, span);
                match self.link(name)? {
                    Some(Term {
                        at: At::Function(proc),
                        ..
                    }) if is_plain => drop(self.call_adapted(proc, Vec::new(), None)),
                    _ => self.body.emit(Action::Unsupported(
                        "a destructor, or a constructor with a priority".to_owned(),
                    )),
                }
            }
        }
        Ok(())
    }

    /// Gives its exit status.
    fn call_main(&mut self, tokens: crate::syntax::token::Tokens<'a>) -> Result<Expr> {
        let Some(Term {
            at,
            ty: Ty::Function(signature),
        }) = self.link("main")?
        else {
            return self.error("`main` is not a function");
        };
        let words = ["a.out".to_owned()]
            .into_iter()
            .chain(self.options.arguments.iter().flatten().cloned());
        let words: Vec<String> = words.filter(|_| !signature.params.is_empty()).collect();
        let mut values = vec![Operand {
            expr: int(Type::I32, words.len() as i64),
            ty: INT,
        }];
        for (name, words) in [("argv", words), ("envp", Vec::new())]
            .into_iter()
            .take(signature.params.len().saturating_sub(1))
        {
            let (bytes, mut initial) = (u32::from(self.layouts.model.address_bytes()), Vec::new());
            for (index, word) in (0..).zip(words) {
                let text = (0..)
                    .zip(word.bytes())
                    .map(|(at, byte)| (at, Type::int(8, false), Value::Bits(byte.into())));
                let block = self.static_block(
                    format!("{name}[{index}]"),
                    word.len() as u64 + 1,
                    false,
                    text.collect(),
                    Ty::Array(&CHAR, Length::Unknown),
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
            values.push(Operand {
                expr: Expr::Const(Type::Addr, block.address(0)),
                ty: POINTER,
            });
        }
        values.truncate(signature.params.len());
        let body = tokens.iter().position(|it| it.text == "{").unwrap_or(0);
        let is_parameter = |name| {
            tokens[..body]
                .iter()
                .any(|it| it.class == Class::Name && it.text == name && name != "main")
        };
        let is_use = |index: &usize| {
            is_parameter(tokens[*index].text) && tokens[index.saturating_sub(2)].text != "void"
        };
        if let Some(index) = (body..tokens.len())
            .find(is_use)
            .filter(|_| self.options.arguments.is_none())
        {
            if self.options.is_task && !values.is_empty() {
                values[0] = self.call_library("__scoopc_argument_count", Vec::new())?;
                if let [count, words, ..] = &mut values[..] {
                    *words = self.call_library("__scoopc_arguments", vec![count.clone()])?;
                }
            } else {
                let span = std::mem::replace(&mut self.body.span, tokens[index].span);
                self.caveat(Caveat::CommandLine);
                self.body.span = span;
            }
        }
        let status = self.invoke(at, signature, values)?;
        if status.ty.is_integer() {
            self.exact_as(status, INT)
        } else {
            Ok(int(Type::I32, 0))
        }
    }

    fn dispatcher(
        &mut self,
        dispatcher: ProcId,
        (params, result): (Vec<Type>, Option<Type>),
    ) -> Result<()> {
        let body = self.new_body(
            dispatcher,
            0,
            ([&[Type::Addr], &params[..]].concat(), result),
        );
        self.define(dispatcher, body, |this| {
            let mut args: Vec<Expr> = this.body.proc.params().map(Expr::Var).collect();
            let pointer = args.remove(0);
            for (proc, block) in this.addressed.clone() {
                // The first function of a thread is often declared with other types.
                let own = this.signatures[&proc].lowered();
                if own != (params.clone(), result) && !(params == [Type::Addr] && own.0.len() <= 1)
                {
                    continue;
                }
                let (yes, no) = (this.body.location(), this.body.location());
                let is_it = this.body.apply(
                    Op::Eq,
                    [pointer.clone(), Expr::Const(Type::Addr, block.address(0))],
                );
                this.body.branch(is_it, yes, no);
                if let Some((var, value)) =
                    this.body
                        .proc
                        .result
                        .zip(this.call_adapted(proc, args.clone(), result))
                {
                    this.body.emit(Action::Assign(var, value));
                }
                this.body.jump(this.body.proc.exit, no);
            }
            let is_number = this.body.apply(Op::SameBlock, [pointer, NULL]);
            this.body.unless(
                is_number,
                Action::Unsupported("a call through a pointer of the wrong type".to_owned()),
            );
            this.check(
                Expr::bool(false),
                Kind::Memory,
                "a call through a null or invalid pointer",
            );
            this.body.emit(Action::Halt(int(Type::I32, 1)));
            Ok(())
        })
    }

    fn define_thread_hooks(&mut self) -> Result<()> {
        let [start, end] = self.thread_hooks;
        self.define(start, self.new_body(start, 0, Default::default()), |this| {
            for (global, template) in this.thread_locals.clone() {
                let mut copy = this.program.blocks[template].clone();
                let Storage::Static { size, initial, .. } =
                    std::mem::replace(&mut copy.storage, Storage::Stack)
                else {
                    continue;
                };
                let (block, size) = (this.program.blocks.push(copy), int(Type::I64, size.into()));
                let own = this.body.compute(Type::Addr, |result| {
                    Action::Memory(MemoryAction::New {
                        result,
                        block,
                        size,
                        zeroed: true,
                    })
                });
                for (offset, ty, value) in initial {
                    let address = this.body.offset(own.clone(), offset.into());
                    this.body.memory(MemoryAction::Write(
                        address,
                        ty,
                        Expr::Const(ty, value),
                        Order::Plain,
                    ));
                }
                this.body.emit(Action::Store(Place::Global(global), own));
            }
            Ok(())
        })?;
        self.define(end, self.new_body(end, 0, Default::default()), |this| {
            for (global, _) in this.thread_locals.clone() {
                let own = this
                    .body
                    .compute(Type::Addr, |var| Action::Load(var, Place::Global(global)));
                this.body.memory(MemoryAction::Leave(own));
            }
            Ok(())
        })
    }
}
