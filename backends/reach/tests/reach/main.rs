//! Each method and each reduction against a plain search, on seeded random nets.

mod naive;
mod proofs;
mod random;

use scoopc_ir::net::{Goal, Net, Tokens};
use scoopc_reach::{Argument, Lemma, Options, Outcome, Problem, Proof, Rule};
use std::collections::HashSet;
use std::mem::discriminant;
use std::ops::Range;

const PLAIN: Options = Options {
    reduces: false,
    is_stubborn: false,
    walks: false,
    keeps_markings: true,
};

/// `SCOOPC_SEEDS=0..5000` runs others.
fn seeds(default: Range<u64>) -> Range<u64> {
    let given = std::env::var("SCOOPC_SEEDS").ok().and_then(|text| {
        let (start, end) = text.split_once("..")?;
        Some(start.parse().ok()?..end.parse().ok()?)
    });
    given.unwrap_or(default)
}

/// The cases that a plain search decides, each with whether its goal can be reached.
fn cases(seeds: Range<u64>) -> impl Iterator<Item = (u64, Net, Goal, bool)> {
    seeds.filter_map(|seed| {
        let (net, goal) = random::case(seed);
        let is_reachable = naive::is_reachable(&net, &goal)?;
        Some((seed, net, goal, is_reachable))
    })
}

/// Replays a run or checks a proof, and gives the proof.
fn confirm(seed: u64, net: &Net, goal: &Goal, truth: bool, outcome: Outcome) -> Option<Proof> {
    match outcome {
        Outcome::Reached(run) => {
            let mut tokens = Tokens::from(&net.initial.least);
            for step in run {
                assert_eq!(
                    tokens.fire(&net.transitions[step], &[]),
                    Ok(()),
                    "seed {seed}"
                );
            }
            assert!(naive::is_goal(net, goal, &tokens), "seed {seed}");
            None
        }
        Outcome::Unreachable(Some(proof)) => {
            assert!(!truth, "seed {seed}");
            assert_eq!(proof.check(net, goal, &()), Ok(()), "seed {seed}");
            Some(proof)
        }
        other => panic!("seed {seed}: {other:?}"),
    }
}

#[test]
fn searches_agree_with_the_plain_one_under_every_reduction() {
    let (mut rules, mut pruned) = (HashSet::new(), 0);
    for (seed, net, goal, truth) in cases(seeds(0..3000)) {
        let count = |reduces, is_stubborn, rules: &mut HashSet<_>| {
            let options = Options {
                reduces,
                is_stubborn,
                ..PLAIN
            };
            let (outcome, statistics) =
                Problem::new(&net, &goal, options, &()).unwrap().search(&());
            let proof = confirm(seed, &net, &goal, truth, outcome);
            rules.extend(
                proof
                    .iter()
                    .flat_map(|it| &it.reductions)
                    .map(discriminant::<Rule>),
            );
            statistics.markings
        };
        let all = count(false, false, &mut rules);
        pruned += usize::from(count(false, true, &mut rules) < all);
        count(true, false, &mut rules);
        count(true, true, &mut rules);
    }
    assert_eq!(rules.len(), 7, "every rule is met");
    assert!(pruned > 200, "{pruned}");
}

#[test]
fn the_state_equation_agrees_with_the_plain_search() {
    let (mut all, mut decided, mut kinds) = (0, 0, HashSet::new());
    for (seed, net, goal, truth) in cases(seeds(0..700)) {
        let options = Options {
            reduces: seed % 4 == 0,
            ..PLAIN
        };
        let (outcome, _) = Problem::new(&net, &goal, options, &()).unwrap().solve(&());
        all += 1;
        if outcome != Outcome::Inconclusive {
            decided += 1;
            if let Some(proof) = confirm(seed, &net, &goal, truth, outcome)
                && let Argument::Lemmas(lemmas) = proof.argument
            {
                kinds.extend(lemmas.iter().map(discriminant::<Lemma>));
            }
        }
    }
    assert!(decided * 10 > all * 9, "{decided} of {all}");
    assert_eq!(kinds.len(), 5, "every kind of lemma is met");
}

#[test]
fn walks_reach_what_is_too_deep_for_the_search() {
    let text: String = (0..30)
        .map(|n| format!("pl p{n} (300)\ntr t{n} p{n} -> q{n}\n"))
        .collect();
    let net = scoopc_models::tina::read(&text).unwrap();
    let options = Options {
        walks: true,
        ..PLAIN
    };
    let problem = Problem::new(&net, &Goal::Deadlock, options, &()).unwrap();
    let (outcome, statistics) = problem.search(&());
    confirm(0, &net, &Goal::Deadlock, true, outcome);
    assert!(
        statistics.walks > 0 && statistics.markings < 9000,
        "{statistics:?}"
    );
}
