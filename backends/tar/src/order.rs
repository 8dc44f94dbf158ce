//! Preference orders. Of the runs that differ only by commuting letters, the proof has to cover the
//! one that the order prefers. Any order is sound, but some have far simpler proofs.

use crate::program::{Control, Flow, LetterId, PlaceId, Program, ThreadId};
use cranelift_entity::{EntityRef, SecondaryMap};
use serde::Serialize;

/// No thread takes more turns in a row than this.
const MAX_WEIGHT: i128 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// The threads take turns, one iteration of a loop each, or as many as keep their counters
    /// level.
    Lockstep,
    /// As lockstep, but only two threads at a time.
    Pairs,
    /// Each thread runs for as long as it can, the oldest first.
    Sequential,
    /// Likewise, but the youngest first.
    Reverse,
}

impl Order {
    pub const ALL: [Order; 4] = [
        Order::Lockstep,
        Order::Pairs,
        Order::Sequential,
        Order::Reverse,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Order::Lockstep => "lockstep",
            Order::Pairs => "pairs",
            Order::Sequential => "sequential",
            Order::Reverse => "reverse",
        }
    }

    /// Whether it can differ from the sequential order, when so many threads have loops.
    pub(crate) fn suits(self, looping: usize) -> bool {
        match self {
            Order::Sequential => true,
            Order::Lockstep | Order::Reverse => looping > 1,
            Order::Pairs => looping > 2,
        }
    }
}

/// Whose turn it is, and how many iterations that thread has had in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Turn {
    thread: usize,
    taken: i128,
}

pub struct Preference<'p> {
    pub order: Order,
    program: &'p Program<'p>,
    flow: &'p Flow,
    /// By how much an iteration that ends here changes the loop's counter, or 0.
    strides: SecondaryMap<PlaceId, i128>,
}

impl<'p> Preference<'p> {
    pub fn new(order: Order, program: &'p Program, flow: &'p Flow) -> Preference<'p> {
        let (terms, mut strides) = (&program.model.terms, SecondaryMap::<_, i128>::new());
        for letter in program
            .letters
            .values()
            .filter(|letter| letter.source == letter.target)
        {
            let exits = program.places[letter.source].letters.iter();
            let exits = exits.map(|&exit| &program.letters[exit]);
            let tests = exits.filter(|exit| exit.target != letter.source);
            let tested = Vec::from_iter(tests.flat_map(|exit| exit.command.guard.clone()));
            let counters = letter.command.updates.iter();
            let counters =
                counters.filter(|&&(symbol, _)| tested.iter().any(|&t| terms.mentions(t, symbol)));
            let steps = counters.filter_map(|&(symbol, value)| terms.stride(symbol, value));
            strides[letter.source] = steps.map(i128::abs).min().unwrap_or(0);
        }
        Preference {
            order,
            program,
            flow,
            strides,
        }
    }

    /// The places of the threads that can move, the most preferred first. A thread that is on its
    /// way to a loop comes before those that are in one.
    pub fn ranking(&self, control: &Control, turn: Turn) -> Vec<PlaceId> {
        let program = self.program;
        let can_move = |&place: &PlaceId| program.enabled(control, place).next().is_some();
        let mut places = Vec::from_iter(control.places().filter(can_move));
        if self.order == Order::Sequential {
            return places;
        }
        places.sort_by_key(|&place| self.flow.in_loops.contains(place));
        let first = places.partition_point(|&place| !self.flow.in_loops.contains(place));
        let looping = &mut places[first..];
        let width = match self.order {
            Order::Pairs => looping.len().min(2),
            _ => looping.len(),
        };
        if self.order == Order::Reverse {
            looping.reverse();
        } else {
            let has_had_turn = |&place: &PlaceId| self.thread(place).index() < turn.thread;
            let done = looping[..width].partition_point(has_had_turn);
            looping[..width].rotate_left(done);
        }
        places
    }

    fn thread(&self, place: PlaceId) -> ThreadId {
        self.program.places[place].thread
    }

    /// The turn after a letter, which has led to `control`.
    pub fn advance(&self, control: &Control, mut turn: Turn, id: LetterId) -> Turn {
        if matches!(self.order, Order::Sequential | Order::Reverse) {
            return turn;
        }
        let letter = &self.program.letters[id];
        if self.flow.ends_turn(self.program, id) {
            let (thread, own) = (letter.thread.index(), self.strides[letter.target]);
            let longest = control.places().map(|place| self.strides[place]).max();
            let weight = longest.and_then(|longest| longest.checked_div(own));
            let weight = weight.filter(|&weight| weight <= MAX_WEIGHT).unwrap_or(1);
            let taken = if turn.thread == thread { turn.taken } else { 0 } + 1;
            turn = if taken < weight {
                Turn { thread, taken }
            } else {
                Turn {
                    thread: thread + 1,
                    taken: 0,
                }
            };
        }
        // Turns that rank the threads alike are one, so that a round ends where it began.
        let mut looping = self.ranking(control, turn).into_iter();
        match looping.find(|&place| self.flow.in_loops.contains(place)) {
            Some(next) if self.thread(next).index() == turn.thread => turn,
            Some(next)
                if control
                    .places()
                    .all(|place| self.is_settled(control, place)) =>
            {
                Turn {
                    thread: self.thread(next).index(),
                    taken: 0,
                }
            }
            _ => turn,
        }
    }

    fn is_settled(&self, control: &Control, place: PlaceId) -> bool {
        self.flow.in_loops.contains(place) || self.program.enabled(control, place).next().is_none()
    }
}
