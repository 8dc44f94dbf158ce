//! A model of your own, and a checker of your own: can the system always return to its start?

use scoopc_search::*;
use std::collections::HashSet;

/// This many workers take turns at one lock.
struct LockedWorkers(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    /// Is it taken?
    Lock(bool),
    /// Does it have the lock?
    Worker(bool),
}

fn component(body: Part, links: &[Link]) -> Component<Part> {
    let links = links.to_vec();
    Component { body, links }
}

impl TransitionSystem for LockedWorkers {
    type Body = Part;
    type Label = &'static str;
    type Fault = ();

    fn initial(&self) -> Vec<Component<Part>> {
        let mut parts = vec![component(Part::Lock(false), &[])];
        let worker = component(Part::Worker(false), &[Slot::from_u32(0).into()]);
        parts.resize(1 + self.0, worker);
        parts
    }

    fn role(&self, part: &Part) -> Role {
        Role::of(match *part {
            Part::Lock(_) => Activity::Idle,
            Part::Worker(holds) => Activity::Ready { site: holds.into() },
        })
    }

    fn moves(&self, actor: Slot, view: &mut View<Self>) -> Moves<Self> {
        let Some((&Part::Worker(holds), links)) = view.read(actor) else {
            return vec![].into();
        };
        let lock = links[0].slot;
        if view.read(lock).map(|(body, _)| *body) != Some(Part::Lock(holds)) {
            return vec![].into();
        }
        let effect = Effect::Write(vec![
            (actor, component(Part::Worker(!holds), links)),
            (lock, component(Part::Lock(!holds), &[])),
        ]);
        let only = Move {
            label: if holds { "unlock" } else { "lock" },
            effect,
            progress: vec![actor],
        };
        vec![only].into()
    }
}

/// Works for any system, a SCOOP program's too.
fn can_always_return<S: TransitionSystem>(system: &S) -> bool {
    let (mut graph, start) = (StateGraph::new(system), StateGraph::<S>::INITIAL);
    let (mut arcs, mut pending) = (Vec::new(), vec![start]);
    while let Some(state) = pending.pop() {
        if !graph.is_expanded(state) {
            for target in graph.edges(state).iter().filter_map(|edge| edge.target) {
                arcs.push((state, target));
                pending.push(target);
            }
        }
    }
    let (mut returning, mut pending) = (HashSet::new(), vec![start]);
    while let Some(state) = pending.pop() {
        if returning.insert(state) {
            pending.extend(
                arcs.iter()
                    .filter(|&&(_, target)| target == state)
                    .map(|&(source, _)| source),
            );
        }
    }
    returning.len() == graph.state_count()
}

fn main() {
    assert!(can_always_return(&LockedWorkers(3)));
    println!("the start can be reached from every state");
}
