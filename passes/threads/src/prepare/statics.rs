//! Static memory whose address never escapes: a part that is never written is a constant, and a
//! part that only one thread uses is a variable of that thread.

use super::promote::{Cells, access, prepend, redirect};
use crate::analysis::Threads;
use cranelift_entity::EntitySet;
use foldhash::HashMap;
use scoopc_ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// Each variable costs time wherever it is live.
const MAX_PROMOTED: usize = 256;

fn place_of(address: &Expr) -> Option<(BlockId, i64)> {
    let value = address.constant()?;
    Some((BlockId::from_u32(value.object()?), value.bits()))
}

fn for_each_block(expr: &Expr, visit: &mut impl FnMut(BlockId)) {
    match expr {
        Expr::Apply(_, _, operands) => operands.iter().for_each(|it| for_each_block(it, visit)),
        _ => place_of(expr).into_iter().for_each(|place| visit(place.0)),
    }
}

/// What a cell holds at the start, unless it was given in other parts.
fn initial_value(program: &Program, (block, offset): (BlockId, i64), ty: Type) -> Option<Expr> {
    let Storage::Static { initial, .. } = &program.blocks[block].storage else {
        return None;
    };
    let end = offset + i64::from(program.size_of(ty));
    let last = initial[..initial.partition_point(|it| i64::from(it.0) < end)].last();
    match last.filter(|it| i64::from(it.0 + program.size_of(it.1)) > offset) {
        None => Some(Expr::zero(ty)),
        Some((at, own, value)) => {
            (i64::from(*at) == offset && *own == ty).then(|| Expr::Const(ty, value.clone()))
        }
    }
}

/// Returns whether anything changed.
pub fn promote(program: &mut Program) -> bool {
    let threads = Threads::of(program);
    let (mut escaped, mut cells) = (EntitySet::new(), HashMap::<BlockId, Cells>::default());
    // For each cell: who uses it, and whether any writes.
    let mut uses = BTreeMap::<(BlockId, i64), (BTreeSet<ProcId>, bool)>::new();
    for block in program.blocks.values() {
        if let Storage::Static { initial, .. } = &block.storage {
            escaped.extend(
                initial
                    .iter()
                    .filter_map(|it| it.2.object())
                    .map(BlockId::from_u32),
            );
        }
    }
    for (id, proc) in threads.procs(program) {
        for (_, Edge { action, .. }) in proc.edges() {
            let direct =
                access(action, &proc.vars).and_then(|(address, ty)| Some((place_of(address)?, ty)));
            if let Some((place @ (block, offset), ty)) = direct
                && let Storage::Static {
                    size, read_only, ..
                } = program.blocks[block].storage
            {
                let is_write = action.defined().is_none();
                if !cells
                    .entry(block)
                    .or_default()
                    .add(offset, ty, size.into(), program)
                    || is_write && read_only
                {
                    escaped.insert(block);
                }
                let (users, is_written) = uses.entry(place).or_default();
                users.insert(id);
                *is_written |= is_write;
            }
            // The state of a lock is kept apart from its bytes.
            let names_lock = matches!(
                action,
                Action::Thread(
                    ThreadAction::Lock(Expr::Const(..), _) | ThreadAction::Unlock(Expr::Const(..))
                )
            );
            for operand in action
                .operands()
                .into_iter()
                .skip((direct.is_some() || names_lock).into())
            {
                for_each_block(operand, &mut |block| {
                    escaped.insert(block);
                });
            }
        }
    }
    let mut replacements = HashMap::default();
    let mut changed = BTreeSet::new();
    let mut promoted = 0;
    for (place @ (block, offset), (users, is_written)) in
        uses.into_iter().filter(|it| !escaped.contains(it.0.0))
    {
        let ty = cells[&block].0[&offset];
        let Some(value) = initial_value(program, place, ty) else {
            continue;
        };
        let only_user = users
            .first()
            .copied()
            .filter(|&user| users.len() == 1 && threads.runs_once(user) && promoted < MAX_PROMOTED);
        if !is_written {
            replacements.insert(place, value);
        } else if let Some(user) = only_user {
            let name = program.blocks[block].name.clone()
                + &program.blocks[block].shape.path(offset as u32);
            let proc = &mut program.procs[user];
            let var = proc.vars.push(Variable {
                name: Some(name),
                ty,
            });
            let span = proc.locations[proc.entry].edges[0].span;
            // The entry may be the head of a loop.
            let start = Location {
                edges: vec![scoopc_simplify::local::skip(proc.entry, span)],
                ..Location::default()
            };
            proc.entry = proc.locations.push(start);
            prepend(proc, proc.entry, [(var, value)]);
            replacements.insert(place, Expr::Var(var));
            promoted += 1;
            if promoted == MAX_PROMOTED {
                cap_reached(MAX_PROMOTED, "static cells that become variables");
            }
        } else {
            continue;
        }
        changed.extend(users);
    }
    for &id in &changed {
        let proc = &mut program.procs[id];
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            let replacement =
                access(&edge.action, &proc.vars).and_then(|it| replacements.get(&place_of(it.0)?));
            match (replacement, edge.action.defined()) {
                (Some(&Expr::Var(cell)), _) => redirect(&mut edge.action, cell),
                (Some(constant), Some(var)) => edge.action = Action::Assign(var, constant.clone()),
                _ => {}
            }
        }
    }
    super::clean_all(program, changed.iter().copied());
    for &id in &changed {
        // Bounds may have become constants.
        let mut proc = std::mem::replace(&mut program.procs[id], Proc::new(String::new()));
        while super::unroll::unroll(&mut proc, program)
            || super::promote::stack_blocks(&mut proc, program)
        {
            scoopc_simplify::local::clean(&mut proc, program);
        }
        program.procs[id] = proc;
    }
    !changed.is_empty()
}
