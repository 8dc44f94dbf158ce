//! What a symbolic engine is asked, and the model that it answers on.

use scoopc_engine::{Input, Limits, Query, RELEASE, Reason, Rejection};
use scoopc_engine_regions::unobserved;
use scoopc_flat::{Edge, KINDS, Model, components};
use scoopc_ir::{Kind, Position, Runtime};
use scoopc_search::{Limit, Monitor};
use scoopc_simplify::{Keep, simplify};
use scoopc_smt::{Interrupt, Sort, Symbol, Undecided};
use scoopc_threads::Specialised;
use serde::{Deserialize, Serialize};

/// What keeps a search of a model's states from ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unbounded {
    Nothing,
    /// It has inputs with many values, or reads inputs in a loop.
    Data,
    /// It starts threads in a loop.
    Threads,
}

impl Unbounded {
    pub fn of(model: &Model) -> Unbounded {
        let component = components(
            model.locations.len(),
            model.edges.values().map(|edge| (edge.source, edge.target)),
        );
        let has_unbounded_input = |edge: &Edge| {
            let is_small = |&input: &Symbol| {
                let term = model.terms.var(input);
                model.terms.sort(term) == Sort::Bool
                    || model.terms.bounds(term).is_within(-128, 255)
            };
            let inputs = Vec::from_iter(
                edge.command
                    .inputs
                    .iter()
                    .filter(|&&input| Some(input) != edge.repeats),
            );
            !inputs.iter().copied().all(is_small)
                || !inputs.is_empty() && component[edge.source] == component[edge.target]
        };
        if model.templates.values().any(|template| !template.is_unique) {
            Unbounded::Threads
        } else if model.edges.values().any(has_unbounded_input) {
            Unbounded::Data
        } else {
            Unbounded::Nothing
        }
    }
}

pub fn names(kinds: &[Kind]) -> String {
    Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(", ")
}

/// Why an engine has stopped, with the place in the program that is to blame if one is.
pub fn reason(limit: &Limit, place: Option<Position>, limits: &Limits) -> Reason {
    let no_solver = Undecided::Unavailable(String::new()).to_string();
    match (limits.reason(limit), place) {
        (Reason::Unsupported(clause), _) if clause.starts_with(&no_solver) => {
            Reason::NoSolver(clause)
        }
        (Reason::Unsupported(clause), Some(place)) => {
            Reason::Unsupported(format!("{clause} ({place})"))
        }
        (reason, _) => reason,
    }
}

/// All that a model depends on, besides the program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub kinds: Vec<Kind>,
    /// See [`scoopc_flat::Options::assumed`].
    #[serde(default = "all_kinds")]
    pub assumed: Vec<Kind>,
    pub runtime: Runtime,
    reduces: bool,
    /// The model has the invariants that count threads.
    #[serde(default)]
    counts: bool,
    /// A certificate names the locations of the model as this release makes it.
    release: Option<String>,
}

fn all_kinds() -> Vec<Kind> {
    KINDS.to_vec()
}

impl Question {
    pub fn of(query: &Query) -> Question {
        // What is safe under one of these is safe under those after it that do not reorder.
        let widest = [Runtime::Bag, Runtime::Qoq, Runtime::Rq]
            .into_iter()
            .find(|runtime| query.runtimes.contains(runtime));
        Question {
            kinds: query
                .kinds
                .iter()
                .copied()
                .filter(|kind| KINDS.contains(kind))
                .collect(),
            assumed: [&query.others[..], &query.kinds].concat(),
            runtime: widest.unwrap_or(Runtime::Qoq),
            reduces: query.simplifies,
            counts: query.simplifies,
            release: Some(RELEASE.to_owned()),
        }
    }

    /// Another release's certificate may not fit this one's model. It stands if it can be found again.
    pub fn migrate(
        &self,
        checked: Result<(), Rejection>,
        limits: &Limits,
        proves_again: impl FnOnce() -> Result<bool, Limit>,
    ) -> Result<(), Rejection> {
        match checked {
            Err(Rejection::Wrong(_))
                if self.release.as_deref() != Some(RELEASE) && proves_again()? =>
            {
                Ok(())
            }
            Err(_) if let Err(limit) = limits.poll() => Err(limit.into()),
            checked => checked,
        }
    }

    fn flatten(&self, input: &Input, merges: bool, limits: &Limits) -> Result<Model, Limit> {
        let _span = tracing::info_span!("flatten").entered();
        let flatten = |interrupt: &Interrupt| {
            let options = scoopc_flat::Options {
                kinds: self.kinds.clone(),
                assumed: self.assumed.clone(),
                runtime: self.runtime,
                fuses: self.reduces,
                merges,
                interrupt: interrupt.clone(),
            };
            let mut model = match input {
                Input::Threads(threads) => {
                    let specialised =
                        Specialised::of(&scoopc_flat::with_aliases(threads.program()));
                    scoopc_flat::flatten_threads(&specialised.sliced(&self.kinds), &options)
                }
                Input::Regions(program) => scoopc_flat::flatten_regions(
                    &simplify(&unobserved(program), Keep::Verdict),
                    &options,
                ),
                _ => Err("only a program has an abstraction".to_owned()),
            }?;
            if self.counts {
                model.drop_errors_by_sums(interrupt);
            }
            Ok::<_, String>(model)
        };
        let model = Interrupt::watch(|| limits.poll().is_err(), flatten);
        let model = model.map_err(|why| {
            limits
                .poll()
                .err()
                .unwrap_or(Limit::Unsupported(why.into()))
        })?;
        tracing::info!(locations = model.locations.len(), edges = model.edges.len());
        Ok(model)
    }

    /// For predicate abstraction.
    pub fn model(&self, input: &Input, limits: &Limits) -> Result<Model, Limit> {
        let mut model = self.flatten(input, false, limits)?;
        if self.counts {
            model.add_censuses();
        }
        if self.reduces {
            model.accelerate(|_| true);
        }
        Ok(model)
    }

    /// For trace abstraction.
    pub fn merged_model(&self, input: &Input, limits: &Limits) -> Result<Model, Limit> {
        let mut model = self.flatten(input, self.reduces, limits)?;
        model.accelerate(|edge| self.reduces && edge.spawn.is_some());
        Ok(model)
    }

    /// What a proof shows, if its question is one that can be asked.
    pub fn shown(&self, input: &Input) -> Result<String, Rejection> {
        if self.kinds.is_empty() || !self.kinds.iter().all(|kind| KINDS.contains(kind)) {
            let fault = "it names kinds that no abstraction proves";
            return Err(Rejection::Wrong(fault.to_owned()));
        }
        let kinds = names(&self.kinds);
        match input {
            Input::Threads(_) => Ok(format!("no violation of {kinds}")),
            Input::Regions(_) => Ok(format!("no violation of {kinds} under {}", self.runtime)),
            _ => Err(Rejection::Malformed("it is about a program".to_owned())),
        }
    }
}
