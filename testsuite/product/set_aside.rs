//! Several findings, and those that the user knows of.

use crate::findings::program;
use crate::support::Scratch;
use serde_json::Value;

const TWO_RACES: &str = "volatile int stop; int balance;
static void *job(void *p) {
  stop = 1;
  balance++;
  return p; }
int main(void) { pthread_t t; pthread_create(&t, 0, job, 0);
  (void)stop;
  balance++;
  pthread_join(t, 0);
  return 0; }
";

/// The objects or else the kinds of the findings, sorted.
fn subjects(findings: &Value) -> Vec<&str> {
    let findings = findings.as_array().into_iter().flatten();
    let mut subjects = Vec::from_iter(findings.map(|it| {
        it["object"]["name"]
            .as_str()
            .or(it["kind"].as_str())
            .unwrap()
    }));
    subjects.sort_unstable();
    subjects
}

#[test]
fn all_races_of_the_run_are_findings_and_keep_going_adds_other_kinds() {
    let scratch = program(&TWO_RACES.replace("return 0;", "assert(balance == 2);"));
    assert_eq!(
        subjects(&scratch.json("check %/a.c --sarif %/a.sarif")["findings"]),
        ["balance", "stop"]
    );
    assert_eq!(scratch.read("a.sarif").matches("\"ruleId\"").count(), 2);
    assert_eq!(
        subjects(&scratch.json("check %/a.c --keep-going")["findings"]),
        ["assertion", "balance", "stop"]
    );
}

#[test]
fn a_suppressed_race_hides_no_other_and_never_gives_a_proof() {
    let scratch = program(TWO_RACES);
    scratch.write(
        "one",
        "\u{feff}# known\r\n\r\n data-race : st*p  # a flag\r\nmemory:balance\r\n",
    );
    let report = scratch.json("check %/a.c --suppress %/one --evidence %/a.json");
    assert_eq!(
        (
            subjects(&report["findings"]),
            subjects(&report["set_aside"])
        ),
        (vec!["balance"], vec!["stop"])
    );
    assert_eq!(
        subjects(&scratch.json("run %/a.c --replay %/a.json")["findings"]),
        ["balance"]
    );
    for pattern in ["job", "a.c"] {
        scratch.write("all", &format!("data-race:{pattern}"));
        let ran = scratch.run("check %/a.c --suppress %/all");
        assert!(
            ran.status == 0
                && ran.stdout.starts_with("complete")
                && ran.stdout.contains("Set aside: 2 by suppressions"),
            "{}",
            ran.stdout
        );
    }
    let proved = scratch.json("check %/a.c --suppress %/all")["proved"].to_string();
    assert!(proved.contains("deadlock") && !proved.contains("data-race"));
}

#[test]
fn a_comment_sets_aside_its_own_line_and_kind() {
    for (line, left) in [
        (
            "stop = 1; // scoopc: ignore data-race, since it is a hint",
            &["balance"][..],
        ),
        (
            "/* scoopc: ignore memory, data-race */\n stop = 1;",
            &["balance"],
        ),
        ("stop = 1; // scoopc: ignore memory", &["balance", "stop"]),
        (
            "stop = sizeof \"// scoopc: ignore data-race\";",
            &["balance", "stop"],
        ),
    ] {
        let scratch = program(&TWO_RACES.replace("stop = 1;", line));
        assert_eq!(
            subjects(&scratch.json("check %/a.c")["findings"]),
            left,
            "{line}"
        );
    }
}

#[test]
fn a_baseline_survives_other_edits_and_lets_new_findings_through() {
    let scratch = program(TWO_RACES);
    scratch.write(
        "known.json",
        &scratch.run("check %/a.c --keep-going --json").stdout,
    );
    let moved = scratch
        .read("a.c")
        .replace("volatile", "int hits;\n\nvolatile")
        .replace("  balance++;", "\tbalance ++; // counts");
    scratch.write("a.c", &moved);
    assert_eq!(scratch.run("check %/a.c --baseline %/known.json").status, 0);
    scratch.write(
        "a.c",
        &moved
            .replace("return p;", "hits++; return p;")
            .replace("pthread_join(", "hits++; pthread_join("),
    );
    let report = scratch.json("check %/a.c --baseline %/known.json");
    assert_eq!(
        (&report["verdict"], subjects(&report["findings"])),
        (&"violated".into(), vec!["hits"])
    );
}

#[test]
fn a_finding_in_scoop_hides_no_other_of_its_kind() {
    let source = "class APP create make feature
        make local a, b, c: separate WORKER do
            create a; create b; create c
            separate a as x do x.first (c) end
            separate b as x do x.second (c) end
        end end
        class WORKER feature
            first (other: separate WORKER) do check False end end -- scoopc: ignore contract
            second (other: separate WORKER) do check False end end
        end";
    let scratch = Scratch::with(&[("a.e", source)]);
    let report = scratch.json("check %/a.e --root APP.make --keep-going");
    let line = |list: &str| &report[list][0]["participants"][0]["line"];
    assert_eq!(
        (line("set_aside"), line("findings")),
        (&8.into(), &9.into())
    );
}

#[test]
fn a_bad_list_of_known_findings_is_an_error() {
    let scratch = program(TWO_RACES);
    for (option, text, message) in [
        ("--suppress", "data-race:stop\nrace:x\n", "known:2:1"),
        ("--suppress", "data-race:\n", "KIND:PATTERN"),
        ("--baseline", "", "is no report"),
        ("--baseline", "{\"runs\": []}", "is no report"),
    ] {
        scratch.write("known", text);
        let ran = scratch.run(&format!("check %/a.c {option} %/known"));
        assert!(
            ran.status == 2 && ran.stderr.contains(message),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_known_race_hides_none_beside_it() {
    let main =
        "int main(void) { pthread_t t; pthread_create(&t, 0, job, 0); own(); pthread_join(t, 0); }";
    for (text, suppression) in [
        // The next write to the same variable.
        (
            "int x; void own(void) { x = 1; }\nvoid *job(void *p) {\nx = 2; // scoopc: ignore data-race\nx = 3; return p; }",
            "",
        ),
        // Another variable at the same line.
        (
            "int x, y; void bump(int *p) { ++*p; }\nvoid own(void) { bump(&x); bump(&y); }\nvoid *job(void *p) { own(); return p; }",
            "data-race:x",
        ),
        // Another caller.
        (
            "int x; void own(void) { x++; }\nvoid log_it(void) { own(); }\nvoid *job(void *p) { log_it(); own(); return p; }",
            "data-race:log_*",
        ),
    ] {
        let scratch = program(&format!("{text}\n{main}"));
        scratch.write("known.txt", suppression);
        let report = scratch.json("check %/a.c --suppress %/known.txt");
        assert_eq!(report["kind"], "data-race", "{text}");
    }
}

#[test]
fn the_engines_look_past_a_known_failure() {
    let rare = program(
        "int nondet_int(void);\nint main(void) { int n = nondet_int();\nassert(n != 1); // scoopc: ignore assertion\nassert(n / 7 != 123456); }",
    );
    let report = rare.json("check %/a.c --property assertion");
    assert_eq!(report["findings"][0]["participants"][0]["line"], 9);
    let fault = program("int *p;\nint main(void) { *p = 1; } // scoopc: ignore memory");
    assert_eq!(fault.json("check %/a.c")["verdict"], "complete");
    for (other, kind) in [
        ("check new: False end", "contract"),
        ("{EXCEPTIONS}.raise (\"new\")", "exception"),
    ] {
        let source = format!(
            "class APP create make feature
            make local a, b: separate PART do create a; create b; separate a as x, b as y do x.first; y.second end end
            end
            class PART feature
            first do check known: False end end -- scoopc: ignore contract
            second do {other} end
            end"
        );
        let report = Scratch::with(&[("a.e", &source)]).json("check %/a.e --root APP.make");
        assert_eq!(report["kind"], kind);
    }
}
