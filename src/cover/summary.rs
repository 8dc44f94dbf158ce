//! What a report says of the abstraction.

use indicatif::HumanCount;
use scoopc_refine::{Refiner, Statistics};
use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// In the form that `--predicates` reads.
    pub predicates: Vec<String>,
    #[serde(flatten)]
    pub statistics: Statistics,
}

impl Summary {
    pub(super) fn of(refiner: &Refiner) -> Summary {
        let last = refiner.history.last().into_iter().flatten();
        Summary {
            predicates: last.map(|&term| refiner.model.terms.show(term)).collect(),
            statistics: refiner.statistics,
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", HumanCount(count as u64))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (statistics, predicates) =
            (self.statistics, counted(self.predicates.len(), "predicate"));
        write!(
            f,
            "\n  cover: {predicates} after {}",
            counted(statistics.refinements, "refinement")
        )?;
        if statistics.shared_states > 0 {
            let shared = counted(statistics.shared_states, "shared state");
            write!(
                f,
                "; {shared}, {}",
                counted(statistics.local_states, "local state")
            )?;
        }
        writeln!(f)?;
        (self.predicates.iter()).try_for_each(|predicate| writeln!(f, "    {predicate}"))
    }
}
