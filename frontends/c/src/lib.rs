//! Compiles threaded C to the IR. The caller runs the preprocessor, against [`HEADERS`].

mod error;
mod extended;
mod headers;
mod layout;
mod lower;
mod syntax;
mod types;

pub use headers::{HEADERS, predefined_macros};
pub use types::DataModel;

use foldhash::HashMap;
use scoopc_ir::{CodeRange, File, FileId, Position, Program, Span};

/// Enough for the deepest nesting that is accepted. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 512 << 20;

const LIBRARY: &str = concat!(
    "# 1 \"<threads.c>\"\n",
    include_str!("../library/threads.c"),
    "# 1 \"<stdlib.c>\"\n",
    include_str!("../library/stdlib.c"),
    "# 1 \"<string.c>\"\n",
    include_str!("../library/string.c"),
    "# 1 \"<stdio.c>\"\n",
    include_str!("../library/stdio.c"),
    "# 1 \"<int128.c>\"\n",
    include_str!("../library/int128.c"),
    "# 1 \"<longjmp.c>\"\n",
    include_str!("../library/longjmp.c"),
    "# 1 \"<long_double.c>\"\n",
    include_str!("../library/long_double.c"),
);

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub data_model: DataModel,
    /// The program's arguments, if the user has fixed them.
    pub arguments: Option<Vec<String>>,
    /// SV-COMP's rules hold: a failed `assert` merely ends the run, `main` takes any arguments, and
    /// `pthread_create` stores a thread's name before the thread starts.
    pub is_task: bool,
    /// For a formula: functions that are compiled though nothing calls them. With a list, even an
    /// empty one, [`compile_with_labels`] also gives the labelled statements.
    pub observers: Option<Vec<String>>,
    /// In place of [`STACK_BYTES`]. Constructs may nest in proportion to it.
    pub stack_bytes: Option<usize>,
}

/// A translation unit, after preprocessing. In its line markers, a name in angle brackets is a
/// file of scoopc's own.
pub struct Unit {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub message: String,
    pub position: Position,
}

/// Each label, with the code of its statement. A thread enters and leaves that by a plain edge.
pub type Labels = Vec<(String, CodeRange)>;

/// Compiles `main` and all that it uses.
pub fn compile(units: &[Unit], options: &Options) -> Result<Program, Error> {
    compile_with_labels(units, options).map(|(program, _)| program)
}

pub fn compile_with_labels(units: &[Unit], options: &Options) -> Result<(Program, Labels), Error> {
    std::thread::scope(|threads| {
        let builder =
            std::thread::Builder::new().stack_size(options.stack_bytes.unwrap_or(STACK_BYTES));
        let worker = builder.spawn_scoped(threads, || compile_here(units, options));
        let result = worker.expect("a thread can be started").join();
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile_here(units: &[Unit], options: &Options) -> Result<(Program, Labels), Error> {
    let (arena, mut program) = (bumpalo::Bump::new(), Program::default());
    let mut ids = HashMap::<String, FileId>::default();
    let mut file_named = |name: &str| {
        let library = name.starts_with('<') && name != "<stdin>";
        *ids.entry(name.to_owned()).or_insert_with(|| {
            program.files.push(File {
                name: name.to_owned(),
                library,
            })
        })
    };
    let start = Span {
        file: file_named("<start>"),
        line: 1,
        column: 1,
    };
    let texts = units
        .iter()
        .map(|unit| (&unit.name[..], &unit.text[..]))
        .chain([("<start>", LIBRARY)]);
    let tokens: error::Result<Vec<_>> = texts
        .map(|(name, text)| syntax::tokenize(text, file_named(name), &mut file_named))
        .collect();
    let files = program.clone();
    let located = |fault: &error::Fault| Error {
        message: if fault.is_error {
            fault.message.clone()
        } else {
            format!("not supported: {}", fault.message)
        },
        position: files.position(fault.span),
    };
    let tokens = tokens
        .as_ref()
        .map_err(located)?
        .iter()
        .map(Vec::as_slice)
        .collect();
    lower::Compiler::compile(&arena, tokens, start, program, options)
        .map_err(|fault| located(&fault))
}
