//! Temporal properties of a program of regions.

use crate::engine::record;
use crate::{Ending, RegionsRun, sliced};
use scoopc_engine::{Claim, Finding, Job, Outcome, Query, Reason};
use scoopc_ir::{Kind, Program, Runtime};
use scoopc_machine::{Machine, ScheduleBuilder, Steps, System};
use scoopc_search::{Preserve, Reduce, StateGraph};
use scoopc_temporal::{Counts, Decision, Model, Path, Property, SystemModel, decide};

type RegionsModel<'s> = SystemModel<'s, System<'s>, Counts<'s>>;

/// Checks each property under each run-time model, up to the first that fails.
pub(crate) fn search(program: &Program, job: &Job, outcome: &mut Outcome) {
    let query = job.query;
    for property in &query.properties {
        // "Next" counts steps, so it must see each.
        let fuses = query.simplifies && property.is_stutter_invariant();
        let (steps, reduce) = match (fuses, query.fair) {
            (false, _) => (Steps::Single, Reduce::Never),
            // Fairness tells apart orders and identities that nothing else does.
            (true, true) => (Steps::Fused, Reduce::Never),
            (true, false) => (Steps::FusedWithoutRetries, query.reduce),
        };
        let preserve = match property.kind() {
            Kind::Ltl => Preserve::Runs,
            _ => Preserve::Branching,
        };
        let sliced = sliced(program, fuses);
        for &runtime in &query.runtimes {
            let system = System::new(Machine::new(&sliced, runtime, &[]), steps);
            let mut model = SystemModel {
                graph: StateGraph::reduced(&system, reduce, preserve),
                observer: Counts::new(property.atoms(), &query.probes),
            };
            let found = check(&mut model, property, runtime, job).unwrap_or_else(Outcome::unknown);
            record(
                outcome,
                runtime,
                vec![property.kind()],
                model.statistics(),
                found,
            );
            if outcome.is_violated() {
                return;
            }
        }
    }
}

fn check(
    model: &mut RegionsModel,
    property: &Property,
    runtime: Runtime,
    job: &Job,
) -> Result<Outcome, Reason> {
    let decision = decide(model, property, job.query.fair, job.limits);
    let Decision { holds, path } = decision.map_err(|limit| job.limits.reason(&limit))?;
    let claim = path.map(|path| claim(model, &path, runtime, job.query));
    Ok(
        match (holds, claim.map(|claim| job.replay(claim)).transpose()?) {
            (true, witness) => Outcome {
                witness,
                ..Outcome::proved(vec![property.kind()])
            },
            (false, Some(run)) => Outcome::of_search(Ok(Finding::of_formula(property.kind(), run))),
            (false, None) => Outcome::of_search(Ok(Finding::of_ctl_without_run(Some(runtime)))),
        },
    )
}

fn claim(model: &mut RegionsModel, path: &Path, runtime: Runtime, query: &Query) -> Claim {
    let edges = model.edges_along(path);
    let targets = edges.iter().filter_map(|(_, edge)| edge.target);
    let states = [StateGraph::<System>::INITIAL].into_iter().chain(targets);
    let counts_in = |state| {
        (0..query.probes.len())
            .map(|probe| model.graph.count(state, probe))
            .collect()
    };
    let mut counts: Vec<Vec<u32>> = states.map(counts_in).collect();
    counts.dedup();
    let labels = model.graph.run_along(&edges);
    let mut builder = ScheduleBuilder::default();
    let (prefix, cycle) = labels.split_at(path.loop_start.unwrap_or(labels.len()));
    builder.extend(prefix);
    let schedule = std::mem::take(&mut builder.schedule);
    builder.extend(cycle);
    let cycle = path.loop_start.map(|_| builder.schedule);
    Claim::new(&RegionsRun {
        runtime,
        kinds: Vec::new(),
        schedule,
        ending: Ending::Observed {
            cycle,
            counts,
            fair: query.fair,
        },
    })
}
