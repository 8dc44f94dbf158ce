//! The state space of threads, with every access that another thread could see as a step of its own.

use scoopc_engine::{Exploration, Extent, Limits, Picture, Query, ThreadsInput, explore_system};
use scoopc_ir::{Kind, Program};
use scoopc_machine::threads::{Code, Label, Machine, Sharing, System};
use scoopc_search::StateGraph;
use scoopc_temporal::{Counts, Model, SystemModel};
use scoopc_threads::Specialised;

/// The client gets the system, and one of the same states that checks assertions and memory.
fn with_system<T>(
    threads: &ThreadsInput,
    query: &Query,
    client: impl for<'m> FnOnce(&Program, &System<'m>, &System<'m>) -> T,
) -> T {
    let prepared = query
        .simplifies
        .then(|| Specialised::of(threads.program()).into_prepared());
    let program = prepared
        .as_ref()
        .map_or(threads.program(), |it| &it.program);
    let sharing = |site| match &prepared {
        Some(prepared) if prepared.analysis.is_mover(site) => Sharing::Safe,
        _ => Sharing::Exposed,
    };
    let code = Code::new(program);
    let machine = Machine::new(&code, &[Kind::Deadlock], query.simplifies, &sharing);
    let kinds = [
        Kind::Deadlock,
        Kind::Assertion,
        Kind::Memory,
        Kind::Overflow,
    ];
    let checking = Machine::new(&code, &kinds, query.simplifies, &sharing);
    client(program, &System::new(&machine), &System::new(&checking))
}

pub fn explore(
    threads: &ThreadsInput,
    query: &Query,
    extent: Extent,
    limits: &Limits,
) -> Exploration {
    with_system(threads, query, |program, system, checking| {
        let describe = |label: &Label| {
            let function = &program.procs[label.function].name;
            if program.is_users(label.span) {
                format!("{function} at {}", program.position(label.span).short())
            } else {
                format!("{function} at its start or its end")
            }
        };
        explore_system(
            system,
            describe,
            |graph, state| Picture {
                lines: system.contents(graph, state),
                is_failing: graph.fails_in(checking, state),
            },
            query,
            extent,
            limits,
        )
    })
}

/// Lends the states to a client.
pub fn with_model<T>(
    threads: &ThreadsInput,
    query: &Query,
    client: impl FnOnce(&mut dyn Model) -> T,
) -> T {
    with_system(threads, query, |_, system, _| {
        client(&mut SystemModel {
            graph: StateGraph::new(system),
            observer: Counts::new(&[], &[]),
        })
    })
}
