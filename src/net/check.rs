//! `check` for nets: the choice of engine for each kind.

use super::evidence::{Claim, hazard_of};
use super::{Model, Summary, story};
use crate::{Kind, Limits, Report, Verdict};
use scoopc_cover::Outcome;
use scoopc_cover::evidence::Hazard;
use scoopc_cover::evidence::Rejection;
use scoopc_cover::explicit::{Answer, NetSystem};
use scoopc_ir::net::{Net, Places};
use scoopc_search::{Limit, Options, Reduce};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Cover,
    Explicit,
}

#[derive(Clone, Debug)]
pub struct CheckOptions {
    pub kinds: Vec<Kind>,
    /// By default: coverability, and a search of states for what is beyond it.
    pub engine: Option<Engine>,
    pub cover: scoopc_cover::Options,
    /// For the search of states.
    pub max_depth: Option<u64>,
    pub jobs: usize,
}

impl Default for CheckOptions {
    fn default() -> CheckOptions {
        CheckOptions {
            kinds: vec![Kind::Covered],
            engine: None,
            cover: scoopc_cover::Options::default(),
            max_depth: None,
            jobs: 1,
        }
    }
}

impl CheckOptions {
    pub(super) fn search(&self, hunts: bool) -> Options {
        Options {
            finds_deadlocks: false,
            reduce: Reduce::Never,
            hunts,
            max_depth: self.max_depth,
            jobs: self.jobs,
        }
    }

    fn first_engine(&self, hazard: Hazard, net: &Net) -> Result<Engine, String> {
        if hazard == Hazard::Target && net.targets.is_empty() {
            let example = match net.places {
                Places::Threads { .. } => "1|2,2",
                Places::Named(_) => "p>=2,q>=1",
            };
            return Err(format!(
                "the net has no target: give one, as in `--target '{example}'`"
            ));
        }
        let needs_states = hazard == Hazard::Deadlock || self.max_depth.is_some();
        match self.engine {
            Some(Engine::Cover) if needs_states => {
                Err("`--engine cover` knows neither deadlocks nor `--depth`".to_owned())
            }
            Some(engine) => Ok(engine),
            None if needs_states => Ok(Engine::Explicit),
            None => Ok(Engine::Cover),
        }
    }
}

pub(super) fn system_of(net: &Net) -> Result<NetSystem<'_>, String> {
    NetSystem::new(net).ok_or_else(|| {
        "a search of states needs a single initial marking: fix one with `--init`".to_owned()
    })
}

/// The report, and what has been shown. An error is a question that does not fit the net.
pub fn check(
    model: &Model,
    options: &CheckOptions,
    limits: &Limits,
) -> Result<(Report, Vec<Claim>), String> {
    let net = &model.net;
    let mut plan = Vec::new();
    for &kind in &options.kinds {
        let hazard = hazard_of(kind)?;
        plan.push((kind, hazard, options.first_engine(hazard, net)?));
    }
    let (mut report, mut claims) = (Report::of(Vec::new()), Vec::new());
    let mut summary = Summary::of(net);
    for (kind, hazard, engine) in plan {
        let mut answer = match engine {
            Engine::Cover => cover(net, options, limits, &mut report, &mut summary).map(Some),
            Engine::Explicit => search(system_of(net)?, hazard, options, limits, &mut report),
        };
        if (engine, options.engine) == (Engine::Cover, None)
            && matches!(answer, Err(Limit::Gap(_)))
            && !net.is_monotone()
            && let Some(system) = NetSystem::new(net)
        {
            answer = search(system, hazard, options, limits, &mut report);
        }
        match answer {
            Ok(Some(Claim::Run(hazard, run))) => {
                (report.kind, report.reason) = (Some(kind), None);
                report.trace = story::tell(model, &run);
                summary.start_from(net, &run.initial);
                claims = vec![Claim::Run(hazard, run)];
                break;
            }
            Ok(proof) => {
                report.proved.push(kind);
                claims.extend(proof);
            }
            Err(limit) => report.reason = Some(limits.explain(&limit)),
        }
    }
    report.verdict = match (report.kind, &report.reason, &report.proved[..]) {
        (Some(_), ..) => Verdict::Violated,
        (None, None, [_, ..]) => Verdict::Safe,
        _ => Verdict::Unknown,
    };
    report.net = Some(summary);
    Ok((report, claims))
}

/// The report of a stored run, if it is one of this net.
pub fn replay(model: &Model, claims: &[Claim]) -> Result<Report, Rejection> {
    let [claim @ Claim::Run(hazard, run)] = claims else {
        return Err(Rejection::Wrong(
            "it is a certificate, which `validate` checks".to_owned(),
        ));
    };
    run.check(&model.net, *hazard)?;
    let mut summary = Summary::of(&model.net);
    summary.start_from(&model.net, &run.initial);
    let (verdict, kind, trace) = (
        Verdict::Violated,
        Some(claim.kind()),
        story::tell(model, run),
    );
    Ok(Report {
        verdict,
        kind,
        engine: "run",
        trace,
        net: Some(summary),
        ..Report::of(Vec::new())
    })
}

fn cover(
    net: &Net,
    options: &CheckOptions,
    limits: &Limits,
    report: &mut Report,
    summary: &mut Summary,
) -> Result<Claim, Limit> {
    let (outcome, statistics) = scoopc_cover::decide(net, &options.cover, limits);
    report.engine = "cover";
    summary.cover = Some(statistics);
    match outcome {
        Outcome::Safe(invariant) => Ok(Claim::Invariant(invariant)),
        Outcome::Covered(run) => Ok(Claim::Run(Hazard::Target, run)),
        Outcome::Unknown(limit) => Err(limit),
    }
}

fn search(
    system: NetSystem,
    hazard: Hazard,
    options: &CheckOptions,
    limits: &Limits,
    report: &mut Report,
) -> Result<Option<Claim>, Limit> {
    let (answer, statistics) = system.search(hazard, options.search(true), limits);
    report.engine = "explicit";
    report.states += statistics.states;
    report.transitions += statistics.transitions;
    match answer {
        Answer::Safe(states) => Ok(Some(Claim::States(hazard, states))),
        Answer::Exhausted => Ok(None),
        Answer::Reached(run) => Ok(Some(Claim::Run(hazard, run))),
        Answer::Unknown(limit) => Err(limit),
    }
}
