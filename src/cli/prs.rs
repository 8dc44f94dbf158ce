//! The commands, when their input is a system of services or a process rewrite system.

use super::arguments::{Check, Compile, Engine, Explore, Input, Run, Search, Target, Validate};
use super::{Answer, Failure, compile, model, terminal};
use clap::Args;
use scoopc::Sources;
use scoopc::ir::prs::Prs;
use scoopc::prs::{self, CheckOptions, EvidenceFile, Format, Model};
use scoopc_derive::{derive, is_simulated_by_its_net, to_net};
use std::path::Path;

#[derive(Args)]
#[group(skip)]
pub struct CheckFlags {
    /// For services: also say whether their Petri net has a deadlock, and whether that one is real
    #[arg(long)]
    pub compare_net: bool,
}

impl Input {
    pub fn is_prs(&self) -> bool {
        (self.paths.iter()).any(|path| Format::of(path, self.from).is_some())
    }

    pub(super) fn load_prs(&self, sources: &mut Sources) -> Result<Model, Failure> {
        self.refuse_program_options("a process rewrite system")?;
        Ok(prs::load(&self.paths, self.from, sources)?)
    }
}

fn search_options(search: &Search) -> CheckOptions {
    CheckOptions {
        max_depth: search.depth,
        jobs: search.jobs(),
        ..CheckOptions::default()
    }
}

pub fn check(command: Check, sources: &mut Sources) -> Answer {
    let has_formula = command.ltl.is_some() || command.ctl.is_some() || command.nc.is_some();
    if has_formula || !command.runtimes.is_empty() {
        let message = "formulas and run-time models do not apply to a process rewrite system";
        return Err(message.to_owned().into());
    }
    let options = CheckOptions {
        kinds: super::check::chosen(&command.kinds, Vec::new()),
        targets: command.input.targets.clone(),
        engine: match command.engine {
            Engine::Auto | Engine::Prs => prs::Engine::Prs,
            Engine::Explicit => prs::Engine::Explicit,
            _ => {
                return Err("the engines here are `prs` and `explicit`"
                    .to_owned()
                    .into());
            }
        },
        compares_net: command.prs.compare_net,
        ..search_options(&command.search)
    };
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let system = command.input.load_prs(sources)?.prs;
    let draft = command.evidence_draft(sources)?;
    let (report, evidence) = prs::check(&system, &options, &limits)?;
    drop(progress);
    command.conclude(&report, evidence, draft, &[], sources)
}

pub fn explore(command: Explore, sources: &mut Sources) -> Answer {
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let system = command.input.load_prs(sources)?.prs;
    let options = search_options(&command.search);
    let report = model::with_graph(command.graph.as_deref(), sources, |graph| {
        prs::explore(&system, &options, &limits, graph)
    })?;
    drop(progress);
    terminal::show_report(&report, command.search.json)
}

pub fn run(command: Run, sources: &mut Sources) -> Answer {
    let (limits, _) = terminal::watch_search(&command.budget);
    let system = command.input.load_prs(sources)?.prs;
    let report = match &command.replay {
        None => prs::run(&system, command.seed, &limits)?,
        Some(path) => (load_evidence(path, &system)?.replay(&system))
            .map_err(|cause| super::run::does_not_stand(path, &cause))?,
    };
    terminal::show_report(&report, command.json)
}

pub fn validate(command: Validate, sources: &mut Sources) -> Answer {
    let system = command.input.load_prs(sources)?.prs;
    let evidence = load_evidence(&command.evidence, &system)?;
    let kind = evidence.kind;
    model::judge(&command.evidence, evidence.replay(&system).map(|_| kind))
}

fn load_evidence(path: &Path, system: &Prs) -> Result<EvidenceFile, Failure> {
    let refuse = |cause| {
        format!(
            "{} is not evidence about this system: {cause}",
            path.display()
        )
    };
    Ok(EvidenceFile::parse(&scoopc::read_text(path)?, system).map_err(refuse)?)
}

pub fn compile(command: Compile, sources: &mut Sources) -> Answer {
    let Model { prs, program } = command.input.load_prs(sources)?;
    let output = command.output.as_deref();
    match (command.to, program) {
        _ if command.sliced || command.runtime.is_some() => {
            return Err("`--sliced` and `--runtime` are for programs"
                .to_owned()
                .into());
        }
        (Target::Ir, Some(program)) => {
            compile::write(output, sources, |out| write!(out, "{program}"))?;
        }
        (Target::Dot, Some(program)) => {
            compile::write(output, sources, |out| scoopc_emit::dot(&program, out))?;
        }
        _ => export(&prs, &command, sources)?,
    }
    Ok(0)
}

/// Writes the control-flow abstraction of a program.
pub fn export_program(
    program: &scoopc::Program,
    command: &Compile,
    sources: &Sources,
) -> Result<(), Failure> {
    export(&derive(program, &[]), command, sources)
}

fn export(system: &Prs, command: &Compile, sources: &Sources) -> Result<(), Failure> {
    let output = command.output.as_deref();
    let mut targets = prs::targets(system, &command.input.targets)?;
    match command.to {
        Target::Prs => return compile::write(output, sources, |o| scoopc_emit::prs(system, o)),
        // These formats ask a question.
        Target::Mdrp | Target::Mist if targets.is_empty() => targets.clone_from(&system.finals),
        Target::Mdrp | Target::Mist | Target::Tina | Target::Pnml => {}
        _ => {
            return Err("this can be written as prs, mdrp, mist, tina or pnml"
                .to_owned()
                .into());
        }
    }
    if !is_simulated_by_its_net(system) {
        let message = "the system has both sequences and rules that end in the empty term, so \
            its net would miss some of its runs";
        return Err(message.to_owned().into());
    }
    super::net::write(&to_net(system, &targets), "the system", command, sources)
}
