//! The claims of the paper, and systems with infinitely many terms.

use crate::{check, nearest_terms, services};
use scoopc::ir::prs::{Item, Prs, RuleIndex, Term};
use scoopc::{Input, Kind, Limits, Query, Request, Sources, Verdict};

fn example(name: &str) -> Prs {
    let path = format!("{}/examples/services/{name}", env!("CARGO_MANIFEST_DIR"));
    let problem = scoopc::load(
        &[path.into()],
        &Request::default(),
        &Limits::default(),
        &mut Sources::new(),
    );
    match problem.unwrap().input {
        Input::Prs(input) => input.prs,
        _ => panic!("{name} is no process rewrite system"),
    }
}

#[test]
fn the_papers_deadlock_is_reachable_and_stuck_and_its_image_can_finish() {
    let system = example("paper");
    let report = check(&system, &[]);
    assert_eq!(report.verdict, Verdict::Violated);
    let terms = report.details.sections["prs"]["terms"].as_array().unwrap();
    let last = terms.last().unwrap().as_str().unwrap();
    assert!(["(q_a7 ∥ r_b).q_1", "(q_a6 ∥ r_c).q_1"].contains(&last));

    let (terms, _) = nearest_terms(&system, &system.initial, 5_000);
    let is_meant = |term: &&Term| system.show(term) == "(((q_a6 ∥ r_c).r_d.q_a5) ∥ r_b).q_1";
    let deadlock = terms.iter().find(is_meant).unwrap();
    assert_eq!(RuleIndex::new(&system).successors(deadlock), []);

    let net = scoopc_derive::forget_stacks(&system);
    let image = deadlock.active().into_iter().map(Item::Atom).collect();
    let (markings, _) = nearest_terms(&net, &image, 5_000);
    let shown: Vec<String> = markings.iter().map(|marking| net.show(marking)).collect();
    assert!(shown.contains(&"q_1".to_owned()) && shown.contains(&"q_a7".to_owned()));
}

fn compared(system: &Prs) -> (Verdict, Option<bool>, Option<bool>) {
    let (report, query) = (check(system, &[]), Query::new(&[Kind::Deadlock]));
    let is_free = report.verdict == Verdict::Safe;
    let details = scoopc::prs::compare_with_net(system, is_free, &query, &Limits::default());
    let net = &details.sections["prs"]["net"];
    (
        report.verdict,
        net["has_deadlock"].as_bool(),
        net["is_real"].as_bool(),
    )
}

#[test]
fn the_net_can_miss_a_deadlock_share_one_or_invent_one() {
    let missed = compared(&example("hidden_deadlock.svc"));
    assert_eq!(missed, (Verdict::Violated, Some(false), None));
    let shared = compared(&example("paper"));
    assert_eq!(shared, (Verdict::Violated, Some(true), Some(true)));
    // In the net, the second call of f can return to the first call's site.
    let invented =
        "service S { async proc b() {} proc f() {} proc main() { b(); f(); sync b; f(); } }";
    let invented = compared(&services(invented));
    assert_eq!(invented, (Verdict::Safe, Some(true), Some(false)));
}

#[test]
fn infinitely_many_terms_are_proved_safe() {
    let recursion = "proc main() { b(); if (*) { main(); } sync b; }";
    let forking = "proc main() { b(); while (*) { b(); b(); sync b; } sync b; }";
    let written =
        [recursion, forking].map(|main| format!("service S {{ async proc b() {{}} {main} }}"));
    let others = [example("crawler.svc"), example("brackets.prs")];
    for system in written.iter().map(|text| services(text)).chain(others) {
        assert!(!nearest_terms(&system, &system.initial, 3_000).1);
        assert_eq!(check(&system, &[]).verdict, Verdict::Safe);
    }
}

#[test]
fn counts_are_exact() {
    let system = |forks: usize, syncs: usize| {
        let (forks, syncs) = ("b(); ".repeat(forks), "sync b; ".repeat(syncs));
        services(&format!(
            "service S {{ async proc b() {{}} proc main() {{ {forks} {syncs} end: skip; }} }}"
        ))
    };
    let verdicts = |system: Prs| [&[][..], &["end"]].map(|ends| check(&system, ends).verdict);
    assert_eq!(verdicts(system(70, 70)), [Verdict::Safe, Verdict::Violated]);
    assert_eq!(verdicts(system(70, 71)), [Verdict::Violated, Verdict::Safe]);
}

#[test]
fn a_frame_with_many_kinds_of_children_is_no_harder() {
    let each =
        |text: &str| -> String { (0..60).map(|n| text.replace('#', &n.to_string())).collect() };
    let children = each("async proc b#() {}");
    let forks = each("if (*) { b#(); }");
    for (last, verdict) in [("", Verdict::Safe), ("sync b30;", Verdict::Violated)] {
        let text = format!("service S {{ {children} proc main() {{ {forks} {last} }} }}");
        assert_eq!(check(&services(&text), &[]).verdict, verdict);
    }
}

#[test]
fn a_deadlock_thousands_of_frames_deep_is_replayed() {
    let link = |n| format!("proc p{n}() {{ b(); p{}(); sync b; }}\n", n + 1);
    let chain: String = (0..3_000).map(link).collect();
    let ends = "async proc b() {} proc main() { p0(); } proc p3000() { sync b; }";
    let report = check(&services(&format!("service S {{ {ends} {chain} }}")), &[]);
    assert_eq!((report.trace.len(), report.waits.len()), (9_001, 1));
    assert!(report.to_string().lines().count() < 150);
}
