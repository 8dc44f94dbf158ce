//! Input that would otherwise overflow the stack, or never end.

use crate::*;

#[test]
fn deep_nesting_is_refused() {
    let nest =
        |open: &str, core: &str, close: &str| open.repeat(20_000) + core + &close.repeat(20_000);
    for make in [
        format!("do print ({}) end", nest("(", "1", ")")),
        format!("do print ({}) end", nest("not ", "True", "")),
        format!("do print ({}) end", nest("", "1", " + 1")),
        format!("do print ({}) end", nest("", "1", " ^ 1")),
        format!("do print ({}) end", nest("", "out", ".out")),
        format!("do print ({}) end", nest("<< ", "1", " >>")),
        format!("do {} end", nest("if True then ", "", " end")),
        format!("do {} end", nest("across out as c loop ", "", " end")),
        format!("do {} end", nest("print (agent do ", "", " end)")),
        format!("local x: {} do end", nest("ARRAY [", "ANY", "]")),
    ] {
        assert_refused(compile_text(&root(&make)), "deep");
    }
}

#[test]
fn nesting_within_the_limit_compiles() {
    let sum = format!("do print (\"\"{}) end", " + out".repeat(240));
    let conditionals = format!(
        "do {}{} end",
        "if out.is_empty then ".repeat(120),
        " end".repeat(120)
    );
    for make in [sum, conditionals] {
        assert!(compile_text(&root(&make)).is_ok());
    }
}

#[test]
fn long_lines_of_ancestors_are_refused_in_either_order() {
    let mut classes: Vec<String> = (0..500)
        .map(|n| format!("class C{n} inherit C{} end ", n + 1))
        .collect();
    assert_refused(compile_text(&classes.concat()), "nest over");
    classes.reverse();
    assert_refused(compile_text(&classes.concat()), "generations");
}

#[test]
fn anchors_that_double_are_refused() {
    let anchors = (0..50).map(|n| format!("a{n}: TUPLE [like a{0}, like a{0}] ", n + 1));
    let make = format!("do end {} a50: ANY", anchors.collect::<String>());
    assert_refused(compile_text(&root(&make)), "too large");
}

#[test]
fn an_endless_generic_derivation_stops_at_an_unsupported_step() {
    let nest = "class NEST [G] feature grow do (create {NEST [NEST [G]]}).grow end end";
    let program = compile_text(&(root("do (create {NEST [ANY]}).grow end") + " " + nest)).unwrap();
    assert!(
        unsupported(&program)
            .concat()
            .contains("a type made of more than")
    );
}
