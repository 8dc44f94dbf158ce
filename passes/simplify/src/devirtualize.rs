//! Turns a call of a method into a direct call where only one target is possible.

use crate::points_to::{Origin, PointsTo};
use cranelift_entity::{EntitySet, SecondaryMap};
use scoopc_ir::{Action, Callee, MethodId, ProcId, Program};

pub fn devirtualize(program: &mut Program, points_to: &PointsTo, changed: &mut EntitySet<ProcId>) {
    let mut sole_target = SecondaryMap::<MethodId, Option<ProcId>>::new();
    for (id, method) in &program.methods {
        sole_target[id] = unanimous(method.targets.iter().map(|&(_, proc)| Some(proc)));
    }
    for (id, proc) in &mut program.procs {
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            let Action::Call { callee, args, .. } = &mut edge.action else {
                continue;
            };
            let Callee::Method(method) = *callee else {
                continue;
            };
            let targets =
                points_to
                    .origins(id, &args[0])
                    .0
                    .into_iter()
                    .map(|origin| match origin {
                        Origin::Site(_, class) => program.methods[method].target(class),
                        Origin::Anywhere => sole_target[method],
                    });
            if let Some(target) = unanimous(targets) {
                *callee = Callee::Direct(target);
                changed.insert(id);
            }
        }
    }
}

fn unanimous(mut targets: impl Iterator<Item = Option<ProcId>>) -> Option<ProcId> {
    let first = targets.next()?;
    first.filter(|_| targets.all(|other| other == first))
}
