//! A state of threads, for people.

use super::block::{Block, Contents};
use super::object::Object;
use super::system::System;
use scoopc_ir::{Program, Shape, Storage, Type, Value};
use scoopc_search::{StateGraph, StateId};
use std::ops::Range;

/// Of one variable, only so many parts are looked at.
const MAX_PARTS: usize = 64;

/// Adds the bytes of the parts that have none of their own, except the library's.
fn add_parts(shape: &Shape, bytes: Range<u32>, parts: &mut Vec<Range<u32>>) {
    match shape {
        _ if parts.len() >= MAX_PARTS => {}
        Shape::Plain => parts.push(bytes),
        Shape::Array(stride, element) => {
            for start in bytes.step_by(*stride as usize).take(MAX_PARTS) {
                add_parts(element, start..start + stride, parts);
            }
        }
        Shape::Record(members) => {
            for (index, (offset, name, shape)) in members.iter().enumerate() {
                let end = members
                    .get(index + 1)
                    .map_or(bytes.end, |next| bytes.start + next.0);
                if !name.starts_with("__") {
                    add_parts(shape, bytes.start + offset..end, parts);
                }
            }
        }
    }
}

/// Memory has no types, so this is a guess: a number that fits 32 bits is taken for an `int`.
fn show(block: &Block, bytes: Range<u32>, word: u32) -> Option<String> {
    let size = 1 << bytes.len().min(8).checked_ilog2()?;
    let bytes = Some(bytes.start..bytes.start + size).filter(|bytes| bytes.end <= block.size())?;
    Some(
        match block.read(bytes, Type::int(8 * size as u8, true), word) {
            Contents::Value(Value::Bits(bits)) => u32::try_from(bits)
                .map_or(bits, |low| (low as i32).into())
                .to_string(),
            Contents::Unset => return None,
            _ => "a pointer".to_owned(),
        },
    )
}

/// Those of a static variable that are not as they started, and those of another block that are not 0.
fn changed_parts(block: &Block, block_name: &str, program: &Program) -> Vec<String> {
    let (declared, word) = (
        &program.blocks[block.declaration],
        program.size_of(Type::Addr),
    );
    let name = |offset| {
        let path = declared.shape.path(offset);
        format!(
            "{block_name}{}",
            path.split(".__").next().unwrap_or_default()
        )
    };
    let initial = matches!(declared.storage, Storage::Static { .. })
        .then(|| Block::of_static(program, block.declaration));
    let mut parts = Vec::new();
    add_parts(&declared.shape, 0..block.size(), &mut parts);
    let value = |bytes: Range<u32>| {
        let first = match &initial {
            Some(initial) => show(initial, bytes.clone(), word),
            None => Some("0".to_owned()),
        };
        let value = show(block, bytes.clone(), word).filter(|it| Some(it) != first.as_ref())?;
        Some(format!("{} = {value}", name(bytes.start)))
    };
    let locks = block
        .holders
        .iter()
        .map(|&(offset, ..)| format!("{} is locked", name(offset)));
    parts.into_iter().filter_map(value).chain(locks).collect()
}

impl System<'_> {
    /// A line for each thread, and for each part of memory that has changed.
    pub fn contents(&self, graph: &StateGraph<Self>, state: StateId) -> Vec<String> {
        let program = self.machine.code.program;
        let (mut threads, mut variables) = (Vec::new(), Vec::new());
        let mut heap_blocks = 0;
        for body in graph.bodies(state) {
            match body {
                Object::Thread(thread) if !thread.frames.is_empty() => {
                    let (proc, span) = program
                        .users_place(thread.frames.iter().map(|frame| (frame.proc, frame.loc)));
                    threads.push(if program.is_users(span) {
                        let (function, place) = (&program.procs[proc].name, program.position(span));
                        format!("a thread in {function} at {}", place.short())
                    } else {
                        "a thread at its start or its end".to_owned()
                    });
                }
                Object::Block(block) if block.is_alive => {
                    let declared = &program.blocks[block.declaration];
                    let name = if declared.storage == Storage::Heap {
                        heap_blocks += 1;
                        &format!("heap#{heap_blocks}")
                    } else {
                        &declared.name
                    };
                    variables.extend(changed_parts(block, name, program));
                }
                _ => {}
            }
        }
        variables.retain(|line: &String| !line.starts_with("__"));
        [threads, variables].concat()
    }
}
