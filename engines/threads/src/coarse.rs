//! The search with [guesses](scoopc_machine::threads::Guesses), which proves programs of locks and condition variables
//! at sizes that the exact one cannot reach. What it cannot prove is left to that.

use crate::states::{Ending, Subject};
use scoopc_engine::{Limits, Query};
use scoopc_ir::*;
use scoopc_machine::threads::Guesses;
use scoopc_search::Statistics;
use scoopc_threads::{Prepared, Specialised, Waiters, critical_sections};

/// One search. Who waits on a condition variable matters only to deadlocks and to the ends of lives, and those seldom
/// depend on the data. So they have a search of their own.
pub struct Part {
    /// Once this part and those before it are proved, so are these.
    pub settles: Vec<Kind>,
    kinds: Vec<Kind>,
    waiters: Waiters,
}

fn has(program: &Program, is_wanted: fn(&ThreadAction) -> bool) -> bool {
    program
        .actions()
        .any(|(_, action)| matches!(action, Action::Thread(action) if is_wanted(action)))
}

pub fn has_waiters(program: &Program) -> bool {
    has(program, |action| matches!(action, ThreadAction::Enlist(_)))
}

/// None if the program has nothing to guess about.
pub fn parts(program: &Program, kinds: &[Kind]) -> Vec<Part> {
    let those = |is_wanted: fn(Kind) -> bool| {
        Vec::from_iter(kinds.iter().copied().filter(|&kind| is_wanted(kind)))
    };
    let mut parts = match has_waiters(program) {
        true => vec![
            Part {
                settles: those(|kind| kind == Kind::Deadlock),
                kinds: those(|kind| matches!(kind, Kind::Deadlock | Kind::Memory)),
                waiters: Waiters::Alone,
            },
            Part {
                settles: those(|kind| kind != Kind::Deadlock),
                kinds: those(|kind| kind != Kind::Deadlock),
                waiters: Waiters::Ignored,
            },
        ],
        false => vec![Part {
            settles: kinds.to_vec(),
            kinds: kinds.to_vec(),
            waiters: Waiters::Kept,
        }],
    };
    parts.retain(|part| {
        !part.kinds.is_empty()
            && has(program, |action| {
                matches!(action, ThreadAction::Lock(..) | ThreadAction::Join { .. })
            })
    });
    parts
}

/// Reads of arrays under a lock consume them, and what started threads do to arrays is traced.
fn first_guesses(Prepared { program, analysis }: &Prepared) -> Guesses {
    let mut guesses = Guesses {
        joins_any: program.actions().all(|(site, action)| {
            site.proc == program.entry
                || !matches!(action, Action::Thread(ThreadAction::Join { .. }))
        }),
        ..Guesses::default()
    };
    for (id, proc) in &program.procs {
        let is_in_array = |address| {
            analysis
                .targets(id, address)
                .iter()
                .any(|target| target.stride != 0)
        };
        for loc in critical_sections(proc) {
            if let Some(Edge {
                action: Action::Memory(MemoryAction::Read(_, address, _)),
                ..
            }) = proc.locations[loc].edges.first()
                && is_in_array(address)
            {
                guesses.consumers.insert((id, loc));
            }
        }
        for (loc, edge) in proc.edges().filter(|_| id != program.entry) {
            if let Action::Memory(
                MemoryAction::Read(_, address, _) | MemoryAction::Write(address, ..),
            ) = &edge.action
                && is_in_array(address)
            {
                guesses.traced.insert((id, loc));
            }
        }
    }
    guesses
}

impl Part {
    pub fn search<T>(
        &self,
        specialised: &Specialised,
        query: &Query,
        limits: &Limits,
        statistics: &mut Statistics,
        mut between_turns: impl FnMut(u32) -> Option<T>,
    ) -> Ending<T> {
        let _span = tracing::info_span!("with guesses", kinds = ?self.kinds).entered();
        let mut search = |prepared: &Prepared, guesses| {
            let subject = Subject {
                program: &prepared.program,
                analysis: Some(&prepared.analysis),
                kinds: &self.kinds,
                favoured: &[],
                tries_fail_spuriously: false,
                ignores_waiters: self.waiters == Waiters::Ignored,
                guesses: Some(guesses),
            };
            subject.search(query, limits, statistics, &mut between_turns)
        };
        let mut prepared = specialised.sliced_for_proof(&self.kinds, self.waiters);
        let (guesses, unpooled) = (first_guesses(&prepared), prepared.program.clone());
        if prepared.pool_turns() {
            match search(&prepared, guesses.clone()) {
                Ending::Unproved => prepared.program = unpooled,
                ending => return ending,
            }
        }
        search(&prepared, guesses)
    }
}
