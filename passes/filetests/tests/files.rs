//! Runs passes on each `files/NAME.ir`, and compares what each gives with `files/NAME.PASS`.
//!
//! `BLESS=1` rewrites those files. To test another pass on a program, add an empty one and bless.

use scoopc_flat::Model;
use scoopc_ir::{Action, Dialect, Kind, Program, Runtime};
use scoopc_predicates::{Cache, Explorer, Vocabulary, parse_predicates};
use scoopc_simplify::{Keep, simplify};
use scoopc_smt::{Interrupt, Solver};
use scoopc_threads::Specialised;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// It gets the program, and the program's text.
type Pass = fn(&Program, &str) -> String;

const PASSES: [(&str, Pass); 10] = [
    ("everything", |program, _| {
        procs(&simplify(program, Keep::Everything))
    }),
    ("verdict", |program, _| {
        procs(&simplify(program, Keep::Verdict))
    }),
    ("specialised", |program, _| {
        procs(&Specialised::of(program).into_prepared().program)
    }),
    ("analysis", |program, _| analysis(program)),
    ("sliced", |program, _| {
        procs(&Specialised::of(program).sliced(&[Kind::Assertion]).program)
    }),
    ("races", |program, _| {
        procs(&Specialised::of(program).sliced(&[Kind::DataRace]).program)
    }),
    ("flat", |program, _| flatten(program, false).to_string()),
    ("merged", |program, _| flatten(program, true).to_string()),
    ("abstraction", abstraction),
    ("prs", |program, _| prs(program)),
];

fn procs(program: &Program) -> String {
    let procs = program.procs.iter();
    procs.map(|(id, proc)| format!("{id} {proc:#}")).collect()
}

/// What the thread-modular analysis proves, and what it says of each access.
fn analysis(program: &Program) -> String {
    let specialised = Specialised::of(program);
    let mut text = "proves:".to_owned();
    for kind in [
        Kind::Deadlock,
        Kind::Assertion,
        Kind::DataRace,
        Kind::Memory,
    ] {
        if specialised.proves(kind) {
            text += &format!(" {kind}");
        }
    }
    let prepared = specialised.into_prepared();
    for (site, action) in prepared.program.actions() {
        let Action::Memory(access) = action else {
            continue;
        };
        let class = match (
            prepared.analysis.may_race(site),
            prepared.analysis.is_mover(site),
        ) {
            (true, _) => "may race",
            (false, false) => "contended",
            (false, true) => "mover",
        };
        text += &format!("\n{} {}: {access}: {class}", site.proc, site.loc);
    }
    text + "\n"
}

fn flatten(program: &Program, merges: bool) -> Model {
    let options = scoopc_flat::Options {
        kinds: vec![Kind::Assertion, Kind::Contract],
        assumed: Vec::new(),
        runtime: Runtime::Qoq,
        fuses: true,
        merges,
        interrupt: Interrupt::default(),
    };
    let model = match program.dialect {
        Dialect::Regions => scoopc_flat::flatten_regions(program, &options),
        Dialect::Threads { .. } => {
            scoopc_flat::flatten_threads(&Specialised::of(program).sliced(&options.kinds), &options)
        }
    };
    model.unwrap()
}

/// The checked abstraction for the predicates in the comments that start with `predicate:`.
fn abstraction(program: &Program, source: &str) -> String {
    let model = flatten(program, false);
    let lines = source
        .lines()
        .filter_map(|line| line.strip_prefix("// predicate:"));
    let predicates = parse_predicates(&model, &Vec::from_iter(lines).join("\n")).unwrap();
    let vocabulary = Vocabulary::new(&model, &predicates).unwrap();
    let mut solver = Solver::new(&model.terms, &Interrupt::default());
    let mut cache = Cache::default();
    let mut explorer = Explorer::new(&vocabulary, &mut solver, &mut cache, true);
    assert_eq!(explorer.explore(&|_| false), Ok(true));
    let table = explorer.into_table();
    assert_eq!(table.check(&vocabulary, &mut solver), Ok(()));
    let mut states = BTreeSet::new();
    // The first state is the start, at which no predicate has a value yet.
    for state in &table.states[1..] {
        let local = table.locals[state.local as usize];
        let mut literals = vocabulary.describe_shared(table.shared[state.shared as usize]);
        literals.extend(vocabulary.describe_local(local));
        let error = model.locations[local.location]
            .error
            .as_ref()
            .map_or("", |_| " (error)");
        states.insert(format!(
            "{}{error}: [{}]\n",
            local.location,
            literals.join(", ")
        ));
    }
    states.into_iter().collect()
}

fn prs(program: &Program) -> String {
    let mut text = Vec::new();
    scoopc_emit::prs(&scoopc_derive::derive(program, &[]), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn each_pass_gives_what_its_files_expect() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let mut untested = BTreeSet::from(PASSES.map(|(name, _)| name));
    let mut differences = String::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let extension = path.extension().unwrap().to_str().unwrap();
        if extension == "ir" {
            continue;
        }
        let (name, pass) = PASSES
            .into_iter()
            .find(|&(name, _)| name == extension)
            .unwrap_or_else(|| panic!("{path:?} names no pass"));
        untested.remove(name);
        let source = fs::read_to_string(path.with_extension("ir")).unwrap();
        let program = scoopc_ir::parse("input.ir", source.clone(), &mut Default::default())
            .unwrap_or_else(|error| panic!("{path:?}: {error:?}"));
        let found = pass(&program, &source);
        if std::env::var_os("BLESS").is_some() {
            fs::write(&path, &found).unwrap();
        }
        if found != fs::read_to_string(&path).unwrap().replace('\r', "") {
            differences += &format!("{path:?} differs from:\n{found}\n");
        }
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(untested.is_empty(), "no file tests {untested:?}");
}
