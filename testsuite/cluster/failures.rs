//! What a cluster does when it is misused, or loses a process.

use crate::support::Scratch;
use serde_json::Value;
use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const HUGE: &str = "check examples/ledger -D clerks=9 -D entries=9 --timeout 60";
pub const SMALL: &str = "check examples/savages --timeout 60";

pub const KEY: &str = "a key that is long enough for a test";

/// Addresses on loopback whose ports were free a moment ago.
pub fn free_addresses(count: usize) -> Vec<SocketAddr> {
    let free = Vec::from_iter((0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
    free.iter()
        .map(|listener| listener.local_addr().unwrap())
        .collect()
}

/// Starts one process of a cluster, with its own files in `scratch`.
pub fn start_one(
    line: &str,
    index: usize,
    hosts: &[SocketAddr],
    key: &str,
    scratch: &Scratch,
) -> Child {
    let [hosts_file, key_file] = ["hosts", "key"].map(|name| format!("{name}{index}"));
    let lines: String = hosts.iter().map(|host| format!("{host}\r\n")).collect();
    scratch.write(&hosts_file, &format!("# A test\n\n{lines}"));
    scratch.write(&key_file, key);
    Command::new(env!("CARGO_BIN_EXE_scoopc"))
        .args(line.split(' '))
        .args(["--json", "--process", &index.to_string(), "--hosts"])
        .arg(scratch.path(&hosts_file))
        .arg("--key-file")
        .arg(scratch.path(&key_file))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Starts a process for each line.
fn start(lines: &[&str]) -> (Vec<Child>, Scratch) {
    let (hosts, scratch) = (free_addresses(lines.len()), Scratch::new());
    let process = |(index, line): (usize, &&str)| start_one(line, index, &hosts, KEY, &scratch);
    (lines.iter().enumerate().map(process).collect(), scratch)
}

/// The exit status, and the report or null.
pub fn ending(process: Child) -> (Option<i32>, Value) {
    let output = process.wait_with_output().unwrap();
    (
        output.status.code(),
        serde_json::from_slice(&output.stdout).unwrap_or_default(),
    )
}

pub fn assert_unknown((status, report): &(Option<i32>, Value), reason: &str) {
    assert_eq!((status, &report["verdict"]), (&Some(3), &"unknown".into()));
    assert_eq!(report["proved"], serde_json::json!([]));
    assert!(
        report["reason"].as_str().unwrap().contains(reason),
        "{report}"
    );
}

#[test]
fn only_process_0_reports_and_all_exit_alike() {
    let forks = "check examples/philosophers -D one_fork_at_a_time=True --timeout 60";
    for (line, status) in [(SMALL, 0), (forks, 1)] {
        let (processes, _hosts) = start(&[line, &format!("{line} --jobs 3"), line]);
        for (index, (own, report)) in processes.into_iter().map(ending).enumerate() {
            assert_eq!((own, report.is_null()), (Some(status), index > 0));
        }
    }
}

#[test]
fn a_killed_process_ends_the_run_on_all() {
    for victim in [0, 2] {
        let (mut processes, _hosts) = start(&[HUGE; 3]);
        let mut killed = processes.remove(victim);
        wait_until_searching(&killed);
        killed.kill().and_then(|()| killed.wait()).unwrap();
        let endings = Vec::from_iter(processes.into_iter().map(ending));
        assert!(endings.iter().all(|ending| ending.0 == Some(3)));
        if victim > 0 {
            assert_unknown(&endings[0], "process 2 was lost");
        }
    }
}

/// Where the system shows threads, timely's tell that the processes have met.
fn wait_until_searching(process: &Child) {
    let folder = format!("/proc/{}/task", process.id());
    let start = Instant::now();
    let is_alone = || std::fs::read_dir(&folder).is_ok_and(|threads| threads.count() < 5);
    while is_alone() && start.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(Duration::from_millis(10));
    }
    std::thread::sleep(Duration::from_secs(1));
}

#[test]
fn a_process_with_another_input_or_option_is_refused_by_all() {
    for (odd, reason) in [
        (SMALL.replace("savages", "smokers"), "another input"),
        (format!("{SMALL} -D diners=3"), "other options"),
        (format!("{SMALL} --property deadlock"), "other options"),
    ] {
        let (processes, _hosts) = start(&[SMALL, SMALL, &odd]);
        processes
            .into_iter()
            .for_each(|process| assert_unknown(&ending(process), reason));
    }
}

#[test]
fn c_is_compared_with_its_headers_and_without_its_paths() {
    let folders = ["1", "1", "0"].map(|value| {
        let folder = tempfile::tempdir().unwrap();
        let program = "#include <assert.h>\n#include \"n.h\"\nint main(void) { assert(N); }";
        std::fs::write(folder.path().join("main.c"), program).unwrap();
        std::fs::write(folder.path().join("n.h"), format!("#define N {value}")).unwrap();
        folder
    });
    let line = |at: usize| format!("check {}/main.c --timeout 60", folders[at].path().display());
    for (other, status) in [(1, 0), (2, 3)] {
        let (processes, _hosts) = start(&[&line(0), &line(other)]);
        processes
            .into_iter()
            .for_each(|process| assert_eq!(ending(process).0, Some(status)));
    }
}

#[test]
fn the_limit_of_one_process_ends_the_run_on_all() {
    let (processes, _hosts) = start(&[HUGE, &format!("{HUGE} --max-memory 40M")]);
    let endings = Vec::from_iter(processes.into_iter().map(ending));
    assert_unknown(&endings[0], "process 1 reached its memory limit");
    assert_eq!(endings[1].0, Some(3));
}

#[test]
fn a_process_that_never_comes_gives_unknown() {
    let line = "check examples/savages --timeout 0.3";
    let scratch = Scratch::new();
    let alone = start_one(line, 0, &free_addresses(2), KEY, &scratch);
    assert_unknown(&ending(alone), "time limit");
}

#[test]
fn property_files_are_compared_by_what_they_ask() {
    let property = |formula: &str| format!("CHECK( init(main()), LTL(G ! {formula}) )");
    let [races, overflow] = ["data-race", "overflow"].map(property);
    let scratch = Scratch::with(&[("a.prp", &races), ("b.prp", &races), ("c.prp", &overflow)]);
    let line = |name| {
        format!(
            "check testsuite/c/counter.c --timeout 60 --property-file {}",
            scratch.path(name).display()
        )
    };
    let (processes, _hosts) = start(&[&line("a.prp"), &line("b.prp")]);
    processes
        .into_iter()
        .for_each(|process| assert_eq!(ending(process).0, Some(0)));
    let (processes, _hosts) = start(&[&line("a.prp"), &line("c.prp")]);
    processes
        .into_iter()
        .for_each(|process| assert_unknown(&ending(process), "other options"));
}

#[test]
fn misuse_is_refused() {
    let scratch = Scratch::with(&[
        ("bad", "127.0.0.1:2101\n127.0.0.1\n"),
        ("one", "127.0.0.1:2101"),
        ("free", &free_addresses(1)[0].to_string()),
        ("short", "secret"),
    ]);
    for (line, expected) in [
        (
            "check examples/savages --processes 2 --ltl 'G true'",
            "temporal",
        ),
        (
            "check examples/savages --processes 2 --engine cover",
            "--engine explicit",
        ),
        (
            "explore examples/savages --processes 2 --graph %/g.dot",
            "--graph",
        ),
        (
            "check examples/savages --hosts %/free --process 0",
            "`--key-file FILE`",
        ),
        (
            "check examples/savages --hosts %/free --process 0 --key-file %/short",
            "at least 32 bytes",
        ),
        ("check - --from lmntal --processes 2", "standard input"),
        (
            "check examples/savages --hosts %/bad --process 0",
            "bad:2: expected `host:port`",
        ),
        (
            "check examples/savages --hosts %/one --process 1",
            "needs 2 addresses",
        ),
        (
            "check examples/savages --processes 3 --property covered",
            "for nets",
        ),
    ] {
        let ran = scratch.run(line);
        assert_eq!(
            (ran.status, ran.stderr.matches(expected).count()),
            (2, 1),
            "{line}: {}",
            ran.stderr
        );
    }
}
