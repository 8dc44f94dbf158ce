//! The commands on files of C.

use crate::support::Scratch;

const RACY: &str = "#include <pthread.h>\n#include \"shared.h\"\n\
    void *work(void *unused) { add(); return 0; }\n\
    int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); add(); }\n";
const LIBRARY: &str = "static int count;\nvoid add(void) {\n  count += STEP;\n}\n";

fn project() -> Scratch {
    Scratch::with(&[
        ("main.c", RACY),
        ("add.c", LIBRARY),
        ("shared.h", "void add(void);\n"),
    ])
}

#[test]
fn a_trace_names_the_lines_of_each_unit() {
    let report = project().json("check %/main.c %/add.c -D STEP=1");
    let last = report["trace"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&report["kind"], &last["line"]),
        (&"data-race".into(), &3.into())
    );
    assert!(last["file"].as_str().unwrap().ends_with("add.c"));
}

#[test]
fn evidence_replays_on_its_own_sources_only() {
    let scratch = project();
    assert_eq!(
        scratch
            .run("check %/main.c %/add.c -D STEP=1 --evidence %/trace.json")
            .status,
        1
    );
    assert_eq!(
        scratch
            .run("validate %/main.c %/add.c -D STEP=1 --evidence %/trace.json")
            .status,
        0
    );
    let replayed = scratch.run("run %/main.c %/add.c -D STEP=1 --replay %/trace.json");
    assert!(
        replayed.status == 1 && replayed.stderr.contains("in a race with"),
        "{}",
        replayed.stderr
    );
    let other = scratch.run("run %/main.c %/add.c -D STEP=2 --replay %/trace.json");
    assert!(other.status == 2 && other.stderr.contains("other sources"));
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_report() {
    let scratch = project();
    let clean = scratch.json("check %/main.c %/add.c -D STEP=1");
    for (name, text) in [
        ("main.c", RACY),
        ("add.c", LIBRARY),
        ("shared.h", "void add(void); // déjà vu\n"),
    ] {
        scratch.write(name, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    assert_eq!(scratch.json("check %/main.c %/add.c -D STEP=1"), clean);
}

#[test]
fn no_output_replaces_a_header() {
    let scratch = project();
    assert_eq!(
        scratch
            .run("compile %/main.c %/add.c -D STEP=1 --to ir -o %/shared.h")
            .status,
        2
    );
    assert_eq!(scratch.read("shared.h"), "void add(void);\n");
}

#[test]
fn reductions_leave_fewer_states_and_the_same_ends() {
    let scratch = Scratch::with(&[]);
    let [fused, plain] = ["", "--no-reduce"]
        .map(|flag| scratch.json(&format!("explore examples/c/transfer.c {flag}")));
    assert!(fused["states"].as_u64() < plain["states"].as_u64());
    assert_eq!(fused["verdict"], "complete");
}

const TASK: &str = "# 70 \"elsewhere.c\"\nint x;\nvoid *work(void *unused) {\n  x = __VERIFIER_nondet_int();\n  return 0;\n}\n\
    int main(void) {\n  unsigned long t;\n  pthread_create(&t, 0, work, 0);\n  if (x == 41) reach_error();\n  free(malloc(1));\n}\n";

fn under(formulas: &[&str]) -> (String, Scratch) {
    let checks: String = formulas
        .iter()
        .map(|it| format!("CHECK( init(main()), LTL({it}) )\r\n"))
        .collect();
    let scratch = Scratch::with(&[("a.i", TASK), ("a.prp", &checks)]);
    let ran = scratch.run("check %/a.i --property-file %/a.prp --witness %/witness.yml");
    (
        ran.stdout.lines().last().unwrap_or(&ran.stderr).to_owned(),
        scratch,
    )
}

/// Each segment's waypoints, as type, thread and line.
fn segments(scratch: &Scratch) -> Vec<String> {
    let witness: serde_json::Value = serde_json::from_str(&scratch.read("witness.yml")).unwrap();
    let outline = |it: &serde_json::Value| {
        format!(
            "{} {} {};",
            it["type"].as_str().unwrap(),
            it["thread_id"],
            it["location"]["line"]
        )
    };
    let segment = |it: &serde_json::Value| {
        it["segment"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| outline(&it["waypoint"]))
            .collect()
    };
    witness[0]["content"]
        .as_array()
        .unwrap()
        .iter()
        .map(segment)
        .collect()
}

#[test]
fn a_property_file_gives_a_result_word_and_a_witness() {
    let (result, scratch) = under(&["G ! call(reach_error())"]);
    assert_eq!(result, "result: false(unreach-call)");
    assert_eq!(
        segments(&scratch),
        [
            "function_enter 0 9;",
            "function_return 1 4;",
            "assumption 0 10;",
            "target 0 10;"
        ]
    );
    assert!(scratch.read("witness.yml").contains("result == 41"));
    let (result, scratch) = under(&["G ! data-race"]);
    assert_eq!(result, "result: false(no-data-race)");
    let last = segments(&scratch).pop().unwrap();
    assert!(last.contains("target 0 10;") && last.contains("target 1 4;"));
    assert_eq!(under(&["G ! overflow"]).0, "result: true");
    assert!(under(&["F end"]).0.contains("is none of"));
}

/// The result word for a `main` with this body.
fn result_of(body: &str, formulas: &[&str]) -> String {
    let text = format!(
        "#include <stdlib.h>\nvoid *kept; void reach_error(void) {{}} void fail(void) {{}}\nint main(void) {{ {body} }}\n"
    );
    let checks = formulas
        .iter()
        .map(|formula| format!("CHECK( init(main()), LTL({formula}) )\n"));
    let scratch = Scratch::with(&[("a.c", &text), ("a.prp", &checks.collect::<String>())]);
    let stdout = scratch.run("check %/a.c --property-file %/a.prp").stdout;
    stdout.lines().last().unwrap().replace("result: ", "")
}

#[test]
fn leaks_count_where_a_property_says_so() {
    for (body, safety, cleanup) in [
        ("free(realloc(malloc(1), 2));", "true", "true"),
        (
            "void *own = malloc(1);",
            "false(valid-memtrack)",
            "false(valid-memcleanup)",
        ),
        (
            "kept = malloc(8); *(void **)kept = malloc(1);",
            "unknown",
            "false(valid-memcleanup)",
        ),
        ("kept = malloc(1); kept = 0; for (;;);", "unknown", "true"),
    ] {
        assert_eq!(
            result_of(body, &["G valid-free", "G valid-deref", "G valid-memtrack"]),
            safety,
            "{body}"
        );
        assert_eq!(result_of(body, &["G valid-memcleanup"]), cleanup, "{body}");
    }
}

#[test]
fn only_the_function_that_a_property_names_counts() {
    assert_eq!(
        result_of("fail();", &["G ! call(fail())"]),
        "false(unreach-call)"
    );
    assert_eq!(result_of("reach_error();", &["G ! call(fail())"]), "true");
    assert_eq!(
        result_of("__VERIFIER_error();", &["G ! call(reach_error())"]),
        "true"
    );
}

#[test]
fn a_property_that_is_not_known_is_not_passed_over() {
    let task = "input_files: a.c\nproperties:\n  - property_file: unreach-call.prp\n  - property_file: termination.prp\n";
    let scratch = Scratch::with(&[("a.c", "int main(void) {}"), ("a.yml", task)]);
    assert!(
        scratch.json("check %/a.yml")["reason"]
            .as_str()
            .unwrap()
            .contains("termination")
    );
    assert_eq!(scratch.run("check %/a.yml --property assertion").status, 0);
}

#[test]
fn a_task_chooses_the_data_model_and_the_properties() {
    let task = "format_version: '2.0'\ninput_files: a.c\nproperties:\n  - property_file: ../unreach-call.prp\n    expected_verdict: true\noptions:\n  data_model: ILP32\n";
    let scratch = Scratch::with(&[
        ("a.yml", task),
        (
            "a.c",
            "int main(int count) { if (sizeof(long) == 4 && count == 2) reach_error(); }",
        ),
    ]);
    assert_eq!(scratch.json("check %/a.yml")["kind"], "assertion");
    assert_eq!(
        scratch.json("check %/a.yml --data-model lp64")["proved"],
        serde_json::json!(["assertion"])
    );
}

#[test]
fn a_task_with_an_unknown_key_or_language_is_refused() {
    for (option, word) in [
        ("datamodel: ILP32", "`datamodel`"),
        ("language: Java", "`Java`"),
    ] {
        let task = format!("input_files: a.c\noptions:\n  {option}\n");
        let scratch = Scratch::with(&[("a.yml", &task), ("a.c", "int main(void) {}")]);
        let ran = scratch.run("check %/a.yml");
        assert!(
            ran.stderr.contains(word) && ran.stderr.contains("line 3"),
            "{}",
            ran.stderr
        );
    }
}
