//! Each construct, with the graph that it ends in or the states that it has.

use crate::{compile, counts, output_and_result, result};

/// Without rule sets, whose numbers are arbitrary, and in alphabetical order.
fn atoms(text: &str) -> String {
    let graph = result(text);
    let mut parts = Vec::from_iter(
        graph
            .split_whitespace()
            .filter(|word| !word.starts_with('@')),
    );
    parts.sort_unstable();
    parts.join(" ")
}

fn assert_results(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(atoms(text), *expected, "{text}");
    }
}

#[test]
fn atoms_links_and_lists() {
    assert_results(&[
        (
            "r = twice(s(z)). R = twice(z) :- R = z. R = twice(s(N)) :- R = s(s(twice(N))).",
            "r(s(s(z))).",
        ),
        (
            "r = list.reverse([1, b, \"c\", 2.5]).",
            "r([2.5,\"c\",b,1]).",
        ),
        ("wire(X, X). wire(A, B) :- A = B, cut.", "cut."),
        (
            "keep, drop, drop. keep \\ drop :- gone.",
            "gone. gone. keep.",
        ),
        ("n(0). initial_ruleset{ n(0) :- n(1). }.", "n(1)."),
    ]);
}

#[test]
fn guards() {
    assert_results(&[
        (
            "n(-7). n(X) :- Q = X / 2, M = X mod 2 | q(Q), m(M).",
            "m(-1). q(-3).",
        ),
        ("n(1). n(X) :- Q = X / 0 | q(Q).", "n(1)."),
        (
            "n(1.5). n(2). n(X) :- Y = X *. 2.0 | m(Y).",
            "m(3.0). n(2).",
        ),
        (
            "n(f(a)). n(g). n(X) :- unary(X) | one(X).",
            "n(f(a)). one(g).",
        ),
        (
            "n(f(a)). n(X) :- ground(X) | c(X), c(X).",
            "c(f(a)). c(f(a)).",
        ),
        (
            "p(f(a), f(a)). p(f(a), f(b)). p(X, Y) :- X = Y | same.",
            "p(f(a),f(b)). same.",
        ),
        (
            "n(1). n(2). n(1). n(X) :- uniq(X) | n(X), seen.",
            "n(1). n(1). n(2). seen. seen.",
        ),
    ]);
}

#[test]
fn membranes_and_contexts() {
    assert_results(&[
        ("m{a}. k{b}. m{$p} :- $p, opened. k{b} :- .", "a. opened."),
        ("{a. a :- b}. {$p, @r}/ :- $p.", "b."),
        ("{p(X), q(X)}, r(X), s(X). {p(q)}, r(s) :- apart.", "apart."),
        ("a. {a :- b}. {@r} :- @r.", "b."),
        ("{a. {b}}. {a, {$p}} :- $p.", "b."),
        (
            "{a. b}. {a}. {$p} :- \\+($p = (b, $q)) | lacks, $p. {a, b} :- has.",
            "a. has. lacks.",
        ),
        ("x(X), {a(X), tag}. {tag, $p[|*Z]} :- $p[|*Z].", "x(a)."),
        (
            "x(X), {a(X)}. {$p[]} :- closed. {a(L)}, x(L) :- open.",
            "open.",
        ),
        (
            "r = own.next(1). { module(own). R = own.next(X) :- Y = X + 1 | R = Y. }. {module(own), @r} :- .",
            "r(2).",
        ),
    ]);
}

#[test]
fn hyperlinks() {
    assert_results(&[
        (
            "go. go :- a(!H), a(!H), a(!K). a($h) :- num($h) =:= 1 | alone. a($h), a($h) :- pair.",
            "alone. pair.",
        ),
        (
            "go. go :- a(!H), b(!K), c(!K). a(!X), b(!Y) :- !X >< !Y, d(!X). c(!X), d(!X) :- joined.",
            "joined.",
        ),
    ]);
}

#[test]
fn rules_as_data() {
    assert_results(&[
        (
            "r = rule.react_nd_set({a :- b}, {a, a}). r = [{a, b}, {a, b}] :- twice.",
            "twice.",
        ),
        (
            "a(1). ':-'({a(X)}, {}, {b(X)}). b(1), ':-'({$h[X]}, {}, {$b[X]}) :- done.",
            "done.",
        ),
        (
            "rule.react_nd_set({a(X) :- b(X)}, {a(1), a(2)}, R, L), nlmem.kill(R), next(L).
          next([{a(X), b(Y)} | Rest]) :- int(X), int(Y) | pair(X, Y), next(Rest).",
            "next([]). pair(1,2). pair(2,1).",
        ),
        (
            "membrane.eq({p(X), q(X)}, {q(Y), p(Y)}, A, B, r), nlmem.kill(A), nlmem.kill(B).",
            "r(true).",
        ),
        (
            "membrane.eq({p(1, 2)}, {p(2, 1)}, A, B, r), nlmem.kill(A), nlmem.kill(B).",
            "r(false).",
        ),
        (
            "r = set.to_list(set.diff(set.insert(set.insert(set.init, 2), 1), set.insert(set.init, 2))).",
            "r([1]).",
        ),
        (
            "hash.free(hash.get(hash.put(hash.init, {k}, f(v)), {k}, r)).",
            "r(some(f(v))).",
        ),
        ("n(integer.set(1, 3)).", "n(1). n(2). n(3)."),
    ]);
}

#[test]
fn states_are_counted_as_in_slim() {
    for (text, expected) in [
        ("a, a, a. a :- b.", [4, 3, 1]),
        ("a. a :- a.", [1, 1, 0]),
        (
            &format!("{} a, a, a, a, a :- b.", "a. ".repeat(300)),
            [61, 60, 1],
        ),
        ("a. a :- b. a :- b.", [2, 1, 1]),
        ("a. a :- {b :- c}. a :- {b :- c}.", [3, 2, 2]),
        ("n(1), n(2). n(X) :- uniq(X) | n(X).", [4, 4, 1]),
        ("r = 1 + 2.", [1, 0, 1]),
        ("{a. a :- b}, {c. c :- d}. {$p, @r}/ :- $p.", [9, 12, 1]),
    ] {
        assert_eq!(counts(text), expected, "{text}");
    }
}

#[test]
fn hashmaps_and_empty_sets_are_written_as_for_slim() {
    let map = "hashmap.insert(hashmap.insert(hashmap.init, 1, {old}), 1, {new})";
    assert_results(&[
        (
            &format!("hashmap.free(hashmap.find(hashmap.find({map}, 1, A), 2, B)), a(A), b(B)."),
            "a(some({new.})). b(none).",
        ),
        (
            "r = set.to_list(set.union(set.insert(set_empty, 4), set_empty)), set.free(set_empty).",
            "r([4]).",
        ),
    ]);
}

#[test]
fn a_search_tells_collections_apart_by_their_contents() {
    let numbers = "n(1), n(2), n(3).";
    for (text, expected) in [
        // The start, 8 subsets, and 12 insertions that are under way.
        (
            "s = set.init. s = S, n(X) :- int(X), class(S, \"set\") | s = set.insert(S, X).",
            [21, 25, 1],
        ),
        // Whichever number comes last stays.
        (
            "s = hash.init. s = S, n(X) :- int(X), class(S, \"hash\") | s = hash.put(S, 0, X).",
            [29, 31, 3],
        ),
    ] {
        assert_eq!(counts(&format!("{numbers} {text}")), expected, "{text}");
    }
    // A copy of a handle sees what is done through the other, as in a run.
    let shared = "s = set.init. s = S :- class(S, \"set\") | a = set.insert(S, 1), b = S.
        b = S :- class(S, \"set\") | c = set.size(S, size).";
    assert_eq!(counts(shared)[2], 2);
}

#[test]
fn output_comes_in_the_order_in_which_the_port_is_passed_on() {
    let (output, _) = output_and_result(
        "io.free_port(io.print_mem(count(2, io.print(io.stdout, \"from \")), {a(1)})).
         R = count(N, P) :- N > 0, M = N - 1 | R = count(M, io.print_byte(io.print_unary(P, N), 32)).
         R = count(0, P) :- R = io.print_newline(io.print_line(P, \"off\")).",
    );
    assert_eq!(output, "from 2 1 off\n\n{a(1).}");
}

#[test]
fn faults_are_named() {
    let deep = format!("{}a{}", "f(".repeat(5_000), ")".repeat(5_000));
    for (text, expected) in [
        ("a(X) :- b.", "X"),
        ("a(X, X, X).", "X"),
        ("a :- $p.", "$p"),
        ("a :- @r.", "@r"),
        ("a(X) :- odd(X) | b(X).", "no guard"),
        ("a(99999999999999999999).", "64 bits"),
        ("a(b", "the text ends"),
        ("/* a", "not closed"),
        ("r = array.new(a).", "module `array`"),
        ("r = io.stdin.", "no `io.stdin`"),
        ("r = set.pick(a).", "no `set.pick`"),
        (&deep, "nesting"),
        (&"a. ".repeat(300_000), "tokens"),
    ] {
        let message = compile(text).err().unwrap_or_default();
        assert!(message.contains(expected), "{text:.60}: {message}");
    }
}

#[test]
fn damaged_programs_never_panic() {
    let text = [
        include_str!("../../examples/lmntal/bridge.lmn"),
        crate::naive::RULES,
    ]
    .concat();
    let pieces = [
        "(", ")", "{", "}/", "$p", "@r", "!H", "|", "\\", "\\+", ":-", "=", "X", "[|*Z]", "",
    ];
    let mut refused = 0;
    for seed in crate::support::seeds(2_000) {
        let (mut rng, mut damaged) = (fastrand::Rng::with_seed(seed), text.clone());
        let start = rng.usize(..text.len() - 4);
        damaged.replace_range(
            start..start + rng.usize(..4),
            pieces[rng.usize(..pieces.len())],
        );
        refused += usize::from(compile(&damaged).is_err());
    }
    assert!(refused > 0);
}

#[test]
fn rules_that_never_match_change_no_count() {
    let idle = String::from_iter((0..300).map(|at| format!("a, idle{at} :- b. ")));
    for text in [
        "a, a, c(1). a :- b. b, c(N) :- N < 3, M = N + 1 | a, c(M).",
        "a, {x, y}. {x, $p} :- {$p}, a. a, a :- b. {y} :- .",
        "n(1), n(2), n(3). n(X), n(Y) :- uniq(X, Y), X < Y | n(X), n(Y), pair(X, Y).",
        "a(f(g)), b. X = f(Y) :- X = h(Y). a(h(g)), b :- a(f(g)), c.",
    ] {
        let expected = counts(text);
        assert!(expected[0] > 2, "{text}");
        assert_eq!(counts(&format!("{idle}{text}")), expected, "{text}");
    }
}
