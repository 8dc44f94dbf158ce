//! What each sort of input does when no engine checks it: its runs, replays and state space.

use scoopc_engine::{
    Claim, Details, Exploration, Extent, Input, Limits, Query, Reason, Rejection, Run, RunEnd,
    Silent,
};
use scoopc_engine_graphs::{self as graphs, Guest};
use scoopc_ir::{Runtime, Trace};
use scoopc_load::Failure;
use scoopc_machine::{Console, Ending};
use scoopc_search::{Limit, Monitor};
use scoopc_temporal::{Atom, Model};
use {
    scoopc_engine_nets as nets, scoopc_engine_prs as prs, scoopc_engine_regions as regions,
    scoopc_engine_threads as threads,
};

/// What every report about the input says.
pub fn describe(input: &Input) -> Details {
    match input {
        Input::Regions(_) | Input::Threads(_) => Details::default(),
        Input::Net(input) => nets::describe(&input.net),
        Input::Prs(input) => prs::describe(&input.prs),
        Input::Graph(_) => graphs::describe(),
    }
}

/// The replay that engines confirm their findings with.
pub fn confirm(
    input: &Input,
    query: &Query,
    claim: &Claim,
    limits: &Limits,
) -> Result<Run, Rejection> {
    let mut console = Silent::with_grace(limits);
    replay(input, query, claim, &console.0.clone(), &mut console)
}

pub fn replay(
    input: &Input,
    query: &Query,
    claim: &Claim,
    limits: &Limits,
    console: &mut dyn Console,
) -> Result<Run, Rejection> {
    let replayed = match input {
        Input::Regions(program) => regions::replay(program, claim, console),
        Input::Threads(input) if claim.property.is_some() => {
            threads::replay_lasso(input, query, claim, limits)
        }
        Input::Threads(input) => threads::replay(input, claim, limits, console),
        Input::Net(input) => nets::replay(input, query, claim),
        Input::Prs(input) => prs::replay(&input.prs, claim),
        Input::Graph(input) => graphs::replay(input, query, claim, limits),
    };
    // A machine that is cut short only knows that the claim has not come true.
    replayed.map_err(|rejection| match (rejection, reached_limit(limits)) {
        (Rejection::Wrong(_), Some(limit)) => Rejection::Unfinished(limit),
        (rejection, _) => rejection,
    })
}

/// The claim's run, taken past its first race, up to each further one.
pub fn later_races(input: &Input, claim: &Claim, limits: &Limits) -> Vec<Claim> {
    match input {
        Input::Threads(input) => threads::later_races(input, claim, limits),
        _ => Vec::new(),
    }
}

/// A run that may have the claim's violation too.
pub fn with_fewer_switches(input: &Input, claim: &Claim) -> Option<Claim> {
    match input {
        Input::Threads(input) => threads::with_fewer_switches(input, claim),
        _ => None,
    }
}

/// Makes many runs of a program, and gives one to `found` for each place where they fail.
pub fn survey(input: &Input, query: &Query, limits: &Limits, found: &mut dyn FnMut(Claim)) {
    match input {
        Input::Regions(program) => regions::survey(program, query, limits, found),
        Input::Threads(input) => threads::survey(input, query, limits, found),
        Input::Net(_) | Input::Prs(_) | Input::Graph(_) => {}
    }
}

fn reached_limit(limits: &Limits) -> Option<Limit> {
    limits.poll().and_then(|()| limits.may_allocate(0)).err()
}

/// The model of a single run or an exploration: the last of the query's.
pub fn runtime(query: &Query) -> Runtime {
    query.runtimes.last().copied().unwrap_or(Runtime::Qoq)
}

pub fn run(
    input: &Input,
    query: &Query,
    seed: u64,
    guest: Option<Guest>,
    limits: &Limits,
    console: &mut dyn Console,
) -> Result<Run, Failure> {
    let of_machine = |(ending, trace): (Ending, Trace)| {
        let end = match ending {
            Ending::Violated(kind) => RunEnd::Violation(kind),
            Ending::Unfinished(clause) => RunEnd::Stopped(match reached_limit(limits) {
                Some(limit) => limits.reason(&limit),
                None => Reason::Unsupported(clause),
            }),
            ending => RunEnd::Exit(ending.status()),
        };
        Run::new(end, trace)
    };
    match input {
        Input::Regions(program) => Ok(Run {
            runtime: Some(runtime(query)),
            ..of_machine(regions::run(
                program,
                (runtime(query), seed),
                limits,
                console,
            ))
        }),
        Input::Threads(input) => {
            let mut run = of_machine(threads::run(input, query, seed, console));
            if let RunEnd::Stopped(Reason::Unsupported(_)) = run.end {
                run.details = threads::undefined_functions(input.program());
            }
            Ok(run)
        }
        Input::Net(_) => Err(Failure::refused(
            "a net has no run of its own: give `--replay FILE`",
        )),
        Input::Prs(input) => prs::run(&input.prs, seed, limits).map_err(Failure::refused),
        Input::Graph(input) => {
            let (run, graph) = graphs::run(
                input,
                seed,
                guest,
                &mut |bytes| console.write(bytes),
                limits,
            )?;
            if let Some(graph) = graph {
                console.write((graph + "\n").as_bytes());
            }
            Ok(run)
        }
    }
}

pub fn explore(
    input: &Input,
    query: &Query,
    extent: Extent,
    limits: &Limits,
) -> Result<Exploration, Failure> {
    Ok(match input {
        Input::Regions(program) => regions::explore(program, runtime(query), query, extent, limits),
        Input::Threads(input) => threads::explore(input, query, extent, limits),
        Input::Net(input) => nets::explore(&input.net, query, extent, limits)?,
        Input::Prs(input) => prs::explore(&input.prs, query, extent, limits),
        Input::Graph(input) => graphs::explore(input, query, extent, limits),
    })
}

/// Lends the input's states to a client.
pub fn with_model<T>(
    input: &Input,
    query: &Query,
    atoms: &[Atom],
    limits: &Limits,
    client: impl FnOnce(&mut dyn Model) -> T,
) -> Result<T, Failure> {
    Ok(match input {
        Input::Regions(program) => {
            regions::with_model(program, runtime(query), query, atoms, client)
        }
        Input::Threads(input) => threads::with_model(input, query, client),
        Input::Net(input) => nets::with_model(input, atoms, client)?,
        Input::Prs(input) => prs::with_model(input, client),
        Input::Graph(input) => graphs::with_model(input, atoms, limits, client)
            .map_err(|limit| Failure::Stopped(limits.reason(&limit)))?,
    })
}
