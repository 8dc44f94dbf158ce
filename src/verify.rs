//! `scoopc check` as one call, for every language.

use crate::input::error;
use crate::{
    CheckOptions, Diagnostic, Kind, Limits, LoadOptions, Report, Sources, lmntal, net, prs, threads,
};
use std::path::PathBuf;

/// What is asked of the inputs. The default is that of the command line.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// As `--property`.
    pub kinds: Vec<Kind>,
    /// As `-D`.
    pub defines: Vec<(String, String)>,
    /// As `--target`.
    pub targets: Vec<String>,
    /// As `--jobs`.
    pub jobs: Option<usize>,
}

/// Reads the inputs, picks the engines, and gives the report that `scoopc check` prints.
///
/// `sources` receives the texts that diagnostics and traces refer to. For formulas, certificates
/// and the choice of engine, use [`check`](crate::check) and the module of each language.
///
/// ```
/// use scoopc::{Kind, Limits, Request, Sources, Verdict};
///
/// let inputs = ["examples/c/transfer.c".into()];
/// let report = scoopc::verify(&inputs, &Request::default(), &Limits::default(), &mut Sources::new()).unwrap();
/// assert_eq!((report.verdict, report.kind), (Verdict::Violated, Some(Kind::Deadlock)));
/// println!("{report}");
/// ```
pub fn verify(
    inputs: &[PathBuf],
    request: &Request,
    limits: &Limits,
    sources: &mut Sources,
) -> Result<Report, Vec<Diagnostic>> {
    let Request {
        kinds,
        defines,
        targets,
        jobs,
    } = request.clone();
    let kinds_or = |default: &[Kind]| {
        if kinds.is_empty() {
            default.to_vec()
        } else {
            kinds.clone()
        }
    };
    let jobs = jobs.unwrap_or(CheckOptions::default().jobs);
    let is_net = inputs
        .iter()
        .any(|path| net::Format::of(path, None).is_some());
    let is_prs = inputs
        .iter()
        .any(|path| prs::Format::of(path, None).is_some());
    let is_lmntal = inputs.iter().any(|path| lmntal::is_lmntal(path, None));
    if !defines.is_empty() && (is_net || is_prs || is_lmntal)
        || !(targets.is_empty() || is_net || is_prs)
    {
        return Err(error(
            "constants are for programs, and targets for nets and services",
        ));
    } else if is_net {
        let [path] = inputs else {
            return Err(error("a net is a single input"));
        };
        let model = net::load(
            path,
            &net::LoadOptions {
                targets,
                ..Default::default()
            },
            sources,
        )?;
        let options = net::CheckOptions {
            kinds: kinds_or(&[Kind::Covered]),
            jobs,
            ..Default::default()
        };
        return Ok(net::check(&model, &options, limits).map_err(error)?.0);
    } else if is_prs {
        let options = prs::CheckOptions {
            kinds,
            targets,
            jobs,
            ..Default::default()
        };
        return Ok(
            prs::check(&prs::load(inputs, None, sources)?.prs, &options, limits)
                .map_err(error)?
                .0,
        );
    } else if is_lmntal {
        refuse_others(&kinds, &[Kind::Deadlock])?;
        let model = lmntal::load(inputs, &Default::default(), sources)?;
        let questions = Vec::from_iter(kinds.first().map(|_| lmntal::Question::Deadlock));
        return Ok(lmntal::check(&model, &questions, None, limits, sources)?.0);
    }
    let mut load = LoadOptions::default();
    (load.eiffel.defines, load.c.defines) = (defines.clone(), defines);
    let program = crate::load(inputs, &load, sources)?;
    if program.address_bytes.is_some() {
        let default =
            threads::Task::among(inputs)?.map_or(threads::KINDS.into(), |task| task.kinds);
        let options = threads::Options {
            kinds: kinds_or(&default),
            jobs,
            ..Default::default()
        };
        return Ok(threads::check(&program, &options, limits)?.0);
    }
    refuse_others(&kinds, &CheckOptions::KINDS)?;
    let options = CheckOptions {
        kinds: kinds_or(&CheckOptions::KINDS),
        jobs,
        ..Default::default()
    };
    Ok(crate::check_with_solvers(&program, &options, limits).0)
}

fn refuse_others(asked: &[Kind], known: &[Kind]) -> Result<(), Vec<Diagnostic>> {
    let stray = asked.iter().find(|kind| !known.contains(kind));
    stray.map_or(Ok(()), |kind| {
        Err(error(format!("`{kind}` is no property of this input")))
    })
}
