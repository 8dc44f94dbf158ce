//! The commands.

use crate::support::Scratch;
use serde_json::{Value, json};

const CELLS: &str = "examples/traces/cells.c";
const SUMS: &str = "examples/traces/sums.c";
const PROVE: &str = "--engine tar --property assertion";

fn line_of(code: &str) -> usize {
    let text = std::fs::read_to_string(CELLS).unwrap();
    text.lines().position(|line| line.contains(code)).unwrap() + 1
}

/// The layers in which the proof of a variant of the figure commutes its two writes.
fn layers_of_the_writes(variant: &str, layer: &str) -> Vec<Value> {
    let report = Scratch::new().json(&format!(
        "check {CELLS} -D {variant} {PROVE} --commutativity {layer}"
    ));
    assert_eq!(report["verdict"], "safe");
    let writes = [line_of("a[i] = 0"), line_of("a[j] = 1")];
    let all = report["traces"]["commutations"].as_array().unwrap().iter();
    let of_writes = all.filter(|pair| {
        [0, 1]
            .iter()
            .all(|&n| pair["steps"][n]["line"] == writes[n])
    });
    of_writes.map(|pair| pair["layer"].clone()).collect()
}

#[test]
fn writes_to_one_cell_commute_in_no_layer() {
    let scratch = Scratch::new();
    for layer in ["none", "concrete", "conditional", "abstract"] {
        let report = scratch.json(&format!(
            "check {CELLS} {PROVE} --commutativity {layer} --evidence %/trace.json"
        ));
        assert_eq!(report["verdict"], "violated");
        assert_eq!(
            scratch
                .run(&format!("validate {CELLS} --evidence %/trace.json"))
                .status,
            0
        );
    }
}

#[test]
fn writes_to_different_cells_commute_conditionally() {
    assert_eq!(
        layers_of_the_writes("APART", "conditional"),
        ["conditional"]
    );
    assert!(layers_of_the_writes("APART", "concrete").is_empty());
    assert!(layers_of_the_writes("APART", "abstract").is_empty());
}

#[test]
fn writes_of_values_that_the_proof_cannot_tell_apart_commute_abstractly() {
    assert_eq!(layers_of_the_writes("SIGN", "abstract"), ["abstract"]);
    assert!(layers_of_the_writes("SIGN", "concrete").is_empty());
    assert!(layers_of_the_writes("SIGN", "conditional").is_empty());
}

/// Without its test the decrement would commute with the increment, by way of a negative count.
#[test]
fn an_abstracted_step_keeps_a_variable_within_its_type() {
    let scratch = Scratch::new();
    scratch.write(
        "count.c",
        "#include <assert.h>\n#include <pthread.h>\n#include <stdlib.h>
        unsigned count, taken;
        void __VERIFIER_atomic_take(void) { if (count == 0) abort(); count--; taken++; }
        void __VERIFIER_atomic_give(void) { if (count >= 9) abort(); count++; }
        void *take(void *_) { __VERIFIER_atomic_take(); return 0; }
        void *give(void *_) { __VERIFIER_atomic_give(); return 0; }
        int main(void) {
            pthread_t a, b;
            pthread_create(&a, 0, take, 0); pthread_create(&b, 0, give, 0);
            pthread_join(a, 0); pthread_join(b, 0);
            assert(count != 0);
        }",
    );
    for order in ["sequential", "reverse"] {
        let report = scratch.json(&format!("check %/count.c {PROVE} --order {order}"));
        assert_eq!(report["verdict"], "violated");
    }
}

#[test]
fn lockstep_proves_sums_of_any_length_and_a_planted_fault_is_found() {
    let scratch = Scratch::new();
    for flags in [
        PROVE,
        "--property assertion",
        "--property assertion --jobs 1",
    ] {
        let report = scratch.json(&format!("check {SUMS} {flags}"));
        assert_eq!(
            (&report["verdict"], &report["traces"]["order"]),
            (&json!("safe"), &json!("lockstep"))
        );
    }
    let text = std::fs::read_to_string(SUMS).unwrap();
    scratch.write(
        "late.c",
        &text.replace("[length - left]", "[left == 3 ? 0 : length - left]"),
    );
    assert_eq!(
        scratch.json(&format!("check %/late.c {PROVE}"))["verdict"],
        "violated"
    );
}

#[test]
fn a_scoop_program_is_proved_for_every_input() {
    let (scratch, example) = (Scratch::new(), "examples/traces/transfers");
    let flags = "--engine tar --property contract --evidence %/evidence.json";
    let validate = |input: &str| {
        scratch
            .run(&format!("validate {input} --evidence %/evidence.json"))
            .status
    };
    assert_eq!(
        scratch.json(&format!("check {example} {flags}"))["verdict"],
        "safe"
    );
    scratch.plant(
        "traces/transfers",
        "done >= count",
        "done >= count or done * amount = 2",
    );
    assert_eq!((validate(example), validate("%/")), (0, 1));
    assert_eq!(
        scratch.json(&format!("check %/ {flags}"))["kind"],
        "contract"
    );
    assert_eq!(validate("%/"), 0);
}

#[test]
fn a_certificate_stands_until_it_or_the_program_changes() {
    let scratch = Scratch::new();
    let validate = |variant: &str, name: &str| {
        scratch
            .run(&format!("validate {CELLS} {variant} --evidence %/{name}"))
            .status
    };
    for variant in ["-D SIGN", "-D APART"] {
        scratch.run(&format!(
            "check {CELLS} {variant} {PROVE} --evidence %/proof.json"
        ));
        assert_eq!(
            (validate(variant, "proof.json"), validate("", "proof.json")),
            (0, 1)
        );
    }
    let proof: Value = serde_json::from_str(&scratch.read("proof.json")).unwrap();
    let mut changes = vec![
        ("/nodes".to_owned(), json!([])),
        ("/nodes/0/assertion".to_owned(), json!([0])),
        ("/nodes/0/asleep".to_owned(), json!([0])),
        ("/nodes/1/assertion".to_owned(), json!([999])),
        ("/nodes/1/asleep".to_owned(), json!([999])),
        ("/crowd".to_owned(), json!([{"parent": 9, "template": 9}])),
        (
            "/weakening/dropped".to_owned(),
            json!([[3, 0], [2, 0], [4, 0]]),
        ),
    ];
    let terms = proof["claims"][0]["content"]["predicates"]["terms"]
        .as_array()
        .unwrap();
    let needed = terms.iter().position(|term| term == "j == i + 1").unwrap();
    for text in ["true", "false", "i", "nothing", "a =="] {
        changes.push((format!("/predicates/terms/{needed}"), text.into()));
    }
    for (index, node) in proof["claims"][0]["content"]["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
    {
        for (position, step) in node["moves"].as_array().unwrap().iter().enumerate() {
            let at = format!("/nodes/{index}/moves");
            changes.push((at.clone(), json!([])));
            changes.push((format!("{at}/{position}/0"), json!(999)));
            let other = if step[1].is_null() {
                json!(index)
            } else {
                Value::Null
            };
            changes.push((format!("{at}/{position}/1"), other));
        }
    }
    for (path, value) in changes {
        let mut forged = proof.clone();
        *forged["claims"][0]["content"].pointer_mut(&path).unwrap() = value.clone();
        scratch.write("forged.json", &forged.to_string());
        assert_eq!(validate("-D APART", "forged.json"), 1, "{path}: {value}");
    }
}

#[test]
fn a_reduction_that_is_not_justified_is_refused() {
    let scratch = Scratch::new();
    scratch.run(&format!(
        "check {CELLS} -D SIGN {PROVE} --evidence %/proof.json"
    ));
    let proof: Value = serde_json::from_str(&scratch.read("proof.json")).unwrap();
    let idle = json!([{"assertion": [], "asleep": [], "threads": [], "moves": []}]);
    for (part, value) in [("nodes", idle), ("weakening", Value::Null)] {
        let mut forged = proof.clone();
        forged["claims"][0]["content"][part] = value;
        scratch.write("forged.json", &forged.to_string());
        let ran = scratch.run(&format!(
            "validate {CELLS} -D SIGN --evidence %/forged.json"
        ));
        let is_for_that = ["not persistent", "does not commute"]
            .iter()
            .any(|cause| ran.stdout.contains(cause));
        assert!(ran.status == 1 && is_for_that, "{part}: {}", ran.stdout);
    }
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    for (flags, message) in [
        ("--engine cover --order pairs", "are for `--engine tar`"),
        (
            "--commutativity none --commutativity abstract",
            "no layer goes with",
        ),
        ("--engine tar --depth 3", "knows no `--depth`"),
        ("--engine tar --property deadlock", "cannot check deadlock"),
    ] {
        for input in [SUMS, "examples/traces/transfers"] {
            let ran = Scratch::new().run(&format!("check {input} {flags}"));
            assert!(
                ran.status == 2 && ran.stderr.contains(message),
                "{flags}: {}",
                ran.stderr
            );
            assert_eq!(ran.stdout, "");
        }
    }
}
