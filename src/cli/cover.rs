//! The commands, when they abstract a program.

use super::arguments::{Budget, Check, Compile, Engine, Target, Validate};
use super::check::{chosen, conclude};
use super::{Answer, Failure, net, terminal};
use scoopc::cover::{self, CertificateFile, ExportOptions, Options, Predicates};
use scoopc::search::Monitor;
use scoopc::threads::Proof;
use scoopc::{CheckOptions, Kind, Program, Sources, Verdict, tar};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXPORT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(next_help_heading = "For a program as a net")]
pub struct Export {
    /// The violations that are the net's target (repeatable) [default: assertion for C; contract,
    /// void-call and exception for SCOOP]
    #[arg(long = "property", value_name = "KIND")]
    kinds: Vec<Kind>,
    /// Predicates to start from, one on each line
    #[arg(long, value_name = "FILE")]
    predicates: Option<PathBuf>,
    /// Refine for at most this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = super::arguments::seconds)]
    timeout: Option<Duration>,
    /// Keep the moves that are impossible only because two threads exclude each other, so that
    /// the whole proof is left to the tool that reads the net
    #[arg(long)]
    unpruned: bool,
}

impl Export {
    pub fn is_used(&self) -> bool {
        !self.kinds.is_empty()
            || self.predicates.is_some()
            || self.timeout.is_some()
            || self.unpruned
    }
}

/// Only the symbolic engines can use predicates, or prove anything for a constant that is left open.
pub fn is_wanted(command: &Check) -> bool {
    let is_open = command.input.defines.iter().any(|define| define.1 == "any");
    let has_formula = command.ltl.is_some() || command.ctl.is_some() || command.nc.is_some();
    let is_provable =
        command.kinds.is_empty() || command.kinds.iter().any(|&k| cover::can_prove(k));
    let suits = is_open && is_provable && !has_formula && command.search.depth.is_none();
    command.predicates.is_some()
        || super::tar::is_wanted(command)
        || matches!(command.engine, Engine::Cover)
        || matches!(command.engine, Engine::Auto) && suits
}

pub fn exports(command: &Compile) -> bool {
    is_net(command.to) || command.export.is_used()
}

fn is_net(target: Target) -> bool {
    matches!(
        target,
        Target::Mdrp | Target::Mist | Target::Tina | Target::Pnml
    )
}

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum ProofFile {
    Abstraction(CertificateFile),
    Traces(tar::CertificateFile),
}

impl From<Proof> for ProofFile {
    fn from(proof: Proof) -> ProofFile {
        match proof {
            Proof::Abstraction(it) => ProofFile::Abstraction(CertificateFile::new(it)),
            Proof::Traces(it) => ProofFile::Traces(tar::CertificateFile::new(it)),
        }
    }
}

pub fn is_certificate(path: &Path) -> bool {
    let recognises = |text: String| {
        CertificateFile::recognises(&text) || tar::CertificateFile::recognises(&text)
    };
    path.is_file() && scoopc::read_text(path).is_ok_and(recognises)
}

pub fn predicates(
    path: Option<&Path>,
    sources: &mut Sources,
) -> Result<Option<Predicates>, Failure> {
    let read = |path: &Path| {
        Ok(Predicates::new(
            path.display().to_string(),
            scoopc::read_text(path)?,
            sources,
        ))
    };
    path.map(read).transpose()
}

/// The kinds that `check` looks for by default.
fn kinds_of(program: &Program) -> Vec<Kind> {
    match program.address_bytes {
        Some(_) => scoopc::threads::KINDS.into(),
        None => CheckOptions::default().kinds,
    }
}

/// Those given, which must apply to the program, or else the default.
fn kinds(given: &[Kind], default: Vec<Kind>, program: &Program) -> Result<Vec<Kind>, Failure> {
    match given.iter().find(|kind| !kinds_of(program).contains(kind)) {
        Some(kind) => {
            Err(format!("`--property {kind}` does not apply to this program's abstraction").into())
        }
        None => Ok(chosen(given, default)),
    }
}

pub fn check(command: Check, sources: &mut Sources) -> Answer {
    let has_formula = command.ltl.is_some() || command.ctl.is_some() || command.nc.is_some();
    let strategy = super::tar::strategy(&command)?;
    if matches!(command.engine, Engine::Explicit | Engine::Prs) {
        return Err("`--predicates` is for `--engine cover`".to_owned().into());
    } else if has_formula || command.search.depth.is_some() {
        return Err(
            "the engines `cover` and `tar` know neither formulas nor `--depth`"
                .to_owned()
                .into(),
        );
    }
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let loaded = command.input.load(Vec::new(), sources)?;
    let program = &loaded.program;
    let mut options = Options::new(kinds(&command.kinds, kinds_of(program), program)?);
    options.runtimes = chosen(&command.runtimes, options.runtimes);
    options.predicates = predicates(command.predicates.as_deref(), sources)?;
    options.reduces = !command.search.no_reduce;
    let draft = command.evidence_draft(sources)?;
    let (report, certificate) = if super::tar::is_wanted(&command) {
        let options = tar::Options {
            kinds: options.kinds,
            runtimes: options.runtimes,
            fuses: options.reduces,
            strategy,
        };
        let (report, certificate) = tar::check(program, &options, &limits)?;
        (report, certificate.map(Proof::Traces))
    } else {
        let (report, certificate) = cover::check(program, &options, &limits)?;
        let is_open = report.verdict == Verdict::Unknown && certificate.is_none();
        let found = if is_open && matches!(command.engine, Engine::Auto) && limits.poll().is_ok() {
            cover::search_briefly(program, &super::check::options(&command, sources)?, &limits)
        } else {
            None
        };
        (found.unwrap_or(report), certificate.map(Proof::Abstraction))
    };
    drop(progress);
    conclude(&command, &loaded, (report, certificate), draft, sources)
}

pub fn compile(command: Compile, sources: &mut Sources) -> Answer {
    if !is_net(command.to) || command.sliced {
        let message = "a net takes no `--sliced`, and only a net takes `--property`, \
            `--predicates`, `--timeout` or `--unpruned`";
        return Err(message.to_owned().into());
    }
    let (limits, progress) = terminal::watch_search(&Budget {
        timeout: None,
        max_memory: None,
    });
    let (program, export) = (
        command.input.load(Vec::new(), sources)?.program,
        &command.export,
    );
    let default = match program.address_bytes {
        Some(_) => vec![Kind::Assertion],
        None => vec![Kind::Contract, Kind::VoidCall, Kind::Exception],
    };
    let mut options = Options::new(kinds(&export.kinds, default, &program)?);
    options.runtimes = chosen(command.runtime.as_slice(), options.runtimes);
    options.predicates = predicates(export.predicates.as_deref(), sources)?;
    let how = ExportOptions {
        time: export.timeout.unwrap_or(EXPORT_TIME),
        has_transfers: matches!(command.to, Target::Mdrp | Target::Mist),
        prunes: !export.unpruned,
    };
    let abstraction = cover::export(&program, &options, how, &limits)?;
    drop(progress);
    net::write_as(&abstraction, "the abstraction", &command, sources)?;
    (abstraction.notes.header.last().iter())
        .for_each(|line| terminal::note(format_args!("{line}\n")));
    Ok(0)
}

pub fn validate(command: Validate, sources: &mut Sources) -> Answer {
    let (limits, path) = (command.budget.limits(), &command.evidence);
    let text = scoopc::read_text(path)?;
    let proof = match tar::CertificateFile::recognises(&text) {
        true => tar::CertificateFile::parse(&text).map(|file| Proof::Traces(file.traces)),
        false => CertificateFile::parse(&text).map(|file| Proof::Abstraction(file.abstraction)),
    };
    let proof =
        proof.map_err(|cause| format!("{} is not a certificate: {cause}", path.display()))?;
    let program = command.input.load(Vec::new(), sources)?.program;
    let shown = match proof {
        Proof::Abstraction(certificate) => certificate.check(&program, &limits),
        Proof::Traces(certificate) => certificate.check(&program, &limits),
    };
    net::judge(shown, path, &limits)
}
