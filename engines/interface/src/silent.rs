//! The console of a run that nobody watches.

use crate::Limits;
use scoopc_schedule::Console;
use scoopc_search::Monitor;
use std::time::Duration;

/// The replay of a trace that is in hand may go so far past the limit of time, since a violation is
/// worth more than a limit kept to the letter.
const GRACE: Duration = Duration::from_millis(500);

/// A console that drops the output, and keeps the limits.
pub struct Silent(pub Limits);

impl Silent {
    pub fn with_grace(limits: &Limits) -> Silent {
        let mut limits = limits.clone();
        limits.time = limits.time.map(|time| time + GRACE);
        limits.memory = u64::MAX;
        Silent(limits)
    }
}

impl Console for Silent {
    fn interruption(&mut self) -> Option<String> {
        self.0
            .poll()
            .err()
            .map(|limit| self.0.reason(&limit).to_string())
    }
}
