//! RC11 as its paper defines it: every candidate execution of a litmus program, held to the axioms.

use scoopc::ir::Order;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Load(usize, Order),
    Store(usize, u8, Order),
    /// With the value that it expects, if any, and its orders for success and for failure.
    Swap(usize, Option<u8>, u8, [Order; 2]),
    Fence(Order),
}

#[derive(Debug)]
pub struct Litmus {
    pub threads: Vec<Vec<Instruction>>,
    /// The first thread starts with a plain write. The last ends with one, if its first read has had this value.
    pub guard: Option<u8>,
}

pub const LOCATIONS: usize = 3;

/// What each read has got, in the order of the threads, and then the last value of each location.
pub type Outcome = Vec<u8>;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Read(Option<u8>, bool),
    Write(u8),
    Fence,
}

/// A read that is told a value must get it, or must get another.
#[derive(Clone, Copy)]
struct Event {
    thread: Option<usize>,
    location: Option<usize>,
    sort: Sort,
    order: Order,
    /// A write that is one with the read before it.
    is_update: bool,
}

/// For each event, those that it is related to, as bits.
#[derive(Clone, PartialEq)]
struct Relation(Vec<u64>);

impl Relation {
    fn of(count: usize, holds: impl Fn(usize, usize) -> bool) -> Relation {
        Relation(
            (0..count)
                .map(|from| (0..count).map(|to| u64::from(holds(from, to)) << to).sum())
                .collect(),
        )
    }

    fn has(&self, from: usize, to: usize) -> bool {
        self.0[from] >> to & 1 != 0
    }

    fn or(&self, other: &Relation) -> Relation {
        Relation(
            self.0
                .iter()
                .zip(&other.0)
                .map(|(own, theirs)| own | theirs)
                .collect(),
        )
    }

    fn and(&self, other: &Relation) -> Relation {
        Relation(
            self.0
                .iter()
                .zip(&other.0)
                .map(|(own, theirs)| own & theirs)
                .collect(),
        )
    }

    fn then(&self, next: &Relation) -> Relation {
        let image = |row: &u64| {
            (0..self.0.len())
                .filter(|via| row >> via & 1 != 0)
                .fold(0, |all, via| all | next.0[via])
        };
        Relation(self.0.iter().map(image).collect())
    }

    fn optional(&self) -> Relation {
        Relation(
            self.0
                .iter()
                .enumerate()
                .map(|(event, row)| row | 1 << event)
                .collect(),
        )
    }

    fn closure(&self) -> Relation {
        let longer = self.or(&self.then(self));
        if longer == *self {
            longer
        } else {
            longer.closure()
        }
    }

    fn is_irreflexive(&self) -> bool {
        (0..self.0.len()).all(|event| !self.has(event, event))
    }
}

/// Happens-before, if the execution is consistent.
fn happens_before(events: &[Event], rf: &Relation, mo: &Relation) -> Option<Relation> {
    let count = events.len();
    let set = |holds: &dyn Fn(Event) -> bool| {
        Relation::of(count, |from, to| from == to && holds(events[from]))
    };
    let po = Relation::of(count, |from, to| {
        from < to
            && events[to].thread.is_some()
            && events[from]
                .thread
                .is_none_or(|own| Some(own) == events[to].thread)
    });
    let same = Relation::of(count, |from, to| {
        events[from].location.is_some() && events[from].location == events[to].location
    });
    let rmw = Relation::of(count, |from, to| from + 1 == to && events[to].is_update);
    let fr = Relation::of(count, |read, write| rf.has(write, read)).then(mo);
    let eco = rf.or(mo).or(&fr).closure();
    let (writes, fences) = (
        set(&|event| matches!(event.sort, Sort::Write(_))),
        set(&|event| event.sort == Sort::Fence),
    );

    let sequence = writes
        .then(&po.and(&same).optional())
        .then(&writes)
        .then(&rf.then(&rmw).closure().optional());
    let release = set(&|event| event.order.releases()).then(&fences.then(&po).optional());
    let acquire = po
        .then(&fences)
        .optional()
        .then(&set(&|event| event.order.acquires()));
    let hb = po
        .or(&release.then(&sequence).then(rf).then(&acquire))
        .closure();

    let elsewhere = Relation::of(count, |from, to| po.has(from, to) && !same.has(from, to));
    let scb = po
        .or(&elsewhere.then(&hb).then(&elsewhere))
        .or(&hb.and(&same))
        .or(mo)
        .or(&fr);
    let sc = set(&|event| event.order == Order::SeqCst);
    let sc_fences = sc.and(&fences);
    let base = sc
        .or(&sc_fences.then(&hb.optional()))
        .then(&scb)
        .then(&sc.or(&hb.optional().then(&sc_fences)));
    let psc = base.or(&sc_fences
        .then(&hb.or(&hb.then(&eco).then(&hb)))
        .then(&sc_fences));

    let is_atomic = rmw.and(&fr.then(mo)).0.iter().all(|&row| row == 0);
    let is_coherent = hb.then(&eco.optional()).is_irreflexive();
    (is_atomic
        && is_coherent
        && psc.closure().is_irreflexive()
        && po.or(rf).closure().is_irreflexive())
    .then_some(hb)
}

/// Each way to pick one item of each list.
fn combinations<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    let extend = |all: Vec<Vec<T>>, list: &Vec<T>| {
        all.iter()
            .flat_map(|some| {
                list.iter()
                    .map(|item| [&some[..], std::slice::from_ref(item)].concat())
            })
            .collect()
    };
    lists.iter().fold(vec![Vec::new()], extend)
}

/// The orders of the writes that keep those of each thread as they are.
fn interleavings(writes: &[usize], events: &[Event]) -> Vec<Vec<usize>> {
    if writes.is_empty() {
        return vec![Vec::new()];
    }
    let is_first = |&&write: &&usize| {
        writes.iter().all(|&other| {
            other >= write
                || events[other]
                    .thread
                    .is_some_and(|own| Some(own) != events[write].thread)
        })
    };
    let starting_with = |&first: &usize| {
        let rest = Vec::from_iter(writes.iter().copied().filter(|&other| other != first));
        interleavings(&rest, events)
            .into_iter()
            .map(move |order| [vec![first], order].concat())
    };
    writes
        .iter()
        .filter(is_first)
        .flat_map(starting_with)
        .collect()
}

impl Litmus {
    /// For each instruction, the events that it may be.
    fn candidate_events(&self) -> Vec<Vec<Vec<Event>>> {
        let event = |thread, location, sort, order| Event {
            thread,
            location,
            sort,
            order,
            is_update: false,
        };
        let mut all = vec![vec![Vec::from_iter((0..LOCATIONS).map(|location| {
            event(None, Some(location), Sort::Write(0), Order::Relaxed)
        }))]];
        for (thread, instructions) in self.threads.iter().enumerate() {
            let access = |location, sort, order| event(Some(thread), Some(location), sort, order);
            all.extend(instructions.iter().map(|instruction| match *instruction {
                Instruction::Load(at, order) => {
                    vec![vec![access(at, Sort::Read(None, true), order)]]
                }
                Instruction::Store(at, value, order) => {
                    vec![vec![access(at, Sort::Write(value), order)]]
                }
                Instruction::Fence(order) => {
                    vec![vec![event(Some(thread), None, Sort::Fence, order)]]
                }
                Instruction::Swap(at, expected, value, [success, failure]) => {
                    let write = Event {
                        is_update: true,
                        ..access(at, Sort::Write(value), success)
                    };
                    let failed =
                        expected.map(|_| vec![access(at, Sort::Read(expected, false), failure)]);
                    [vec![access(at, Sort::Read(expected, true), success), write]]
                        .into_iter()
                        .chain(failed)
                        .collect()
                }
            }));
        }
        all
    }

    /// Also whether any execution has a race.
    pub fn outcomes(&self) -> (BTreeSet<Outcome>, bool) {
        let (mut outcomes, mut has_race) = (BTreeSet::new(), false);
        for events in combinations(&self.candidate_events())
            .iter()
            .map(|parts| parts.concat())
        {
            let value = |write: usize| {
                if let Sort::Write(value) = events[write].sort {
                    Some(value)
                } else {
                    None
                }
            };
            let writes_to =
                |location| {
                    Vec::from_iter((0..events.len()).filter(|&event| {
                        events[event].location == location && value(event).is_some()
                    }))
                };
            let reads = Vec::from_iter(
                (0..events.len()).filter(|&event| matches!(events[event].sort, Sort::Read(..))),
            );
            let sources = |&read: &usize| {
                let fits = |&write: &usize| !matches!(events[read].sort, Sort::Read(told @ Some(_), is_equal) if (value(write) == told) != is_equal);
                Vec::from_iter(writes_to(events[read].location).into_iter().filter(fits))
            };
            let all_sources = combinations(&Vec::from_iter(reads.iter().map(sources)));
            for orders in combinations(&Vec::from_iter(
                (0..LOCATIONS).map(|location| interleavings(&writes_to(Some(location)), &events)),
            )) {
                let mo = Relation::of(events.len(), |from, to| {
                    orders.iter().any(|order| {
                        order
                            .iter()
                            .skip_while(|&&write| write != from)
                            .skip(1)
                            .any(|&write| write == to)
                    })
                });
                for sources in &all_sources {
                    let rf = Relation::of(events.len(), |write, read| {
                        reads
                            .iter()
                            .zip(sources)
                            .any(|pair| pair == (&read, &write))
                    });
                    let Some(hb) = happens_before(&events, &rf, &mo) else {
                        continue;
                    };
                    let last = orders.iter().filter_map(|order| order.last());
                    outcomes.insert(
                        sources
                            .iter()
                            .chain(last)
                            .filter_map(|&write| value(write))
                            .collect(),
                    );
                    has_race |= self.races(
                        &events,
                        &hb,
                        reads
                            .iter()
                            .zip(sources)
                            .map(|(&read, &write)| (read, value(write))),
                    );
                }
            }
        }
        (outcomes, has_race)
    }

    fn races(
        &self,
        events: &[Event],
        hb: &Relation,
        mut reads: impl Iterator<Item = (usize, Option<u8>)>,
    ) -> bool {
        let of =
            |thread| (0..events.len()).filter(move |&event| events[event].thread == Some(thread));
        let last = self.threads.len() - 1;
        let is_taken = reads
            .find(|&(read, _)| events[read].thread == Some(last))
            .is_some_and(|(_, value)| value == self.guard);
        is_taken && !of(0).any(|first| of(last).any(|second| hb.has(first, second)))
    }
}
