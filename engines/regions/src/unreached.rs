//! What a proof says nothing of.

use cranelift_entity::EntitySet;
use scoopc_engine::{Share, Unreached};
use scoopc_ir::{Action, Kind, Program, RoutineId};
use scoopc_machine::System;

fn entered_routines(program: &Program, systems: &[System]) -> EntitySet<RoutineId> {
    let mut entered = EntitySet::new();
    for (id, proc) in &program.procs {
        entered.extend(
            proc.routine
                .filter(|_| systems.iter().any(|system| system.has_entered(id))),
        );
    }
    entered
}

pub(crate) fn share_of_routines(program: &Program, systems: &[System]) -> Share {
    let entered = entered_routines(program, systems);
    let users = program
        .routines
        .iter()
        .filter(|(_, routine)| program.is_users(routine.span));
    let users = Vec::from_iter(users.map(|(id, _)| id));
    Share {
        reached: users.iter().filter(|&&id| entered.contains(id)).count(),
        total: users.len(),
    }
}

/// The user's routines that no search has entered, and the contracts in entered code that none
/// has evaluated. Slicing keeps the ids of both.
pub(crate) fn unreached(program: &Program, systems: &[System]) -> Vec<Unreached> {
    let entered = entered_routines(program, systems);
    let mut missed = EntitySet::new();
    let reachable = program
        .procs
        .values()
        .filter(|proc| proc.routine.is_none_or(|routine| entered.contains(routine)));
    for (_, edge) in reachable.flat_map(|proc| proc.edges()) {
        if let Action::Check(_, check) = edge.action
            && !systems.iter().any(|system| system.has_checked(check))
        {
            missed.insert(check);
        }
    }
    let routines = program
        .routines
        .iter()
        .filter(|(id, _)| !entered.contains(*id));
    let contracts = missed
        .iter()
        .map(|id| &program.checks[id])
        .filter(|check| check.kind == Kind::Contract);
    let mut all: Vec<_> = routines
        .map(|(_, routine)| (routine.span, format!("routine {}", routine.name)))
        .chain(contracts.map(|check| (check.span, check.description.clone())))
        .filter(|(span, _)| program.is_users(*span))
        .collect();
    all.sort();
    all.into_iter()
        .map(|(span, what)| Unreached {
            what,
            position: program.position(span),
        })
        .collect()
}
