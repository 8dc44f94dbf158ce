//! How much of the user's code the runs of an executable have reached.

use crate::Executable;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

pub struct Coverage {
    /// The user's lines that have been reached, and all with code.
    pub lines: (usize, usize),
    /// The user's functions that have code, and none that has been reached.
    pub unentered: HashSet<RoutineId>,
}

impl Executable<'_> {
    pub fn location_count(&self) -> usize {
        self.program.location_count()
    }

    /// Runs only note their branches, so what follows a wait that has not ended counts as reached.
    pub fn coverage(&self) -> Coverage {
        let program = self.program;
        let line = |edge: &Edge| {
            let span = program.debug_info.original(edge.span);
            // A jump has the span of whatever came before it.
            (program.is_users(span) && edge.action != Action::Skip)
                .then_some((span.file, span.line))
        };
        let routine = |proc: ProcId| program.procs[proc].routine;
        let mut unentered = HashSet::from_iter(program.procs.keys().filter_map(routine));
        let mut enter = |proc| routine(proc).map(|entered| unentered.remove(&entered));
        let entry = |proc: ProcId| Site::new(proc, program.procs[proc].entry);
        let (mut pending, mut seen) = (vec![entry(program.entry)], HashSet::default());
        let (mut lines, mut returns) =
            (HashSet::default(), HashMap::<ProcId, Vec<Site>>::default());
        let mut copies = HashSet::default();
        while let Some(site) = pending.pop() {
            if !seen.insert(site) {
                continue;
            }
            if site == entry(site.proc) {
                enter(site.proc);
            }
            let edges = &program.procs[site.proc].locations[site.loc].edges;
            if edges.is_empty() {
                pending.extend(returns.remove(&site.proc).unwrap_or_default());
            }
            for edge in edges
                .iter()
                .filter(|edge| edges.len() == 1 || self.code.is_reached(site.proc, edge.target))
            {
                lines.extend(line(edge));
                copies.insert(edge.span.file);
                let next = Site::new(site.proc, edge.target);
                match edge.action {
                    Action::Call {
                        callee: Callee::Direct(callee),
                        ..
                    } if !seen.contains(&Site::new(callee, program.procs[callee].exit)) => {
                        returns.entry(callee).or_default().push(next);
                        pending.push(entry(callee));
                    }
                    Action::Thread(ThreadAction::Spawn { proc, .. }) => {
                        pending.extend([entry(proc), next])
                    }
                    ref action => pending.extend(action.continues().then_some(next)),
                }
            }
        }
        let edges = || {
            program
                .procs
                .values()
                .flat_map(Proc::edges)
                .map(|(_, edge)| edge)
        };
        let all_copies = HashSet::from_iter(edges().map(|edge| edge.span.file));
        for (copy, callee) in program.debug_info.inlined_copies() {
            // A copy may have left no edge to tell by.
            if copies.contains(&copy) || !all_copies.contains(&copy) {
                enter(callee);
            }
        }
        let all_lines = HashSet::from_iter(edges().filter_map(line));
        Coverage {
            lines: (lines.len(), all_lines.len()),
            unentered,
        }
    }
}
