//! The checker accepts no evidence for a false claim.

use crate::{naive, random, seeds};
use fastrand::Rng;
use scoopc_cover::evidence::{Hazard, Invariant, States};
use scoopc_cover::{Method, Options, Outcome, decide};
use scoopc_ir::net::{Marking, Net, Place};

/// A net that differs in one token or in one transfer.
fn mutant(net: &Net, random: &mut Rng) -> Net {
    let mut net = net.clone();
    let place = Place::new(random.usize(net.places.shared_count()..net.places.len()));
    let transition = random.usize(..net.transitions.len());
    let transition = &mut net.transitions[transition];
    match random.u8(..6) {
        0 => transition.post.add(place, 1),
        1 => transition.pre.take(place, 1),
        2 => net.initial.most.add(place, 1),
        3 => net.targets[0].at_least.take(place, 1),
        4 => transition.transfers.clear(),
        _ => transition
            .transfers
            .iter_mut()
            .filter(|transfer| !transfer.destinations.contains(&place))
            .for_each(|transfer| transfer.destinations.push(place)),
    }
    net
}

fn tamper(invariant: &mut Invariant, net: &Net, random: &mut Rng) {
    let place = Place::new(random.usize(..net.places.len()));
    match random.u8(..7) {
        0 => invariant.markable.retain(|&other| other != place),
        1 => invariant.markable = net.places.iter().collect(),
        2 => invariant
            .uncoverable
            .extend(net.targets.iter().map(|t| t.at_least.clone())),
        3 => invariant.uncoverable.push(Marking::from_iter([(place, 1)])),
        4 => invariant.traps.push(vec![place]),
        5 => invariant
            .bounds
            .iter_mut()
            .for_each(|bound| bound.weights.add(place, 1)),
        _ => invariant
            .cover
            .iter_mut()
            .for_each(|c| c.tracked.retain(|&other| other != place)),
    }
}

#[test]
fn no_invariant_stands_for_a_net_that_covers_its_target() {
    let mut rejected = 0;
    for seed in seeds(2500) {
        let (net, random) = (random::net(seed), &mut Rng::with_seed(seed));
        let mut options = Options::default();
        options.methods.rotate_left(seed as usize % 3);
        let Outcome::Safe(invariant) = decide(&net, &options, &()).0 else {
            continue;
        };
        let mutants: Vec<_> = (0..8).map(|_| mutant(&net, random)).collect();
        for mutant in mutants.iter().filter(|mutant| naive::is_coverable(mutant)) {
            let mut invariant = invariant.clone();
            for _ in 0..6 {
                assert!(invariant.check(mutant, &()).is_err(), "seed {seed}");
                tamper(&mut invariant, mutant, random);
                rejected += 1;
            }
        }
    }
    assert!(rejected > 1000, "{rejected}");
}

#[test]
fn no_run_stands_for_a_net_that_is_safe() {
    let (mut rejected, methods) = (0, vec![Method::Pruning]);
    let options = Options {
        methods,
        slices: true,
    };
    for seed in seeds(2500) {
        let (net, random) = (random::net(seed), &mut Rng::with_seed(seed));
        let mutant = mutant(&net, random);
        if let Outcome::Covered(run) = decide(&mutant, &options, &()).0
            && !naive::is_coverable(&net)
        {
            assert!(run.check(&net, Hazard::Target).is_err(), "seed {seed}");
            rejected += 1;
        }
    }
    assert!(rejected > 30, "{rejected}");
}

#[test]
fn a_set_of_states_must_be_whole() {
    let text = "vars a b rules a >= 1 -> a' = a - 1, b' = b + 1; init a = 2, b = 0 target b >= 3";
    let net = scoopc_models::mist::read(text).unwrap();
    let all = [0, 1, 2].map(|b| Marking::from_iter([(Place(0), 2 - b), (Place(1), b)]));
    assert_eq!(
        States(all.to_vec()).check(&net, Hazard::Target, &()),
        Ok(())
    );
    assert!(
        States(all.to_vec())
            .check(&net, Hazard::Deadlock, &())
            .is_err()
    );
    for missing in 0..all.len() {
        let mut some = all.to_vec();
        some.remove(missing);
        assert!(States(some).check(&net, Hazard::Target, &()).is_err());
    }
}
