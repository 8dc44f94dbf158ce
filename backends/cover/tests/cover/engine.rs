use crate::{is_coverable, naive, random, seeds};
use scoopc_cover::evidence::Hazard;
use scoopc_cover::explicit::{Answer, NetSystem};
use scoopc_cover::{Method, Options, Outcome, decide};
use scoopc_ir::net::Net;
use scoopc_models::mist;
use scoopc_search::{Limit, Monitor, Reduce};
use std::sync::atomic::{AtomicU32, Ordering};

/// Gives up after so many polls.
struct Patience(AtomicU32);

impl Monitor for Patience {
    fn poll(&self) -> Result<(), Limit> {
        let left = self
            .0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |n| n.checked_sub(1));
        left.map(drop).map_err(|_| Limit::Time)
    }
}

fn alone(method: Method) -> Options {
    Options {
        methods: vec![method],
        ..Options::default()
    }
}

#[test]
fn every_method_agrees_with_a_naive_backward_search() {
    let (mut coverable, mut forward_answers) = (0, 0);
    for seed in seeds(4000) {
        let net = random::net(seed);
        let expected = naive::is_coverable(&net);
        assert_eq!(is_coverable(&net), expected, "seed {seed}");
        for method in [Method::Forward, Method::Pruning, Method::Widening] {
            let options = Options {
                slices: seed % 4 > 0,
                ..alone(method)
            };
            let polls = if method == Method::Forward {
                10
            } else {
                10_000
            };
            let found = match decide(&net, &options, &Patience(polls.into())).0 {
                Outcome::Safe(invariant) => invariant.check(&net, &()).map(|()| false),
                Outcome::Covered(run) => run.check(&net, Hazard::Target).map(|()| true),
                Outcome::Unknown(Limit::Time) if method == Method::Forward => continue,
                Outcome::Unknown(limit) => panic!("seed {seed}, {method:?}: {limit:?}"),
            };
            assert_eq!(found, Ok(expected), "seed {seed}, {method:?}");
            forward_answers += usize::from(method == Method::Forward);
        }
        coverable += usize::from(expected);
    }
    let total = seeds(4000).count();
    assert!(
        (total / 4..total * 3 / 4).contains(&coverable),
        "{coverable}"
    );
    assert!(forward_answers > total * 9 / 10, "{forward_answers}");
}

#[test]
fn a_search_of_states_agrees_where_it_ends() {
    let options = scoopc_search::Options {
        finds_deadlocks: false,
        reduce: Reduce::Never,
        runs_at_random: false,
        max_depth: Some(6),
        jobs: 1,
    };
    let mut answers = [0, 0];
    for seed in seeds(600) {
        let net = random::net(seed);
        let found = match NetSystem::new(&net).map(|s| s.search(Hazard::Target, options, &()).0) {
            Some(Answer::Safe(_)) => false,
            Some(Answer::Exhausted) => panic!("seed {seed}: one process must give its markings"),
            Some(Answer::Reached(_)) => true,
            None | Some(Answer::Unknown(Limit::Depth)) => continue,
            Some(Answer::Unknown(limit)) => panic!("seed {seed}: {limit:?}"),
        };
        assert_eq!(found, naive::is_coverable(&net), "seed {seed}");
        answers[usize::from(found)] += 1;
    }
    assert!(answers.iter().all(|&count| count > 20), "{answers:?}");
}

fn spec(text: &str) -> Net {
    mist::read(text).unwrap()
}

#[test]
fn the_state_inequation_refutes_with_large_weights_and_no_search() {
    let net = spec(
        "vars a b rules a >= 1000 -> a' = a - 1000, b' = b + 129; b >= 129 -> b' = b - 129, a' = a + 1000;
         init a = 2000000000, b = 0 target b >= 258000001",
    );
    let Outcome::Safe(invariant) = decide(&net, &alone(Method::Pruning), &()).0 else {
        panic!("not proved");
    };
    assert_eq!(
        (invariant.bounds.len(), invariant.uncoverable.len()),
        (1, 0)
    );
}

#[test]
fn a_trap_refutes_what_the_inequation_cannot() {
    // Each side enters only while the other's flag is down, and reads that flag without taking it.
    let net = spec(
        "vars down1 down2 in1 in2 rules
         down1 >= 1, down2 >= 1 -> down1' = down1 - 1, in1' = in1 + 1;
         down1 >= 1, down2 >= 1 -> down2' = down2 - 1, in2' = in2 + 1;
         in1 >= 1 -> in1' = in1 - 1, down1' = down1 + 1;
         in2 >= 1 -> in2' = in2 - 1, down2' = down2 + 1;
         init down1 = 1, down2 = 1, in1 = 0, in2 = 0 target in1 >= 1, in2 >= 1",
    );
    let Outcome::Safe(invariant) = decide(&net, &alone(Method::Pruning), &()).0 else {
        panic!("not proved");
    };
    assert_eq!((invariant.traps.len(), invariant.uncoverable.len()), (1, 0));
}

#[test]
fn a_run_that_is_too_long_to_write_gives_no_answer() {
    let net = spec("vars a rules true -> a' = a + 1; init a = 0 target a >= 2000000000");
    let outcome = decide(&net, &Options::default(), &()).0;
    assert!(matches!(outcome, Outcome::Unknown(Limit::Unsupported(why)) if why.contains("steps")));
}
