//! Counter abstraction: a table as a net whose tokens are threads.

use crate::{Bits, Local, Move, State, Table};
use scoopc_flat::{EdgeId, LocationId, Path, Step};
use scoopc_ir::net::{Flow, Marking, Net, Place, Places, Transfer, Transition};
use scoopc_smt::Map;

/// What a transition stands for.
struct Source {
    edge: EdgeId,
    /// The places before and after: first of the active thread, then of the threads that falsify
    /// its predicates.
    threads: Vec<(Place, Place)>,
    child: Option<Place>,
}

/// The places are the table's shared states, its local states, and one for every goal.
pub struct AbstractNet {
    pub net: Net,
    sources: Vec<Source>,
}

/// Threads that falsify predicates, each with its local state before and after.
type Falsifiers = Vec<(u32, u32)>;

impl Table {
    /// Its target is a thread at a goal. The table must be complete.
    pub fn net(&self, is_goal: &dyn Fn(LocationId) -> bool) -> AbstractNet {
        let (shared, local) = (self.shared.len() as u32, self.locals.len() as u32);
        let goal = Place(shared + local);
        let place = |id: u32| {
            if is_goal(self.locals[id as usize].location) {
                goal
            } else {
                Place(shared + id)
            }
        };
        let ids: Map<Local, u32> = self.locals.iter().copied().zip(0..).collect();
        let mut this = AbstractNet {
            net: Net {
                places: Places::Threads {
                    shared,
                    local: local + 1,
                },
                initial: Marking::from_iter([(Place(0), 1), (place(0), 1)]).into(),
                targets: vec![Marking::from_iter([(goal, 1)]).into()],
                ..Net::default()
            },
            sources: Vec::new(),
        };
        for state in &self.states {
            let first = this.sources.len();
            for step in &state.moves {
                let Local { location, bits } = self.locals[step.local as usize];
                for (lost, falsifiers) in falsifiers(step) {
                    let bits = bits - lost;
                    let active = (state.local, ids[&Local { location, bits }]);
                    let threads = [active].into_iter().chain(falsifiers);
                    let source = Source {
                        edge: step.edge,
                        threads: threads.map(|(from, to)| (place(from), place(to))).collect(),
                        child: step.child.map(place),
                    };
                    this.add(state, step, source, &place, first);
                }
            }
        }
        this
    }
}

/// The sets of threads in which each falsifies a predicate that those before it do not. To lose a
/// predicate, a move needs such a thread to be there: that is a test which nets can make.
fn falsifiers(step: &Move) -> Vec<(Bits, Falsifiers)> {
    let mut all = vec![(Bits::NONE, Falsifiers::new())];
    for (&local, effect) in &step.effects {
        for index in 0..all.len() {
            if (effect.falsifies - all[index].0).is_empty() {
                continue;
            }
            for &to in &effect.destinations {
                let (lost, mut threads) = all[index].clone();
                threads.push((local, to));
                all.push((lost | effect.falsifies, threads));
            }
        }
    }
    all
}

impl AbstractNet {
    /// Leaves out a transition that does nothing, or repeats one from `first` on.
    fn add(
        &mut self,
        state: &State,
        step: &Move,
        source: Source,
        place: &dyn Fn(u32) -> Place,
        first: usize,
    ) {
        let before = source.threads.iter().map(|&(from, _)| from);
        let after = source.threads.iter().map(|&(_, to)| to).chain(source.child);
        let transfers = step.effects.iter().map(|(&local, effect)| Transfer {
            source: place(local),
            destinations: effect.destinations.iter().map(|&to| place(to)).collect(),
        });
        let goal = Place::new(self.net.places.len() - 1);
        let transition = Transition {
            transfers: transfers
                .filter(|t| !t.is_idle() && t.source != goal)
                .collect(),
            ..Transition::plain(
                before
                    .chain([Place(state.shared)])
                    .map(|p| (p, 1))
                    .collect(),
                after.chain([Place(step.shared)]).map(|p| (p, 1)).collect(),
            )
        };
        let is_idle = transition.pre == transition.post && transition.transfers.is_empty();
        if !is_idle && !self.net.transitions[first..].contains(&transition) {
            self.net.transitions.push(transition);
            self.sources.push(source);
        }
    }

    /// The edge of a transition.
    pub fn edge(&self, transition: usize) -> EdgeId {
        self.sources[transition].edge
    }

    /// The path of a run that can be fired, up to where it first covers the target.
    pub fn path<'r>(&self, run: impl IntoIterator<Item = (usize, &'r [Flow])>) -> Option<Path> {
        let goal = Place::new(self.net.places.len() - 1);
        // The place of each thread, until it is removed.
        let mut threads = vec![self.net.initial.least.places().last()];
        let mut steps = Vec::new();
        for (transition, flows) in run {
            let (source, mut moved) = (&self.sources[transition], Vec::new());
            let directed = flows
                .iter()
                .flat_map(|f| (0..f.count).map(|_| (f.from, f.to)));
            for (from, to) in source.threads.iter().copied().chain(directed) {
                let thread = threads.iter().position(|&place| place == Some(from))?;
                threads[thread] = None;
                moved.push((thread, to));
            }
            for place in &mut threads {
                let transfer =
                    place.and_then(|p| self.net.transitions[transition].transfer_from(p));
                *place = transfer.map_or(*place, |transfer| transfer.destinations.first().copied());
            }
            for &(thread, to) in moved.iter() {
                threads[thread] = Some(to);
            }
            threads.extend(source.child.map(Some));
            let (active, destination) = moved[0];
            steps.push(Step {
                thread: active as u32,
                edge: source.edge,
            });
            if destination == goal {
                return Some(Path(steps));
            }
        }
        None
    }
}
