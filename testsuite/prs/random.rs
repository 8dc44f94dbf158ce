//! The engine against a bounded search of terms.

use crate::generator::random_system;
use crate::support::seeds;
use crate::{check, nearest_terms, services};
use fastrand::Rng;
use scoopc::Verdict;
use scoopc::ir::prs::{Cactus, Item, Prs, RuleIndex, Term};
use std::collections::BTreeSet;

const TERMS: usize = 400;

/// The verdict on deadlock, after it and those on some points were compared with the terms. A
/// `violated` has been replayed, so only a complete search could contradict it.
fn compare(system: &Prs, random: &mut Rng, shown: &str) -> Verdict {
    let (terms, are_all) = nearest_terms(system, &system.initial, TERMS);
    let agree = |verdict: Verdict, is_seen: bool| match verdict {
        Verdict::Safe => assert!(!is_seen, "wrongly safe:\n{shown}"),
        Verdict::Violated => assert!(is_seen || !are_all, "wrongly violated:\n{shown}"),
        _ => assert!(!is_seen && !are_all, "undecided, yet easy:\n{shown}"),
    };
    let active: BTreeSet<_> = terms.iter().flat_map(Term::active).collect();
    let unseen = system.points.keys().filter(|point| !active.contains(point));
    let unseen = random.choose_multiple(unseen, 2);
    for point in unseen.into_iter().chain(random.choice(&active).copied()) {
        let report = check(system, &[&system.points[point].name]);
        agree(report.verdict, active.contains(&point));
    }
    let rules = RuleIndex::new(system);
    let is_deadlock = |term: &Term| rules.successors(term).is_empty() && !system.is_final(term);
    let verdict = check(system, &[]).verdict;
    agree(verdict, terms.iter().any(is_deadlock));
    verdict
}

#[test]
fn random_services_are_decided_as_their_terms_say() {
    let decide = |seed| {
        let text = random_system(seed);
        compare(&services(&text), &mut Rng::with_seed(seed), &text)
    };
    let verdicts: Vec<Verdict> = seeds(300).map(decide).collect();
    let count = |wanted| {
        verdicts
            .iter()
            .filter(|&&verdict| verdict == wanted)
            .count()
    };
    let safe = count(Verdict::Safe);
    let violated = count(Verdict::Violated);
    let all = verdicts.len();
    println!("{safe} safe and {violated} violated of {all}");
    assert!(safe.min(violated) * 100 >= all * 30);
    assert!((safe + violated) * 100 >= all * 99);
}

fn random_term(random: &mut Rng, depth: u32) -> String {
    let operator = match random.u32(..9) {
        0 => return "()".to_owned(),
        1..=2 if depth > 0 => ".",
        3..=4 if depth > 0 => " || ",
        _ => return random.char('a'..='f').to_string(),
    };
    let operands = [(); 2].map(|()| random_term(random, depth - 1));
    format!("({})", operands.join(operator))
}

/// Rules with any right side. `lefts` are patterns, in which `?` is any atom.
fn random_rules(random: &mut Rng, lefts: &[&str]) -> (Prs, String) {
    let mut text = format!("init: a || {}\nfinal: b\n", random_term(random, 2));
    for _ in 0..random.u32(3..9) {
        let pattern = lefts[random.usize(..lefts.len())].chars();
        let left: String = pattern
            .map(|c| if c == '?' { random.char('a'..='f') } else { c })
            .collect();
        text += &format!("{left} -> {}\n", random_term(random, 2));
    }
    (scoopc_models::prs::read("test.prs", &text).unwrap(), text)
}

#[test]
fn random_rules_of_the_summarisable_class_are_decided_as_their_terms_say() {
    for seed in seeds(150) {
        let mut random = Rng::with_seed(seed);
        let (system, text) = random_rules(&mut random, &["?", "?", "? || ?", "?.?"]);
        compare(&system, &mut random, &text);
    }
}

#[test]
fn a_cactus_rewrites_as_its_term_does() {
    for seed in seeds(300) {
        let mut random = Rng::with_seed(seed);
        let lefts = [
            "?",
            "?",
            "?",
            "?.?",
            "? || ?",
            "(? || ?).?",
            "?.?.?",
            "?.? || ?",
        ];
        let (system, text) = random_rules(&mut random, &lefts);
        let rules = RuleIndex::new(&system);
        let mut cactus = Cactus::new(&system.initial);
        for _ in 0..20 {
            let after = |step| {
                let mut next = cactus.clone();
                next.apply(&system, step).unwrap();
                (step.rule, next)
            };
            let nexts: Vec<_> = cactus.rewrites(&rules).map(after).collect();
            let whole = |cactus: &Cactus| cactus.term(usize::MAX).unwrap();
            let terms: BTreeSet<_> = nexts.iter().map(|(r, next)| (*r, whole(next))).collect();
            let expected = BTreeSet::from_iter(rules.successors(&whole(&cactus)));
            assert_eq!(
                (terms, cactus.size()),
                (expected, whole(&cactus).size()),
                "{text}"
            );
            cactus = random.choice(nexts).map_or(cactus, |(_, next)| next);
        }
    }
}

/// The paper's Theorem 1.
#[test]
fn each_step_of_a_system_is_the_same_step_of_its_net() {
    let image = |term: &Term| -> Term { term.active().into_iter().map(Item::Atom).collect() };
    for seed in seeds(300) {
        let system = services(&random_system(seed));
        let net = scoopc_derive::forget_stacks(&system);
        let (rules, net_rules) = (RuleIndex::new(&system), RuleIndex::new(&net));
        for term in nearest_terms(&system, &system.initial, 100).0 {
            let firings = net_rules.successors(&image(&term));
            for (rule, next) in rules.successors(&term) {
                assert!(firings.contains(&(rule, image(&next))), "seed {seed}");
            }
        }
    }
}

#[test]
fn the_text_form_reads_back() {
    let write = |system: &Prs| {
        let mut text = Vec::new();
        scoopc_emit::prs(system, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    };
    for seed in seeds(100) {
        let system = services(&random_system(seed).replace("p1", "pé"));
        let copy = scoopc_models::prs::read("copy.prs", &write(&system)).unwrap();
        assert_eq!(copy.rules.len(), system.rules.len());
        assert_eq!(check(&copy, &[]).verdict, check(&system, &[]).verdict);
    }
}
