//! What a proof says nothing of.

use scoopc_engine::Unreached;
use scoopc_ir::{Action, Program, Site, ThreadAction};
use std::collections::HashSet;

/// The user's functions that no path of calls from the start leads to.
pub fn unreached(program: &Program) -> Vec<Unreached> {
    let entry = |proc| Site::new(proc, program.procs[proc].entry);
    let (mut pending, mut seen) = (vec![entry(program.entry)], HashSet::new());
    while let Some(site) = pending.pop() {
        if seen.insert(site) {
            let proc = &program.procs[site.proc];
            pending.extend(
                proc.successors(site.loc)
                    .map(|loc| Site::new(site.proc, loc)),
            );
            match proc.locations[site.loc]
                .edges
                .first()
                .map(|edge| &edge.action)
            {
                Some(&Action::Call { callee, .. }) => {
                    pending.extend(program.callees(callee).map(entry))
                }
                Some(&Action::Thread(ThreadAction::Spawn { proc, .. })) => {
                    pending.push(entry(proc))
                }
                _ => {}
            }
        }
    }
    let entered = HashSet::<_>::from_iter(
        seen.iter()
            .filter_map(|site| program.procs[site.proc].routine),
    );
    let routines = program
        .routines
        .iter()
        .filter(|(id, _)| !entered.contains(id));
    let mut routines = Vec::from_iter(routines.map(|(_, routine)| routine));
    routines.sort_by_key(|routine| routine.span);
    let unreached = routines.into_iter().map(|routine| Unreached {
        what: format!("function {}", routine.name),
        position: program.position(routine.span),
    });
    unreached.collect()
}
