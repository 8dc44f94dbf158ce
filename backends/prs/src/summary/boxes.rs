//! Boxes of markings: an interval of counts for each place.

use super::frame_net::{FrameNet, single};
use scoopc_ir::net::{Count, Marking, OMEGA, Place};

/// No method counts further.
const MAX_CAP: Count = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Shortest,
    FewestTokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Boxes that differ only in their results are joined. For a frame in which only one process
    /// syncs, that is a shortest-path problem for each kind of result.
    Coarse,
    /// Boxes that agree on all counts up to this one are joined.
    Capped(Count),
    /// Single markings. Those with a count above this one are dropped.
    Exact(Count, Order),
}

impl Precision {
    pub fn finer(self) -> Option<Precision> {
        match self {
            Precision::Capped(cap @ ..MAX_CAP) => Some(Precision::Capped(cap * 2)),
            Precision::Exact(cap @ ..MAX_CAP, order) => Some(Precision::Exact(cap * 2, order)),
            _ => None,
        }
    }
}

/// How a frame can come to rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Empty,
    /// It is one atom, which is dead or which some parent can pop.
    Atom(Place),
    /// It is dead, and more than an atom.
    Stuck,
    /// It is dead but for endless children, and has no `sync` that waits.
    Endless,
    /// It is at a target.
    Hit,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub least: Marking,
    pub most: Marking,
}

impl Bounds {
    pub fn exactly(marking: &Marking) -> Bounds {
        Bounds {
            least: marking.clone(),
            most: marking.clone(),
        }
    }

    /// What becomes of those of its markings that cover `pre`.
    pub fn fire(&self, pre: &Marking, post: &Marking, net: &FrameNet) -> Bounds {
        let fire = |marking: &Marking| {
            let mut next = marking.clone();
            next.take_all(pre);
            next.add_all(post);
            // One such child is as good as several.
            for place in [net.stuck, net.endless] {
                next.set(place, next.get(place).min(1));
            }
            next
        };
        Bounds {
            least: fire(&self.least),
            most: fire(&self.most),
        }
    }

    /// Widens it to the precision, and gives what it shares with the boxes that it is to be
    /// joined with. None if it is to be dropped.
    pub fn classify(&mut self, precision: Precision, net: &FrameNet) -> Option<Bounds> {
        let cap = match precision {
            Precision::Coarse => 1,
            Precision::Capped(cap) => cap,
            Precision::Exact(cap, _) => {
                return self
                    .most
                    .iter()
                    .all(|(_, n)| n <= cap)
                    .then(|| self.clone());
            }
        };
        let widen = |(place, n)| (place, if n > cap { OMEGA } else { n });
        self.most = self.most.iter().map(widen).collect();
        let counts =
            |&(place, _): &(Place, Count)| precision != Precision::Coarse || !net[place].is_result;
        let least = self.least.iter().filter(counts);
        Some(Bounds {
            least: least.map(|(place, n)| (place, n.min(cap))).collect(),
            most: self.most.iter().filter(counts).collect(),
        })
    }

    /// Returns whether it has grown.
    pub fn join(&mut self, other: &Bounds) -> bool {
        if other.least.covers(&self.least) && self.most.covers(&other.most) {
            return false;
        }
        let lower = |(place, n): (Place, Count)| (place, n.min(other.least.get(place)));
        self.least = self.least.iter().map(lower).collect();
        let excess = |(place, n): (Place, Count)| (place, n.saturating_sub(self.most.get(place)));
        self.most = self
            .most
            .iter()
            .chain(other.most.iter().map(excess))
            .collect();
        true
    }

    /// The endings among its markings. Fewer tokens enable less, so if any marking is dead then
    /// the least one is.
    pub fn endings(&self, net: &FrameNet) -> Vec<Ending> {
        if self.most.places().any(|place| net[place].is_target) {
            return vec![Ending::Hit];
        }
        let total = self.least.total();
        let mut endings = Vec::from_iter((total == 0).then_some(Ending::Empty));
        let alone = match total {
            0 => self.most.places().collect(),
            1 => self.least.places().collect(),
            _ => Vec::new(),
        };
        for place in alone {
            if ![net.stuck, net.endless].contains(&place)
                && (net[place].is_popped || net.is_dead(&single(place)))
            {
                endings.push(Ending::Atom(place));
            }
        }
        let stays_dead = |(place, most): (Place, Count)| {
            let mut more = self.least.clone();
            more.add(place, 1);
            most > self.least.get(place) && net.is_dead(&more)
        };
        if !net.seeks_deadlock || !net.is_dead(&self.least) {
            return endings;
        }
        let waits = |marking: &Marking| marking.places().any(|place| net[place].is_waiting);
        if (total > 1 || self.least.get(net.stuck) > 0 || self.most.iter().any(stays_dead))
            && (self.least.get(net.endless) == 0 || waits(&self.most))
        {
            endings.push(Ending::Stuck);
        }
        if self.most.get(net.endless) > 0 && !waits(&self.least) {
            endings.push(Ending::Endless);
        }
        endings
    }
}
