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
            "stop = 1; // not \"scoopc: ignore data-race\"",
            &["balance", "stop"],
        ),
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
fn a_baseline_lets_a_new_bug_through_that_shows_in_the_same_helper() {
    let threads = "static void *job(void *p) { work(1); return p; }
        static void both(void) { pthread_t t; pthread_create(&t, 0, job, 0); work(0); pthread_join(t, 0); }";
    for (helpers, main) in [
        (
            "pthread_mutex_t a[2], b[2];
            static void take(pthread_mutex_t *m) { pthread_mutex_lock(m); }
            static void cross(pthread_mutex_t *m, int i) { take(m + i); take(m + !i); pthread_mutex_unlock(m); pthread_mutex_unlock(m + 1); }
            static void work(int i) { cross(b, NEW && i);
              cross(a, i); }",
            "both();",
        ),
        (
            "struct tally { int n; } *known, *other;
            static void bump(struct tally *t) { t->n++; }
            static void work(int i) { bump(known); if (NEW || i) bump(other); }",
            "known = calloc(1, sizeof *known);\n other = calloc(1, sizeof *other);\n both();",
        ),
        (
            "atomic_int stage;
            static void fail(void) { abort(); }
            static void work(int i) { if (i) stage = 1; else if (stage) fail(); }",
            "both();\n if (NEW) fail();",
        ),
    ] {
        let scratch = program(&format!("{helpers}\n{threads}\nint main(void) {{ {main} }}"));
        let known = scratch.run("check %/a.c -D NEW=0 --keep-going --json");
        scratch.write("known.json", &known.stdout);
        let status = |new| scratch.run(&format!("check %/a.c -D NEW={new} --baseline %/known.json")).status;
        assert_eq!([known.status, status(0), status(1)], [1, 0, 1], "{helpers}");
    }
}

#[test]
fn a_failed_asynchronous_call_is_told_apart_by_its_caller() {
    let source = "class APP create make feature
        has_thief: BOOLEAN = False
        make local a, b: separate PURSE do create a; create b; if has_thief then steal (b) end; pay (a) end
        pay (p: separate PURSE) do p.spend (1) end
        steal (p: separate PURSE) do p.spend (9) end
        end
        class PURSE feature left: INTEGER; spend (n: INTEGER) require enough: n <= left do end end";
    let scratch = Scratch::with(&[("a.e", source)]);
    let check = "check %/a.e --root APP.make --keep-going";
    scratch.write(
        "known.json",
        &scratch.run(&format!("{check} --json")).stdout,
    );
    let report = scratch.json(&format!(
        "{check} -D has_thief=True --baseline %/known.json"
    ));
    let caller = &report["findings"][0]["participants"][1];
    assert_eq!(caller["stack"][0]["function"], "APP.steal");
}

#[test]
fn a_pattern_may_be_pasted_from_a_report() {
    let scratch = program(
        "struct pair { int a, b; } *p;
        static void *job(void *unused) { p->a++;\n p->b++; return unused; }
        int main(void) { pthread_t t; p = calloc(1, sizeof *p); pthread_create(&t, 0, job, 0); job(0); pthread_join(t, 0); }",
    );
    for pattern in ["pair#1.a", "*#1.a # a comment"] {
        scratch.write("known.txt", &format!("data-race:{pattern}"));
        let report = scratch.json("check %/a.c --suppress %/known.txt");
        assert_eq!(subjects(&report["findings"]), ["pair#1.b"], "{pattern}");
    }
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
