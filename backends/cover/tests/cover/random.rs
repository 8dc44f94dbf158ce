//! Small random nets, with names or of threads.

use fastrand::Rng;
use scoopc_ir::net::{Initial, Marking, Net, OMEGA, Place, Places, Transfer, Transition};
use std::ops::Range;

/// Some are keywords, clash once they are made to fit, or need escapes.
const NAMES: [&str; 9] = [
    "p",
    "a b",
    "a_b",
    "init",
    "tr",
    "9<&>\"",
    "{x}\\",
    "scoopc_target",
    "é\n#",
];

fn tokens(random: &mut Rng, places: &Range<u32>, count: Range<usize>) -> Marking {
    let count = random.usize(count);
    (0..count)
        .map(|_| (Place(random.u32(places.clone())), 1))
        .collect()
}

fn transfers(random: &mut Rng, places: &Range<u32>) -> Vec<Transfer> {
    let sources = tokens(random, places, 1..4);
    let transfers = sources.places().map(|source| {
        let mut destinations: Vec<_> = tokens(random, places, 0..4).places().collect();
        random.shuffle(&mut destinations);
        let destinations = destinations.into();
        Transfer {
            source,
            destinations,
        }
    });
    transfers.collect()
}

pub fn net(seed: u64) -> Net {
    let random = &mut Rng::with_seed(seed);
    let shared = if random.bool() { random.u32(1..7) } else { 0 };
    let (states, locals) = (0..shared, shared..shared + random.u32(2..6));
    let has_transfers = random.u8(..3) > 0;
    let is_thread_like = shared > 0 && random.bool();
    let side = |random: &mut Rng, state: u32, count: Range<usize>| {
        let mut marking = tokens(random, &locals, if is_thread_like { 1..2 } else { count });
        marking.add(Place(state), u32::from(shared > 0));
        marking
    };
    let state = |random: &mut Rng| random.choice(states.clone()).unwrap_or(0);
    let mut transitions = Vec::new();
    let mut last = 0;
    for _ in 0..random.usize(1..8 + shared as usize) {
        // Going on from the last state makes chains.
        let from = if random.bool() { last } else { state(random) };
        last = state(random);
        let least = usize::from(random.u8(..8) > 0);
        let mut transition =
            Transition::plain(side(random, from, least..3), side(random, last, 0..4));
        if has_transfers && random.u8(..3) == 0 {
            transition.transfers = transfers(random, &locals);
        }
        transitions.push(transition);
    }
    let mut initial = Initial::from(side(random, 0, 1..5));
    for place in tokens(random, &locals, 0..2).places() {
        initial
            .most
            .add(place, [1, OMEGA, OMEGA][random.usize(..3)]);
    }
    if is_thread_like && random.bool() {
        initial = Initial::from(Marking::from_iter([(Place(0), 1)]));
        initial.most.set(Place(shared), OMEGA);
    }
    let targets = (0..random.usize(1..3)).map(|_| {
        let mut target = tokens(random, &locals, 2..5);
        target.add(
            Place(state(random)),
            u32::from(shared > 0 && random.u8(..8) > 0),
        );
        target.into()
    });
    let targets = targets.collect();
    let mut names = NAMES.map(str::to_owned).to_vec();
    random.shuffle(&mut names);
    names.truncate(locals.len());
    let local = locals.len() as u32;
    Net {
        places: match shared {
            0 => Places::Named(names),
            _ => Places::Threads { shared, local },
        },
        transitions,
        initial,
        targets,
        notes: Default::default(),
    }
}
