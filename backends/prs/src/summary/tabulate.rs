//! The least fixpoint: the boxes that each frame reaches, and its endings.

use super::boxes::{Bounds, Ending, Order, Precision};
use super::frame_net::{FrameNet, Start, Transition, single};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use foldhash::HashMap;
use scoopc_ir::net::{Marking, Place};
use scoopc_ir::prs::RuleId;
use scoopc_search::{Limit, Monitor};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

/// How a marking follows from the one before.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub from: NodeId,
    /// A call, and the marking that it has run to.
    pub child: Option<(Place, NodeId)>,
    /// Applied after that.
    pub rule: Option<RuleId>,
}

pub struct Node {
    frame: Start,
    bounds: Bounds,
    pub arrival: Option<Arrival>,
    /// The length of its derivation, with those of its children.
    pub steps: u64,
    is_pending: bool,
    was_expanded: bool,
}

#[derive(Clone, Default)]
struct Summary {
    is_started: bool,
    endings: Vec<(Ending, NodeId)>,
    /// The nodes that wait for its endings, each with its call.
    callers: Vec<(NodeId, Place)>,
}

pub enum Finish {
    /// The root can end in the goal, as far as the precision tells.
    Goal(NodeId),
    /// It cannot.
    Complete,
    /// It cannot, except through markings that were dropped.
    Partial,
    OutOfBudget,
}

pub struct Table<'n> {
    pub net: &'n FrameNet<'n>,
    precision: Precision,
    pub nodes: PrimaryMap<NodeId, Node>,
    classes: HashMap<(Start, Bounds), NodeId>,
    summaries: SecondaryMap<Start, Summary>,
    pending: BinaryHeap<Reverse<(u64, u64, NodeId)>>,
    has_dropped: bool,
    work: u64,
}

impl<'n> Table<'n> {
    pub fn new(net: &'n FrameNet<'n>, precision: Precision) -> Table<'n> {
        Table {
            net,
            precision,
            nodes: PrimaryMap::new(),
            classes: HashMap::default(),
            summaries: SecondaryMap::new(),
            pending: BinaryHeap::new(),
            has_dropped: false,
            work: 0,
        }
    }

    /// Takes the work that it does out of the budget.
    pub fn fill(&mut self, budget: &mut u64, monitor: &dyn Monitor) -> Result<Finish, Limit> {
        self.start(self.net.root);
        while let Some(Reverse((.., id))) = self.pending.pop() {
            monitor.poll()?;
            *budget = budget.saturating_sub(std::mem::take(&mut self.work));
            if *budget == 0 {
                return Ok(Finish::OutOfBudget);
            }
            if std::mem::take(&mut self.nodes[id].is_pending) && self.expand(id) {
                return Ok(Finish::Goal(id));
            }
        }
        Ok(if self.has_dropped {
            Finish::Partial
        } else {
            Finish::Complete
        })
    }

    fn start(&mut self, frame: Start) {
        if !std::mem::replace(&mut self.summaries[frame].is_started, true) {
            self.add(frame, Bounds::exactly(&self.net.starts[frame]), None);
        }
    }

    fn add(&mut self, frame: Start, mut bounds: Bounds, arrival: Option<Arrival>) {
        self.work += 1 + bounds.most.len() as u64;
        let Some(class) = bounds.classify(self.precision, self.net) else {
            self.has_dropped = true;
            return;
        };
        let steps = arrival.map_or(0, |Arrival { from, child, rule }| {
            let inside = child.map_or(0, |(_, end)| self.nodes[end].steps);
            self.nodes[from]
                .steps
                .saturating_add(inside)
                .saturating_add(rule.is_some().into())
        });
        let (first, second) = match self.precision {
            Precision::Exact(_, Order::Shortest) => (steps, 0),
            Precision::Exact(_, Order::FewestTokens) => (bounds.least.total(), steps),
            Precision::Coarse | Precision::Capped(_) => (0, 0),
        };
        let id = *self
            .classes
            .entry((frame, class))
            .or_insert(self.nodes.next_key());
        match self.nodes.get_mut(id) {
            Some(node) if !node.was_expanded && steps < node.steps => {
                node.bounds.join(&bounds);
                (node.arrival, node.steps) = (arrival, steps);
            }
            Some(node) => {
                if !node.bounds.join(&bounds) || std::mem::replace(&mut node.is_pending, true) {
                    return;
                }
            }
            None => {
                self.nodes.push(Node {
                    frame,
                    bounds,
                    arrival,
                    steps,
                    is_pending: true,
                    was_expanded: false,
                });
            }
        }
        self.pending.push(Reverse((first, second, id)));
    }

    fn fire(&mut self, pre: &Marking, post: &Marking, arrival: Arrival) {
        let node = &self.nodes[arrival.from];
        let bounds = node.bounds.fire(pre, post, self.net);
        self.add(node.frame, bounds, Some(arrival));
    }

    /// Returns whether it is the goal.
    fn expand(&mut self, id: NodeId) -> bool {
        let (net, node) = (self.net, &mut self.nodes[id]);
        node.was_expanded = true;
        let (frame, bounds) = (node.frame, node.bounds.clone());
        for ending in bounds.endings(net) {
            if frame == net.root && self.is_goal(ending) {
                return true;
            }
            self.end(frame, ending, id);
        }
        // A solitary token has to move before the frame can end, and may as well move first.
        let solitary = bounds
            .least
            .places()
            .filter(|&place| net[place].is_solitary);
        match solitary.min_by_key(|&place| net[place].may_fork) {
            Some(place) => self.move_alone(id, place),
            None => self.move_any(id, &bounds),
        }
        false
    }

    fn is_goal(&self, ending: Ending) -> bool {
        match ending {
            Ending::Empty | Ending::Endless => false,
            Ending::Atom(atom) => {
                let net = self.net;
                net.seeks_deadlock && !net[atom].is_final && net.is_dead(&single(atom))
            }
            Ending::Stuck | Ending::Hit => true,
        }
    }

    fn take(&mut self, from: NodeId, transition: &Transition) {
        let (child, rule) = (None, Some(transition.rule));
        let arrival = Arrival { from, child, rule };
        self.fire(&transition.pre, &transition.post, arrival);
    }

    fn move_alone(&mut self, from: NodeId, place: Place) {
        let net = self.net;
        for t in net[place].filed.iter() {
            self.take(from, t);
        }
        self.await_child(from, place);
        // A target can be reached while this token never moves.
        if !net.seeks_deadlock {
            let (child, rule) = (None, None);
            let arrival = Arrival { from, child, rule };
            self.fire(&single(place), &single(net.stuck), arrival);
        }
    }

    fn move_any(&mut self, from: NodeId, bounds: &Bounds) {
        let net = self.net;
        let enabled: Vec<&Transition> = net.enabled(&bounds.most).collect();
        let is_quiet = bounds.most.places().all(|place| net[place].call.is_none());
        // Absorptions enable nothing, and end alike in any order.
        if is_quiet
            && enabled.iter().all(|transition| transition.absorbs)
            && let Some(sure) = enabled.iter().find(|t| bounds.least.covers(&t.pre))
        {
            return self.take(from, sure);
        }
        for t in enabled.iter() {
            self.take(from, t);
        }
        for place in bounds.most.places() {
            self.await_child(from, place);
        }
    }

    fn await_child(&mut self, from: NodeId, place: Place) {
        let Some(call) = &self.net[place].call else {
            return;
        };
        if call.is_endless && self.net.seeks_deadlock {
            let (child, rule) = (None, None);
            let arrival = Arrival { from, child, rule };
            self.fire(&single(place), &single(self.net.endless), arrival);
        }
        self.start(call.start);
        let summary = &mut self.summaries[call.start];
        summary.callers.push((from, place));
        for (ending, end) in summary.endings.clone() {
            self.resume(from, place, ending, end);
        }
    }

    fn end(&mut self, frame: Start, ending: Ending, end: NodeId) {
        let summary = &mut self.summaries[frame];
        if summary.endings.iter().all(|&(known, _)| known != ending) {
            summary.endings.push((ending, end));
            for (from, place) in summary.callers.clone() {
                self.resume(from, place, ending, end);
            }
        }
    }

    /// Replaces a call by what its ending leaves in the parent.
    fn resume(&mut self, from: NodeId, place: Place, ending: Ending, end: NodeId) {
        let net = self.net;
        let Some(call) = &net[place].call else {
            return;
        };
        let child = Some((place, end));
        let mut leave = |post: &Marking, rule| {
            self.fire(&single(place), post, Arrival { from, child, rule });
        };
        match ending {
            Ending::Empty => leave(&call.rest, None),
            Ending::Hit => leave(&single(net.hit), None),
            Ending::Stuck => leave(&single(net.stuck), None),
            Ending::Endless => leave(&single(net.endless), None),
            Ending::Atom(top) => {
                let mut pops = call
                    .pops
                    .iter()
                    .filter(|&&(popped, _, _)| popped == top)
                    .peekable();
                if pops.peek().is_none() && net.is_dead(&single(top)) {
                    leave(&single(net.stuck), None);
                }
                for (_, rule, post) in pops {
                    leave(post, Some(*rule));
                }
            }
        }
    }
}
