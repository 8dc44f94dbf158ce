//! What is asked of the inputs, before they are read.

use crate::failure::Failure;
use crate::language::Language;
use scoopc_c::DataModel;
use scoopc_engine::{Input, MemoryModel};
use scoopc_ir::{Kind, Runtime};
use scoopc_tar::{Layer, Order};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineChoice {
    /// Whichever suit the input
    #[default]
    Auto,
    /// A search of states
    Explicit,
    /// Coverability: of a net, or of a program's predicate abstraction
    Cover,
    /// Trace abstraction with partial-order reduction, for a fixed number of threads
    Tar,
    /// Summaries of stack frames, for services and process rewrite systems
    Prs,
}

/// What the user takes for granted, though POSIX does not promise it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Assumption {
    /// A wait on a condition variable or a futex ends only by a signal or at its deadline
    NoSpuriousWakeups,
    /// A wait on a condition variable or a semaphore times out only when nothing else can run
    LateTimeouts,
}

impl Assumption {
    pub fn sentence(self) -> &'static str {
        match self {
            Assumption::NoSpuriousWakeups => "No wait wakes spuriously, as `--assume` says.",
            Assumption::LateTimeouts => {
                "A wait for another thread times out only when nothing else can run, as `--assume` says."
            }
        }
    }
}

/// The options of the command line, with its defaults.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `--property`
    pub kinds: Vec<Kind>,
    /// `--skip`
    pub skipped: Vec<Kind>,
    /// `-D`
    pub defines: Vec<(String, String)>,
    /// `--target`
    pub targets: Vec<String>,
    pub jobs: Option<usize>,
    /// `--from`
    pub language: Option<Language>,
    pub root: Option<String>,
    pub target_name: Option<String>,
    pub eiffel_base: Option<PathBuf>,
    /// What follows `--`, if that is given.
    pub arguments: Option<Vec<String>>,
    /// `-I`
    pub includes: Vec<PathBuf>,
    /// `--cflags`: each has flags as a shell would split them.
    pub cflags: Vec<String>,
    pub compile_commands: Option<PathBuf>,
    /// `--entry`
    pub entries: Vec<String>,
    /// `--stub`
    pub stubs: Vec<String>,
    /// `--assume`
    pub assumptions: Vec<Assumption>,
    pub data_model: Option<DataModel>,
    pub property_file: Option<PathBuf>,
    /// `--init`
    pub initial: Option<String>,
    /// `--psym`
    pub propositions: Option<PathBuf>,
    /// `--use-builtin-rule`
    pub arithmetic: bool,
    pub ltl: Option<String>,
    pub ctl: Option<String>,
    /// `--nc`
    pub never_claim: Option<PathBuf>,
    pub fair: bool,
    pub runtimes: Vec<Runtime>,
    pub memory_model: Option<MemoryModel>,
    pub engine: EngineChoice,
    pub predicates: Option<PathBuf>,
    /// `--commutativity`, where an empty list stands for `none`.
    pub layers: Option<Vec<Layer>>,
    pub orders: Vec<Order>,
    pub compare_net: bool,
    pub depth: Option<u64>,
    pub no_reduce: bool,
    pub keep_going: bool,
    /// `--suppress`
    pub suppressions: Vec<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// Keep the proofs for an evidence file.
    pub certificates: bool,
}

/// An option, whether it is given, whether the input takes it, and what it is for.
type Scope = (&'static str, bool, bool, &'static str);

fn refuse_strays<const N: usize>(scopes: [Scope; N]) -> Result<(), Failure> {
    match scopes
        .into_iter()
        .find(|&(_, is_given, applies, _)| is_given && !applies)
    {
        Some((option, _, _, inputs)) => {
            Err(Failure::refused(format!("`{option}` is for {inputs}")))
        }
        None => Ok(()),
    }
}

impl Request {
    pub fn has_formula(&self) -> bool {
        self.ltl.is_some() || self.ctl.is_some() || self.never_claim.is_some()
    }

    /// Fails for an option of another language's front end.
    pub(crate) fn check_against_language(&self, language: Language) -> Result<(), Failure> {
        let (eiffel, c) = (language == Language::Eiffel, language == Language::C);
        let (net, lmntal) = (
            Language::NETS.contains(&language),
            language == Language::Lmntal,
        );
        let prs = matches!(language, Language::Services | Language::Prs);
        let has_arguments = self.arguments.as_ref().is_some_and(|all| !all.is_empty());
        refuse_strays([
            (
                "-D",
                !self.defines.is_empty(),
                eiffel || c,
                "sources of Eiffel and C",
            ),
            (
                "-- ARGUMENT",
                has_arguments,
                eiffel || c,
                "sources of Eiffel and C",
            ),
            ("--root", self.root.is_some(), eiffel, "sources of Eiffel"),
            (
                "--target-name",
                self.target_name.is_some(),
                eiffel,
                "sources of Eiffel",
            ),
            (
                "--eiffel-base",
                self.eiffel_base.is_some(),
                eiffel,
                "sources of Eiffel",
            ),
            ("-I", !self.includes.is_empty(), c, "C"),
            ("--cflags", !self.cflags.is_empty(), c, "C"),
            (
                "--compile-commands",
                self.compile_commands.is_some(),
                c,
                "C",
            ),
            ("--entry", !self.entries.is_empty(), c, "C"),
            (
                "--stub",
                !self.stubs.is_empty(),
                eiffel || c,
                "sources of Eiffel and C",
            ),
            ("--assume", !self.assumptions.is_empty(), c, "C"),
            ("--data-model", self.data_model.is_some(), c, "C"),
            (
                "--property-file",
                self.property_file.is_some(),
                c || net,
                "C and nets",
            ),
            ("--init", self.initial.is_some(), net, "nets"),
            (
                "--target",
                !self.targets.is_empty(),
                net || prs,
                "nets and services",
            ),
            (
                "--psym",
                self.propositions.is_some(),
                net || lmntal,
                "LMNtal and nets",
            ),
            ("--use-builtin-rule", self.arithmetic, lmntal, "LMNtal"),
        ])
    }

    /// Fails for an option of the engines that does not fit the input.
    pub(crate) fn check_against_input(&self, input: &Input) -> Result<(), Failure> {
        let (regions, threads) = (
            matches!(input, Input::Regions(_)),
            matches!(input, Input::Threads(_)),
        );
        let (net, prs) = (
            matches!(input, Input::Net(_)),
            matches!(input, Input::Prs(_)),
        );
        let program = regions || threads;
        refuse_strays([
            ("--runtime", !self.runtimes.is_empty(), regions, "SCOOP"),
            ("--memory-model", self.memory_model.is_some(), threads, "C"),
            (
                "--predicates",
                self.predicates.is_some(),
                program,
                "programs",
            ),
            (
                "--commutativity",
                self.layers.is_some(),
                program,
                "programs",
            ),
            ("--order", !self.orders.is_empty(), program, "programs"),
            ("--keep-going", self.keep_going, program, "programs"),
            (
                "--suppress",
                !self.suppressions.is_empty(),
                program,
                "programs",
            ),
            ("--baseline", self.baseline.is_some(), program, "programs"),
            ("--compare-net", self.compare_net, prs, "services"),
            (
                "--engine tar",
                self.engine == EngineChoice::Tar,
                program,
                "programs",
            ),
            (
                "--engine cover",
                self.engine == EngineChoice::Cover,
                program || net,
                "programs and nets",
            ),
            (
                "--engine prs",
                self.engine == EngineChoice::Prs,
                prs,
                "services",
            ),
        ])
    }
}
