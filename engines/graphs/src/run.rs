//! One run, until no rule applies.

use crate::{Guest, rewriter};
use scoopc_engine::{Details, GraphInput, Limits, Run, RunEnd};
use scoopc_ir::Trace;
use scoopc_rewrite::{Compiled, Execution, Source};
use scoopc_search::{Limit, Monitor};
use serde_json::json;

/// Seed 0 takes the rules in order, and any other picks each step at random. Also gives the last
/// graph, if the run has ended: one that has filled the memory is too large to print.
/// `print` gets the output of `io`.
pub fn run(
    input: &GraphInput,
    seed: u64,
    mut guest: Option<Guest>,
    print: &mut dyn FnMut(&[u8]),
    limits: &Limits,
) -> Compiled<(Run, Option<String>)> {
    let rewriter = match guest.as_ref().and_then(|guest| guest.rules) {
        Some(rules) => rewriter(rules, limits).host(&input.program, limits)?,
        None => Ok(rewriter(input, limits)),
    };
    let mut steps = 0;
    let graph = rewriter.and_then(|rewriter| {
        let (mut execution, ending);
        if seed == 0 {
            execution = Execution::start(rewriter, limits)?;
            ending = execution.run(
                guest.as_mut().map(|guest| guest as &mut dyn Source),
                print,
                limits,
            );
        } else {
            execution = Execution::start_stepwise(rewriter, limits)?;
            ending = run_at_random(&mut execution, seed, limits);
        }
        steps = execution.steps;
        ending.map(|()| execution.show())
    });
    let end = match &graph {
        Ok(_) => RunEnd::Exit(0),
        Err(limit) => RunEnd::Stopped(limits.reason(limit)),
    };
    let graph = graph.ok();
    let details = Details::default().with_section(
        "lmntal",
        json!({"graphs": graph.as_slice(), "steps": steps}),
    );
    Ok((
        Run {
            details,
            ..Run::new(end, Trace::default())
        },
        graph,
    ))
}

fn run_at_random(execution: &mut Execution, seed: u64, limits: &Limits) -> Result<(), Limit> {
    let mut random = fastrand::Rng::with_seed(seed);
    while let count @ 1.. = execution.choices()? {
        limits.poll()?;
        execution.take(random.usize(..count))?;
    }
    Ok(())
}
