//! Random nets: processes that mostly go round, joined by random arcs.

use fastrand::Rng;
use scoopc_ir::net::{Condition, Goal, Marking, Net, Place, Places, Transition};

fn condition(random: &mut Rng, net: &Net, depth: u32) -> Condition {
    let parts = |random: &mut Rng| [(); 2].map(|()| condition(random, net, depth - 1));
    match random.u32(..if depth == 0 { 4 } else { 9 }) {
        0 => Condition::enabled(&net.transitions[random.usize(..net.transitions.len())]),
        1..=3 => {
            let count = random.usize(1..=2);
            let mut term = |_| {
                (
                    Place::new(random.usize(..net.places.len())),
                    [1, 1, 2, -1][random.usize(..4)],
                )
            };
            Condition::at_least(
                Vec::from_iter((0..count).map(&mut term)),
                random.i128(0..=2),
            )
        }
        4..=6 => Condition::all(parts(random)),
        7 => Condition::any(parts(random)),
        _ => condition(random, net, depth - 1).negated(),
    }
}

pub fn case(seed: u64) -> (Net, Goal) {
    let random = &mut Rng::with_seed(seed);
    let (mut places, mut transitions, mut initial) = (0, Vec::new(), Marking::default());
    let token = |place: usize| Marking::from_iter([(Place::new(place), 1)]);
    for _ in 0..random.usize(1..=3) {
        let own = places..places + random.usize(1..=5);
        initial.add(Place::new(own.start), [1, 1, 1, 2][random.usize(..4)]);
        for from in own.clone() {
            let next = if from + 1 == own.end {
                own.start
            } else {
                from + 1
            };
            transitions.push(Transition::plain(token(from), token(next)));
            if random.u32(..4) == 0 {
                transitions.push(Transition::plain(
                    token(from),
                    token(random.usize(own.clone())),
                ));
            }
        }
        places = own.end;
    }
    for _ in 0..random.usize(..=2) {
        initial.add(Place::new(places), random.u32(..=2));
        places += 1;
    }
    for _ in 0..random.usize(..=5) {
        let [first, second] = [(); 2].map(|()| random.usize(..transitions.len()));
        let [place, other] = [(); 2].map(|()| Place::new(random.usize(..places)));
        let weight = [1, 1, 1, 2][random.usize(..4)];
        match random.u32(..9) {
            0 => transitions[first].pre.add(place, weight),
            1 => transitions[first].at_most.push((place, weight - 1)),
            2 => transitions.push(transitions[first].clone()),
            3 if first != second => {
                let Transition { pre, post, .. } = transitions[second].clone();
                transitions[first].pre.add_all(&pre);
                transitions[first].post.add_all(&post);
                transitions.remove(second);
            }
            4 | 5 => {
                transitions[first].pre.add(place, weight);
                transitions[first].post.add(other, weight);
            }
            kind => {
                transitions[first].pre.add(place, weight);
                transitions[if kind == 6 { first } else { second }]
                    .post
                    .add(place, weight);
            }
        }
    }
    let net = Net {
        places: Places::Named((0..places).map(|place| format!("p{place}")).collect()),
        transitions,
        initial: initial.into(),
        ..Net::default()
    };
    let goal = match random.bool() {
        true => Goal::Deadlock,
        false => Goal::Condition(condition(random, &net, 2)),
    };
    (net, goal)
}
