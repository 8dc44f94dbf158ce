//! How much of the user's code the runs of an executable have reached.

use crate::Executable;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

impl Executable<'_> {
    pub fn location_count(&self) -> usize {
        self.program.location_count()
    }
    /// The lines that have been reached, and all with code. Runs only note their branches, so a line
    /// after a wait that has not ended counts too.
    pub fn lines_reached(&self) -> (usize, usize) {
        let program = self.program;
        let line = |edge: &Edge| {
            let span = program.debug_info.original(edge.span);
            // A jump has the span of whatever came before it.
            (program.is_users(span) && edge.action != Action::Skip)
                .then_some((span.file, span.line))
        };
        let entry = |proc: ProcId| Site::new(proc, program.procs[proc].entry);
        let (mut pending, mut seen) = (vec![entry(program.entry)], HashSet::default());
        let (mut lines, mut returns) =
            (HashSet::default(), HashMap::<ProcId, Vec<Site>>::default());
        while let Some(site) = pending.pop() {
            if !seen.insert(site) {
                continue;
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
        let edges = program.procs.values().flat_map(Proc::edges);
        (
            lines.len(),
            HashSet::from_iter(edges.filter_map(|(_, edge)| line(edge))).len(),
        )
    }
}
