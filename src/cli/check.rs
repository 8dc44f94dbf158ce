//! The `check` command.

use super::arguments::{Check, Engine, Input};
use super::{Answer, Failure, files, terminal};
use scoopc::search::Reduce;
use scoopc::{CheckOptions, EvidenceFile, Formula, Kind, Sources, Verdict};
use std::path::Path;

pub fn check(command: Check, sources: &mut Sources) -> Answer {
    let (limits, progress) = terminal::watch_search(&command.search.budget);
    let options = options(&command, sources)?;
    let probes = Formula::probes(&options.formulas);
    let loaded = command.input.load(probes, sources)?;
    if loaded.program.address_bytes.is_some() {
        return super::threads::check(&command, &loaded.program, (limits, progress), sources);
    } else if let Some(kind) = options
        .kinds
        .iter()
        .find(|it| !CheckOptions::KINDS.contains(it))
    {
        return Err(format!("`--property {kind}` is for C").into());
    }
    let draft = command
        .evidence
        .as_ref()
        .map(|path| files::Draft::new(path, sources))
        .transpose()?;
    let report = scoopc::check(&loaded.program, &options, &limits);
    drop(progress);
    conclude(&command, &loaded, report, draft, sources)
}

/// Shows the report, and saves its trace.
pub fn conclude(
    command: &Check,
    loaded: &super::Loaded,
    report: scoopc::Report,
    draft: Option<files::Draft>,
    sources: &Sources,
) -> Answer {
    let status = terminal::show_report(&report, command.search.json)?;
    let Some(evidence) = report.evidence else {
        if draft.is_some() {
            terminal::note("There is no trace, so no evidence was written.\n");
        }
        return Ok(status);
    };
    if let Some(mut draft) = draft {
        let probes = if matches!(evidence.claim, scoopc::Claim::Observed { .. }) {
            loaded.options.eiffel.probes.clone()
        } else {
            Vec::new()
        };
        let file = EvidenceFile::new(loaded.fingerprint(sources), probes, evidence);
        draft.write(|out| terminal::write_json(&file, out))?;
        draft.publish()?;
    }
    if !command.search.json && report.verdict == Verdict::Violated {
        show_replay_command(command, &[])?;
    }
    Ok(status)
}

/// `flags` are those that the replay needs besides the input's.
pub fn show_replay_command(command: &Check, flags: &[&str]) -> Result<(), Failure> {
    let (preface, path) = match &command.evidence {
        Some(path) => ("Replay it with", path.as_path()),
        None => (
            "To replay it, check again with `--evidence trace.json`, then",
            Path::new("trace.json"),
        ),
    };
    let line = replay_command(&command.input, flags, path);
    terminal::print(|out| writeln!(out, "\n{preface}:\n  {line}"))
}

fn options(command: &Check, sources: &mut Sources) -> Result<CheckOptions, Failure> {
    if command.kinds.contains(&Kind::Covered) {
        return Err("`--property covered` is for nets".to_owned().into());
    }
    if matches!(command.engine, Engine::Prs) || command.prs.compare_net {
        let message = "`--engine prs` and `--compare-net` are for services: the process rewrite \
            system of a program lacks its locks and data, so it cannot give its verdict";
        return Err(message.to_owned().into());
    }
    let mut formulas = Vec::new();
    if let Some(text) = &command.ltl {
        formulas.push(Formula::ltl(text, sources)?);
    }
    if let Some(path) = &command.nc {
        formulas.push(Formula::never_claim(
            &path.display().to_string(),
            &scoopc::read_text(path)?,
            sources,
        )?);
    }
    if let Some(text) = &command.ctl {
        formulas.push(Formula::ctl(text, sources)?);
    }
    let defaults = CheckOptions::default();
    let is_temporal = |kind: &Kind| matches!(kind, Kind::Ltl | Kind::Ctl);
    let lacks_formula =
        |kind: &&Kind| is_temporal(kind) && formulas.iter().all(|formula| formula.kind() != **kind);
    if let Some(kind) = command.kinds.iter().find(lacks_formula) {
        return Err(format!("`--property {kind}` needs a formula: add `--{kind} FORMULA`").into());
    }
    let mut kinds = chosen(&command.kinds, defaults.kinds);
    kinds.retain(|kind| !is_temporal(kind));
    Ok(CheckOptions {
        kinds,
        runtimes: chosen(&command.runtimes, defaults.runtimes),
        formulas,
        fair: command.fair,
        reduce: if command.search.no_reduce {
            Reduce::Never
        } else {
            defaults.reduce
        },
        fuses: !command.search.no_reduce,
        hunts: defaults.hunts,
        leaks: true,
        max_depth: command.search.depth,
        jobs: command.search.jobs(),
    })
}

pub fn chosen<T: Copy + Ord>(given: &[T], default: Vec<T>) -> Vec<T> {
    let distinct: std::collections::BTreeSet<T> = given.iter().copied().collect();
    if given.is_empty() {
        default
    } else {
        distinct.into_iter().collect()
    }
}

fn replay_command(input: &Input, flags: &[&str], evidence: &Path) -> String {
    let mut words = vec!["scoopc".to_owned(), "run".to_owned()];
    words.extend(input.paths.iter().map(|path| path.display().to_string()));
    words.extend(flags.iter().map(|&flag| flag.to_owned()));
    let mut option = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
    input
        .from
        .iter()
        .for_each(|language| option("--from", format!("{language:?}").to_lowercase()));
    input
        .defines
        .iter()
        .for_each(|(name, value)| option("-D", format!("{name}={value}")));
    input
        .root
        .iter()
        .for_each(|root| option("--root", root.clone()));
    input
        .target_name
        .iter()
        .for_each(|name| option("--target-name", name.clone()));
    option("--replay", evidence.display().to_string());
    if !input.arguments.is_empty() {
        words.push("--".to_owned());
        words.extend_from_slice(&input.arguments);
    }
    shell_words::join(words)
}
