//! Formulas and never claims as users and other tools write them.

use fastrand::Rng;
use scoopc_ir::ProbeRequest;
use scoopc_temporal::*;

#[test]
fn atoms_become_counts() {
    let count = |probe, comparison, bound| Atom::Count {
        probe,
        comparison,
        bound,
    };
    let objects = |condition: &str, holds| ProbeRequest::Objects {
        class: "POT".into(),
        condition: condition.into(),
        holds,
    };
    let tricky = r#"f (")%"") = ')' or c = '%'' or n // 2 = 0"#;
    let inside = || ProbeRequest::Inside("POT.take".into());
    for (text, atom) in [
        ("deadlock", Atom::Deadlock),
        ("terminated", Atom::Terminated),
        ("in (POT.take)", count(inside(), Comparison::Ge, 1)),
        ("count(in(POT.take))<=1", count(inside(), Comparison::Le, 1)),
        (
            "count(at(A.b.c)) /= 2",
            count(ProbeRequest::At("A.b.c".into()), Comparison::Ne, 2),
        ),
        (
            "all(POT: n > 0)",
            count(objects("n > 0", false), Comparison::Eq, 0),
        ),
        (
            "count(POT:full) > 3",
            count(objects("full", true), Comparison::Gt, 3),
        ),
        (
            &format!("some(POT: {tricky})"),
            count(objects(tricky, true), Comparison::Ge, 1),
        ),
    ] {
        assert_eq!(
            Ltl::parse(&format!("{text} U {text}")).unwrap().atoms(),
            [atom]
        );
    }
}

/// `p` and `q` stand for two atoms.
fn spelled_out(text: &str) -> String {
    text.replace(" p", " deadlock").replace(" q", " terminated")
}

/// Asserts that the automaton accepts just the runs that violate the formula.
fn assert_violations(automaton: &Automaton, formula: &str) {
    let ltl = Ltl::parse(&spelled_out(formula)).unwrap();
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let run: Vec<[bool; 2]> = (0..rng.u8(1..6))
            .map(|_| [rng.bool(), rng.bool()])
            .collect();
        let word = |atoms: &[Atom]| -> Vec<Vec<bool>> {
            let value = |at: &[bool; 2], atom| at[usize::from(atom == &Atom::Deadlock)];
            run.iter()
                .map(|at| atoms.iter().map(|atom| value(at, atom)).collect())
                .collect()
        };
        let ours = word(automaton.atoms());
        let theirs = word(ltl.atoms());
        let knot = rng.usize(..run.len());
        let holds = ltl.holds_on(&theirs[..knot], &theirs[knot..]);
        assert_eq!(
            automaton.accepts(&ours[..knot], &ours[knot..]),
            !holds,
            "{formula}"
        );
    }
}

#[test]
fn spellings_and_precedence() {
    for (text, meaning) in [
        (
            "[]<> p implies not q or p and q",
            "(GF p) -> ((! q) || ( p && q))",
        ),
        ("G p U q && p", "((G p) U q) && p"),
        (" p V q U p", " p R ( q U p)"),
        (" p -> q -> p <-> q", "( p -> ( q -> p)) <-> q"),
    ] {
        assert_violations(
            &Ltl::parse(&spelled_out(text))
                .unwrap()
                .violations()
                .unwrap(),
            meaning,
        );
    }
}

#[test]
fn only_next_depends_on_stuttering() {
    let ltl = |text| Ltl::parse(text).unwrap();
    assert!(
        ltl("G F deadlock")
            .violations()
            .unwrap()
            .is_stutter_invariant()
    );
    assert!(!ltl("GX deadlock").is_stutter_invariant());
    assert!(
        Ctl::parse("AGEF A[deadlock U terminated]")
            .unwrap()
            .is_stutter_invariant()
    );
    assert!(
        !Ctl::parse("A G E X deadlock")
            .unwrap()
            .is_stutter_invariant()
    );
}

const DEFINITIONS: &str = "#define p (deadlock)\r\n#define q terminated // a comment\n";

const CLAIMS: [(&str, &str); 6] = [
    (
        "G ( p -> F q)",
        "never { /* !G(p -> Fq) */
        T0_init: if :: (1) -> goto T0_init :: (p && !q) -> goto accept_S2 fi;
        accept_S2: if :: (!q) -> goto accept_S2 fi; }",
    ),
    (
        "!( p U q)",
        "never named { T0_init: do :: atomic { ((q)) -> assert(!((q))) } :: ((p)) -> goto T0_init od;
        accept_all: skip }",
    ),
    ("!G p", "never { accept_init: T0_init: do :: (deadlock) od }"),
    (" q || true", "never { T0_init: false; }"),
    ("G ( p -> X q)", "never { do :: skip :: p -> break od; !q }"),
    ("! p W ( p && X q)", "never { do :: else :: p -> assert(q); break od; false }"),
];

#[test]
fn never_claims_accept_the_violations() {
    for (formula, claim) in CLAIMS {
        let automaton = Automaton::from_never_claim(&format!("{DEFINITIONS}{claim}")).unwrap();
        assert_eq!(
            automaton.is_stutter_invariant(),
            !formula.contains('X'),
            "{formula}"
        );
        assert_violations(&automaton, formula);
    }
}

#[test]
fn mistakes_are_named_and_located() {
    type Parse = fn(&str) -> Option<ParseError>;
    let ltl: Parse = |text| Ltl::parse(text).err();
    let ctl: Parse = |text| Ctl::parse(text).err();
    let claim: Parse = |text| Automaton::from_never_claim(text).err();
    let atoms: String = (0..65).map(|n| format!("at(p{n}) && ")).collect();
    for (parse, text, place, message) in [
        (ltl, "G dedlock", "dedlock", "`in(CLASS.routine)`"),
        (ltl, "G (true", "", "expected `)`"),
        (ltl, "true false", "false", "an operator"),
        (ltl, "AG true", "AG", "belong to CTL"),
        (ltl, "count(in(A.b))", "", "a comparison"),
        (ltl, "count(A: b) < -1", "-", "a number"),
        (ltl, "some(A: \")", ":", "no closing"),
        (ltl, "some(A: )", ")", "an expression"),
        (ltl, &"(".repeat(100_000), "(", "nesting"),
        (ltl, &"true U ".repeat(100_000), "true", "nesting"),
        (ltl, &atoms, "at", "at most 64"),
        (ctl, "AG F true", "AG F", "AG, AF"),
        (ctl, "true U true", "U", "A[p U q]"),
        (ctl, "E[true U true)", ")", "expected `]`"),
        (claim, "never { p }", "p", "not an atom"),
        (claim, "never { skip; goto far }", "far", "no label"),
        (claim, "never { a: skip; a: skip }", "a", "twice"),
        (
            claim,
            "#define q true\n#define q false\nnever { q }",
            "q",
            "twice",
        ),
        (claim, "never { accept: goto accept }", "goto", "a jump"),
        (claim, "never { if :: break fi }", "break", "outside"),
        (claim, "never { skip /* }", "/*", "not closed"),
        (
            claim,
            &format!("never {{ {}", "do :: 1; ".repeat(100_000)),
            "do",
            "nesting",
        ),
    ] {
        let error = parse(text).expect(text);
        assert!(error.message.contains(message), "{text:.40}: {error}");
        assert_eq!(&text[error.range], place, "{text:.40}");
    }
}

#[test]
fn a_mutated_claim_is_read_or_refused_in_place() {
    let mut rng = Rng::with_seed(2);
    let pieces: Vec<&str> = CLAIMS
        .iter()
        .flat_map(|(_, claim, ..)| claim.split(' '))
        .chain(["é"])
        .collect();
    for _ in 0..10_000 {
        let mut mutant: Vec<&str> = rng.choice(CLAIMS).unwrap().1.split(' ').collect();
        let at = rng.usize(..mutant.len());
        mutant.splice(at..at + rng.usize(..2), rng.choice(pieces.iter().copied()));
        let text = format!("{DEFINITIONS}{}", mutant.join(" "));
        match Automaton::from_never_claim(&text) {
            Ok(automaton) => assert!(automaton.state_count() > 0),
            Err(error) => assert!(text.get(error.range).is_some()),
        }
    }
}

#[test]
fn a_claim_is_stutter_invariant_unless_some_repeat_changes_its_answer() {
    let mut invariant = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let names: Vec<String> = (0..3)
            .map(|n| format!("{}{n}", ["s", "accept"][rng.usize(..2)]))
            .collect();
        let mut claim = format!("{DEFINITIONS} never {{");
        for name in &names {
            let mut option = |_| {
                format!(
                    ":: {} -> goto {} ",
                    ["p", "!p", "true"][rng.usize(..3)],
                    names[rng.usize(..3)]
                )
            };
            claim += &format!(
                "{name}: if :: p && !p {} fi;",
                (0..2).map(&mut option).collect::<String>()
            );
        }
        let automaton = Automaton::from_never_claim(&(claim + "}")).unwrap();
        let tells_apart = (0..1500).any(|_| {
            let lasso = [0, 1]
                .map(|least| Vec::from_iter((0..rng.usize(least..5)).map(|_| [rng.bool(); 2])));
            let [prefix, cycle] = lasso.clone().map(|word| {
                Vec::from_iter(
                    word.into_iter()
                        .flat_map(|letter| vec![letter; rng.usize(1..3)]),
                )
            });
            automaton.accepts(&lasso[0], &lasso[1]) != automaton.accepts(&prefix, &cycle)
        });
        assert_eq!(
            automaton.is_stutter_invariant(),
            !tells_apart,
            "seed {seed}"
        );
        invariant += u32::from(!tells_apart);
    }
    assert!((50..250).contains(&invariant), "{invariant}");
}
