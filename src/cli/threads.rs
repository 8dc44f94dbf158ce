//! The commands, when their input is a program of threads.

use super::arguments::{Check, Engine, Explore, Input, Run, Validate};
use super::check::chosen;
use super::run::{Terminal, does_not_stand, show_run};
use super::{Answer, Failure, files, model, terminal};
use scoopc::threads::{self, DataModel, EvidenceFile, KINDS, MemoryModel, Options, Property, Task};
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
    /// Check this property of SV-COMP's, under its rules, and end with its result word
    #[arg(long, value_name = "FILE")]
    property_file: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For C")]
pub struct CheckFlags {
    /// Accept a proof under this model, though the program asks for weaker orders
    #[arg(long, value_name = "MODEL")]
    memory_model: Option<MemoryModel>,
    /// Write a violation as a witness in SV-COMP's YAML format
    #[arg(long, value_name = "FILE", requires = "property_file")]
    pub witness: Option<PathBuf>,
}

impl Input {
    pub fn is_c(&self) -> bool {
        threads::is_c(&self.paths, self.from)
    }

    fn refuse_stray_c_options(&self) -> Result<(), Failure> {
        let InputFlags {
            includes,
            data_model,
            property_file,
        } = &self.c;
        let is_used = !includes.is_empty() || data_model.is_some() || property_file.is_some();
        if is_used && !self.is_c() {
            return Err("`-I`, `--data-model` and `--property-file` are for C"
                .to_owned()
                .into());
        }
        Ok(())
    }

    pub(super) fn c_options(&self) -> Result<threads::LoadOptions, Failure> {
        self.refuse_stray_c_options()?;
        if self.is_c() && (self.root.is_some() || self.target_name.is_some()) {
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
            is_task: self.c.property_file.is_some(),
        })
    }

    /// What follows a report of `unknown`.
    pub(super) fn unknown_result(&self) -> &'static str {
        self.c
            .property_file
            .as_ref()
            .map_or("", |_| "\nresult: unknown\n")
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
            .chain(
                self.c
                    .property_file
                    .iter()
                    .map(|it| format!("--property-file={}", it.display())),
            )
            .collect()
    }
}

fn options(
    command: &Check,
    property: Option<&Property>,
    sources: &mut Sources,
) -> Result<Options, Failure> {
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
    let default = property.map_or(default, |it| vec![it.kind]);
    if property.is_some() && !command.kinds.is_empty() {
        return Err("give `--property` or `--property-file`, not both"
            .to_owned()
            .into());
    } else if default.is_empty() && command.kinds.is_empty() {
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
    let property_file = command.input.c.property_file.as_deref();
    let property = property_file.map(Property::read).transpose()?;
    // No output may replace it.
    property_file.map(|path| sources.add(path.display().to_string(), "".into()));
    let options = options(command, property.as_ref(), sources)?;
    let draft = command.evidence_draft(sources)?;
    let (report, proof) = threads::check(program, &options, &limits)?;
    drop(progress);
    let proof = proof.filter(|_| report.verdict == Verdict::Safe);
    let run = report
        .run
        .clone()
        .map(|run| EvidenceFile::new(program, run));
    let evidence = proof
        .map(|it| serde_json::json!(super::cover::ProofFile::from(it)))
        .or(run.map(|it| serde_json::json!(it)));
    let status = command.conclude(&report, evidence, draft, &command.input.c_flags(), sources)?;
    let Some(property) = property else {
        return Ok(status);
    };
    if let Some((path, run)) = command.threads.witness.as_ref().zip(report.run.as_ref()) {
        let inputs = Task::among(&command.input.paths)?
            .map_or(command.input.paths.clone(), |task| task.inputs);
        match threads::witness(program, run, &property.specification, &inputs, &limits) {
            Ok(text) => files::Draft::save(path, sources, |out| out.write_all(text.as_bytes()))?,
            Err(cause) => terminal::note(format_args!("No witness was written: {cause}.\n")),
        }
    }
    if !command.search.json {
        terminal::print(|out| writeln!(out, "\nresult: {}", property.result(program, &report)))?;
    }
    Ok(status)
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
