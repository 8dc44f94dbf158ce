//! Limits and interruption hold for every command, also where no engine is at work.

use crate::support::Scratch;
use std::fs::OpenOptions;
use std::io::Write;
use std::process::{Command, Stdio};

/// `pipe.c` and `pipe.h` are named pipes, so whoever reads one waits.
fn with_pipes() -> Scratch {
    let evidence = r#"{"format_version":2,"claims":[{"type":"threads-run","content":{}}]}"#;
    let scratch = Scratch::with(&[("a.c", "#include \"pipe.h\"\n"), ("e.json", evidence)]);
    let made = Command::new("mkfifo")
        .args(["pipe.c", "pipe.h"].map(|name| scratch.path(name)))
        .status();
    assert!(made.unwrap().success());
    scratch
}

const COMMANDS: [&str; 6] = [
    "check",
    "check --processes 2",
    "explore",
    "run",
    "compile --to ir",
    "validate --evidence %/e.json",
];

#[test]
fn every_command_ends_at_its_time_limit() {
    let scratch = &with_pipes();
    std::thread::scope(|threads| {
        for command in COMMANDS {
            threads.spawn(move || {
                let ran = scratch.run(&format!("{command} %/pipe.c --timeout 0.1"));
                let shown = ran.stdout + &ran.stderr;
                assert!(
                    ran.status == 3 && shown.contains("time limit"),
                    "{command}: {shown}"
                );
            });
        }
    });
}

#[test]
fn a_signal_ends_every_command_and_its_preprocessor() {
    for command in COMMANDS {
        let scratch = with_pipes();
        let mut scoopc = scratch.command(&format!("{command} %/a.c"));
        let child = scoopc
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // This returns once the preprocessor reads the pipe.
        let mut pipe = OpenOptions::new()
            .write(true)
            .open(scratch.path("pipe.h"))
            .unwrap();
        let signal = format!("kill -INT {}", child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &signal])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(3) && shown.contains("interrupted"),
            "{command}: {shown}"
        );
        let mut writes = (0..1_000).map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            pipe.write_all(b"\n")
        });
        assert!(
            writes.any(|written| written.is_err()),
            "{command}: the preprocessor still reads"
        );
    }
}

#[test]
fn the_memory_of_the_preprocessor_counts() {
    let scratch = Scratch::with(&[("a.c", "#include \"/dev/zero\"\n")]);
    let report = scratch.json("check %/a.c --max-memory 100M --timeout 20");
    assert_eq!(report["cause"], "memory");
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_address_space_gives_a_verdict() {
    for (kilobytes, line, status) in [
        (500_000, "examples/c/transfer.c", 1),
        (500_000, "examples/ticket/ticket.c --property assertion", 0),
        (
            200_000,
            "examples/ledger -D clerks=9 -D entries=9 --max-memory 9G",
            3,
        ),
    ] {
        let script = format!("ulimit -v {kilobytes}; exec \"$0\" check {line}");
        let ran = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_scoopc")])
            .output()
            .unwrap();
        assert_eq!(ran.status.code(), Some(status), "{ran:?}");
    }
}

#[test]
fn the_log_and_an_unknown_name_the_caps() {
    let source = "#include <pthread.h>\nvoid mystery(void); void *work(void *_) { mystery(); return 0; }\n\
        int main(void) { pthread_t all[40]; for (int i = 0; i < 40; i++) pthread_create(&all[i], 0, work, 0); }";
    let scratch = Scratch::with(&[("a.c", source)]);
    let ran = scratch.run("check %/a.c --engine explicit --timeout 1 --verbose");
    assert!(ran.stdout.contains("at most 32 turns"), "{}", ran.stdout);
    for part in [
        "load",
        "preprocess",
        "engine{name=\"explicit\"}",
        "time.busy",
        "at most 32 turns",
    ] {
        assert!(ran.stderr.contains(part), "{part}: {}", ran.stderr);
    }
}

#[test]
fn the_log_has_the_sizes_of_each_pass_and_engine() {
    let ticket = "examples/ticket/ticket.c --property assertion --engine cover";
    let sums = "examples/traces/sums.c --property assertion --engine tar";
    for (arguments, parts) in [
        (
            ticket,
            &[
                "analyse: threads=",
                "slice: locations=",
                "round{predicates=",
                "check proof{",
            ][..],
        ),
        (
            sums,
            &["traces{threads=", "refinements=", "check proof{nodes="],
        ),
        (
            "examples/philosophers",
            &[
                "inline and propagate: locations=",
                "search{turn=1}: states=",
            ],
        ),
        ("examples/nets/cache.spec", &["coverability{places="]),
        (
            "examples/services/hidden_deadlock.svc",
            &["derive: points=", "summarise{rules="],
        ),
    ] {
        let log = Scratch::new()
            .run(&format!("check {arguments} --verbose"))
            .stderr;
        for part in parts {
            assert!(log.contains(part), "{part}: {log}");
        }
    }
}

#[test]
fn the_cap_that_costs_a_verdict_is_in_the_report() {
    let source = "class APP create make feature
        make do check depth (100) = 100 end end
        depth (n: INTEGER): INTEGER do if n > 0 then Result := depth (n - 1) + 1 end end end";
    let scratch = Scratch::with(&[("a.e", source)]);
    let report = scratch.json("check %/a.e --property contract --engine cover");
    assert_eq!(report["verdict"], "unknown", "{report}");
    assert!(
        report["caps"]
            .to_string()
            .contains("nested calls of one routine"),
        "{report}"
    );

    let request = scoopc::Request {
        kinds: vec![scoopc::Kind::Contract],
        engine: scoopc::EngineChoice::Cover,
        ..Default::default()
    };
    let of_library = scoopc::verify(
        &[scratch.path("a.e")],
        &request,
        &Default::default(),
        &mut scoopc::Sources::new(),
    );
    assert_eq!(serde_json::json!(of_library.unwrap().caps), report["caps"]);
}

#[test]
fn a_search_has_a_good_prospect_only_while_it_may_prove() {
    let source = "#include <assert.h>\n#include <pthread.h>\nunsigned __VERIFIER_nondet_uint(void);
        _Atomic unsigned a = 1, b = 1;
        void *work(void *_) { for (int i = 0; i < 6; i++) a = a + b; return 0; }
        int main(void) { a = START; pthread_t t; pthread_create(&t, 0, work, 0);
            for (int i = 0; i < 6; i++) b = a + b;
            pthread_join(t, 0); assert(b * b != 2); }";
    let scratch = Scratch::with(&[("a.c", source)]);
    for (start, prospect) in [
        ("1", "Good"),
        ("'__VERIFIER_nondet_uint() * a * 3'", "Fair"),
    ] {
        let flags = "--property assertion --jobs 1 --timeout 3 --verbose";
        let log = scratch
            .run(&format!("check %/a.c -D START={start} {flags}"))
            .stderr;
        let (_, said) = log.split_once("\"explicit\"}: prospect=").expect(&log);
        assert!(said.starts_with(prospect), "{log}");
    }
}

#[test]
fn an_input_that_is_only_sampled_is_a_cause_of_its_own() {
    let eiffel = "class APP create make feature
        make do io.read_integer; check io.last_integer * 2 /= 1 end end end";
    let c = "#include <assert.h>\nunsigned __VERIFIER_nondet_uint(void);
        int main(void) { unsigned x = __VERIFIER_nondet_uint(); assert(x * x != 2); }";
    let scratch = Scratch::with(&[("a.e", eiffel), ("a.c", c)]);
    for input in ["%/a.e --property contract", "%/a.c --property assertion"] {
        let report = scratch.json(&format!("check {input} --engine explicit"));
        assert_eq!(report["cause"], "sampled", "{report}");
    }
}
