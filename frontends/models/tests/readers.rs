//! What each format's constructs mean, and where their errors point.

use scoopc_ir::net::{Condition, Goal, Net, Place, Question, Transition};
use scoopc_models::{Result, conditions, contest, mdrp, mist, pnml, tina};

/// Such as `a=1 -> b=2; c ~> d|e; f <= 0`.
fn show(net: &Net, transition: &Transition) -> String {
    let (places, Transition { pre, post, .. }) = (&net.places, transition);
    let mut text = format!("{} -> {}", places.show(pre), places.show(post));
    for transfer in &transition.transfers {
        let names: Vec<_> = transfer
            .destinations
            .iter()
            .map(|&p| places.name(p))
            .collect();
        text += &format!("; {} ~> {}", places.name(transfer.source), names.join("|"));
    }
    for &(place, most) in &transition.at_most {
        text += &format!("; {} <= {most}", places.name(place));
    }
    text
}

fn transitions(net: Result<Net>) -> Vec<String> {
    let net = net.unwrap();
    assert_eq!(net.verify(), Ok(()));
    net.transitions.iter().map(|t| show(&net, t)).collect()
}

fn spec(rules: &str) -> String {
    format!("vars x y z rules {rules} init x = 1, y in [1,3] target x >= 1, y >= 1 z >= 2")
}

fn page(objects: &str) -> String {
    format!(r#"<pnml xmlns="urn:x"><net id="n"><page id="g">{objects}</page></net></pnml>"#)
}

#[test]
fn mdrp_has_moves_spawns_and_two_kinds_of_transfer() {
    assert_eq!(
        transitions(mdrp::read(
            "2 3\n0 0 -> 1 1 2 ~> 0 2 ~> 2 1~>2\n0 1 +> 0 1\n1 1 ~> 0 2 # all"
        )),
        [
            "s0=1, l0=1 -> s1=1, l1=1; l1 ~> l2; l2 ~> l2|l0",
            "s0=1, l1=1 -> s0=1, l1=2",
            "s1=1 -> s0=1; l1 ~> l2",
        ]
    );
}

#[test]
fn mdrp_states_have_single_and_unbounded_threads() {
    let places = mdrp::read("2 3").unwrap().places;
    for (text, most) in [
        ("1|0,0/2", "s1=1, l0=2, l2=any"),
        ("0|/0,1", "s0=1, l0=any, l1=any"),
        ("1B1U1", "s1=1, l1=any"),
        ("1|", "s1=1"),
    ] {
        assert_eq!(
            places.show(&mdrp::initial(text, &places).unwrap().most),
            most
        );
    }
}

#[test]
fn mist_updates_become_weights_and_transfers() {
    for (rule, expected) in [
        (
            "x >= 3 -> x' = x - 1, y' = y + 200;",
            &["x=3 -> x=2, y=200"][..],
        ),
        ("true -> x' = x - 2;", &["x=2 -> no tokens"]),
        ("x >= 1 -> x' = 0;", &["x=1 -> no tokens; x ~> "]),
        (
            "y >= 1 -> x' = x + y + 1, y' = 5;",
            &["y=1 -> x=2, y=5; y ~> x"],
        ),
        ("y >= 1 -> x' = x + y, x' = 0;", &["y=1 -> x=1; y ~> x"]),
        ("x = 0, y in [1,2] -> ;", &["y=1 -> y=1; x <= 0; y <= 2"]),
        (
            "true -> x' = x + y - 1, y' = 0;",
            &["x=1 -> no tokens; y ~> x", "y=1 -> no tokens; y ~> x"],
        ),
    ] {
        assert_eq!(transitions(mist::read(&spec(rule))), expected);
    }
    let net = mist::read(&spec("")).unwrap();
    assert_eq!(net.places.show(&net.initial.most), "x=1, y=3, z=any");
    assert_eq!(net.targets.len(), 2);
}

#[test]
fn tina_arcs_come_from_places_and_from_transitions() {
    let text =
        "net n\ntr t : label [0,w[ a*2K {b \\} c}?3 d?-2 -> a\npl e (1M) t*2 -> u\nnt n 1 {x}";
    assert_eq!(
        transitions(tina::read(text)),
        [
            "a=2000, b } c=3 -> a=1, b } c=3, e=2; d <= 1",
            "e=1 -> no tokens"
        ]
    );
}

#[test]
fn pnml_follows_pages_and_references() {
    let text = page(
        r#"<arc id="a" source="r" target="t"><inscription><text> 3 </text></inscription></arc>
        <page id="h"><place id="p"><initialMarking><value>Default,4</value></initialMarking></place></page>
        <referencePlace id="r" ref="p"/><transition id="t"/><place id="q"/>
        <toolspecific><place id="other"/></toolspecific>
        <arc id="b" source="q" target="t"><type value="inhibitor"/></arc>"#,
    );
    assert_eq!(transitions(pnml::read(&text)), ["p=3 -> no tokens; q <= 0"]);
    let net = pnml::read(&text).unwrap();
    assert_eq!(
        (
            net.places.len(),
            net.places.show(&net.initial.most).as_str()
        ),
        (2, "p=4")
    );
}

#[test]
fn pnml_has_the_dialect_of_tapaal() {
    let text = r#"<pnml><net id="n" type="P/T net">
        <place id="p" name="p" invariant="&lt; inf" initialMarking="2"/><place id="q"/>
        <transition id="t" player="0" urgent="false"/>
        <inputArc source="p" target="t"><inscription><value>2</value></inscription></inputArc>
        <outputArc source="t" target="q" weight="3"/>
        <inhibitorArc source="q" target="t" weight="4"/></net></pnml>"#;
    assert_eq!(transitions(pnml::read(text)), ["p=2 -> q=3; q <= 3"]);
    let net = pnml::read(text).unwrap();
    assert_eq!(net.places.show(&net.initial.most), "p=2");
}

#[test]
fn pnml_refuses_what_it_would_otherwise_drop() {
    for (objects, message) in [
        (r#"<transportArc source="p" target="p"/>"#, "`transportArc`"),
        (r#"<place id="q" invariant="&lt;= 3"/>"#, "`invariant`"),
        (r#"<place id="q" tokens="1"/>"#, "`tokens`"),
        (r#"<place id="q">1</place>"#, "text in `place`"),
        (
            r#"<place id="q" xmlns:x="x" x:initialMarking="1"/>"#,
            "`initialMarking`",
        ),
        (
            r#"<place id="q"><initialMarking>2<text>1</text></initialMarking></place>"#,
            "two different",
        ),
        (
            r#"<arc source="p" target="t"><source>q</source></arc>"#,
            "`source`",
        ),
        (
            r#"<place id="q"><capacity><value>1</value></capacity></place>"#,
            "`capacity`",
        ),
        (
            r#"<place id="q"><initialMarking><token/></initialMarking></place>"#,
            "`token`",
        ),
        (
            r#"<place id="q" initialMarking="1"><initialMarking>2</initialMarking></place>"#,
            "two different",
        ),
        (r#"<place id="q" initialMarking="1#2"/>"#, "a number"),
        (r#"<transition id="u" urgent="true"/>"#, "`urgent`"),
        (
            r#"<transition id="u"><priority><value>2</value></priority></transition>"#,
            "`priority`",
        ),
        (r#"<inputArc source="t" target="p"/>"#, "its tag"),
        (
            r#"<inputArc source="p" target="t" inscription="[1,2]"/>"#,
            "a number",
        ),
        (
            r#"<arc source="p" target="t"><inscription>1</inscription><inscription>2</inscription></arc>"#,
            "twice",
        ),
    ] {
        let text = page(&format!(r#"<place id="p"/><transition id="t"/>{objects}"#));
        let error = pnml::read(&text).unwrap_err();
        assert!(error.message.contains(message), "{objects}: {error:?}");
    }
}

#[test]
fn errors_point_at_their_cause() {
    type Read = fn(&str) -> Result<Net>;
    let cases: [(Read, String, &str, &str); 15] = [
        (
            tina::read,
            "pl q (1)\npl p (1)\npl  p (2)".into(),
            "pl  p",
            "another marking",
        ),
        (
            mdrp::read,
            "2 2\n0 0 -> 1 7".into(),
            "7",
            "no local state 7",
        ),
        (mdrp::read, "2 2\n0 0 => 1 1".into(), "=", "expected `->`"),
        (mdrp::read, "9 99999999".into(), "9 9", "at most"),
        (
            mdrp::read,
            "1 99999999999999999999999".into(),
            "99",
            "limited",
        ),
        (mist::read, spec("w >= 1 -> ;"), "w", "not declared"),
        (
            mist::read,
            spec("true -> x' = x + y, y' = y;"),
            "true",
            "counts `y` twice",
        ),
        (
            mist::read,
            spec("true -> x' = x + y - 5000, y' = 0;"),
            "true",
            "too many",
        ),
        (
            tina::read,
            "tr t [1,2] a -> b".into(),
            "[",
            "time intervals",
        ),
        (
            tina::read,
            "tr t a -> b\npr t > u".into(),
            "pr",
            "priorities",
        ),
        (tina::read, "tr t a -> pl b".into(), "pl", "braces"),
        (tina::read, "pl {open".into(), "{", "to close"),
        (
            pnml::read,
            page(r#"<arc id="a" source="p" target="t"/>"#),
            "<arc",
            "no node `p`",
        ),
        (
            pnml::read,
            page(r#"<place id="p"/><transition id="p"/>"#),
            "<tr",
            "used twice",
        ),
        (pnml::read, "<a>".repeat(100_000), "<a>", "nest"),
    ];
    for (read, text, cause, message) in cases {
        let error = read(&text).unwrap_err();
        assert!(
            text[error.range.start..].starts_with(cause) && error.message.contains(message),
            "{error:?}"
        );
    }
}

const NAMED: &str = r#"<?xml version="1.0"?><!DOCTYPE pnml SYSTEM "pnml.dtd"><pnml><net id="n">
<place id="p1"><name><text>a</text></name><initialMarking><text>+2</text></initialMarking></place>
<place id="p2"><name><text>b</text></name></place>
<place id="a-b"><name><text>p1</text></name></place>
<place id="7" name="twin"/><place id="p5" name="twin"/>
<transition id="t1"><name><text>go</text></name></transition>
<arc id="x" source="p1" target="t1"><inscription><text>2</text></inscription></arc></net></pnml>"#;

/// The truth of a condition for each count of the first two places from 0 to 2, in rows.
fn truths(condition: &Condition) -> String {
    let truth = |index: i128| {
        let tokens = |place: Place| *[index / 3, index % 3].get(place.index()).unwrap_or(&0);
        if condition.holds_with(&tokens) {
            '1'
        } else {
            '0'
        }
    };
    (0..9).map(truth).collect()
}

#[test]
fn pnml_may_have_a_doctype_that_declares_nothing() {
    let net = pnml::read(NAMED).unwrap();
    assert_eq!(net.places.show(&net.initial.least), "p1=2");
    for declaration in [
        r#"<!ENTITY e "<arc/>">"#,
        r#"<!ATTLIST arc weight CDATA "2">"#,
    ] {
        let text = NAMED.replace(r#"SYSTEM "pnml.dtd""#, &format!("[{declaration}]"));
        assert!(pnml::read(&text).unwrap_err().message.contains("DOCTYPE"));
    }
}

#[test]
fn conditions_combine_sums_and_enabled_transitions() {
    let net = pnml::read(NAMED).unwrap();
    for (text, expected) in [
        ("a+b>=3", "000001011"),
        ("p1 - b > 0", "000100110"),
        ("b-a>0", "011001000"),
        ("b-1=a", "010001000"),
        ("a-b>0", "000000000"),
        ("2*a<=b", "111001000"),
        ("2<=a", "000000111"),
        ("7>=1", "000000000"),
        ("a+b in [1,2]", "011110100"),
        ("a!=b", "011101110"),
        ("a<1;a=2,b=2", "111000001"),
        ("(a<1;a=2),b=2", "001000001"),
        ("!(a=1;b=1)", "101000101"),
        ("enabled(go),!enabled(t1)\nenabled(t1),b=0", "000000100"),
    ] {
        let condition = conditions::read(text, &net).unwrap();
        assert_eq!(truths(&condition), expected, "{text}");
        let same = condition
            .to_targets()
            .map(|targets| Condition::of_targets(&targets));
        assert!(same.is_none_or(|same| truths(&same) == expected), "{text}");
    }
    for (text, expected) in [
        ("twin>=1", "several places"),
        ("enabled(a)", "no transition `a`"),
        ("a+>=1", "a name or a number"),
        ("a>=c", "no place `c`"),
        ("(a>=1", "`)`"),
        (&"!".repeat(500), "levels"),
    ] {
        let fault = conditions::read(text, &net).unwrap_err();
        assert!(fault.message.contains(expected), "{text}: {fault:?}");
    }
}

#[test]
fn the_contest_s_formulas_become_goals() {
    let net = pnml::read(NAMED).unwrap();
    let read = |formula: &str| {
        let property = format!("<property><id>f</id><formula>{formula}</formula></property>");
        let all = contest::read(&format!("<property-set>{property}</property-set>"), &net);
        all.map(|mut all| all.remove(0).question)
    };
    let always = |state: &str| {
        read(&format!(
            "<all-paths><globally>{state}</globally></all-paths>"
        ))
    };
    let sum = "<tokens-count><place>p1</place><place>b</place></tokens-count>";
    for (state, broken) in [
        (
            format!("<integer-le>{sum}<integer-constant>2</integer-constant></integer-le>"),
            "000001011",
        ),
        (
            "<is-fireable><transition>t1</transition></is-fireable>".to_owned(),
            "111111000",
        ),
        ("<deadlock/>".to_owned(), "000000111"),
    ] {
        let Ok(Question::Unreachable(Goal::Condition(goal))) = always(&state) else {
            panic!("{state}");
        };
        assert_eq!(truths(&goal), broken, "{state}");
    }
    assert_eq!(
        always("<negation><deadlock/></negation>"),
        Ok(Question::Unreachable(Goal::Deadlock))
    );
    assert_eq!(
        read("<place-bound><place>b</place></place-bound>"),
        Ok(Question::Bound(vec![Place(1)]))
    );
    for refused in [
        read("<all-paths><finally><deadlock/></finally></all-paths>"),
        always("<exists-path><finally><deadlock/></finally></exists-path>"),
        always("<negation><true/><false/></negation>"),
        always("<is-fireable><place>a</place></is-fireable>"),
    ] {
        assert!(refused.is_err(), "{refused:?}");
    }
}
