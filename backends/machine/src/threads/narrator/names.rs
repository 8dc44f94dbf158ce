//! The names of threads, variables and values in a story.

use super::Narrator;
use crate::threads::object::{Object, Thread};
use crate::threads::world::World;
use scoopc_ir::*;

impl Narrator<'_> {
    pub fn introduce(&mut self, number: u32, object: &Object) {
        match object {
            Object::Block(block) => {
                self.heap_blocks += usize::from(
                    self.code.program.blocks[block.declaration].storage == Storage::Heap,
                );
                self.blocks
                    .insert(number, (block.declaration, self.heap_blocks));
            }
            Object::Thread(thread) => {
                // The library's first procedure gets the user's function before its argument.
                let function = thread.values.first().and_then(Value::object);
                let block =
                    function.and_then(|it| self.code.program.blocks.get(BlockId::from_u32(it)));
                self.functions
                    .extend(block.map(|it| (self.threads.len(), &it.name[..])));
                self.named.insert(thread.name, self.threads.len());
                self.threads.insert(number, self.threads.len());
            }
            _ => {}
        }
    }

    /// The variable or the part of one that is at the address.
    pub(super) fn place(&self, address: &Value, is_whole: bool) -> String {
        let Some(object) = address.object() else {
            return "memory".to_owned();
        };
        let (declaration, number) = self
            .blocks
            .get(&object)
            .copied()
            .unwrap_or((BlockId::from_u32(object), 0));
        let Some(block) = self.code.program.blocks.get(declaration) else {
            return "memory".to_owned();
        };
        let name = if block.storage == Storage::Heap {
            format!("heap#{number}")
        } else {
            block.name.clone()
        };
        let path = block.shape.path(address.bits() as u32);
        // The members of the library's types are no part of the story.
        let path = path.split(".__").next().unwrap_or_default();
        if is_whole && address.bits() == 0 {
            name
        } else {
            name + path
        }
    }

    pub(super) fn show(&self, ty: Type, value: &Value) -> String {
        match ty {
            Type::Int(int) => int.widen(value.bits()).to_string(),
            Type::F32 | Type::F64 => value.as_real().to_string(),
            Type::Addr if value.object().is_some() => format!("&{}", self.place(value, true)),
            Type::Addr if value.bits() == 0 => "NULL".to_owned(),
            _ => value.bits().to_string(),
        }
    }

    pub(super) fn meet(&mut self, index: usize, thread: &Thread) {
        let mut procs = thread.frames.iter().map(|frame| frame.proc);
        if let Some(proc) = procs.find(|&proc| self.code.program.procs[proc].routine.is_some()) {
            self.functions
                .entry(index)
                .or_insert(&self.code.program.procs[proc].name);
        }
    }

    pub(super) fn thread_name(&self, index: usize) -> String {
        let function = self.functions.get(&index).unwrap_or(&"thread");
        if index == 0 {
            "main".to_owned()
        } else {
            format!("{function}#{index}")
        }
    }

    /// Learns of what a run that was not followed has made.
    pub(super) fn catch_up(&mut self, world: &World) {
        if self.printer.is_none() {
            world
                .objects()
                .filter(|it| matches!(it.1, Object::Block(_)))
                .for_each(|(number, object)| self.introduce(number, object));
            self.threads = world.threads.iter().copied().zip(0..).collect();
        }
        (0..world.threads.len()).for_each(|index| self.meet(index, world.thread(index)));
    }
}
