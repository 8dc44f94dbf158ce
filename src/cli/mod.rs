//! The commands: they join the library to files and the terminal.

mod arguments;
mod check;
mod compile;
mod files;
mod run;
mod terminal;

use arguments::{Cli, Command, Explore, Input};
use clap::Parser;
use scoopc::ir::ProbeRequest;
use scoopc::{
    Diagnostic, EvidenceFile, ExploreOptions, GraphFormat, LoadOptions, Program, Sources,
};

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
    let mut sources = Sources::new();
    let answer = match Cli::parse().command {
        Command::Check(command) => check::check(command, &mut sources),
        Command::Explore(command) => explore(command, &mut sources),
        Command::Run(command) => run::run(command, &mut sources),
        Command::Compile(command) => compile::compile(command, &mut sources),
        Command::Validate(command) => run::validate(command, &mut sources),
    };
    answer.unwrap_or_else(|Failure(diagnostics)| {
        terminal::show_diagnostics(&diagnostics, &sources);
        BAD_INPUT
    })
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
    } = command;
    let (limits, progress) = terminal::watch_search(&search.budget);
    let program = input.load(Vec::new(), sources)?.program;
    let options = ExploreOptions {
        runtime,
        fuses: !search.no_reduce,
        max_depth: search.depth,
        jobs: search.jobs(),
    };
    let report = match graph {
        None => scoopc::explore(&program, &options, &limits),
        Some(path) => {
            let is_aut = path
                .extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("aut"));
            let format = if is_aut {
                GraphFormat::Aut
            } else {
                GraphFormat::Dot
            };
            let mut file = files::Draft::new(&path, sources)?;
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
