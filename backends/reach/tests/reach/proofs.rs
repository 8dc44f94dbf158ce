//! No proof is accepted for a goal that can be reached, whatever its parts.

use crate::{cases, naive, seeds};
use fastrand::Rng;
use scoopc_ir::net::{Goal, Net, Place};
use scoopc_reach::{Argument, Lemma, Options, Outcome, Problem, Proof, Rule};

fn proof_of(net: &Net, goal: &Goal, reduces: bool) -> Option<Proof> {
    let options = Options {
        reduces,
        keeps_markings: true,
        ..Options::default()
    };
    naive::is_reachable(net, goal)?;
    match Problem::new(net, goal, options, &()).ok()?.search(&()).0 {
        Outcome::Unreachable(proof) => proof,
        _ => None,
    }
}

#[test]
fn a_proof_does_not_pass_for_a_similar_net_that_reaches_its_goal() {
    let mut tried = 0;
    for (seed, net, goal, _) in cases(seeds(0..1500)).filter(|case| case.3) {
        for dropped in 0..net.transitions.len() {
            let mut similar = net.clone();
            similar.transitions[dropped].post = net.transitions[dropped].pre.clone();
            if let Some(proof) = proof_of(&similar, &goal, seed % 2 == 0) {
                assert!(proof.check(&net, &goal, &()).is_err(), "seed {seed}");
                tried += 1;
            }
        }
    }
    assert!(tried > 300, "{tried}");
}

#[test]
fn random_rules_and_lemmas_prove_nothing_false() {
    let mut tried = 0;
    for (seed, net, goal, _) in cases(seeds(0..150)).filter(|case| case.3) {
        let random = &mut Rng::with_seed(seed);
        let mut proof = Proof {
            reductions: Vec::new(),
            argument: Argument::Markings(Vec::new()),
        };
        let lacks_start = proof.check(&net, &goal, &());
        for _ in 0..random.usize(..40) {
            let [a, b] = [(); 2].map(|()| random.usize(..net.places.len() + 2));
            let (place, other) = (Place::new(a), Place::new(b));
            let rules = [
                Rule::Slice,
                Rule::Dominated(a, b),
                Rule::Idle(place),
                Rule::Parallel(place, other),
                Rule::PostAgglomeration(place),
                Rule::PreAgglomeration(place),
            ];
            proof.reductions.extend(random.choice(rules));
            if proof.check(&net, &goal, &()) != lacks_start {
                proof.reductions.pop();
            }
        }
        let mut lemmas = vec![Lemma::StateEquation, Lemma::LastStep];
        if proof.reductions.is_empty() || seed % 2 == 0 {
            proof.reductions.clear();
            for _ in 0..20 {
                let mut set = Vec::from_iter(net.places.iter().filter(|_| random.bool()));
                lemmas.push(Lemma::Trap(set.clone()));
                set.retain(|&place| net.initial.least.get(place) == 0);
                lemmas.push(Lemma::Siphon(set));
            }
        }
        proof.argument = Argument::Lemmas(lemmas);
        let fault = format!("{:?}", proof.check(&net, &goal, &()));
        assert!(fault.contains("do not rule out"), "seed {seed}: {fault}");
        tried += 1;
    }
    assert!(tried > 30, "{tried}");
}
