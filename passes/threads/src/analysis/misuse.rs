//! Proves that each unlock is of a lock that is held, and each join of a thread that can be joined.

use super::Analysis;
use super::children::name_source;
use super::lock_paths::LockPaths;
use scoopc_analysis::dataflow::{self, Problem};
use scoopc_ir::*;

/// The variables that surely name a child which has not been joined. No two name the same.
type Unjoined = PersistentMap<Var, ()>;

struct Names<'p>(&'p Proc);

impl Problem for Names<'_> {
    type Fact = Unjoined;

    fn transfer(&self, loc: Loc, mut names: Unjoined, reach: &mut impl FnMut(Loc, Unjoined)) {
        let Some(Edge { action, .. }) = self.0.locations[loc].edges.first() else {
            return;
        };
        let taken = match action {
            Action::Assign(_, name) | Action::Thread(ThreadAction::Join { thread: name, .. }) => {
                name_source(name).filter(|&var| names.get(var).is_some())
            }
            _ => None,
        };
        taken
            .into_iter()
            .chain(action.defined())
            .for_each(|var| names.remove(var));
        match *action {
            Action::Assign(var, _) if taken.is_some() => names.insert(var, ()),
            Action::Thread(ThreadAction::Spawn {
                result: Some(var), ..
            }) => names.insert(var, ()),
            _ => {}
        }
        self.0
            .successors(loc)
            .for_each(|next| reach(next, names.clone()));
    }

    fn join(&self, known: &mut Unjoined, new: &Unjoined, _: bool) -> bool {
        known.intersect_with(new, |_, (), ()| Some(()))
    }
}

/// Each procedure is judged alone: if none uses what it did not get itself, none can spoil another's.
pub fn is_absent(program: &Program, analysis: &Analysis) -> bool {
    analysis.threads.procs(program).all(|(id, proc)| {
        let names =
            std::cell::LazyCell::new(|| dataflow::solve(proc, &Names(proc), Unjoined::default()));
        let locks = std::cell::LazyCell::new(|| LockPaths::new(program, analysis, id));
        let paths = std::cell::LazyCell::new(|| locks.solve());
        proc.edges().all(|(loc, edge)| match &edge.action {
            Action::Thread(ThreadAction::Join { thread, .. }) => {
                names[loc].as_ref().is_none_or(|names| {
                    name_source(thread).is_some_and(|var| names.get(var).is_some())
                })
            }
            Action::Thread(ThreadAction::Unlock(address)) => {
                let holds = |all: &[_]| all.iter().all(|path| locks.holds_lock_of(loc, path));
                address.constant().is_some()
                    && paths[loc]
                        .as_ref()
                        .is_none_or(|it| it.as_deref().is_some_and(holds))
            }
            _ => true,
        })
    })
}
