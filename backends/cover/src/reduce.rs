//! Structural reductions, and the way back from them.
//!
//! After fusing chains, they drop the places that can never be marked, those that can be filled
//! at will, and those that no target depends on, with the transitions that then do nothing.

use crate::evidence::{Bound, Cover, Fused, Invariant, Run, Step, project, project_marking};
use crate::index::Producers;
use foldhash::{HashMap, HashSet};
use scoopc_ir::cap_reached;
use scoopc_ir::net::{Flow, Marking, Net, OMEGA, Place, Transition};

/// Longer runs are not written out.
pub const MAX_STEPS: usize = 1_000_000;

/// The monotone net that the searches see.
pub struct Core {
    pub place_count: usize,
    /// This many of the first places are shared states.
    pub shared_count: usize,
    /// Each may add to some place.
    pub transitions: Vec<Transition>,
    /// The others only take tokens away, so they matter to traps alone.
    pub drains: Vec<Transition>,
    pub initial: Marking,
    pub targets: Vec<Marking>,
}

pub struct Reduction<'n> {
    net: &'n Net,
    fused: &'n Fused<'n>,
    pub core: Core,
    markable: Vec<Place>,
    /// Places that can be filled at will, each with the transition that fills it from earlier ones.
    pumps: Vec<(Place, Option<usize>)>,
    /// What the places, transitions and targets of the core were.
    places: Vec<Place>,
    transitions: Vec<usize>,
    targets: Vec<usize>,
}

/// The least set that has `seeds`, and all that a transition gives if it has all that it takes.
/// Each place comes with the transition that brought it in. A transition does not need the places
/// that it `is_granted`.
fn closure<'t>(
    seeds: impl Iterator<Item = Place>,
    transitions: impl Iterator<Item = (usize, &'t Transition)>,
    is_granted: impl Fn(&Transition, Place) -> bool,
    admits: impl Fn(Place) -> bool,
    place_count: usize,
) -> Vec<(Place, Option<usize>)> {
    let mut members = vec![false; place_count];
    let mut found: Vec<_> = seeds.filter(|&p| admits(p)).map(|p| (p, None)).collect();
    for (p, _) in found.iter() {
        members[p.index()] = true;
    }
    // A transition waits for one missing place at a time, and a route for its source.
    let mut transitions_at: HashMap<Place, Vec<_>> = HashMap::default();
    let mut routes_at: HashMap<Place, Vec<_>> = HashMap::default();
    let mut awake: Vec<_> = transitions
        .map(|(index, t)| (index, t, t.pre.len()))
        .collect();
    let mut reached = Vec::new();
    while let Some((index, transition, unchecked)) = awake.pop() {
        let needs = &transition.pre.entries()[..unchecked];
        let is_missing = |&(p, _): &(Place, _)| !members[p.index()] && !is_granted(transition, p);
        if let Some(missing) = needs.iter().rposition(is_missing) {
            let waiting = transitions_at.entry(needs[missing].0).or_default();
            waiting.push((index, transition, missing));
            continue;
        }
        let given = transition.post.iter();
        reached.extend(
            given
                .filter(|&(p, n)| n > transition.pre.get(p))
                .map(|(p, _)| p),
        );
        for (from, to) in transition.routes() {
            if members[from.index()] {
                reached.push(to)
            } else {
                routes_at.entry(from).or_default().push(to)
            }
        }
        while let Some(place) = reached.pop() {
            if !members[place.index()] && admits(place) {
                members[place.index()] = true;
                found.push((place, Some(index)));
                awake.extend(transitions_at.remove(&place).into_iter().flatten());
                reached.extend(routes_at.remove(&place).into_iter().flatten());
            }
        }
    }
    found
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Empty,
    Pumped,
    Irrelevant,
    Relevant,
}

impl<'n> Reduction<'n> {
    /// Unless it `slices`, every place that can be marked stays.
    pub fn new(net: &'n Net, fused: &'n Fused<'n>, slices: bool) -> Reduction<'n> {
        let (start, place_count) = (&net.initial.most, net.places.len());
        let mut status = vec![Status::Empty; place_count];
        let markable = closure(
            start.places(),
            fused.iter().enumerate(),
            |_, _| false,
            |_| true,
            place_count,
        );
        let mut markable: Vec<Place> = markable.into_iter().map(|(place, _)| place).collect();
        markable.sort_unstable();
        for place in markable.iter() {
            status[place.index()] = Status::Irrelevant;
        }
        let is_possible = |m: &Marking| m.places().all(|p| status[p.index()] != Status::Empty);
        let mut targets: Vec<usize> = (0..net.targets.len()).collect();
        targets.retain(|&index| is_possible(&net.targets[index].at_least));
        let live = fused
            .iter()
            .enumerate()
            .filter(|(_, t)| is_possible(&t.pre));
        let live: Vec<_> = live.filter(|_| !targets.is_empty()).collect();

        let transfers = live.iter().flat_map(|(_, t)| &t.transfers);
        let sources: HashSet<Place> = transfers.map(|transfer| transfer.source).collect();
        let unbounded = start
            .iter()
            .filter(|&(_, count)| count == OMEGA)
            .map(|(place, _)| place);
        // Pumps fire first, so they may read what the start has.
        let only_reads = |t: &Transition, p| t.pre.get(p) <= start.get(p).min(t.post.get(p));
        let pumps = live.iter().copied().filter(|(_, t)| t.transfers.is_empty());
        let can_pump = |place| slices && !sources.contains(&place);
        let pumps = closure(unbounded, pumps, only_reads, can_pump, place_count);
        for (place, _) in pumps.iter() {
            status[place.index()] = Status::Pumped;
        }

        let wanted = targets
            .iter()
            .flat_map(|&i| net.targets[i].at_least.places());
        let always = markable
            .iter()
            .copied()
            .filter(|&p| !slices || net.places.is_shared(p));
        mark_relevant(wanted.chain(always).collect(), &live, &mut status);

        let mut places = markable.clone();
        places.retain(|place| status[place.index()] == Status::Relevant);
        let mut numbers = vec![0u32; place_count];
        for (place, number) in places.iter().zip(1..) {
            numbers[place.index()] = number;
        }
        let rename = |place: Place| numbers[place.index()].checked_sub(1).map(Place);
        let mut core = Core {
            place_count: places.len(),
            shared_count: places.partition_point(|&place| net.places.is_shared(place)),
            transitions: Vec::with_capacity(live.len()),
            drains: Vec::new(),
            initial: project_marking(start, rename),
            targets: targets
                .iter()
                .map(|&index| &net.targets[index].at_least)
                .map(|target| project_marking(target, rename))
                .collect(),
        };
        let mut transitions = Vec::new();
        for (index, transition) in live {
            let projected = project(transition, rename);
            if projected.gains().next().is_some() {
                transitions.push(index);
                core.transitions.push(projected);
            } else if projected.pre != projected.post || !projected.transfers.is_empty() {
                core.drains.push(projected);
            }
        }
        Reduction {
            net,
            fused,
            core,
            markable,
            pumps,
            places,
            transitions,
            targets,
        }
    }

    /// The invariant of the net that one of the core gives.
    pub fn lift_invariant(&self, invariant: Invariant) -> Invariant {
        let place = |place: Place| self.places[place.index()];
        let places = |set: Vec<Place>| set.into_iter().map(place).collect();
        let marking = |marking: Marking| project_marking(&marking, |p| Some(place(p)));
        let bounds = invariant.bounds.into_iter().map(|bound| Bound {
            weights: marking(bound.weights),
            limit: bound.limit,
        });
        Invariant {
            markable: self.markable.clone(),
            bounds: bounds.collect(),
            traps: invariant.traps.into_iter().map(places).collect(),
            uncoverable: invariant.uncoverable.into_iter().map(marking).collect(),
            cover: invariant.cover.map(|cover| Cover {
                tracked: places(cover.tracked),
                markings: cover.markings.into_iter().map(marking).collect(),
            }),
        }
    }

    /// The run of the net that one of the core gives, from as few tokens as it needs, unless it
    /// is too long. The flows of its steps must direct every token that is needed later.
    pub fn lift_run(&self, target: usize, last_first: Vec<Step>) -> Option<Run> {
        let mut needed = self.net.targets[self.targets[target]].at_least.clone();
        let mut steps = Vec::new();
        for Step { transition, flows } in last_first {
            let flows = flows.iter().map(|flow| Flow {
                from: self.places[flow.from.index()],
                to: self.places[flow.to.index()],
                count: flow.count,
            });
            let (index, flows) = (self.transitions[transition], flows.collect());
            self.step_back(index, flows, &mut needed, &mut steps)?;
        }
        for &(place, pump) in self.pumps.iter().rev() {
            while let Some(pump) = pump
                && needed.get(place) > self.net.initial.most.get(place)
            {
                self.step_back(pump, Vec::new(), &mut needed, &mut steps)?;
            }
        }
        steps.reverse();
        needed.take_all(&self.net.initial.least);
        needed.add_all(&self.net.initial.least);
        Some(Run {
            initial: needed,
            steps,
        })
    }

    fn step_back(
        &self,
        fused: usize,
        flows: Vec<Flow>,
        needed: &mut Marking,
        last_first: &mut Vec<Step>,
    ) -> Option<()> {
        self.fused.get(fused).undo(needed, &flows);
        let known = last_first.len();
        last_first.extend(self.fused.chain(fused).map(|transition| Step {
            transition,
            flows: flows.clone(),
        }));
        last_first[known..].reverse();
        if last_first.len() > MAX_STEPS {
            cap_reached(MAX_STEPS, "steps in a run of a net");
            return None;
        }
        Some(())
    }
}

/// Marks `wanted`, and all that is needed to add to a marked place.
fn mark_relevant(mut wanted: Vec<Place>, live: &[(usize, &Transition)], status: &mut [Status]) {
    let producers = Producers::new(live.iter().map(|&(_, t)| t), 0);
    let mut is_used = vec![false; live.len()];
    while let Some(place) = wanted.pop() {
        if status[place.index()] != Status::Irrelevant {
            continue;
        }
        status[place.index()] = Status::Relevant;
        for index in producers.of_any([place].into_iter()) {
            let transition = live[index].1;
            if !std::mem::replace(&mut is_used[index], true) {
                wanted.extend(transition.pre.places());
            }
            let routes = transition.routes().filter(|&(_, to)| to == place);
            wanted.extend(routes.map(|(from, _)| from));
        }
    }
}
