//! The proof by one run.

use scoopc_engine::{Details, Job, Outcome, ThreadsInput};
use scoopc_runner::{SoleRunProof, Tier, prove_by_one_run};
use scoopc_search::{Limit, Monitor};
use scoopc_threads::Specialised;
use std::ops::ControlFlow;

/// `specialised` has its atomics.
pub(crate) fn prove(
    threads: &ThreadsInput,
    specialised: &Specialised,
    job: &Job,
) -> ControlFlow<Limit, Option<Outcome>> {
    let _span = tracing::info_span!("sole run").entered();
    let kinds = job.query.safety_kinds();
    let mut poll = |_| {
        job.limits
            .poll()
            .map_or_else(ControlFlow::Break, ControlFlow::Continue)
    };
    let with_barriers = Specialised::with_barriers(threads.program(), &mut poll)?;
    let program = with_barriers
        .as_ref()
        .unwrap_or(specialised)
        .for_sole_run(&kinds);
    let proof = prove_by_one_run(&program, Tier::Adaptive, &|| job.limits.poll().is_err());
    ControlFlow::Continue(proof.inspect_err(|clause| tracing::info!("{clause}")).ok().map(|SoleRunProof { threads, edges }| {
        let line = format!("explicit: one run stands for all, since no choice in it matters ({threads} threads, {edges} edges)");
        Outcome::proved(kinds).with_details(Details::default().with_figure(line))
    }))
}
