//! Marks the loops that have no exit. A thread that stays in one is at work, and does not spin.

use super::Compiler;
use cranelift_entity::{EntitySet, SecondaryMap};
use scoopc_ir::*;

/// The library's functions that end a thread, and those that end the program with a status.
const THREAD_EXITS: [&str; 2] = ["pthread_exit", "thrd_exit"];
const PROGRAM_EXITS: [&str; 4] = ["exit", "_exit", "_Exit", "quick_exit"];

/// What a call can lead to, other than a failure.
#[derive(Clone, Copy)]
struct Fate {
    returns: bool,
    /// It ends the thread or the program, jumps away, or enters a loop that it cannot return from.
    leaves: bool,
}

/// That of a recursive call, which is not yet known.
impl Default for Fate {
    fn default() -> Fate {
        Fate {
            returns: true,
            leaves: false,
        }
    }
}

struct Fates<'p> {
    program: &'p Program,
    of_procs: SecondaryMap<ProcId, Fate>,
}

impl Fates<'_> {
    fn of(&self, edge: &Edge) -> Fate {
        let Action::Call {
            callee: Callee::Direct(callee),
            args,
            ..
        } = &edge.action
        else {
            let fails =
                matches!(&edge.action, Action::Check(holds, _) if holds.truth() == Some(false));
            return Fate {
                returns: edge.action.continues() && !fails,
                leaves: false,
            };
        };
        let (fate, proc) = (self.of_procs[*callee], &self.program.procs[*callee]);
        if proc.routine.is_some() || !self.program.is_users(edge.span) {
            return fate;
        }
        let name = proc.name.as_str();
        let is_failure = args
            .first()
            .and_then(Expr::constant)
            .is_some_and(|status| status.bits() != 0);
        if THREAD_EXITS.contains(&name)
            || name.contains("longjmp")
            || PROGRAM_EXITS.contains(&name) && !is_failure
        {
            return Fate {
                returns: false,
                leaves: true,
            };
        }
        Fate {
            leaves: fate.leaves && name == super::call::DISPATCHER,
            ..fate
        }
    }

    /// The locations that can reach one of the goals.
    fn reaching(&self, proc: &Proc, goals: impl IntoIterator<Item = Loc>) -> EntitySet<Loc> {
        let mut sources = SecondaryMap::<Loc, Vec<Loc>>::new();
        for (loc, edge) in proc.edges().filter(|(_, edge)| self.of(edge).returns) {
            sources[edge.target].push(loc);
        }
        let (mut found, mut pending) = (EntitySet::new(), Vec::from_iter(goals));
        while let Some(loc) = pending.pop() {
            if found.insert(loc) {
                pending.append(&mut sources[loc]);
            }
        }
        found
    }

    /// Notes the procedure's fate, and gives its loops that have no exit.
    fn visit(&mut self, id: ProcId) -> Vec<Vec<Loc>> {
        let proc = &self.program.procs[id];
        let mut cycles = proc.cycles();
        let leaving = proc.edges().filter(|(_, edge)| self.of(edge).leaves);
        let leaving = Vec::from_iter(leaving.map(|(loc, _)| loc));
        let heads = cycles.iter().map(|locs| locs[0]);
        let is_no_failure = self.reaching(
            proc,
            leaving.iter().copied().chain(heads).chain([proc.exit]),
        );
        cycles.iter_mut().for_each(|locs| locs.sort_unstable());
        cycles.retain(|locs| {
            let is_exit = |edge: &Edge| {
                let fate = self.of(edge);
                fate.leaves
                    || fate.returns
                        && locs.binary_search(&edge.target).is_err()
                        && is_no_failure.contains(edge.target)
            };
            !locs
                .iter()
                .flat_map(|&loc| &proc.locations[loc].edges)
                .any(is_exit)
        });
        let endless = cycles.iter().map(|locs| locs[0]);
        self.of_procs[id] = Fate {
            returns: self.reaching(proc, [proc.exit]).contains(proc.entry),
            leaves: self
                .reaching(proc, leaving.into_iter().chain(endless))
                .contains(proc.entry),
        };
        cycles
    }
}

impl Compiler<'_> {
    /// Comes once all procedures are complete.
    pub(super) fn mark_endless_loops(&mut self) {
        let mut fates = Fates {
            program: &self.program,
            of_procs: SecondaryMap::new(),
        };
        let components = CallGraph::of(&self.program).components();
        let loops = Vec::from_iter(
            components
                .callees_first()
                .iter()
                .map(|&id| (id, fates.visit(id))),
        );
        for (id, loops) in loops {
            let proc = &mut self.program.procs[id];
            for locs in loops {
                // The first location of a loop is its head, which no inner loop passes.
                let head = locs[0];
                let span = proc.locations[head].edges[0].span;
                let action = Action::Thread(ThreadAction::Progress);
                let turn = proc.locations.push(Location::default());
                proc.locations[turn].edges.push(Edge {
                    action,
                    target: head,
                    span,
                });
                for loc in locs {
                    let edges = proc.locations[loc].edges.iter_mut();
                    edges
                        .filter(|edge| edge.target == head)
                        .for_each(|edge| edge.target = turn);
                }
            }
        }
    }
}
