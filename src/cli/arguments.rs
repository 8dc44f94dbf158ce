//! The command line's grammar.

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use scoopc::engine::MemoryModel;
use scoopc::symbolic::{Layer, Order};
use scoopc::{Assumption, DataModel, EngineChoice, Kind, Language, Runtime};
use std::path::PathBuf;
use std::time::Duration;

pub const MAX_PROCESSES: u16 = 256;

/// Proves concurrent programs safe, or finds a short trace to the bug.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  scoopc check main.c\n  scoopc check my_project/system.ecf\n\n\
        Exit status: 0 safe, 1 violated, 2 bad input or usage, 3 unknown."
)]
pub struct Cli {
    #[command(subcommand)]
    pub task: Task,
    /// Log the passes and engines to standard error, with their times, sizes and caps
    #[arg(short, long, global = true, help_heading = "Options")]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Task {
    #[command(flatten)]
    OnInput(Box<Command>),
    /// Print a script that completes scoopc's arguments in a shell
    #[command(after_help = "Example:\n  source <(scoopc completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Decide coverability with the flags, result lines and exit codes of bfc
    Bfc,
}

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "there is one in a process")]
pub enum Command {
    /// Look for deadlocks, races, failed assertions and contracts, and other faults
    #[command(after_help = "Examples:\n  scoopc check my_project -D workers=3\n  \
        scoopc check main.c queue.c -I include --html bug.html\n  \
        scoopc check system.pnml --target 'critical>=2'\n  \
        scoopc check system.ecf --ltl 'G count(in(WRITER.write)) <= 1'")]
    Check(Check),
    /// Count the whole state space, or write its graph
    #[command(
        after_help = "Examples:\n  scoopc explore my_project -D workers=2 --html states.html\n  scoopc explore model.lmn --graph states.dot"
    )]
    Explore(Explore),
    /// Execute the program once
    #[command(
        after_help = "Examples:\n  scoopc run main.c --seed 7 -- 100\n  scoopc run my_project --replay trace.json"
    )]
    Run(Run),
    /// Write the program in another format
    #[command(
        after_help = "Examples:\n  scoopc compile main.c --to mdrp -o main.tts\n  scoopc compile my_project --to groove -o my_project.gps"
    )]
    Compile(Compile),
    /// Check a stored trace or certificate; exit 0 if it stands
    #[command(
        after_help = "Examples:\n  scoopc check main.c --evidence evidence.json\n  scoopc validate main.c --evidence evidence.json"
    )]
    Validate(Validate),
}

#[derive(Args)]
pub struct Input {
    /// A folder of Eiffel classes, class files, an .ecf, files or a folder of C (.c, .i), a task (.yml), an .ir
    /// file, a net (.tts, .mdrp, .spec, .net, .pnml), services (.svc), a .prs file, LMNtal (.lmn),
    /// or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    /// The language of the input, if its name does not tell
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<Language>,
    /// Define a macro of C, or override a constant of Eiffel, as `name` or `CLASS.name`; the value `any` leaves it open
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    pub defines: Vec<(String, String)>,
    /// The root class and its creation procedure
    #[arg(long, value_name = "CLASS.procedure")]
    pub root: Option<String>,
    /// The target of an .ecf that has several
    #[arg(long, value_name = "NAME")]
    pub target_name: Option<String>,
    /// Take containers and strings from the real EiffelBase in this folder
    #[arg(long, value_name = "DIR")]
    pub eiffel_base: Option<PathBuf>,
    /// A net's initial state, such as '0|1/2' for threads, or else 'p=3,q>=1'
    #[arg(long, value_name = "STATE")]
    pub init: Option<String>,
    /// A net's target, such as '1|2,2' for threads, or else 'p+q>=2,enabled(t)'; or a file of targets; for services, a label (repeatable)
    #[arg(long = "target", value_name = "STATE")]
    pub targets: Vec<String>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<String>,
    /// For LMNtal and nets: the propositions of formulas, as lines `name = meaning`
    #[arg(long, value_name = "FILE")]
    pub psym: Option<PathBuf>,
    /// For LMNtal: reduce arithmetic outside guards, an operation a step
    #[arg(long)]
    pub use_builtin_rule: bool,
    /// Look for headers here too (repeatable)
    #[arg(short = 'I', value_name = "DIR", help_heading = "For C")]
    pub includes: Vec<PathBuf>,
    /// The compiler's flags, as a Makefile has them (repeatable)
    #[arg(
        long,
        value_name = "FLAGS",
        allow_hyphen_values = true,
        help_heading = "For C"
    )]
    pub cflags: Vec<String>,
    /// Take each file's flags, and the further files that the program needs, from this compile_commands.json
    #[arg(long, value_name = "PATH", help_heading = "For C")]
    pub compile_commands: Option<PathBuf>,
    /// Start here in place of `main`; several run in a thread each
    #[arg(long = "entry", value_name = "FUNCTION", help_heading = "For C")]
    pub entries: Vec<String>,
    /// Accept that this undefined function or external routine, or `all`, returns anything and touches nothing (repeatable)
    #[arg(long = "stub", value_name = "NAME")]
    pub stubs: Vec<String>,
    /// Leave out runs that POSIX allows (repeatable)
    #[arg(long = "assume", value_name = "WHAT", help_heading = "For C")]
    pub assumptions: Vec<Assumption>,
    /// The sizes of `long` and of pointers: ilp32 or lp64 [default: lp64]
    #[arg(long, value_name = "MODEL", help_heading = "For C")]
    pub data_model: Option<DataModel>,
    /// For C: check this property of SV-COMP's, under its rules, and end with its result word. For a
    /// net: answer these formulas of the Model Checking Contest
    #[arg(long, value_name = "FILE", help_heading = "For C")]
    pub property_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Budget {
    /// Stop with `unknown` after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Stop with `unknown` at this much memory, such as 500M or 4GiB [default: 3/4 of what is free]
    #[arg(long, value_name = "SIZE")]
    pub max_memory: Option<ByteSize>,
}

#[derive(Args)]
pub struct Search {
    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Search no deeper than this many steps
    #[arg(long, value_name = "N")]
    pub depth: Option<u64>,
    /// No slicing, fusing of steps, partial order or symmetry
    #[arg(long)]
    pub no_reduce: bool,
    #[command(flatten)]
    pub budget: Budget,
    #[command(flatten)]
    pub cluster: ClusterFlags,
}

#[derive(Args)]
#[command(next_help_heading = "For a cluster")]
pub struct ClusterFlags {
    /// Search with other machines: a file with a line `host:port` for each process
    #[arg(
        long,
        value_name = "FILE",
        requires = "process",
        conflicts_with = "processes"
    )]
    pub hosts: Option<PathBuf>,
    /// The line of this process in that file, from 0
    #[arg(long, value_name = "N", requires = "hosts")]
    pub process: Option<usize>,
    /// A secret of at least 32 bytes that all those processes share
    #[arg(long, value_name = "FILE", requires = "hosts")]
    pub key_file: Option<PathBuf>,
    /// Search with so many processes on this machine
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_PROCESSES.into()))]
    pub processes: Option<u16>,
    /// `--processes` tells each process that it starts where those before it listen.
    #[arg(long, hide = true, requires = "processes", value_delimiter = ',')]
    pub earlier: Vec<String>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("formula").multiple(true))]
pub struct Check {
    #[command(flatten)]
    pub input: Input,
    /// Check only this: deadlock, contract, void-call, exception, assertion, data-race, memory, overflow, ltl, ctl or covered (repeatable)
    #[arg(long = "property", value_name = "KIND")]
    pub kinds: Vec<Kind>,
    /// Leave this kind out (repeatable)
    #[arg(long = "skip", value_name = "KIND")]
    pub skipped: Vec<Kind>,
    /// Search on after a finding, and show all in full
    #[arg(long)]
    pub keep_going: bool,
    /// Set aside the findings that match a line `KIND:PATTERN` of this file (repeatable)
    #[arg(long = "suppress", value_name = "FILE")]
    pub suppressions: Vec<PathBuf>,
    /// Set aside the findings of this report from `--keep-going --json`, and fail only on new ones
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// A linear-time formula that every run must satisfy
    #[arg(
        long,
        value_name = "FORMULA",
        group = "formula",
        conflicts_with = "depth"
    )]
    pub ltl: Option<String>,
    /// A branching-time formula that must hold at the start
    #[arg(
        long,
        value_name = "FORMULA",
        group = "formula",
        conflicts_with = "depth"
    )]
    pub ctl: Option<String>,
    /// A SPIN never claim that no run may match
    #[arg(long, value_name = "FILE", group = "formula", conflicts_with = "depth")]
    pub nc: Option<PathBuf>,
    /// Formulas speak only of weakly fair runs
    #[arg(long, requires = "formula")]
    pub fair: bool,
    /// The run-time model: rq, qoq or bag (repeatable) [default: rq and qoq]
    #[arg(long = "runtime", value_name = "MODEL")]
    pub runtimes: Vec<Runtime>,
    /// The method of checking
    #[arg(long, default_value = "auto")]
    pub engine: EngineChoice,
    /// Save the trace or the certificate, for `run --replay` and `validate`
    #[arg(long, value_name = "FILE")]
    pub evidence: Option<PathBuf>,
    /// Draw the trace on one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the result as SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Predicates for `--engine cover` to start from, one on each line
    #[arg(long, value_name = "FILE")]
    pub predicates: Option<PathBuf>,
    /// For services: also say whether their Petri net has a deadlock, and whether that one is real
    #[arg(long)]
    pub compare_net: bool,
    /// Accept a proof under this model, though the program asks for weaker orders
    #[arg(long, value_name = "MODEL", value_parser = memory_model(), help_heading = "For C")]
    pub memory_model: Option<MemoryModel>,
    /// Write a violation as a witness in SV-COMP's YAML format
    #[arg(
        long,
        value_name = "FILE",
        requires = "property_file",
        help_heading = "For C"
    )]
    pub witness: Option<PathBuf>,
    /// Let steps commute only in this layer and the concrete one (repeatable) [default: all]
    #[arg(long = "commutativity", value_name = "LAYER", value_parser = layer(), help_heading = "For `--engine tar`")]
    pub layers: Vec<LayerChoice>,
    /// Try only this preference order (repeatable) [default: those that suit the program]
    #[arg(long = "order", value_name = "ORDER", value_parser = order(), help_heading = "For `--engine tar`")]
    pub orders: Vec<Order>,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub input: Input,
    /// The run-time model: rq, qoq or bag [default: qoq]
    #[arg(long, value_name = "MODEL")]
    pub runtime: Option<Runtime>,
    /// Write the state graph: in Aldebaran's format if the name ends in .aut, as a page if in .html, and else as DOT
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
    /// Draw a small state graph on one self-contained page
    #[arg(long, value_name = "FILE.html", conflicts_with = "graph")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// The run-time model: rq, qoq or bag [default: qoq]
    #[arg(long, value_name = "MODEL", conflicts_with = "replay")]
    pub runtime: Option<Runtime>,
    /// For LMNtal: the input that the module `input` takes its states from (repeatable)
    #[arg(long, value_name = "INPUT", conflicts_with = "replay")]
    pub model: Vec<PathBuf>,
    /// Picks the schedule
    #[arg(long, value_name = "N", default_value = "0", conflicts_with = "replay")]
    pub seed: u64,
    /// Follow the trace that `check --evidence` saved
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
    /// Print one JSON object, with the program's output in it
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub budget: Budget,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Target {
    /// The IR's text form
    Ir,
    /// The control-flow graph, for Graphviz
    Dot,
    /// A start graph for GROOVE
    Gxl,
    /// A whole grammar for GROOVE, in the folder `-o NAME.gps`
    Groove,
    /// A net, as a thread transition system for bfc
    #[value(alias = "tts")]
    Mdrp,
    /// A net, for MIST
    #[value(alias = "spec")]
    Mist,
    /// A net, for Tina
    #[value(alias = "net")]
    Tina,
    /// A net, in PNML
    Pnml,
    /// The calls, forks and joins, as a process rewrite system
    Prs,
}

#[derive(Args)]
pub struct Compile {
    #[command(flatten)]
    pub input: Input,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    pub to: Target,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Write the program as `check` searches it: inlined and sliced
    #[arg(long)]
    pub sliced: bool,
    /// The run-time model of a grammar or a net: rq, qoq or bag [default: qoq]
    #[arg(long, value_name = "MODEL")]
    pub runtime: Option<Runtime>,
    #[command(flatten)]
    pub budget: Budget,
    #[command(flatten)]
    pub export: Export,
}

impl Target {
    /// The language of the format, if scoopc reads it too.
    pub fn language(self) -> Option<Language> {
        match self {
            Target::Ir => Some(Language::Ir),
            Target::Mdrp => Some(Language::Mdrp),
            Target::Mist => Some(Language::Mist),
            Target::Tina => Some(Language::Tina),
            Target::Pnml => Some(Language::Pnml),
            Target::Prs => Some(Language::Prs),
            Target::Dot | Target::Gxl | Target::Groove => None,
        }
    }

    pub fn is_net(self) -> bool {
        self.language()
            .is_some_and(|it| Language::NETS.contains(&it))
    }
}

impl Compile {
    /// For a net, `--timeout` ends the refinement, and writing out what that has found takes more.
    pub fn time_limit(&self) -> Option<Duration> {
        let whole = |time: Duration| time * 2 + Duration::from_secs(2);
        self.budget
            .timeout
            .map(|time| if self.to.is_net() { whole(time) } else { time })
    }
}

#[derive(Args)]
#[command(
    next_help_heading = "For a program as a net, which is refined until `--timeout` [default: 10]"
)]
pub struct Export {
    /// The violations that are the net's target (repeatable) [default: assertion for C; contract,
    /// void-call and exception for SCOOP]
    #[arg(long = "property", value_name = "KIND")]
    pub kinds: Vec<Kind>,
    /// Predicates to start from, one on each line
    #[arg(long, value_name = "FILE")]
    pub predicates: Option<PathBuf>,
    /// Keep the moves that are impossible only because two threads exclude each other, so that
    /// the whole proof is left to the tool that reads the net
    #[arg(long)]
    pub unpruned: bool,
}

#[derive(Args)]
pub struct Validate {
    #[command(flatten)]
    pub input: Input,
    /// The file that `check --evidence` wrote
    #[arg(long, value_name = "FILE")]
    pub evidence: PathBuf,
    #[command(flatten)]
    pub budget: Budget,
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    (!name.trim().is_empty())
        .then(|| (name.trim().to_owned(), value.to_owned()))
        .ok_or("expected NAME=VALUE")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| duration.as_secs() < 1 << 32)
        .ok_or("expected a number of seconds")
}

/// A layer, or `none`.
#[derive(Clone, Copy)]
pub struct LayerChoice(pub Option<Layer>);

fn layer() -> impl TypedValueParser<Value = LayerChoice> {
    let names = ["none"].into_iter().chain(Layer::ALL.map(Layer::name));
    let find = |name: String| LayerChoice(Layer::ALL.into_iter().find(|it| it.name() == name));
    PossibleValuesParser::new(names).map(find)
}

fn order() -> impl TypedValueParser<Value = Order> {
    let find = |name: String| {
        Order::ALL
            .into_iter()
            .find(|it| it.name() == name)
            .ok_or("no order")
    };
    PossibleValuesParser::new(Order::ALL.map(Order::name)).try_map(find)
}

fn memory_model() -> impl TypedValueParser<Value = MemoryModel> {
    PossibleValuesParser::new(["rc11", "sc"]).map(|name| {
        if name == "sc" {
            MemoryModel::Sc
        } else {
            MemoryModel::Rc11
        }
    })
}
