//! How far a check has come, which all its engines add to.

use indicatif::HumanCount;
use scoopc_ir::{Kind, RoutineId};
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Progress {
    #[serde(skip)]
    pub proved: Vec<Kind>,
    /// The single runs that have been started, each with a schedule of its own.
    pub schedules: u64,
    /// Whether the first of them is still going.
    #[serde(skip)]
    pub is_in_first_run: bool,
    /// Of the user's lines with code that `main` may reach, those that runs have.
    pub lines: Option<Share>,
    /// The same for routines, where lines are not counted.
    pub routines: Option<Share>,
    /// The user's functions that none of these runs has entered, once lines have been counted.
    #[serde(skip)]
    pub unentered: Option<BTreeSet<RoutineId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Share {
    pub reached: usize,
    pub total: usize,
}

impl Progress {
    /// Such as "1,200 schedules tried, 30 of 41 lines reached". Empty if nothing has run.
    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        if self.schedules > 0 {
            parts.push(format!(
                "{} tried",
                crate::counted(self.schedules as usize, "schedule")
            ));
        }
        for (share, unit) in [(self.lines, "line"), (self.routines, "routine")] {
            if let Some(Share { reached, total }) = share {
                parts.push(format!(
                    "{} of {} reached",
                    HumanCount(reached as u64),
                    crate::counted(total, unit)
                ));
            }
        }
        parts.join(", ")
    }
}
