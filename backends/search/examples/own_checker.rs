//! A model of your own, and a checker of your own: can the system always return to its start?

use scoopc_search::{
    Activity, Component, Effect, Move, Moves, Role, Slot, StateGraph, TransitionSystem, View,
};
use std::collections::HashSet;

/// Workers that take turns at one lock.
struct Workshop {
    workers: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Lock { is_free: bool },
    Worker { has_lock: bool },
}

impl TransitionSystem for Workshop {
    type Body = Part;
    type Label = &'static str;
    type Fault = ();

    fn initial(&self) -> Vec<Component<Part>> {
        let lock = Component {
            body: Part::Lock { is_free: true },
            links: vec![],
        };
        let worker = Component {
            body: Part::Worker { has_lock: false },
            links: vec![Slot::from_u32(0).into()],
        };
        [vec![lock], vec![worker; self.workers]].concat()
    }

    fn role(&self, part: &Part) -> Role {
        Role::of(match *part {
            Part::Lock { .. } => Activity::Idle,
            Part::Worker { has_lock } => Activity::Ready {
                site: has_lock.into(),
            },
        })
    }

    fn moves(&self, actor: Slot, view: &mut View<Self>) -> Moves<Self> {
        let Some((&Part::Worker { has_lock }, links)) = view.read(actor) else {
            return vec![].into();
        };
        let lock = links[0].slot;
        if !has_lock
            && view
                .read(lock)
                .is_some_and(|(part, _)| *part == Part::Lock { is_free: false })
        {
            return vec![].into();
        }
        // A move may write only what it has read.
        view.read(lock);
        let effect = Effect::Write(vec![
            (
                actor,
                Component {
                    body: Part::Worker {
                        has_lock: !has_lock,
                    },
                    links: links.to_vec(),
                },
            ),
            (
                lock,
                Component {
                    body: Part::Lock { is_free: has_lock },
                    links: vec![],
                },
            ),
        ]);
        vec![Move {
            label: if has_lock { "unlock" } else { "lock" },
            effect,
            progress: vec![actor],
        }]
        .into()
    }
}

/// Works for any system, a SCOOP program's too.
fn can_always_return<S: TransitionSystem>(system: &S) -> bool {
    let (mut graph, start) = (StateGraph::new(system), StateGraph::<S>::INITIAL);
    let (mut arcs, mut pending) = (Vec::new(), vec![start]);
    while let Some(state) = pending.pop() {
        if !graph.is_expanded(state) {
            let targets: Vec<_> = graph
                .edges(state)
                .iter()
                .filter_map(|edge| edge.target)
                .collect();
            arcs.extend(targets.iter().map(|&target| (state, target)));
            pending.extend(targets);
        }
    }
    let mut returning = HashSet::from([start]);
    while let Some(&(source, _)) = arcs
        .iter()
        .find(|(from, to)| returning.contains(to) && !returning.contains(from))
    {
        returning.insert(source);
    }
    returning.len() == graph.state_count()
}

fn main() {
    assert!(can_always_return(&Workshop { workers: 3 }));
    println!("the start can be reached from every state");
}
