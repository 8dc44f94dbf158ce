//! The commands, when their input is an LMNtal program.

use super::arguments::{Check, Command, Engine, Explore, Input, Run, Validate};
use super::{Answer, Failure, model, terminal};
use clap::Args;
use scoopc::lmntal::{self, EvidenceFile, LoadOptions, Model, Propositions, Question, Subject};
use scoopc::search::Limit;
use scoopc::{Kind, Limits, Report, Runtime, Sources, Verdict};
use std::path::{Path, PathBuf};

#[derive(Args)]
#[group(skip)]
pub struct Flags {
    /// For LMNtal: reduce arithmetic outside guards, an operation a step
    #[arg(long)]
    use_builtin_rule: bool,
    /// For LMNtal: the propositions of formulas, as lines `name = pattern`
    #[arg(long, value_name = "FILE")]
    psym: Option<PathBuf>,
    /// For `run` on LMNtal: the input that the module `input` takes its states from (repeatable)
    #[arg(long, value_name = "INPUT")]
    model: Vec<PathBuf>,
}

impl Command {
    fn input(&self) -> Option<&Input> {
        match self {
            Command::Check(command) => Some(&command.input),
            Command::Explore(command) => Some(&command.input),
            Command::Run(command) => Some(&command.input),
            Command::Compile(command) => Some(&command.input),
            Command::Validate(command) => Some(&command.input),
            Command::Bfc => None,
        }
    }

    /// Whether its input or one of its flags is LMNtal's.
    pub fn is_lmntal(&self) -> bool {
        self.input().is_some_and(|input| {
            let Flags {
                use_builtin_rule,
                psym,
                model,
            } = &input.lmntal;
            input.is_lmntal() || *use_builtin_rule || psym.is_some() || !model.is_empty()
        })
    }
}

impl Input {
    pub(super) fn is_lmntal(&self) -> bool {
        (self.paths.iter()).all(|path| lmntal::is_lmntal(path, self.from))
    }

    pub(super) fn lmntal_options(&self) -> Result<LoadOptions, Failure> {
        let propositions = self.lmntal.psym.as_deref().map(Propositions::read);
        Ok(LoadOptions {
            arithmetic: self.lmntal.use_builtin_rule,
            propositions: propositions.transpose()?.unwrap_or_default(),
        })
    }

    pub(super) fn load_lmntal(
        &self,
        options: &LoadOptions,
        sources: &mut Sources,
    ) -> Result<Model, Failure> {
        self.refuse_program_options("an LMNtal program")?;
        if !self.targets.is_empty() || !self.lmntal.model.is_empty() {
            return Err("`--target` is for nets, and `--model` for a plain `run`"
                .to_owned()
                .into());
        }
        Ok(lmntal::load(&self.paths, options, sources)?)
    }

    /// What a checker in LMNtal works on.
    fn load_subject(&self, runtime: Runtime, sources: &mut Sources) -> Result<Subject, Failure> {
        let options = self.lmntal_options()?;
        Ok(if self.is_lmntal() {
            Subject::Lmntal(self.load_lmntal(&options, sources)?.into())
        } else if self.is_net() {
            Subject::Net(self.load_net(sources)?.net, options.propositions)
        } else if self.is_prs() {
            Subject::Prs(self.load_prs(sources)?.prs, options.propositions)
        } else if self.is_c() {
            if self.lmntal.psym.is_some() {
                return Err("the propositions about C are `deadlock` and `terminated`"
                    .to_owned()
                    .into());
            }
            Subject::Threads(self.load(Vec::new(), sources)?.program.into())
        } else {
            let atoms = Subject::atoms(&options.propositions, sources)?;
            let program = self.load(Subject::probes(&atoms), sources)?.program;
            Subject::Program(program.into(), runtime, atoms)
        })
    }
}

pub fn main(command: Command, sources: &mut Sources) -> Answer {
    if !command.input().is_some_and(Input::is_lmntal) {
        let message = "`--use-builtin-rule`, `--psym` and `--model` are for LMNtal programs";
        return Err(message.to_owned().into());
    }
    match command {
        Command::Check(command) => check(command, sources),
        Command::Explore(command) => explore(command, sources),
        Command::Run(command) => run(command, sources),
        Command::Validate(command) => validate(command, sources),
        _ => Err("an LMNtal program can be run, explored or checked"
            .to_owned()
            .into()),
    }
}

fn questions(command: &Check) -> Result<Vec<Question>, Failure> {
    let has_other_engine = !matches!(command.engine, Engine::Auto | Engine::Explicit);
    if command.fair || !command.runtimes.is_empty() || has_other_engine || command.prs.compare_net {
        let message = "an LMNtal program has one engine, no run-time models, and no `--fair`";
        return Err(message.to_owned().into());
    }
    let mut all = Vec::from_iter(
        command
            .kinds
            .contains(&Kind::Deadlock)
            .then_some(Question::Deadlock),
    );
    all.extend(command.ltl.clone().map(Question::Ltl));
    if let Some(path) = &command.nc {
        let (file, text) = (path.display().to_string(), scoopc::read_text(path)?);
        all.push(Question::NeverClaim { file, text });
    }
    all.extend(command.ctl.clone().map(Question::Ctl));
    let is_asked = |&kind: &Kind| all.iter().any(|question| question.kind() == kind);
    if !command.kinds.iter().all(is_asked) {
        let message = "an LMNtal program has `--property deadlock`, `--ltl`, `--ctl` and `--nc`";
        return Err(message.to_owned().into());
    }
    Ok(all)
}

fn check(command: Check, sources: &mut Sources) -> Answer {
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let program = command
        .input
        .load_lmntal(&command.input.lmntal_options()?, sources)?;
    let questions = questions(&command)?;
    let draft = command.evidence_draft(sources)?;
    let (report, evidence) =
        lmntal::check(&program, &questions, command.search.depth, &limits, sources)?;
    drop(progress);
    command.conclude(&report, evidence, draft, &[], sources)
}

fn explore(command: Explore, sources: &mut Sources) -> Answer {
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let program = command
        .input
        .load_lmntal(&command.input.lmntal_options()?, sources)?;
    let report = model::with_graph(command.graph.as_deref(), sources, |graph| {
        lmntal::explore(&program, command.search.depth, &limits, graph)
    })?;
    drop(progress);
    terminal::show_report(&report, command.search.json)
}

fn run(mut command: Run, sources: &mut Sources) -> Answer {
    let (limits, _) = terminal::watch_search(&command.budget);
    if let Some(path) = &command.replay {
        let (_, replayed) = replay(&command.input, path, &limits, sources)?;
        let report =
            replayed.map_err(|limit| super::run::does_not_stand(path, &limits.explain(&limit)))?;
        return terminal::show_report(&report, command.json);
    }
    let (input, mut subject) = (&mut command.input, None);
    let program = if input.lmntal.model.is_empty() {
        input.load_lmntal(&input.lmntal_options()?, sources)?
    } else {
        // The other options are about the model.
        let own = std::mem::replace(&mut input.paths, std::mem::take(&mut input.lmntal.model));
        input.from = None;
        subject = Some(input.load_subject(command.runtime, sources)?);
        let arithmetic = input.lmntal.use_builtin_rule;
        lmntal::load(
            &own,
            &LoadOptions {
                arithmetic,
                ..LoadOptions::default()
            },
            sources,
        )?
    };
    let report = lmntal::run(&program, command.seed, subject.as_ref(), &limits, sources)?;
    let output: String = (report.lmntal.iter().flat_map(|summary| &summary.graphs))
        .map(|graph| format!("{graph}\n"))
        .collect();
    if command.json {
        let mut object = serde_json::json!(report);
        (object["output"], object["exit_status"]) = (output.into(), 0.into());
        terminal::print(|out| terminal::write_json(&object, out))?;
    } else if report.verdict == Verdict::Complete {
        terminal::print(|out| out.write_all(output.as_bytes()))?;
    } else {
        terminal::note(&report);
    }
    Ok(report.verdict.exit_code())
}

fn validate(command: Validate, sources: &mut Sources) -> Answer {
    let (limits, path) = (command.budget.limits(), &command.evidence);
    match replay(&command.input, path, &limits, sources)? {
        (kind, Ok(_)) => model::judge(path, Ok(kind)),
        (_, Err(Limit::Gap(cause))) => model::judge(path, Err(cause.to_string())),
        (_, Err(limit)) => {
            terminal::print(|out| writeln!(out, "unknown: {}", limits.explain(&limit)))?;
            Ok(Verdict::Unknown.exit_code())
        }
    }
}

/// The evidence has the formula, the propositions and the flags of its check.
fn replay(
    input: &Input,
    path: &Path,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<(Kind, Result<Report, Limit>), Failure> {
    let evidence = EvidenceFile::parse(&scoopc::read_text(path)?)
        .map_err(|cause| format!("{} is not evidence about LMNtal: {cause}", path.display()))?;
    let program = input.load_lmntal(&evidence.options, sources)?;
    Ok((
        evidence.question.kind(),
        evidence.replay(&program, limits, sources)?,
    ))
}
