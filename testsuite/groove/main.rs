//! GROOVE's grammars, as far as they can be checked without GROOVE.

mod graph;

use graph::{Graph, TypeGraph};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn compile(input: impl AsRef<Path>, flags: &str, output: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_scoopc"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args([
            Path::new("compile"),
            input.as_ref(),
            Path::new("-o"),
            output,
        ])
        .args(flags.split_whitespace())
        .output()
        .unwrap()
}

fn entries(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

/// The texts in a folder, by name.
type Files = BTreeMap<String, String>;

fn files(folder: &Path) -> Files {
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    entries(folder)
        .map(|path| (name(&path), fs::read_to_string(path).unwrap()))
        .collect()
}

fn grammar(input: impl AsRef<Path>, runtime: &str) -> Files {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("it.gps");
    let ran = compile(input, &format!("--to groove --runtime {runtime}"), &folder);
    assert!(ran.status.success(), "{ran:?}");
    files(&folder)
}

const PHILOSOPHERS: &str = "examples/philosophers";

#[test]
fn every_graph_conforms_to_the_type_graph() {
    let tests = entries("testsuite/groove").filter(|path| path.extension().unwrap() == "e");
    let inputs =
        tests.chain(entries("examples").filter(|path| path.join("application.e").exists()));
    for (input, runtime) in inputs.zip(["rq", "qoq", "bag"].iter().cycle()) {
        let files = grammar(&input, runtime);
        let types = TypeGraph::new(Graph::parse(&files["types.gty"]));
        for (name, text) in &files {
            if name.ends_with(".gst") || name.ends_with(".gpr") {
                let faults = types.faults(&Graph::parse(text));
                assert!(faults.is_empty(), "{name} of {input:?}: {faults:?}");
            }
        }
    }
}

#[test]
fn a_graph_that_does_not_conform_is_noticed() {
    let files = grammar(PHILOSOPHERS, "rq");
    let types = TypeGraph::new(Graph::parse(&files["types.gty"]));
    for (right, wrong) in [
        (">current_state<", ">frame<"),
        ("type:Action_Lock", "type:Action_Add"),
        ("type:Scheduler", "type:Clock"),
        ("flag:void", "flag:active"),
        ("let:laps=0", "let:laps=\"0\""),
    ] {
        let graph = Graph::parse(&files["start.gst"].replace(right, wrong));
        assert!(!types.faults(&graph).is_empty(), "{wrong}");
    }
}

#[test]
fn only_the_start_graph_depends_on_the_program_and_only_queueing_on_the_model() {
    let base = grammar(PHILOSOPHERS, "rq");
    let changes = |other: Files| {
        assert!(base.keys().eq(other.keys()));
        let changed = other.into_iter().filter(|(name, text)| base[name] != *text);
        Vec::from_iter(changed.map(|(name, _)| name))
    };
    assert_eq!(changes(grammar(PHILOSOPHERS, "rq")), [""; 0]);
    assert_eq!(changes(grammar("examples/buffer", "rq")), ["start.gst"]);
    assert_eq!(
        changes(grammar(PHILOSOPHERS, "qoq")),
        ["find_cycle.gpr", "reserve.gpr"]
    );
    let scratch = tempfile::tempdir().unwrap();
    compile(PHILOSOPHERS, "--to gxl", &scratch.path().join("it.gxl"));
    assert_eq!(files(scratch.path())["it.gxl"], base["start.gst"]);
}

#[test]
fn a_grammar_replaces_an_earlier_one_and_nothing_else() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("it.gps");
    let write = |runtime: &str| {
        let flags = format!("--to groove --runtime {runtime}");
        compile(PHILOSOPHERS, &flags, &folder).status.code()
    };
    assert_eq!([write("bag"), write("rq")], [Some(0); 2]);
    assert_eq!(files(&folder), grammar(PHILOSOPHERS, "rq"));
    for foreign in ["mine.gpr", "system.properties"] {
        fs::write(folder.join(foreign), "mine").unwrap();
        let before = files(&folder);
        assert_eq!(write("qoq"), Some(2));
        assert_eq!(files(&folder), before);
        fs::remove_file(folder.join(foreign)).unwrap();
    }
    assert_eq!(entries(scratch.path()).count(), 1);
    let unnamed = compile(PHILOSOPHERS, "--to groove", &scratch.path().join("it"));
    assert_eq!(unnamed.status.code(), Some(2));
}

#[test]
fn what_the_rules_cannot_express_is_refused_at_its_line() {
    for (condition, construct) in [
        ("n.to_integer_64 * 5 > 0", "more than 32 bits"),
        ("n / 2 > 0.5", "a real number"),
        ("n.out.count = 1", "a text"),
        ("n.bit_and (6) = 0", "the bits of an integer"),
        ("n.as_natural_32 // 3 = 0", "a division of 32-bit naturals"),
        ("(create {TIME}.make_now).milli_second < n", "an input"),
    ] {
        let scratch = tempfile::tempdir().unwrap();
        let input = scratch.path().join("app.e");
        let output = scratch.path().join("it.gps");
        let source = format!(
            "class APP create make feature n: INTEGER\n\
             make do from until n = 3 loop n := n + 1 end\ncheck {condition} end\nend end"
        );
        fs::write(&input, source).unwrap();
        let ran = compile(&input, "--to groove", &output);
        let said = String::from_utf8_lossy(&ran.stderr);
        assert!(
            said.contains(construct) && said.contains("app.e:3:"),
            "{condition}: {said}"
        );
        assert_eq!((ran.status.code(), output.exists()), (Some(2), false));
    }
}

#[test]
fn names_stay_text() {
    let scratch = tempfile::tempdir().unwrap();
    let input = scratch.path().join("odd.ir");
    fs::write(
        &input,
        "scoopc-ir 1\nproc0 \"<a>&\\\"new:\\0\\\\\" () {\n  skip\n}\n",
    )
    .unwrap();
    let graph = Graph::parse(&grammar(input, "rq")["start.gst"]);
    let expected = r#"let:name="<a>&\"new:%/0/%/92/""#;
    assert!(graph.edges.iter().any(|edge| edge.label == expected));
}
