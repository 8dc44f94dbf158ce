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
