//! Guards that `typedef` defines.

use crate::{compile, counts, result};

const SEGMENT: &str =
    "typedef ints(End, Start) { Start = End. Start = [$n | Rest] :- int($n), ints(End, Rest). }.";
/// A tree whose leaves are linked from left to right.
const LEAVES: &str = "typedef tree(Left, Right, Root) { Root = leaf(Left, Right).
    Root = node(A, B) :- tree(Left, Middle, A), tree(Middle, Right, B). }.";

fn matches(text: &str) -> bool {
    result(text).contains("yes")
}

#[test]
fn a_segment_matches_just_the_lists_of_its_type() {
    let long = vec!["7"; 20_000].join(",");
    for (list, is_typed) in [
        ("1,2,3", true),
        ("1,b,3", false),
        ("1,f(2)", false),
        (&long, true),
    ] {
        let text = format!("{SEGMENT} q([{list} | E], E). q($x[E], E) :- ints($x) | yes.");
        assert_eq!(matches(&text), is_typed, "{list:.20}");
    }
    assert!(matches(&format!(
        "{SEGMENT} q(E, E). q($x[E], E) :- ints($x) | yes."
    )));
}

#[test]
fn links_between_the_parts_of_a_type_are_followed() {
    let rule = "t(L, R, $x[L, R]) :- tree($x) | yes.";
    for (tree, is_typed) in [
        ("node(leaf(L, A), node(leaf(A, B), leaf(B, R)))", true),
        ("node(leaf(L, A), node(leaf(B, R), leaf(A, B)))", false),
        ("node(leaf(L, A), node(leaf(B, A), leaf(B, R)))", false),
    ] {
        assert_eq!(
            matches(&format!("{LEAVES} t(L, R, {tree}). {rule}")),
            is_typed,
            "{tree}"
        );
    }
}

/// Where an inner word ends is found by backtracking. The twin counts.
#[test]
fn balanced_words_are_those_that_a_counter_accepts() {
    let grammar = "typedef word(End, Start) { Start = End. Start = l(A), r(C, B) :- word(B, A), word(End, C). }.";
    for bits in 1..512u32 {
        let letters = (0..bits.ilog2()).map(|at| bits >> at & 1 == 1);
        let depth = letters.clone().try_fold(0u32, |depth, opens| match opens {
            true => Some(depth + 1),
            false => depth.checked_sub(1),
        });
        let word = letters.rev().fold("E".to_owned(), |rest, opens| {
            format!("{}({rest})", if opens { "l" } else { "r" })
        });
        let text = format!("{grammar} q({word}, E). q($x[E], E) :- word($x) | yes.");
        assert_eq!(matches(&text), depth == Some(0), "{word}");
    }
}

#[test]
fn a_typed_context_is_copied_and_searched_as_any_other() {
    let even = "typedef even(R) { R = z. R = s(s(N)) :- even(N). R = box(X) :- ground(X). }.";
    assert!(
        result(&format!(
            "{even} n(box(f(a, b))). n(X) :- even(X) | m(X, X)."
        ))
        .contains("m(box(f(a,b)),box(f(a,b)))")
    );
    let rules = "n(s(s(s(s(z))))). n(s(X)) :- n(X). n(X) :- even(X) | stop(X).";
    assert_eq!(counts(&format!("{even} {rules}")), [8, 7, 3]);
}

#[test]
fn types_that_cannot_be_matched_are_refused() {
    for (text, expected) in [
        ("typedef t(A) { a(A, B). }", "each link"),
        ("typedef t(A, B) { a(A), b(B). }", "connected"),
        ("typedef t(A) { :- t(A). }", "needs an atom"),
        ("typedef t(A) { a(B, A) :- u(B). }", "`u/1` is no type"),
        ("typedef t(A) { a($x, A). }", "needs a type"),
        ("typedef t(A) { a({}, A). }", "only atoms"),
        ("typedef t(A, A) { }", "another name"),
        ("typedef int(A) { }", "already a guard"),
        (
            "typedef t(A, B) { A = B. }. p(X) :- t(X) | q.",
            "with 2 links",
        ),
        ("typedef t(A) { a(A)", "the text ends"),
    ] {
        let message = compile(text).err().unwrap_or_default();
        assert!(message.contains(expected), "{text}: {message}");
    }
}
