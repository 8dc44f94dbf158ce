//! Compiles threaded C to the IR. The caller runs the preprocessor, with the system's headers.

mod error;
mod extended;
mod layout;
mod library;
mod lower;
mod syntax;
mod types;

pub use syntax::SourceText;
pub use types::DataModel;

use scoopc_ir::{CodeRange, Position, Program};

/// Enough for the deepest nesting that is accepted. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 1280 << 20;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub data_model: DataModel,
    /// The program's arguments, if the user has fixed them.
    pub arguments: Option<Vec<String>>,
    /// The functions that stand in for `main`. Several run in a thread each.
    pub entries: Vec<String>,
    /// Functions without a definition that return anything and touch nothing, or `all`.
    pub stubs: Vec<String>,
    /// SV-COMP's rules hold: a failed `assert` merely ends the run, `main` takes any arguments, and
    /// `pthread_create` stores a thread's name before the thread starts.
    pub is_task: bool,
    /// The one function whose call is a violation, in place of `reach_error` and `__VERIFIER_error`.
    pub error_function: Option<String>,
    pub leaks: Leaks,
    pub never_wakes_spuriously: bool,
    /// See [`scoopc_ir::Caveat::LateTimeout`].
    pub times_out_late: bool,
    /// For a formula: functions that are compiled though nothing calls them. With a list, even an
    /// empty one, [`compile`] also gives the labelled statements.
    pub observers: Option<Vec<String>>,
    /// In place of [`STACK_BYTES`]. Constructs may nest in proportion to it.
    pub stack_bytes: Option<usize>,
}

/// Which blocks of the heap are violations as the program ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Leaks {
    #[default]
    Ignored,
    /// Those that nothing points to.
    Lost,
    Unfreed,
}

/// A translation unit, after preprocessing. In its line markers, a name in angle brackets is a
/// file of scoopc's own.
pub struct Unit {
    pub name: String,
    pub text: String,
    /// Signed arithmetic wraps, as with `-fwrapv`.
    pub wraps: bool,
    /// A thread that exits or is cancelled calls `cleanup` functions, as with `-fexceptions`.
    pub unwinds: bool,
}

/// What only some programs need of the preprocessor. An error is a sentence.
pub trait Toolchain: Sync {
    /// Preprocesses a part of the library.
    fn preprocess(&self, source: &str) -> Result<String, String>;

    /// Further units of the project that may define the symbol. Each is given only once.
    fn candidates(&self, symbol: &str, search: Search) -> Result<Vec<Unit>, String>;

    /// The text of one of the user's files before preprocessing, if that is known.
    fn source(&self, name: &str) -> Option<String>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// The units whose text suggests so.
    Likely,
    /// All, since a macro can make any name.
    Exhaustive,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub message: String,
    pub position: Position,
}

/// Each label, with the code of its statement. A thread enters and leaves that by a plain edge.
pub type Labels = Vec<(String, CodeRange)>;

/// Compiles `main` and all that it uses.
pub fn compile(
    units: Vec<Unit>,
    options: &Options,
    toolchain: &dyn Toolchain,
) -> Result<(Program, Labels), Error> {
    std::thread::scope(|threads| {
        let builder =
            std::thread::Builder::new().stack_size(options.stack_bytes.unwrap_or(STACK_BYTES));
        let work = || lower::Compiler::compile(&bumpalo::Bump::new(), units, options, toolchain);
        let result = builder
            .spawn_scoped(threads, work)
            .expect("a thread can be started")
            .join();
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
