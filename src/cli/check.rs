//! The `check` command.

use super::arguments::{Check, Engine};
use super::{Answer, Failure, files, terminal};
use scoopc::search::Reduce;
use scoopc::{CheckOptions, EvidenceFile, Formula, Kind, Sources};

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
    let draft = command.evidence_draft(sources)?;
    let (report, proof) = match command.engine {
        Engine::Auto => scoopc::check_with_solvers(&loaded.program, &options, &limits),
        _ => (scoopc::check(&loaded.program, &options, &limits), None),
    };
    drop(progress);
    conclude(&command, &loaded, (report, proof), draft, sources)
}

/// Shows the report, and saves its proof or its trace.
pub fn conclude(
    command: &Check,
    loaded: &super::Loaded,
    (report, proof): (scoopc::Report, Option<scoopc::threads::Proof>),
    draft: Option<files::Draft>,
    sources: &Sources,
) -> Answer {
    if let Some(proof) = proof.map(super::cover::ProofFile::from) {
        return command.conclude(&report, Some(proof), draft, &[], sources);
    }
    let file = report.evidence.clone().map(|evidence| {
        let is_observed = matches!(evidence.claim, scoopc::Claim::Observed { .. });
        let probes = if is_observed {
            loaded.options.eiffel.probes.clone()
        } else {
            Vec::new()
        };
        EvidenceFile::new(loaded.fingerprint(sources), probes, evidence)
    });
    command.conclude(&report, file, draft, &[], sources)
}

pub fn options(command: &Check, sources: &mut Sources) -> Result<CheckOptions, Failure> {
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
