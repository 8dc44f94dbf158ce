//! What a symbolic engine is asked, and the model that it answers on.

use super::{can_prove, replay};
use crate::input::error;
use crate::{Diagnostic, Kind, Limits, Program, Report, Runtime, Verdict};
use scoopc_cover::evidence::Rejection;
use scoopc_flat::Model;
use scoopc_search::{Limit, Monitor};
use scoopc_smt::Interrupt;
use serde::{Deserialize, Serialize};

/// All that a model depends on, besides the program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub kinds: Vec<Kind>,
    pub runtime: Runtime,
    reduces: bool,
}

pub(super) fn names(kinds: &[Kind]) -> String {
    Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(", ")
}

impl Question {
    pub fn new(kinds: &[Kind], runtimes: &[Runtime], reduces: bool) -> Question {
        // What is safe under one of these is safe under those after it that do not reorder.
        let widest = [Runtime::Bag, Runtime::Qoq, Runtime::Rq]
            .into_iter()
            .find(|it| runtimes.contains(it));
        Question {
            kinds: kinds.iter().copied().filter(|&it| can_prove(it)).collect(),
            runtime: widest.unwrap_or(Runtime::Qoq),
            reduces,
        }
    }

    /// Fails if it does not stand for what it was made from.
    pub fn admit(
        &self,
        engine: &str,
        kinds: &[Kind],
        runtimes: &[Runtime],
    ) -> Result<(), Vec<Diagnostic>> {
        if self.kinds.is_empty() {
            Err(error(format!(
                "`--engine {engine}` cannot check {}",
                names(kinds)
            )))
        } else if self.runtime == Runtime::Bag && runtimes.contains(&Runtime::Qoq) {
            Err(error(format!(
                "`--engine {engine}` checks `bag` and `qoq` one at a time"
            )))
        } else {
            Ok(())
        }
    }

    fn flatten(&self, program: &Program, merges: bool, limits: &Limits) -> Result<Model, Limit> {
        let flatten = |interrupt: &Interrupt| {
            let options = scoopc_flat::Options {
                kinds: self.kinds.clone(),
                runtime: self.runtime,
                fuses: self.reduces,
                merges,
                interrupt: interrupt.clone(),
            };
            replay::flatten(program, &options)
        };
        let model = Interrupt::watch(|| limits.poll().is_err(), flatten);
        model.map_err(|why| limits.poll().err().unwrap_or(Limit::Gap(why.into())))
    }

    /// For predicate abstraction.
    pub fn model(&self, program: &Program, limits: &Limits) -> Result<Model, Limit> {
        let mut model = self.flatten(program, false, limits)?;
        if self.reduces {
            model.accelerate(|_| true);
        }
        Ok(model)
    }

    /// For trace abstraction.
    pub fn merged_model(&self, program: &Program, limits: &Limits) -> Result<Model, Limit> {
        let mut model = self.flatten(program, self.reduces, limits)?;
        model.accelerate(|edge| self.reduces && edge.spawn.is_some());
        Ok(model)
    }

    /// Enters a proof in a report about the `wanted` kinds.
    pub fn conclude(&self, report: &mut Report, method: &str, wanted: &[Kind]) {
        let open = Vec::from_iter(wanted.iter().copied().filter(|&kind| !can_prove(kind)));
        report.proved.clone_from(&self.kinds);
        if open.is_empty() {
            report.verdict = Verdict::Safe;
        } else {
            report.reason = Some(format!("{method} does not check {}", names(&open)));
            report.advice = Some(
                "Choose the proved kinds with `--property`, or search with `--engine explicit`",
            );
        }
    }

    /// What a proof shows, if its question is one that can be asked.
    pub fn claim(&self, program: &Program) -> Result<String, Rejection> {
        if self.kinds.is_empty() || !self.kinds.iter().all(|&kind| can_prove(kind)) {
            let fault = "it names kinds that no abstraction proves";
            return Err(Rejection::Wrong(fault.to_owned()));
        }
        let kinds = names(&self.kinds);
        Ok(match program.address_bytes {
            Some(_) => format!("no violation of {kinds}"),
            None => format!("no violation of {kinds} under {}", self.runtime),
        })
    }
}
