//! What a proof says nothing of.

use scoopc_engine::{Progress, Unreached};
use scoopc_ir::{Action, Program, RoutineId, Site, ThreadAction};
use std::collections::HashSet;

/// The user's functions that no path of calls from the start leads to, and the others that none of
/// the check's runs has entered.
pub fn unreached(program: &Program, progress: &Progress) -> [Vec<Unreached>; 2] {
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
    // A run that has not ended tells nothing of the code after it.
    let unentered = (progress.unentered.as_ref()).filter(|_| !progress.is_in_first_run);
    let is_left_by_runs = |id: &RoutineId| unentered.is_some_and(|all| all.contains(id));
    let (called, uncalled): (Vec<_>, Vec<_>) =
        program.routines.keys().partition(|id| entered.contains(id));
    [
        uncalled,
        called.into_iter().filter(is_left_by_runs).collect(),
    ]
    .map(|mut ids| {
        ids.sort_by_key(|&id| program.routines[id].span);
        let describe = |id: RoutineId| Unreached {
            what: format!("function {}", program.routines[id].name),
            position: program.position(program.routines[id].span),
        };
        ids.into_iter().map(describe).collect()
    })
}
