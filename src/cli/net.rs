//! The commands, when their input is a net.

use super::arguments::{Check, Compile, Engine, Explore, Input, Run, Search, Target, Validate};
use super::{Answer, Failure, run, terminal};
use scoopc::ir::net::Net;
use scoopc::net::{self, CheckOptions, EvidenceFile, Format, LoadOptions, Model};
use scoopc::{Kind, Sources, Verdict};
use scoopc_cover::evidence::Rejection;
use scoopc_emit::net as emit;
use std::fmt::Display;
use std::path::Path;

impl Input {
    pub fn is_net(&self) -> bool {
        (self.paths.iter()).any(|path| Format::of(path, self.from).is_some())
    }

    pub(super) fn load_net(&self, sources: &mut Sources) -> Result<Model, Failure> {
        let [path] = &self.paths[..] else {
            return Err("a net is a single input".to_owned().into());
        };
        let has_names = self.root.is_some() || self.target_name.is_some();
        if has_names || !self.defines.is_empty() || !self.arguments.is_empty() {
            return Err("a net has no constants, roots or arguments"
                .to_owned()
                .into());
        }
        let options = LoadOptions {
            language: self.from,
            initial: self.init.clone(),
            targets: self.targets.clone(),
        };
        Ok(net::load(path, &options, sources)?)
    }
}

fn search_options(search: &Search) -> CheckOptions {
    let mut options = CheckOptions {
        max_depth: search.depth,
        jobs: search.jobs(),
        ..CheckOptions::default()
    };
    options.cover.slices = !search.no_reduce;
    options
}

pub fn check(command: Check, sources: &mut Sources) -> Answer {
    let has_formula = command.ltl.is_some() || command.ctl.is_some() || command.nc.is_some();
    if has_formula || !command.runtimes.is_empty() || command.predicates.is_some() {
        return Err(
            "formulas, predicates and run-time models do not apply to a net"
                .to_owned()
                .into(),
        );
    }
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let model = command.input.load_net(sources)?;
    let mut options = search_options(&command.search);
    options.kinds = super::check::chosen(&command.kinds, options.kinds);
    // Coverability always ends, so it goes first.
    options.kinds.sort_by_key(|&kind| kind != Kind::Covered);
    options.engine = match command.engine {
        Engine::Auto => None,
        Engine::Explicit => Some(net::Engine::Explicit),
        Engine::Cover => Some(net::Engine::Cover),
        Engine::Tar => return Err("`--engine tar` is for programs".to_owned().into()),
        Engine::Prs => return Err("`--engine prs` is for services".to_owned().into()),
    };
    let draft = command.evidence_draft(sources)?;
    let (report, claims) = net::check(&model, &options, &limits)?;
    drop(progress);
    let evidence = (!claims.is_empty()).then(|| EvidenceFile::new(&model.net, &claims));
    command.conclude(&report, evidence, draft, &[], sources)
}

pub fn run(command: Run, sources: &mut Sources) -> Answer {
    let path = command
        .replay
        .as_ref()
        .ok_or("a net has no run of its own: give `--replay FILE`".to_owned())?;
    let model = command.input.load_net(sources)?;
    let claims = load_evidence(path)?
        .claims(&model.net)
        .map_err(Rejection::Wrong);
    match claims.and_then(|claims| net::replay(&model, &claims)) {
        Ok(report) => terminal::show_report(&report, command.json),
        Err(Rejection::Wrong(cause)) => Err(run::does_not_stand(path, &cause).into()),
        Err(Rejection::Unfinished(limit)) => Err(command.budget.limits().explain(&limit).into()),
    }
}

fn load_evidence(path: &Path) -> Result<EvidenceFile, Failure> {
    let refuse = |cause| format!("{} is not evidence about a net: {cause}", path.display());
    Ok(EvidenceFile::parse(&scoopc::read_text(path)?).map_err(refuse)?)
}

pub fn explore(command: Explore, sources: &mut Sources) -> Answer {
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let (model, options) = (
        command.input.load_net(sources)?,
        search_options(&command.search),
    );
    let report = super::model::with_graph(command.graph.as_deref(), sources, |graph| {
        net::explore(&model, &options, &limits, graph)
    })?;
    drop(progress);
    terminal::show_report(&report, command.search.json)
}

pub fn compile(command: Compile, sources: &mut Sources) -> Answer {
    let Model { net, file } = command.input.load_net(sources)?;
    write(&net, &file, &command, sources).map(|()| 0)
}

/// Errors call the net `file`.
pub fn write(net: &Net, file: &str, command: &Compile, sources: &Sources) -> Result<(), Failure> {
    if command.sliced || command.runtime.is_some() || command.export.is_used() {
        let options = "`--sliced`, `--runtime` and the options of an abstraction";
        return Err(format!("cannot convert {file}: {options} are for programs").into());
    }
    write_as(net, file, command, sources)
}

/// Writes the net in the command's format, whatever its other options.
pub fn write_as(
    net: &Net,
    file: &str,
    command: &Compile,
    sources: &Sources,
) -> Result<(), Failure> {
    fn boxed<'t>(text: impl Display + 't) -> Box<dyn Display + 't> {
        Box::new(text)
    }
    let text = match command.to {
        Target::Mdrp => emit::mdrp(net).map(boxed),
        Target::Mist => emit::mist(net).map(boxed),
        Target::Tina => emit::tina(net).map(boxed),
        Target::Pnml => emit::pnml(net).map(boxed),
        _ => Err("a net can be written as mdrp, mist, tina or pnml".to_owned()),
    };
    let text = text.map_err(|reason| format!("cannot convert {file}: {reason}"))?;
    super::compile::write(command.output.as_deref(), sources, |out| {
        write!(out, "{text}")
    })
}

pub fn validate(command: Validate, sources: &mut Sources) -> Answer {
    let (limits, path) = (command.budget.limits(), &command.evidence);
    let net = command.input.load_net(sources)?.net;
    let claims = load_evidence(path)?.claims(&net);
    if net.targets.is_empty() && claims.iter().flatten().any(|c| c.kind() == Kind::Covered) {
        return Err("the net has no target: give the `--target` of the check"
            .to_owned()
            .into());
    }
    let shown: Result<Vec<String>, _> = (claims.map_err(Rejection::Wrong))
        .and_then(|claims| claims.iter().map(|c| c.check(&net, &limits)).collect());
    judge(shown.map(|shown| shown.join(", and ")), path, &limits)
}

/// Says whether evidence stands, given what it shows.
pub fn judge(shown: Result<String, Rejection>, path: &Path, limits: &scoopc::Limits) -> Answer {
    let (message, verdict) = match shown {
        Ok(shown) => (format!("the evidence stands: {shown}"), Verdict::Complete),
        Err(Rejection::Wrong(cause)) => (run::does_not_stand(path, &cause), Verdict::Violated),
        Err(Rejection::Unfinished(limit)) => (
            format!("unknown: {}", limits.explain(&limit)),
            Verdict::Unknown,
        ),
    };
    terminal::print(|out| writeln!(out, "{message}"))?;
    Ok(verdict.exit_code())
}
