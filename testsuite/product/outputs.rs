//! The forms that a report takes.

use crate::FAULTY;
use crate::support::Scratch;
use scoopc::{Kind, Limits, Request, Sources};
use serde_json::Value;
use std::process::{Command, Stdio};

const MARKUP: &str = "#include <assert.h>\nint x;\nint main(void) {\n  x = 7; // </script><img src=x onerror=\"document.title='run'\"><!--\n  assert(!\"<b>bold</b>\");\n}\n";

fn data_of(page: &str) -> Value {
    let data = page.split("id=\"data\">").nth(1).unwrap();
    serde_json::from_str(&data[..data.find('<').unwrap()]).unwrap()
}

#[test]
fn every_language_has_a_page_sarif_and_a_replay() {
    for (input, flags) in FAULTY {
        let scratch = Scratch::new();
        let report = scratch.json(&format!(
            "check {input} {flags} --html %/a.html --sarif %/a.sarif --evidence %/a.json"
        ));
        let page = data_of(&scratch.read("a.html"));
        let trace = report["trace"].as_array().unwrap();
        assert_eq!(
            (&page["verdict"], page["steps"].as_array().unwrap().len()),
            (&"violated".into(), trace.len()),
            "{input}"
        );
        assert!(
            page["files"]
                .as_object()
                .unwrap()
                .values()
                .any(|lines| *lines != serde_json::json!({})),
            "{input}"
        );
        let sarif: Value = serde_json::from_str(&scratch.read("a.sarif")).unwrap();
        let result = &sarif["runs"][0]["results"][0];
        assert_eq!(result["ruleId"], report["kind"], "{input}");
        let flows = result["codeFlows"][0]["threadFlows"]
            .as_array()
            .into_iter()
            .flatten();
        assert_eq!(
            flows
                .map(|flow| flow["locations"].as_array().unwrap().len())
                .sum::<usize>(),
            trace.len(),
            "{input}"
        );
        let replayed = scratch.json(&format!(
            "run {input} {} --replay %/a.json",
            flags.replace("--property deadlock", "")
        ));
        assert_eq!(
            (&replayed["kind"], &replayed["trace"]),
            (&report["kind"], &report["trace"]),
            "{input}"
        );
    }
}

#[test]
fn the_library_call_gives_the_report_of_the_command() {
    for (input, flags) in FAULTY {
        let defines = flags
            .split_whitespace()
            .filter_map(|word| word.split_once('='))
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let kinds = Vec::from_iter(flags.contains("deadlock").then_some(Kind::Deadlock));
        let request = Request {
            kinds,
            defines: defines.collect(),
            jobs: Some(1),
            ..Request::default()
        };
        let report = scoopc::verify(
            &[input.into()],
            &request,
            &Limits::default(),
            &mut Sources::new(),
        )
        .unwrap();
        let printed = Scratch::new().json(&format!("check {input} {flags} --jobs 1"));
        for field in ["verdict", "kind", "engine", "trace", "waits"] {
            assert_eq!(serde_json::json!(report)[field], printed[field], "{input}");
        }
    }
}

#[test]
fn markup_in_a_source_stays_text() {
    let scratch = Scratch::with(&[("<i>.c", MARKUP)]);
    assert_eq!(
        scratch
            .run("check '%/<i>.c' --html %/a.html --sarif %/a.sarif")
            .status,
        1
    );
    let page = scratch.read("a.html");
    assert!(
        !["<img", "<b>", "<i>", "<!--"]
            .iter()
            .any(|tag| page.contains(tag))
    );
    assert!(
        data_of(&page)["files"]
            .to_string()
            .contains("</script><img")
    );
    assert!(scratch.read("a.sarif").contains("%3Ci%3E.c"));
}

#[test]
fn a_line_marker_brings_no_other_file_into_a_page() {
    let scratch = Scratch::with(&[("secret.txt", "password\n")]);
    scratch.write(
        "a.i",
        &format!(
            "# 1 {:?}\nint main(void) {{ reach_error(); }}\n",
            scratch.path("secret.txt")
        ),
    );
    assert_eq!(scratch.run("check %/a.i --html %/a.html").status, 1);
    assert!(!scratch.read("a.html").contains("password"));
}

#[test]
fn no_page_replaces_an_input_or_another_output() {
    let scratch = Scratch::with(&[("a.c", MARKUP)]);
    for flags in [
        "--html %/a.c",
        "--sarif %/a.c",
        "--html %/b --sarif %/b",
        "--html %/absent/b",
    ] {
        assert_eq!(
            scratch.run(&format!("check %/a.c {flags}")).status,
            2,
            "{flags}"
        );
    }
    assert_eq!(scratch.read("a.c"), MARKUP);
    scratch.write("a.lmn", "a.");
    assert_eq!(scratch.run("check %/a.lmn --sarif %/a.lmn").status, 2);
    assert_eq!(scratch.read("a.lmn"), "a.");
}

#[test]
fn explore_draws_small_graphs_only() {
    let scratch = Scratch::new();
    let report = scratch.json("explore examples/nets/crossed_locks.net --html %/a.html");
    let page = data_of(&scratch.read("a.html"));
    assert_eq!(report["states"], page["states"].as_array().unwrap().len());
    assert_eq!(
        report["transitions"],
        page["edges"].as_array().unwrap().len()
    );
    let large = scratch.run("explore examples/philosophers -D seats=6 --html %/a.html");
    assert!(large.status == 2 && large.stderr.contains("at most 500"));
    assert_eq!(data_of(&scratch.read("a.html")), page);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Scratch::new()
                .run(&format!("completions {shell}"))
                .stdout
                .contains("max-memory")
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for line in [
        "compile examples/ledger --to ir",
        "check examples/c/transfer.c",
        "completions bash",
        "run testsuite/c/ambiguous_syntax.c",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Command::new(env!("CARGO_BIN_EXE_scoopc"))
            .args(line.split(' '))
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(
            ran.stderr.is_empty()
                && ran
                    .status
                    .code()
                    .is_some_and(|status| status != 2 && status < 4),
            "{line}: {ran:?}"
        );
    }
}

#[test]
fn a_page_has_all_of_the_text_and_only_real_partners() {
    let scratch = Scratch::new();
    let ran = scratch.run("check examples/services/paper --compare-net --html %/a.html");
    let page = data_of(&scratch.read("a.html"));
    let text = page["text"].as_str().unwrap();
    assert!(text.contains("The Petri net has") && ran.stdout.starts_with(text));
    assert!(!page["steps"].to_string().contains("partners"));
    scratch.run("check examples/c/transfer.c --html %/a.html");
    assert_eq!(
        data_of(&scratch.read("a.html"))["steps"][0][1]["partners"][0],
        "pay_bob#1"
    );
}

#[test]
fn a_drawn_state_has_its_contents_and_says_if_it_fails() {
    let scratch = Scratch::with(&[(
        "a.c",
        "#include <assert.h>\n#include <pthread.h>\n_Atomic int x;\nvoid *f(void *p) { x = -2; return p; }\n\
        int main(void) { pthread_t t; pthread_create(&t, 0, f, 0); assert(x == 0); }\n",
    )]);
    scratch.write(
        "heap.c",
        "#include <pthread.h>\n#include <stdlib.h>\nstruct box { int id; _Atomic int n; };\n\
        void *f(void *p) { ((struct box *)p)->n = 7; return p; }\n\
        int main(void) { pthread_t t; struct box *b = calloc(1, sizeof *b); pthread_create(&t, 0, f, b); while (!b->n); }\n",
    );
    for (input, content, fails) in [
        ("%/a.c", "x = -2", true),
        ("%/heap.c", "heap#1.n = 7", false),
        ("examples/tutorial/scoop", "BOX_OFFICE left = 1", true),
        ("examples/buffer -D items=1", "SLOT", false),
        ("examples/nets/crossed_locks.net", "=", false),
        ("examples/lmntal/forks.lmn", "fork", false),
    ] {
        scratch.run(&format!("explore {input} --html %/a.html"));
        let states = data_of(&scratch.read("a.html"))["states"].to_string();
        assert!(states.contains(content), "{input}: {states}");
        assert_eq!(states.contains("\"failing\""), fails, "{input}");
    }
}

#[test]
fn a_certificate_comes_with_the_other_outputs_and_is_no_replay() {
    let (scratch, input) = (Scratch::new(), "examples/savages -D diners=any");
    scratch.run(&format!(
        "check {input} --property contract --evidence %/a.json --html %/a.html --sarif %/a.sarif"
    ));
    assert_eq!(data_of(&scratch.read("a.html"))["verdict"], "safe");
    assert!(scratch.read("a.sarif").contains("\"results\""));
    let ran = scratch.run(&format!("run {input} --replay %/a.json"));
    assert!(
        ran.status == 2 && ran.stderr.contains("is a certificate"),
        "{}",
        ran.stderr
    );
}

#[test]
fn no_output_replaces_the_file_of_hosts() {
    let scratch = Scratch::with(&[("hosts", "127.0.0.1:21011\n")]);
    let ran = scratch.run("check examples/savages --html %/hosts --hosts %/hosts --process 0");
    assert!(
        ran.status == 2 && ran.stderr.contains("it is an input"),
        "{}",
        ran.stderr
    );
    assert_eq!(scratch.read("hosts"), "127.0.0.1:21011\n");
}
