//! The processes that scoopc has started, with those that they have started in turn.

use sysinfo::{Pid, Process, ProcessRefreshKind, RefreshKind, System};

/// Visits each descendant of a process, parents first.
fn for_each_descendant(ancestor: u32, mut visit: impl FnMut(&Process)) {
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    let Ok(system) = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted))
    else {
        return;
    };
    let mut parents = vec![Pid::from_u32(ancestor)];
    while let Some(parent) = parents.pop() {
        for child in system
            .processes()
            .values()
            .filter(|process| process.parent() == Some(parent))
        {
            visit(child);
            parents.push(child.pid());
        }
    }
}

/// In bytes.
pub fn memory_of_descendants(ancestor: u32) -> u64 {
    let mut total = 0;
    for_each_descendant(ancestor, |process| total += process.memory());
    total
}

/// Kills all that the process with this id has started, but not the process itself.
pub fn end_descendants(ancestor: u32) {
    for_each_descendant(ancestor, |process| _ = process.kill());
}
