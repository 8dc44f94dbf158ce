//! The edges that leave a location.

use super::{Builder, Meaning, Point};
use crate::{Edge, Error};
use scoopc_ir::{Action, MemoryAction, Order, Place, Storage};
use scoopc_smt::Term;

impl Builder<'_> {
    pub(super) fn step(&mut self) {
        let (proc, source) = (&self.program.procs[self.proc()], self.locations[&self.at]);
        let mut edge = Edge::new(source, source, self.model.locations[source].span);
        let edges = &proc.locations[self.at.loc].edges;
        let Some(first) = edges.first() else {
            let result = proc
                .result
                .filter(|&var| proc.vars[var].ty == scoopc_ir::Type::Addr);
            let result = result.map_or(Term::ZERO, |var| {
                self.read(Meaning::Var(self.at.template, var))
            });
            return self.exit(edge, result);
        };
        match &first.action {
            Action::Skip | Action::Output(_) | Action::Sleep(_) => {}
            Action::Assume(condition) => {
                let condition = self.value(&mut edge, condition);
                for (side, truth) in edges.iter().zip([true, false]) {
                    let edge = edge.assuming(self.model.terms.literal(condition, truth));
                    let loc = side.target;
                    self.lead(edge, Point { loc, ..self.at });
                }
                return;
            }
            Action::Assign(var, value) => {
                let value = self.value(&mut edge, value);
                self.set(&mut edge, *var, value);
            }
            Action::Havoc(var, input) => {
                let value =
                    super::input(&self.model.terms, &self.program.inputs[*input], &mut edge);
                self.mark(&mut edge, value);
                for &var in var.iter() {
                    self.set(&mut edge, var, value);
                }
            }
            Action::Load(var, Place::Global(id)) => {
                let value = self.read(Meaning::Global(self.at.template, *id));
                self.set(&mut edge, *var, value);
            }
            Action::Store(Place::Global(id), value) => {
                let value = self.value(&mut edge, value);
                self.write(&mut edge, Meaning::Global(self.at.template, *id), value);
            }
            Action::Check(condition, check) => {
                let condition = self.value(&mut edge, condition);
                let kind = self.program.checks[*check].kind;
                if self.checks(kind) {
                    self.mark(&mut edge, Term::ZERO);
                }
                self.require(&mut edge, condition, kind);
            }
            Action::Halt(_) => {
                let end = self.model.add_last_edge(edge, None);
                // No other thread sees what an atomic region did before it ended the run.
                self.model.locations[end].is_atomic = self.at.depth > 0;
                return;
            }
            Action::Memory(action) => return self.access(edge, action),
            Action::Thread(action) => return self.synchronise(edge, action),
            Action::Unsupported(what) => {
                return self.fail(
                    edge,
                    Error::Unsupported(format!("a run reaches {what}, which is not supported")),
                );
            }
            Action::Call { .. } => {
                return self.fail(
                    edge,
                    Error::Unsupported("a run makes a call that cannot be inlined".to_owned()),
                );
            }
            _ => {
                return self.fail(
                    edge,
                    Error::Unsupported("a run reaches an action of regions".to_owned()),
                );
            }
        }
        self.proceed(edge);
    }

    fn access(&mut self, mut edge: Edge, action: &MemoryAction) {
        if !matches!(action, MemoryAction::New { .. }) {
            self.start_access(&mut edge);
        }
        match action {
            MemoryAction::Read(var, address, Order::Plain) => self.read_memory(edge, *var, address),
            MemoryAction::Write(address, ty, value, Order::Plain) => {
                self.write_memory(edge, address, *ty, value)
            }
            MemoryAction::New {
                result,
                block,
                size,
                ..
            } => self.make(edge, *result, *block, size),
            MemoryAction::Free(address) => self.destroy(edge, address, &Storage::Heap),
            MemoryAction::Leave(address) => self.destroy(edge, address, &Storage::Stack),
            MemoryAction::Size(var, address) => self.measure(edge, *var, address),
            MemoryAction::Copy { to, from, size } => {
                self.overwrite(edge, to, Some(from), None, size)
            }
            MemoryAction::Fill { to, byte, size } => {
                self.overwrite(edge, to, None, Some(byte), size)
            }
            MemoryAction::Expose(..) => self.fail(
                edge,
                Error::Unsupported("a run uses an object's address as a number".to_owned()),
            ),
            MemoryAction::ReadFile { .. } => {
                self.fail(edge, Error::Unsupported("a run reads a file".to_owned()))
            }
            _ => unreachable!("atomic actions have become regions"),
        }
    }
}
