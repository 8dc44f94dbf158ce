//! The thread-modular analysis as an engine.

use scoopc_engine::{Details, Engine, Input, Job, Outcome, Query, Refusal};
use scoopc_ir::{Diagnostic, Kind};
use std::convert::Infallible;
use std::ops::ControlFlow;

/// It proves what locks and the order of threads show, and never finds a violation.
pub struct ModularAnalysis;

impl Engine for ModularAnalysis {
    fn name(&self) -> &'static str {
        "modular"
    }

    fn can_decide(&self, input: &Input, query: &Query, kind: Kind) -> Result<(), Refusal> {
        match input {
            Input::Threads(_) if query.simplifies && input.kinds().contains(&kind) => Ok(()),
            _ => Err(Refusal::OutOfScope),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome, Vec<Diagnostic>> {
        let Input::Threads(threads) = job.input else {
            return Ok(Outcome::default());
        };
        let mut outcome = Outcome::proved(job.query.kinds.clone());
        // Locks and joins order as much under RC11.
        let ControlFlow::<Infallible, _>::Continue(specialised) =
            match threads.has_weak_orders(job.query) {
                true => threads.with_atomics(&mut |_| ControlFlow::Continue(())),
                false => ControlFlow::Continue(threads.specialised()),
            };
        outcome.proved.retain(|&kind| specialised.proves(kind));
        if outcome.proved == job.query.kinds {
            let line = "modular: by locks and the order of threads, for any number of them";
            outcome = outcome.with_details(Details::default().with_figure(line.to_owned()));
        }
        Ok(outcome)
    }
}
