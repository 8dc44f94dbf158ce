//! LMNtal. `SCOOPC_SEEDS=FIRST..LAST` runs other random graphs.

#[path = "../support.rs"]
mod support;

mod checkers;
mod commands;
mod isomorphism;
mod language;
mod naive;
mod types;

use scoopc::{Limits, Sources};
use scoopc_rewrite::{Execution, Rewriter, StateSpace, Sweep};
use std::time::Duration;

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.time = Some(Duration::from_secs(60));
    limits
}

/// An error is the message of the diagnostic.
fn compile(text: &str) -> Result<Rewriter, String> {
    let files = [("test.lmn".to_owned(), text.to_owned())];
    scoopc_lmntal::compile(&files, false, &mut Sources::new())
        .and_then(|program| Rewriter::new(&program))
        .map_err(|fault| fault.message)
}

/// The graph at the end of a run.
fn result(text: &str) -> String {
    output_and_result(text).1
}

fn output_and_result(text: &str) -> (String, String) {
    let mut output = Vec::new();
    let rewriter = compile(text).unwrap_or_else(|fault| panic!("{text}: {fault}"));
    let mut execution = Execution::start(rewriter, &()).unwrap();
    execution
        .run(
            None,
            &mut |bytes| output.extend_from_slice(bytes),
            &limits(),
        )
        .unwrap_or_else(|limit| panic!("{text}: {limit:?}"));
    (String::from_utf8(output).unwrap(), execution.show())
}

/// States, transitions and final states.
fn counts(text: &str) -> [u64; 3] {
    let rewriter = compile(text).unwrap_or_else(|fault| panic!("{text}: {fault}"));
    let (stops_at_final, max_depth, mut statistics) = Default::default();
    let mut space = StateSpace::new(rewriter, &()).unwrap();
    space
        .sweep(
            Sweep {
                stops_at_final,
                max_depth,
            },
            &mut statistics,
            &limits(),
        )
        .unwrap();
    [
        statistics.states,
        statistics.transitions,
        statistics.final_states,
    ]
}
