//! The commands.

use crate::support::Scratch;
use serde_json::Value;

const TICKET: &str = "examples/ticket/ticket.c";
const PROVE: &str = "--engine cover --property assertion";

#[test]
fn the_ticket_lock_is_proved_with_three_predicates_and_with_none() {
    let scratch = Scratch::new();
    let given = scratch.json(&format!(
        "check {TICKET} {PROVE} --predicates examples/ticket/ticket.predicates"
    ));
    assert_eq!(
        (&given["verdict"], &given["abstraction"]["refinements"]),
        (&"safe".into(), &0.into())
    );
    assert_eq!(
        given["abstraction"]["predicates"].as_array().unwrap().len(),
        3
    );

    let learned = scratch.json(&format!("check {TICKET} {PROVE}"));
    assert_eq!(learned["verdict"], "safe");
    let lines = learned["abstraction"]["predicates"]
        .as_array()
        .unwrap()
        .iter();
    let text: String = lines
        .map(|line| format!("{}\n", line.as_str().unwrap()))
        .collect();
    assert!(text.contains("l'"), "{text}");
    scratch.write("learned", &text);
    let again = scratch.json(&format!("check {TICKET} {PROVE} --predicates %/learned"));
    assert_eq!(again["abstraction"]["refinements"], 0);
}

#[test]
fn a_split_ticket_has_a_trace_that_replays() {
    let scratch = Scratch::new();
    let report = scratch.json(&format!(
        "check {TICKET} -D SPLIT=1 {PROVE} --evidence %/trace.json"
    ));
    assert_eq!(
        (&report["verdict"], &report["kind"]),
        (&"violated".into(), &"assertion".into())
    );
    assert_eq!(
        scratch
            .run(&format!(
                "validate {TICKET} -D SPLIT=1 --evidence %/trace.json"
            ))
            .status,
        0
    );
}

#[test]
fn a_certificate_stands_until_it_or_the_program_changes() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch
            .run(&format!("check {TICKET} {PROVE} --evidence %/proof.json"))
            .status,
        0
    );
    let validate = |options: &str, name: &str| {
        scratch
            .run(&format!("validate {TICKET} {options} --evidence %/{name}"))
            .status
    };
    assert_eq!(
        (
            validate("", "proof.json"),
            validate("-D SPLIT=1", "proof.json")
        ),
        (0, 1)
    );

    let proof: Value = serde_json::from_str(&scratch.read("proof.json")).unwrap();
    let states = proof["claims"][0]["content"]["table"]["states"]
        .as_array()
        .unwrap();
    let mut changes = vec![
        ("/predicates/0".to_owned(), "s < 7".into()),
        ("/table/locals/1/location".to_owned(), 4_000_000.into()),
    ];
    for (index, state) in states.iter().enumerate() {
        let at = format!("/table/states/{index}");
        changes.extend(
            ["company", "moves"].map(|part| (format!("{at}/{part}"), Value::Array(Vec::new()))),
        );
        for step in 0..state["moves"].as_array().unwrap().len() {
            changes.push((format!("{at}/moves/{step}/effects"), serde_json::json!({})));
            changes.push((format!("{at}/moves/{step}/shared"), 999.into()));
        }
    }
    changes.retain(|(path, value)| proof["claims"][0]["content"].pointer(path) != Some(value));
    fastrand::Rng::with_seed(1).shuffle(&mut changes[2..]);
    for (path, value) in changes.into_iter().take(30) {
        let mut forged = proof.clone();
        *forged["claims"][0]["content"].pointer_mut(&path).unwrap() = value;
        scratch.write("forged.json", &forged.to_string());
        assert_eq!(validate("", "forged.json"), 1, "{path}");
    }
}

#[test]
fn a_file_of_predicates_is_read_or_its_fault_is_located() {
    let scratch = Scratch::new();
    let check = format!("check {TICKET} {PROVE} --predicates %/given");
    scratch.write(
        "given",
        "\u{feff}\r\n\tl != l'\t// own\r\n\r\n  t>max( l,l' )\r\ncustomer::l == s # turn",
    );
    assert_eq!(scratch.json(&check)["abstraction"]["refinements"], 0);
    for (text, place) in [
        ("s == l\nt > nothing\n", "given:2:5"),
        ("s = l", "given:1:3"),
        ("\n\nt < s'", "given:3:1"),
        ("(s", "given:1:3"),
    ] {
        scratch.write("given", text);
        let ran = scratch.run(&check);
        assert!(
            ran.status == 2 && ran.stderr.contains(place),
            "{text}: {}",
            ran.stderr
        );
    }
}

#[test]
fn contracts_hold_for_any_size_and_planted_faults_are_found() {
    for (example, size, old, new) in [
        (
            "savages",
            "diners",
            "if a_pot.is_empty then",
            "if a_pot.is_empty and id < 4 then",
        ),
        (
            "buffer",
            "pairs",
            "has_room: not a_slot.is_full",
            "has_room: not a_slot.is_full or value = 1",
        ),
    ] {
        let scratch = Scratch::new();
        let options = format!("-D {size}=any --property contract --evidence %/evidence.json");
        let validate = |input: &str| {
            scratch
                .run(&format!(
                    "validate {input} -D {size}=any --evidence %/evidence.json"
                ))
                .status
        };
        let report = scratch.json(&format!("check examples/{example} {options}"));
        assert_eq!(
            (&report["verdict"], &report["engine"]),
            (&"safe".into(), &"cover".into())
        );
        scratch.plant(example, old, new);
        assert_eq!(
            (validate(&format!("examples/{example}")), validate("%/")),
            (0, 1)
        );
        assert_eq!(
            scratch.json(&format!("check %/ {options}"))["kind"],
            "contract"
        );
        assert_eq!(validate("%/"), 0);
    }
}

#[test]
fn a_deadlock_is_never_ruled_out_by_an_abstraction() {
    let report = Scratch::new()
        .json("check examples/philosophers --engine cover -D one_fork_at_a_time=True");
    assert_eq!(report["verdict"], "unknown");
    assert_eq!(
        report["proved"],
        serde_json::json!(["contract", "void-call", "exception"])
    );
}

#[test]
fn programs_export_to_every_format_with_their_verdicts() {
    let scratch = Scratch::new();
    let programs = [
        "buffer -D pairs=any",
        "ledger",
        "philosophers",
        "savages -D diners=any",
        "smokers",
    ]
    .map(|p| (p, 0));
    let faulty = [
        ("savages -D diners=any -D pot_size=any", 1),
        ("ticket/ticket.c -D SPLIT=1", 1),
    ];
    for (program, status) in programs.into_iter().chain(faulty) {
        for format in ["mdrp", "spec", "net", "pnml"] {
            let ran = scratch.run(&format!(
                "compile examples/{program} --to {format} -o %/out.{format}"
            ));
            let text = scratch.read(&format!("out.{format}"));
            assert!(
                ran.stderr.starts_with("Refinement ended") && text.contains(ran.stderr.trim()),
                "{program}"
            );
            assert!(
                text.contains(".e:") || text.contains("ticket.c:"),
                "{program} as {format}"
            );
            assert_eq!(
                scratch.run(&format!("check %/out.{format}")).status,
                status,
                "{program} as {format}"
            );
        }
    }
    for format in ["mdrp", "spec"] {
        scratch.run(&format!(
            "compile {TICKET} --unpruned --to {format} -o %/out.{format}"
        ));
        assert_eq!(
            scratch.run(&format!("check %/out.{format}")).status,
            0,
            "{format}"
        );
    }
}

#[test]
fn an_export_says_when_refinement_has_not_ended() {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!(
        "compile {TICKET} --timeout 0 --to mist -o %/out.spec"
    ));
    assert!(
        ran.status == 0 && scratch.read("out.spec").contains("did not end in time"),
        "{}",
        ran.stderr
    );
    assert_eq!(scratch.run("check %/out.spec").status, 1);
}

#[test]
#[cfg(not(feature = "z3"))]
fn without_z3_only_what_needs_it_is_unknown() {
    let scratch = Scratch::new();
    let run = |line: &str| scratch.command(line).output().unwrap();
    assert_eq!(run("check examples/savages").status.code(), Some(0));
    for engine in ["auto", "cover", "tar"] {
        let output = run(&format!(
            "check examples/savages -D diners=any --property contract --engine {engine}"
        ));
        let report = String::from_utf8_lossy(&output.stdout);
        assert_eq!(output.status.code(), Some(3), "{report}");
        assert!(report.contains("Z3 is not available"), "{report}");
    }
}

/// `cargo test` sets the loader's path, which an installed command does not have.
#[test]
#[cfg(feature = "z3")]
fn the_command_finds_z3_by_itself() {
    let output = Scratch::new()
        .command("check examples/savages -D diners=any --property contract")
        .env_remove("LD_LIBRARY_PATH")
        .env_remove("DYLD_FALLBACK_LIBRARY_PATH")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(0), "{output:?}");
}
