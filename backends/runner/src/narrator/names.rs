//! The names of threads, variables and values in a story.

use crate::World;
use crate::memory::Block;
use scoopc_ir::*;
use scoopc_schedule::Actor;

/// The members of the library's types start so. They are no part of the story.
const HIDDEN_MEMBER: &str = ".__";

fn ends_in_array(shape: &Shape) -> bool {
    match shape {
        Shape::Record(members) => members.last().is_some_and(|(.., last)| ends_in_array(last)),
        _ => matches!(shape, Shape::Array(..)),
    }
}

/// The name of the block at the address, and the path to the part.
fn name_and_path(world: &World, block: &Block, address: u64) -> (String, String) {
    let (declared, offset) = (
        &world.executable.program.blocks[block.declaration],
        address.wrapping_sub(block.start),
    );
    let log = world.heap_log.as_ref();
    let ty = log.and_then(|log| log.type_of(block, world.executable.program));
    let name = match (&declared.storage, ty) {
        (Storage::Heap, Some(ty)) if !ty.name.is_empty() => format!("{}#{}", ty.name, block.number),
        (Storage::Heap, _) => format!("heap#{}", block.number),
        _ => declared.name.clone(),
    };
    let path = match ty {
        Some(ty) if !ty.has_tail && block.size > ty.size && block.size.is_multiple_of(ty.size) => {
            Shape::Array(ty.size, ty.shape.clone()).path(offset as u32)
        }
        Some(ty) if offset >= ty.size.into() && !ends_in_array(&ty.shape) => {
            Shape::Plain.path(offset as u32)
        }
        Some(ty) => ty.shape.path(offset as u32),
        None => declared.shape.path(offset as u32),
    };
    (name, path)
}

/// The variable or the part of one that is at the address.
pub fn place(world: &World, address: u64, is_whole: bool) -> String {
    let Some(block) = world.memory.origin_of(address) else {
        return "memory".to_owned();
    };
    match name_and_path(world, block, address) {
        (name, _) if is_whole && address == block.start => name,
        (name, path) => name + path.split(HIDDEN_MEMBER).next().unwrap_or_default(),
    }
}

/// Whether it tells nothing that the library reads there: in a constant, or inside a lock or its like.
pub fn is_bookkeeping(world: &World, address: u64) -> bool {
    world.memory.living_block(address).is_some_and(|block| {
        !world.memory.allows(address, 1, true)
            || name_and_path(world, block, address)
                .1
                .contains(HIDDEN_MEMBER)
    })
}

pub fn show(world: &World, ty: Type, bits: u64) -> String {
    match ty {
        Type::Int(int) => int.widen(bits as i64).to_string(),
        Type::F32 | Type::F64 => f64::from_bits(bits).to_string(),
        Type::Addr if bits == 0 => "NULL".to_owned(),
        Type::Addr if world.memory.origin_of(bits).is_some() => {
            format!("&{}", place(world, bits, true))
        }
        _ => (bits as i64).to_string(),
    }
}

pub fn thread_name(world: &World, actor: Actor) -> String {
    let (program, thread) = (world.executable.program, &world.threads[actor as usize]);
    let mut procs = thread.frames.iter().map(|frame| &program.procs[frame.proc]);
    let outermost = procs
        .find(|proc| proc.routine.is_some())
        .map(|proc| &proc.name);
    match thread
        .function
        .map(|block| &program.blocks[block].name)
        .or(outermost)
    {
        _ if actor == 0 => "main".to_owned(),
        Some(function) => format!("{function}#{actor}"),
        None => format!("thread#{actor}"),
    }
}
