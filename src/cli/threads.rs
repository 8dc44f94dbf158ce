//! The commands, when their input is a program of threads.

use super::arguments::{Check, Engine, Explore, Input, Run, Validate};
use super::check::chosen;
use super::run::{Terminal, does_not_stand, show_run};
use super::{Answer, Failure, files, model, terminal};
use scoopc::threads::{self, DataModel, EvidenceFile, KINDS, MemoryModel, Options, Task};
use scoopc::{Limits, Program, Report, Runtime, Sources, Verdict};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "For C")]
pub struct InputFlags {
    /// Look for headers here too (repeatable)
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// The sizes of `long` and of pointers: ilp32 or lp64 [default: lp64]
    #[arg(long, value_name = "MODEL")]
    data_model: Option<DataModel>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For C")]
pub struct CheckFlags {
    /// Accept a proof under this model, though the program asks for weaker orders
    #[arg(long, value_name = "MODEL")]
    memory_model: Option<MemoryModel>,
}

impl Input {
    pub fn is_c(&self) -> bool {
        threads::is_c(&self.paths, self.from)
    }

    pub(super) fn c_options(&self) -> Result<threads::LoadOptions, Failure> {
        if !self.is_c() && (!self.c.includes.is_empty() || self.c.data_model.is_some()) {
            return Err("`-I` and `--data-model` are for C".to_owned().into());
        } else if self.is_c() && (self.root.is_some() || self.target_name.is_some()) {
            return Err("a C program starts at `main`, and has no targets"
                .to_owned()
                .into());
        }
        let has_arguments = std::env::args_os().any(|word| word == "--");
        Ok(threads::LoadOptions {
            includes: self.c.includes.clone(),
            defines: self.defines.clone(),
            data_model: self.c.data_model,
            arguments: has_arguments.then(|| self.arguments.clone()),
            is_task: false,
        })
    }

    /// The flags that a replay needs.
    fn c_flags(&self) -> Vec<String> {
        let includes = self
            .c
            .includes
            .iter()
            .flat_map(|it| ["-I".to_owned(), it.display().to_string()]);
        includes
            .chain(self.c.data_model.map(|it| format!("--data-model={it}")))
            .collect()
    }
}

fn options(command: &Check, sources: &mut Sources) -> Result<Options, Failure> {
    if command.ltl.is_some()
        || command.ctl.is_some()
        || command.nc.is_some()
        || !command.runtimes.is_empty()
    {
        return Err("formulas and run-time models do not apply to threads"
            .to_owned()
            .into());
    }
    let default = Task::among(&command.input.paths)?
        .map_or(KINDS.into(), |task| chosen(&task.kinds, Vec::new()));
    if default.is_empty() && command.kinds.is_empty() {
        return Err(
            "scoopc knows none of the task's properties: choose a `--property`"
                .to_owned()
                .into(),
        );
    }
    let engine = match command.engine {
        Engine::Prs => return Err("`--engine prs` is for services".to_owned().into()),
        _ if super::tar::is_wanted(command) => threads::Engine::Tar,
        Engine::Tar => threads::Engine::Tar,
        Engine::Explicit if command.predicates.is_some() => {
            return Err("`--predicates` is for `--engine cover`".to_owned().into());
        }
        Engine::Explicit => threads::Engine::Explicit,
        Engine::Auto if command.predicates.is_none() => threads::Engine::Auto,
        Engine::Auto | Engine::Cover => threads::Engine::Cover,
    };
    Ok(Options {
        kinds: chosen(&command.kinds, default),
        engine,
        memory_model: command.threads.memory_model,
        predicates: super::cover::predicates(command.predicates.as_deref(), sources)?,
        strategy: super::tar::strategy(command)?,
        fuses: !command.search.no_reduce,
        max_depth: command.search.depth,
        jobs: command.search.jobs(),
        leaks: true,
        ..Options::default()
    })
}

pub fn check(
    command: &Check,
    program: &Program,
    (limits, progress): (Limits, terminal::Progress),
    sources: &mut Sources,
) -> Answer {
    let options = options(command, sources)?;
    let draft = command
        .evidence
        .as_ref()
        .map(|path| files::Draft::new(path, sources))
        .transpose()?;
    let (mut report, proof) = threads::check(program, &options, &limits)?;
    drop(progress);
    let flags = command.input.c_flags();
    let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
    match proof.filter(|_| report.verdict == Verdict::Safe) {
        Some(proof) => model::conclude(
            command,
            &report,
            Some(super::cover::ProofFile::from(proof)),
            draft,
            &flags,
        ),
        None => {
            let file = report.run.take().map(|run| EvidenceFile::new(program, run));
            model::conclude(command, &report, file, draft, &flags)
        }
    }
}

pub fn explore(
    command: &Explore,
    program: &Program,
    limits: &Limits,
    sources: &Sources,
) -> Result<Report, Failure> {
    let search = &command.search;
    let options = Options {
        fuses: !search.no_reduce,
        max_depth: search.depth,
        jobs: search.jobs(),
        ..Options::default()
    };
    model::with_graph(command.graph.as_deref(), sources, |graph| {
        threads::explore(program, &options, limits, graph)
    })
}

fn evidence(path: &Path, program: &Program) -> Result<threads::Evidence, Failure> {
    let name = path.display();
    let file = EvidenceFile::parse(&scoopc::read_text(path)?)
        .map_err(|cause| format!("{name} is not evidence: {cause}"))?;
    if !file.is_about(program) {
        return Err(format!("{name} was made from other sources, macros or arguments").into());
    }
    Ok(file.threads)
}

pub fn run(command: &Run, program: &Program) -> Answer {
    let mut console = Terminal::new(command.budget.limits(), command.json);
    let (report, status) = match &command.replay {
        Some(path) => (
            evidence(path, program)?
                .replay(program, &mut console)
                .map_err(|cause| does_not_stand(path, &cause))?,
            0,
        ),
        None => {
            let (ending, trace) =
                scoopc::machine::threads::run(program, &KINDS, command.seed, &mut console);
            let status = ending.status();
            (
                Report {
                    runtime: None,
                    ..Report::of_run(Runtime::Qoq, ending, trace)
                },
                status,
            )
        }
    };
    show_run(command, report, status, console)
}

pub fn validate(command: &Validate, program: &Program) -> Answer {
    let mut console = Terminal::new(command.budget.limits(), true);
    let replayed = evidence(&command.evidence, program)?.replay(program, &mut console);
    model::judge(
        &command.evidence,
        replayed.and_then(|report| report.kind.ok_or_else(String::new)),
    )
}
