//! The names of threads, variables and values in a story.

use crate::World;
use scoopc_ir::*;
use scoopc_schedule::Actor;

/// The variable or the part of one that is at the address.
pub fn place(world: &World, address: u64, is_whole: bool) -> String {
    let Some(block) = world.memory.origin_of(address) else {
        return "memory".to_owned();
    };
    let (declared, offset) = (
        &world.executable.program.blocks[block.declaration],
        address.wrapping_sub(block.start),
    );
    let name = match declared.storage {
        Storage::Heap => format!("heap#{}", block.number),
        _ => declared.name.clone(),
    };
    let path = declared.shape.path(offset as u32);
    // The members of the library's types are no part of the story.
    let path = path.split(".__").next().unwrap_or_default();
    if is_whole && offset == 0 {
        name
    } else {
        name + path
    }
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
