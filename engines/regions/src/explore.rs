//! The state space of a program of which nothing is checked. A false assertion raises an
//! exception there, as in a run.

use crate::sliced;
use scoopc_engine::{Exploration, Extent, Limits, Picture, Query, explore_system};
use scoopc_ir::{Kind, Program, Runtime};
use scoopc_machine::{Label, Machine, Steps, System};
use scoopc_search::StateGraph;
use scoopc_temporal::{Atom, Counts, Model, SystemModel};

fn system<'p>(program: &'p Program, runtime: Runtime, kinds: &[Kind], query: &Query) -> System<'p> {
    let steps = if query.simplifies {
        Steps::FusedWithoutRetries
    } else {
        Steps::Single
    };
    System::new(Machine::new(program, runtime, kinds), steps)
}

pub fn explore(
    program: &Program,
    runtime: Runtime,
    query: &Query,
    extent: Extent,
    limits: &Limits,
) -> Exploration {
    let sliced = sliced(program, query.simplifies);
    let describe = |label: &Label| label.describe(&sliced);
    let checking = system(
        &sliced,
        runtime,
        &[Kind::Contract, Kind::VoidCall, Kind::Exception],
        query,
    );
    explore_system(
        &system(&sliced, runtime, &[], query),
        describe,
        |graph, state| Picture {
            lines: checking.contents(graph, state),
            is_failing: graph.fails_in(&checking, state),
        },
        query,
        extent,
        limits,
    )
}

/// Lends the states to a client. The program must have been compiled with the atoms' probes.
pub fn with_model<T>(
    program: &Program,
    runtime: Runtime,
    query: &Query,
    atoms: &[Atom],
    client: impl FnOnce(&mut dyn Model) -> T,
) -> T {
    let sliced = sliced(program, query.simplifies);
    client(&mut SystemModel {
        graph: StateGraph::new(&system(&sliced, runtime, &[], query)),
        observer: Counts::new(atoms, &query.probes),
    })
}
