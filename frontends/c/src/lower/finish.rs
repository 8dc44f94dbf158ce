//! Compiles all that the start leads to, and then what needs the whole program: indirect calls and
//! thread-locals.

use super::body::{NULL, int};
use super::{Compiler, Pending};
use crate::Leaks;
use crate::error::{Fault, Result};
use scoopc_ir::*;

impl<'a> Compiler<'a> {
    pub(super) fn whole_program(&mut self) -> Result<()> {
        let entry = self.program.entry;
        for name in self.options.observers.iter().flatten() {
            self.link(name)?;
        }
        if self.options.never_wakes_spuriously {
            self.note_use("__scoopc_never_wakes_spuriously");
        }
        if self.options.times_out_late {
            self.note_use("__scoopc_times_out_late");
        }
        self.pending.push(Pending::Start);
        self.compile_pending()?;
        self.find_conflicts_of_order();
        self.compile_pending()?;
        self.allow_interruptions()?;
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
        self.name_pulled_units();
        self.add_unused_routines();
        self.define_thread_hooks()?;
        self.program.conventions = self.conventions();
        if !self.options.is_task {
            self.mark_endless_loops();
        }
        self.add_unwinding();
        if self.is_native() {
            self.check_stacks();
        }
        Ok(())
    }

    fn conventions(&mut self) -> Conventions {
        let may_leak = self.options.leaks == Leaks::Lost && self.uses("__scoopc_count_blocks");
        if may_leak {
            self.caveat(Caveat::Leaks);
        }
        match self.is_native() {
            true => Conventions::Native,
            false if self.options.is_task && !may_leak => Conventions::Task,
            false => Conventions::Harness,
        }
    }

    fn compile_pending(&mut self) -> Result<()> {
        let own_span = self.body.span;
        while let Some(work) =
            (self.pending.pop()).or_else(|| self.outdated.pop().map(|proc| self.sources[&proc]))
        {
            self.current = match work {
                Pending::Start => Some(self.program.entry),
                Pending::Function(proc, ..) => Some(proc),
                Pending::Value(..) => None,
            };
            if let Some(proc) = self.current
                && self.sources.insert(proc, work).is_some()
            {
                self.labels.retain(|(_, code)| code.proc != proc);
            }
            self.body.span = own_span;
            match work {
                Pending::Start => self.start()?,
                Pending::Function(proc, unit, node) => self.function(proc, unit, node)?,
                Pending::Value(block, unit, ty, node) => {
                    _ = self.at_file_scope(unit, |this| this.set_initial_value(block, ty, node))?
                }
            }
        }
        self.body.span = own_span;
        Ok(())
    }

    fn name_pulled_units(&mut self) {
        let name = |&unit: &usize| self.program.files[self.units[unit].file].name.as_str();
        let names = Vec::from_iter(self.pulled_units.iter().map(name)).join(", ");
        if !names.is_empty() {
            self.assume(format!(
                "The inputs are linked with these units and no others: {names}."
            ));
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
                let (own_params, own_result) = this.signatures[&proc].lowered();
                let fits = match (&params[..], result) {
                    // The first function of a thread, and a signal's handler, often have other types.
                    ([Type::Addr], _) => own_params.len() <= 1,
                    ([Type::I32] | [Type::I32, Type::Addr, Type::Addr], None) => {
                        params.starts_with(&own_params)
                    }
                    // So do those that are called for their effect.
                    _ => own_params == params && (own_result == result || result.is_none()),
                };
                if !fits {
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
