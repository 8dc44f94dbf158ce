//! Bad input, and input in unusual dress.

use crate::support::Scratch;

#[test]
fn faults_are_located() {
    let deep = format!(
        "service S {{ proc main() {{\n{}",
        "if (*) {".repeat(100_000)
    );
    let long = format!("init: a\na -> {}a", "a.".repeat(100_000));
    let nested = format!("init: a\na -> {}", "(".repeat(100_000));
    let cases = [
        (
            "svc",
            "service S {\nrequires f; proc main() {} }",
            "no service provides `f`",
        ),
        (
            "svc",
            "service S { proc main() {\nf(); } }",
            "no service provides `f`",
        ),
        (
            "svc",
            "service S { proc main() {} }\nservice T { proc main() {} }",
            "provided twice",
        ),
        (
            "svc",
            "service S { proc main() {\nsync main; } }",
            "is synchronous",
        ),
        (
            "svc",
            "service T { proc f() {} }\nservice S { proc main() { f(); } }",
            "under `requires`",
        ),
        (
            "svc",
            "service S { proc main() { a: skip;\na: skip; } }",
            "used twice",
        ),
        ("svc", "\nservice S { proc f() {} }", "provides `main`"),
        ("svc", "service S { proc main() {\nskip } }", "expected `;`"),
        (
            "svc",
            "service S { proc main() {\n€",
            "expected a statement",
        ),
        ("svc", &deep, "nesting is limited"),
        ("prs", "init: a\n() -> a", "is empty"),
        ("prs", "init: a\ninit: b", "a second"),
        ("prs", "init: a\na -> b c", "nothing more"),
        ("prs", &long, "nesting is limited"),
        ("prs", &nested, "nesting is limited"),
    ];
    for (ending, text, message) in cases {
        let name = format!("bad.{ending}");
        let ran = Scratch::with(&[(&name, text)]).run(&format!("check %/{name}"));
        assert_eq!(ran.status, 2, "{message}");
        let is_told = ran.stderr.contains(message) && ran.stderr.contains(&format!("{name}:2:"));
        assert!(is_told, "{message}: {}", ran.stderr);
    }
}

#[test]
fn line_ends_marks_and_tabs_change_nothing() {
    let services = include_str!("../../examples/services/hidden_deadlock.svc");
    let rules = "# café\ninit: a\n\na → (b ∥ {é}).c\nb -> ε\n";
    for (name, clean) in [
        ("s.svc", &*services.replace("job", "tâche")),
        ("s.prs", rules),
    ] {
        let scratch = Scratch::with(&[(name, clean)]);
        let expected = scratch.run(&format!("check %/{name}"));
        let dressed = clean.replace('\n', " \r\n").replace("  ", "\t");
        scratch.write(name, &format!("\u{feff}{dressed}"));
        let ran = scratch.run(&format!("check %/{name}"));
        let unquoted = |report: &str| -> Vec<String> {
            (report.lines().filter(|line| !line.contains(['│', '┌'])))
                .map(str::to_owned)
                .collect()
        };
        assert_eq!(ran.status, 1);
        assert_eq!(unquoted(&ran.stdout), unquoted(&expected.stdout));
    }
}

#[test]
fn a_carriage_return_ends_a_comment() {
    let text = "service S { proc main() { // waits\r sync f;\n } async proc f() {} }";
    assert_eq!(
        Scratch::with(&[("s.svc", text)])
            .run("check %/s.svc")
            .status,
        1
    );
}
