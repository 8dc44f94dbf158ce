//! The code of each action.

use super::graph::{NodeId, Step, callee};
use super::{Cold, TRUSTED, Translator, register_type};
use crate::calls::Context;
use crate::image::printed_character;
use crate::pages::Entry;
use crate::{Access, Frame, GRANULE, Granule, Operation, PAGE, Shadow, Site, is_step};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData, Value};
use cranelift_entity::EntityRef;
use scoopc_ir::{Action, Expr, MemoryAction, Order, Place, ProcId, Type, Var};
use std::mem::offset_of;

const DATA: MemFlagsData = MemFlagsData::new()
    .with_notrap()
    .with_endianness(Endianness::Little);

impl Translator<'_, '_> {
    /// Translates the current node, and gives the one that follows in the same block.
    pub(super) fn step(&mut self) -> Option<NodeId> {
        let (image, node) = (&self.code.image, &self.nodes[self.at]);
        let (top, next) = (node.top(), node.successors.first().copied());
        if node.step == Step::Exit {
            let exit = self.exit();
            self.builder.ins().jump(exit, &[]);
            return None;
        }
        let Some(edge) = top.edge(image.program) else {
            self.leave(&node.frames);
            return next;
        };
        match &edge.action {
            Action::Skip => {}
            Action::Havoc(..) if image.is_unused_input(top.proc, edge) => {}
            Action::Assume(guard) => {
                let (condition, holds_if) = self.condition(guard);
                let [yes, no] = [node.successors[0], node.successors[1]];
                self.branch(condition, if holds_if { [yes, no] } else { [no, yes] });
                return None;
            }
            Action::Check(holds, _) => {
                let ((condition, holds_if), exit) = (self.condition(holds), self.exit());
                self.go_on_if(condition, holds_if, exit);
                self.note_that_result_fits(holds);
            }
            Action::Assign(var, value) => {
                let value = self.value(value);
                self.set(top, *var, value);
            }
            Action::Load(var, Place::Global(global)) => {
                let slots = self.load_context(I64, offset_of!(Context, slots));
                let ty = register_type(image.program.globals[*global].ty);
                let value = self
                    .builder
                    .ins()
                    .load(ty, TRUSTED, slots, 8 * global.index() as i32);
                self.set(top, *var, value);
            }
            Action::Store(Place::Global(global), value) => {
                let (slots, value) = (
                    self.load_context(I64, offset_of!(Context, slots)),
                    self.value(value),
                );
                self.builder
                    .ins()
                    .store(TRUSTED, value, slots, 8 * global.index() as i32);
            }
            Action::Memory(MemoryAction::Read(var, address, Order::Plain)) => {
                let value = self.read(address, image.accessed_type(top.proc, &edge.action));
                self.set(top, *var, value);
            }
            Action::Memory(MemoryAction::Write(address, ty, value, Order::Plain)) => {
                self.write(address, *ty, value)
            }
            Action::Memory(MemoryAction::Expose(var, address)) => {
                let address = self.value(address);
                let number = self.wrap(address, image.program.address_as_integer());
                self.set(top, *var, number);
            }
            action @ Action::Call { result, args, .. } if let Some(proc) = callee(action) => {
                self.enter(proc, args, *result, node.step == Step::Inline);
            }
            action => self.perform(action),
        }
        next
    }

    fn enter(&mut self, proc: ProcId, args: &[Expr], result: Option<Var>, is_inlined: bool) {
        let (image, top) = (&self.code.image, self.nodes[self.at].top());
        let callee = &image.program.procs[proc];
        let frame = Frame {
            proc,
            loc: callee.entry,
            base: top.end(image.program),
        };
        let function = (!is_inlined).then(|| {
            let place = self.pointer(self.code.profiles[proc].function.as_ptr());
            let function = self.builder.ins().atomic_load(I64, TRUSTED, place);
            self.exit_unless(function);
            function
        });
        let values = Vec::from_iter(args.iter().map(|arg| self.value(arg)));
        let after = top.edge(image.program).map_or(top.loc, |edge| edge.target);
        self.drop_dead(Frame { loc: after, ..top });
        for (param, value) in callee.params().zip(values) {
            self.set(frame, param, value);
        }
        for var in image.zeroed(proc) {
            let zero = self.constant(callee.vars[var].ty, 0);
            self.set(frame, var, zero);
        }
        let Some(function) = function else { return };
        self.deferred.edges += 1;
        self.catch_up();
        let base = self
            .builder
            .ins()
            .iadd_imm_s(self.frame, 8 * frame.base as i64);
        let entry = self.builder.ins().iconst(I64, 0);
        let has_stopped = self.call(function, &[self.context, base, entry], I64);
        let exit = self.cold_block(Cold::Exit(Default::default(), self.at, true));
        self.go_on_if(has_stopped, false, exit);
        self.pass_result(frame, top, result);
    }

    fn pass_result(&mut self, callee: Frame, caller: Frame, result: Option<Var>) {
        let returned = self.code.image.program.procs[callee.proc].result;
        if let Some((result, returned)) = result.zip(returned) {
            let value = self.get(callee, returned);
            self.set(caller, result, value);
        }
    }

    /// Whoever gets the result counts the return as an edge.
    fn leave(&mut self, frames: &[Frame]) {
        if let [.., caller, top] = *frames {
            let call = caller.edge(self.code.image.program);
            return self.pass_result(top, caller, call.and_then(|it| it.action.defined()));
        }
        self.catch_up();
        let has_stopped = self.builder.ins().iconst(I64, 0);
        self.builder.ins().return_(&[has_stopped]);
    }

    fn site(&self) -> Site {
        Site::of(self.code.image.program, &self.nodes[self.at].frames)
    }

    fn perform(&mut self, action: &Action) {
        let top = self.nodes[self.at].top();
        let ty = self.code.image.accessed_type(top.proc, action);
        let operation = Box::new(Operation {
            action: action.clone(),
            ty,
            site: self.site(),
            is_step: is_step(action),
        });
        let operation = &raw const **self.translation.operations.push_mut(operation);
        let mut arguments = vec![self.context, self.pointer(operation)];
        let character = printed_character(action);
        for operand in action.operands() {
            let operand = character.unwrap_or(operand);
            let value = self.value(operand);
            arguments.push(match self.builder.func.dfg.value_type(value) {
                F64 => self.builder.ins().bitcast(I64, MemFlagsData::new(), value),
                _ => value,
            });
        }
        arguments.resize(5, self.builder.ins().iconst(I64, 0));
        let perform = self.load_context(I64, offset_of!(Context, perform));
        let is_done = self.call(perform, &arguments, I8);
        self.exit_unless(is_done);
        if let Some(var) = action.defined() {
            let result = self.load_context(register_type(ty), offset_of!(Context, result));
            self.set(top, var, result);
        }
    }

    /// The page table's entry for an address.
    pub(super) fn entry(&mut self, address: Value) -> Value {
        // Each load comes right before its use, so that the two become one instruction.
        let page = self
            .builder
            .ins()
            .ushr_imm_u(address, i64::from(PAGE.ilog2()));
        let mask = self.load_context(I64, offset_of!(Context, mask));
        let index = self.builder.ins().band(page, mask);
        let distance = self
            .builder
            .ins()
            .imul_imm_u(index, size_of::<Entry>() as i64);
        let entries = self.load_context(I64, offset_of!(Context, entries));
        self.builder.ins().iadd(distance, entries)
    }

    pub(super) fn load_at(&mut self, ty: clif::Type, base: Value, offset: usize) -> Value {
        self.builder.ins().load(ty, TRUSTED, base, offset as i32)
    }

    /// Gives the place of an access's bytes, as [`crate::PageTable`] and [`Shadow::covers`] would.
    fn check(&mut self, address: Value, size: u32, written: Option<Value>, is_kept: bool) -> Value {
        let is_write = written.is_some();
        let (admitted, refused) = (self.builder.create_block(), self.exit());
        let place = self.builder.append_block_param(admitted, I64);
        let access = Access {
            size: size as u8,
            is_write,
            is_kept,
            site: self.site(),
        }
        .packed();
        let ask = self.cold_block(Cold::Admit {
            address,
            access,
            written,
            admitted,
            refused,
        });

        let entry = self.entry(address);
        let base = self.load_at(I64, entry, offset_of!(Entry, base));
        let offset = self.builder.ins().isub(address, base);
        let limit = self.load_at(I64, entry, offset_of!(Entry, limit));
        let is_inside = self
            .builder
            .ins()
            .icmp(IntCC::UnsignedLessThan, offset, limit);
        self.go_on_if(is_inside, true, ask);

        let byte = self.builder.ins().band_imm_u(address, GRANULE as i64 - 1);
        let start = self.builder.ins().band_imm_s(offset, -(GRANULE as i64));
        let distance = self
            .builder
            .ins()
            .imul_imm_u(start, (size_of::<Granule>() as u64 / GRANULE) as i64);
        let granules = self.load_at(I64, entry, offset_of!(Entry, granules));
        let granule = self.builder.ins().iadd(granules, distance);
        let shadow = offset_of!(Granule, shadow);
        let node = self.load_at(I32, granule, shadow + Shadow::NODE);
        let watermark = self.load_context(I32, offset_of!(Context, watermark));
        let is_own = self
            .builder
            .ins()
            .icmp(IntCC::SignedGreaterThanOrEqual, node, watermark);
        self.go_on_if(is_own, true, ask);

        let bits = shadow
            + if is_write {
                Shadow::UNWRITTEN
            } else {
                Shadow::UNTOUCHED
            };
        let (missing, bytes) = if u64::from(size) == GRANULE {
            let missing = self
                .builder
                .ins()
                .uload8(I64, TRUSTED, granule, bits as i32);
            (self.builder.ins().bor(missing, byte), granule)
        } else {
            let missing = self
                .builder
                .ins()
                .uload16(I32, TRUSTED, granule, bits as i32);
            let missing = self.builder.ins().ushr(missing, byte);
            (
                self.builder.ins().band_imm_u(missing, (1 << size) - 1),
                self.builder.ins().iadd(granule, byte),
            )
        };
        self.builder
            .ins()
            .brif(missing, ask, &[], admitted, &[bytes.into()]);
        self.continue_in(admitted);
        place
    }

    /// Gives the place of an access's bytes.
    fn admit(&mut self, address: &Expr, size: u32, written: Option<Value>) -> Value {
        let Some(&slot) = self.places.get(&self.at) else {
            let address = self.value(address);
            return self.check(address, size, written, false);
        };
        let (first_time, admitted) = (self.builder.create_block(), self.builder.create_block());
        let place = self.builder.append_block_param(admitted, I64);
        let known = self.builder.ins().stack_load(I64, I64, slot, 0);
        self.builder
            .ins()
            .brif(known, admitted, &[known.into()], first_time, &[]);
        self.builder.set_cold_block(first_time);
        self.builder.switch_to_block(first_time);
        let address = self.value(address);
        self.is_cold = true;
        let checked = self.check(address, size, written, true);
        self.is_cold = false;
        self.builder.ins().stack_store(I64, checked, slot, 0);
        self.builder.ins().jump(admitted, &[checked.into()]);
        self.builder.switch_to_block(admitted);
        place
    }

    fn stored_type(&self, ty: Type) -> clif::Type {
        match (ty, self.code.image.program.size_of(ty)) {
            (Type::F32, _) => F32,
            (Type::F64, _) => F64,
            (_, size) => clif::Type::int_with_byte_size(size as u16).unwrap_or(I64),
        }
    }

    fn read(&mut self, address: &Expr, ty: Type) -> Value {
        let stored = self.stored_type(ty);
        let place = self.admit(address, stored.bytes(), None);
        let mut value = self.builder.ins().load(stored, DATA, place, 0);
        if ty == Type::Bool {
            value = self.builder.ins().icmp_imm_u(IntCC::NotEqual, value, 0);
        }
        match stored {
            F32 => self.builder.ins().fpromote(F64, value),
            F64 | I64 => value,
            _ if matches!(ty, Type::Int(int) if int.signed) => {
                self.builder.ins().sextend(I64, value)
            }
            _ => self.builder.ins().uextend(I64, value),
        }
    }

    fn write(&mut self, address: &Expr, ty: Type, value: &Expr) {
        let stored = self.stored_type(ty);
        let value = match (stored, self.value(value)) {
            (F32, value) => self.narrowed(value),
            (F64 | I64, value) => value,
            (_, value) => self.builder.ins().ireduce(stored, value),
        };
        let place = self.admit(address, stored.bytes(), Some(value));
        self.builder.ins().store(DATA, value, place, 0);
    }
}
