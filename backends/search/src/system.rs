//! The one interface between a model and the search.

use crate::{Codec, View};
use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::sync::Arc;

/// A position in a state. A system may compare slots but not interpret them: the search
/// chooses and permutes them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// A reference from one component to another, or to one of its [ports](Role::ports).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    pub slot: Slot,
    pub port: Option<u32>,
}

impl From<Slot> for Link {
    fn from(slot: Slot) -> Link {
        Link { slot, port: None }
    }
}

/// What one slot holds. The body names other components only by position in `links`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Component<Body> {
    pub body: Body,
    pub links: Vec<Link>,
}

impl<Body> Component<Body> {
    pub fn unlinked(body: Body) -> Component<Body> {
        let links = Vec::new();
        Component { body, links }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    /// It has no moves, and is garbage unless it is pinned or an active component reaches it.
    Idle,
    /// It has no moves until another's move changes it, but can say whom it waits for.
    Waiting,
    /// It may have moves. The search tries to show, site by site, that the moves commute with
    /// all others, so a site should stand for a place in the program. Dropping ports keeps it.
    Ready { site: u64 },
    /// It has moves, and the system vouches that they commute with all others.
    Independent,
}

impl Activity {
    /// One of 64 bits if it may have moves, so that sets of activities have a quick filter.
    pub(crate) fn bit(self) -> u64 {
        match self {
            Activity::Idle | Activity::Waiting => 0,
            Activity::Independent => 1,
            Activity::Ready { site } => 2 << (site.wrapping_mul(0x9e37_79b9_7f4a_7c15) % 61),
        }
    }
}

/// What the search needs to know of a body.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Role {
    pub activity: Activity,
    /// It has work to finish, so it is deadlocked if it can never [progress](Move::progress).
    pub busy: bool,
    /// It is never garbage.
    pub pinned: bool,
    /// The parts that others link to, in ascending order. See [`TransitionSystem::collect`].
    pub ports: Vec<u32>,
    /// Its share of each count that a temporal formula observes.
    pub counts: Vec<u32>,
}

impl Role {
    pub(crate) fn is_root(&self) -> bool {
        self.activity != Activity::Idle || self.pinned
    }

    /// A component that is busy unless idle, without ports or counts.
    pub fn of(activity: Activity) -> Role {
        let busy = activity != Activity::Idle;
        Role {
            activity,
            busy,
            pinned: false,
            ports: Vec::new(),
            counts: Vec::new(),
        }
    }
}

pub enum Effect<S: TransitionSystem> {
    /// Replaces components that were read or allocated.
    Write(Vec<(Slot, Component<S::Body>)>),
    /// Ends the run without fault: every component goes.
    Halt,
    Fault(S::Fault),
    /// Stands for behaviour that is not modelled. A search that meets one proves nothing.
    Unsupported(Arc<str>),
    /// Likewise, for the outcomes of a step that the actor's other moves leave out.
    Sampled(Arc<str>),
}

pub struct Move<S: TransitionSystem> {
    /// What traces and graphs show.
    pub label: S::Label,
    pub effect: Effect<S>,
    /// The components that got on with their work, as opposed to retrying in vain.
    pub progress: Vec<Slot>,
}

/// All that one component can do next.
pub struct Moves<S: TransitionSystem> {
    pub moves: Vec<Move<S>>,
    /// If it has no moves: components that must each move before it can.
    pub waits_for: Vec<Slot>,
    /// Locks that the moves take, if only for a moment. Under weak fairness, actors that
    /// share one disable each other.
    pub locks: Vec<u64>,
}

impl<S: TransitionSystem> From<Vec<Move<S>>> for Moves<S> {
    fn from(moves: Vec<Move<S>>) -> Moves<S> {
        Moves {
            moves,
            waits_for: Vec::new(),
            locks: Vec::new(),
        }
    }
}

/// A system whose state is a vector of linked components.
///
/// The search caches [`moves`](Self::moves) by the components that it read, and derives its
/// reductions from the same record. So `moves` must be a pure function of what it reads, and
/// may read only the actor and what links lead to from there.
pub trait TransitionSystem: Sync + Sized {
    type Body: Eq + Hash + Send + Sync;
    type Label: Clone + Send + Sync;
    type Fault: Clone + Send + Sync;

    /// The components of slots 0, 1 and so on.
    fn initial(&self) -> Vec<Component<Self::Body>>;

    fn role(&self, body: &Self::Body) -> Role;

    /// The moves of a component that is not idle. If the view is
    /// [hypothetical](View::is_hypothetical), its components may not fit together; return no
    /// moves then.
    fn moves(&self, actor: Slot, view: &mut View<'_, Self>) -> Moves<Self>;

    /// The component without what only its other ports kept alive. Only systems with ports
    /// need it.
    fn collect(
        &self,
        _body: &Self::Body,
        _links: &[Link],
        _live_ports: &[u32],
    ) -> Option<Component<Self::Body>> {
        None
    }

    /// A system whose state is always one body without links should give this. A search for faults
    /// then spreads its memory over [peers](crate::Monitor::peers), which would else each hold all.
    fn codec(&self) -> Option<Codec<Self::Body>> {
        None
    }
}
