//! The commands: they join the library to files and the terminal.

mod arguments;
mod bfc;
mod check;
mod cluster;
mod compile;
mod cover;
mod files;
mod lmntal;
mod model;
mod net;
mod outputs;
mod prs;
mod run;
mod tar;
mod terminal;
mod threads;
mod watchdog;

use arguments::{Cli, Command, Explore, Input, Task};
use clap::{CommandFactory, Parser};
use scoopc::ir::ProbeRequest;
use scoopc::{
    Diagnostic, EvidenceFile, ExploreOptions, GraphFormat, LoadOptions, Program, Sources,
};
use std::path::Path;

const BAD_INPUT: u8 = 2;

/// Why a command has no answer.
struct Failure(Vec<Diagnostic>);

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Failure {
        Failure(diagnostics)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure(vec![Diagnostic::error().with_message(message)])
    }
}

/// An exit status.
type Answer = Result<u8, Failure>;

pub fn main() -> u8 {
    if let Some(words) = bfc::arguments() {
        return bfc::main(words);
    }
    let mut sources = Sources::new();
    let answer = match Cli::parse().task {
        Task::OnInput(command) => cluster::around(*command, &mut sources, dispatch),
        Task::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "scoopc", &mut script);
            terminal::print(|out| out.write_all(&script)).map(|()| 0)
        }
    };
    answer.unwrap_or_else(|Failure(diagnostics)| {
        terminal::show_diagnostics(&diagnostics, &sources);
        BAD_INPUT
    })
}

fn dispatch(mut command: Command, sources: &mut Sources) -> Answer {
    match &command {
        // A cluster's processes must end together.
        _ if cluster::joined().is_some() => {}
        Command::Check(it) => watchdog::arm(&it.search, it.input.unknown_result()),
        Command::Explore(it) => watchdog::arm(&it.search, ""),
        _ => {}
    }
    match &mut command {
        Command::Check(command) => command.try_outputs()?,
        Command::Explore(Explore {
            html: Some(path),
            graph,
            ..
        }) => {
            if graph_format(path) != GraphFormat::Html {
                return Err("the name after `--html` must end in .html"
                    .to_owned()
                    .into());
            }
            *graph = Some(path.clone());
        }
        _ => {}
    }
    match command {
        Command::Bfc => Ok(bfc::main(vec!["bfc".into()])),
        command if command.is_lmntal() => lmntal::main(command, sources),
        Command::Check(command) if command.input.is_net() => net::check(command, sources),
        Command::Explore(command) if command.input.is_net() => net::explore(command, sources),
        Command::Run(command) if command.input.is_net() => net::run(command, sources),
        Command::Compile(command) if command.input.is_net() => net::compile(command, sources),
        Command::Validate(command) if command.input.is_net() => net::validate(command, sources),
        Command::Check(command) if command.input.is_prs() => prs::check(command, sources),
        Command::Explore(command) if command.input.is_prs() => prs::explore(command, sources),
        Command::Run(command) if command.input.is_prs() => prs::run(command, sources),
        Command::Compile(command) if command.input.is_prs() => prs::compile(command, sources),
        Command::Validate(command) if command.input.is_prs() => prs::validate(command, sources),
        Command::Check(command) if !command.input.is_c() && cover::is_wanted(&command) => {
            cover::check(command, sources)
        }
        Command::Compile(command) if cover::exports(&command) => cover::compile(command, sources),
        Command::Validate(command) if cover::is_certificate(&command.evidence) => {
            cover::validate(command, sources)
        }
        Command::Run(command) if command.replay.as_deref().is_some_and(cover::is_certificate) => {
            Err(
                "the file after `--replay` is a certificate, which `validate` checks"
                    .to_owned()
                    .into(),
            )
        }
        Command::Check(command) => check::check(command, sources),
        Command::Explore(command) => explore(command, sources),
        Command::Run(command) => run::run(command, sources),
        Command::Compile(command) => compile::compile(command, sources),
        Command::Validate(command) => run::validate(command, sources),
    }
}

/// A program, and the options that it was compiled with.
struct Loaded {
    program: Program,
    options: LoadOptions,
}

impl Loaded {
    fn fingerprint(&self, sources: &Sources) -> String {
        EvidenceFile::fingerprint(&self.program, sources, &self.options.eiffel)
    }
}

impl Input {
    fn load(&self, probes: Vec<ProbeRequest>, sources: &mut Sources) -> Result<Loaded, Failure> {
        if !self.is_net() && (self.init.is_some() || !self.targets.is_empty()) {
            return Err("`--init` and `--target` are for nets".to_owned().into());
        }
        let eiffel = scoopc_scoop::Options {
            root: self.root.clone(),
            target_name: self.target_name.clone(),
            defines: self.defines.clone(),
            arguments: self.arguments.clone(),
            probes,
        };
        let options = LoadOptions {
            language: self.from,
            eiffel,
            c: self.c_options()?,
        };
        Ok(Loaded {
            program: scoopc::load(&self.paths, &options, sources)?,
            options,
        })
    }
}

fn explore(command: Explore, sources: &mut Sources) -> Answer {
    let Explore {
        input,
        runtime,
        graph,
        search,
        ..
    } = &command;
    let (limits, progress) = terminal::watch_search(&search.budget);
    let program = input.load(Vec::new(), sources)?.program;
    let options = ExploreOptions {
        runtime: *runtime,
        fuses: !search.no_reduce,
        max_depth: search.depth,
        jobs: search.jobs(),
    };
    let report = match graph {
        _ if program.address_bytes.is_some() => {
            threads::explore(&command, &program, &limits, sources)?
        }
        None => scoopc::explore(&program, &options, &limits),
        Some(path) => {
            let format = graph_format(path);
            let mut file = files::Draft::new(path, sources)?;
            let report =
                file.write(|out| scoopc::write_graph(&program, &options, &limits, format, out))?;
            if report.reason.is_none() {
                file.publish()?;
            }
            report
        }
    };
    drop(progress);
    terminal::show_report(&report, search.json)
}

fn graph_format(path: &Path) -> GraphFormat {
    match path.extension() {
        Some(ending) if ending.eq_ignore_ascii_case("aut") => GraphFormat::Aut,
        Some(ending)
            if ["html", "htm"]
                .iter()
                .any(|it| ending.eq_ignore_ascii_case(it)) =>
        {
            GraphFormat::Html
        }
        _ => GraphFormat::Dot,
    }
}
