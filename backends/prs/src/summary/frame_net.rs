//! The Petri net that all frames share.

use crate::Goal;
use crate::starvation::Starvation;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use scoopc_ir::net::{Marking, Place};
use scoopc_ir::prs::{Atom, Frame, Item, Prs, RuleId, Term};

/// A marking that frames start from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Start(u32);
entity_impl!(Start, "start");

pub struct Transition {
    pub rule: RuleId,
    pub pre: Marking,
    pub post: Marking,
    /// It is `y ∥ x → y`, and nothing absorbs `y`.
    pub absorbs: bool,
}

/// A child frame that has not moved yet.
pub struct Call<'p> {
    pub term: &'p Frame,
    pub start: Start,
    pub rest: Marking,
    /// What each rule `x.rest → t` takes and gives.
    pub pops: Vec<(Place, RuleId, Marking)>,
    /// It can never return.
    pub is_endless: bool,
}

#[derive(Default)]
pub struct PlaceInfo<'p> {
    pub call: Option<Call<'p>>,
    /// The transitions of which it is the rarest input.
    pub filed: Vec<Transition>,
    /// Its token can move, and always moves alone.
    pub is_solitary: bool,
    /// Its token may go on to make others.
    pub may_fork: bool,
    /// Some rule absorbs it, as a return does the results that nobody has synced with.
    pub is_result: bool,
    /// It is the `x` of some rule `x.y → t`.
    pub is_popped: bool,
    /// A process there waits in a `sync`, or the token stands for a child that is stuck.
    pub is_waiting: bool,
    pub is_target: bool,
    pub is_final: bool,
}

/// The places are the atoms, then `stuck`, `hit` and `endless`, then the calls.
pub struct FrameNet<'p> {
    places: Vec<PlaceInfo<'p>>,
    pub starts: PrimaryMap<Start, Marking>,
    pub root: Start,
    /// A child or a process that will never move again.
    pub stuck: Place,
    /// A child that is at a target.
    pub hit: Place,
    /// A child that runs for ever, and is followed no further.
    pub endless: Place,
    pub seeks_deadlock: bool,
}

/// The `x` and `y` of a left side `x.y`.
pub fn pop(left: &Term) -> Option<(Atom, Atom)> {
    let frame = left.as_frame()?;
    frame.top.as_atom().zip(frame.rest.as_atom())
}

fn place(atom: Atom) -> Place {
    Place::new(atom.index())
}

struct Builder<'p> {
    places: Vec<PlaceInfo<'p>>,
    starts: IndexSet<Marking, FixedState>,
    calls: HashMap<&'p Frame, Place>,
}

impl<'p> Builder<'p> {
    fn marking(&mut self, term: &'p Term) -> Marking {
        let token = |item: &'p Item| match item {
            Item::Atom(atom) => (place(*atom), 1),
            Item::Frame(frame) => (self.call(frame), 1),
        };
        term.items().iter().map(token).collect()
    }

    fn start(&mut self, term: &'p Term) -> Start {
        let marking = self.marking(term);
        Start::new(self.starts.insert_full(marking).0)
    }

    fn call(&mut self, term: &'p Frame) -> Place {
        if let Some(&known) = self.calls.get(term) {
            return known;
        }
        let call = Call {
            term,
            start: self.start(&term.top),
            rest: self.marking(&term.rest),
            pops: Vec::new(),
            is_endless: false,
        };
        let new = Place::new(self.places.len());
        self.places.push(PlaceInfo {
            call: Some(call),
            is_solitary: true,
            ..PlaceInfo::default()
        });
        self.calls.insert(term, new);
        new
    }
}

impl<'p> FrameNet<'p> {
    /// None unless the system is [summarisable](crate::is_summarisable).
    pub fn new(prs: &'p Prs, goal: &Goal) -> Option<FrameNet<'p>> {
        let count = prs.points.len();
        let mut builder = Builder {
            places: (0..count + 3).map(|_| PlaceInfo::default()).collect(),
            starts: IndexSet::default(),
            calls: HashMap::default(),
        };
        let root = builder.start(&prs.initial);
        let (mut transitions, mut pops) = (Vec::new(), HashMap::<Atom, Vec<_>>::default());
        for (rule, sides) in &prs.rules {
            let post = builder.marking(&sides.right);
            if sides.left.depth() == 0 {
                transitions.push((rule, builder.marking(&sides.left), post));
            } else {
                let (top, rest) = pop(&sides.left)?;
                builder.places[top.index()].is_popped = true;
                pops.entry(rest).or_default().push((place(top), rule, post));
            }
        }
        let (mut places, starvation) = (builder.places, Starvation::of(prs));
        for call in places.iter_mut().filter_map(|info| info.call.as_mut()) {
            let own = call.term.rest.as_atom().and_then(|rest| pops.get(&rest));
            call.pops = own.cloned().unwrap_or_default();
            call.is_endless = call
                .term
                .top
                .as_atom()
                .is_some_and(|it| starvation.is_endless(it));
        }
        for atom in prs.points.keys() {
            places[atom.index()].is_waiting = starvation.is_sync(atom);
        }
        let (stuck, hit) = (Place::new(count), Place::new(count + 1));
        places[stuck.index()].is_result = true;
        places[stuck.index()].is_waiting = true;
        places[hit.index()].is_target = true;
        for atom in prs.finals.iter() {
            places[atom.index()].is_final = true;
        }
        match goal {
            Goal::Deadlock => {}
            Goal::Points(all) => all.iter().for_each(|q| places[q.index()].is_target = true),
            Goal::Image(_) => return None,
        }
        let mut net = FrameNet {
            places,
            starts: builder.starts.into_iter().collect(),
            root,
            stuck,
            hit,
            endless: Place::new(count + 2),
            seeks_deadlock: *goal == Goal::Deadlock,
        };
        net.file(transitions);
        net.find_forkers();
        Some(net)
    }

    fn file(&mut self, transitions: Vec<(RuleId, Marking, Marking)>) {
        let absorbed = |pre: &Marking, post: &Marking| {
            let is_absorption = (pre.total(), post.total()) == (2, 1) && pre.covers(post);
            pre.places()
                .find(|&x| post.get(x) == 0)
                .filter(|_| is_absorption)
        };
        let mut uses = vec![0_u32; self.places.len()];
        let mut is_joined = vec![false; self.places.len()];
        for (_, pre, post) in &transitions {
            for place in pre.places() {
                uses[place.index()] += 1;
                is_joined[place.index()] |= pre.total() > 1;
            }
            if let Some(result) = absorbed(pre, post) {
                self.places[result.index()].is_result = true;
            }
        }
        for (index, info) in self.places.iter_mut().enumerate() {
            info.is_solitary |= uses[index] > 0 && !is_joined[index] && !info.is_popped;
        }
        for (rule, pre, post) in transitions {
            let keeps_absorber = post.places().all(|y| !self[y].is_result);
            let absorbs = keeps_absorber && absorbed(&pre, &post).is_some();
            let rarest = pre.places().min_by_key(|place| uses[place.index()]);
            if let Some(rarest) = rarest {
                self.places[rarest.index()].filed.push(Transition {
                    rule,
                    pre,
                    post,
                    absorbs,
                });
            }
        }
    }

    fn find_forkers(&mut self) {
        let mut sources = vec![Vec::new(); self.places.len()];
        let mut pending = Vec::new();
        let mut add = |from: Place, post: &Marking| {
            for to in post.places() {
                sources[to.index()].push(from);
            }
            if post.total() > 1 {
                pending.push(from);
            }
        };
        for (index, info) in self.places.iter().enumerate() {
            for Transition { pre, post, .. } in &info.filed {
                let actors = pre.places().filter(|&place| !self[place].is_result);
                for actor in actors {
                    add(actor, post);
                }
            }
            if let Some(call) = &info.call {
                let posts = call
                    .pops
                    .iter()
                    .map(|(_, _, post)| post)
                    .chain([&call.rest]);
                for post in posts {
                    add(Place::new(index), post);
                }
            }
        }
        while let Some(place) = pending.pop() {
            self.places[place.index()].may_fork = true;
            pending.append(&mut sources[place.index()]);
        }
    }

    pub fn enabled<'a>(&'a self, marking: &'a Marking) -> impl Iterator<Item = &'a Transition> {
        let filed = marking.places().flat_map(|place| &self[place].filed);
        filed.filter(|transition| marking.covers(&transition.pre))
    }

    /// Whether nothing can move. A call can: what it may come to includes being stuck.
    pub fn is_dead(&self, marking: &Marking) -> bool {
        marking.places().all(|place| !self[place].is_solitary)
            && self.enabled(marking).next().is_none()
    }
}

impl<'p> std::ops::Index<Place> for FrameNet<'p> {
    type Output = PlaceInfo<'p>;

    fn index(&self, place: Place) -> &PlaceInfo<'p> {
        &self.places[place.index()]
    }
}

pub fn single(place: Place) -> Marking {
    [(place, 1)].into_iter().collect()
}
