//! Keeps the limits of time and memory where no engine looks at them: while a program is read or
//! prepared, and in Z3.

use super::arguments::Search;
use super::terminal;
use scoopc::Report;
use scoopc::search::Limit;
use std::sync::Mutex;
use std::time::Duration;

/// Engines get this far past a limit to give their own report, which says more.
const EXTRA_TIME: Duration = Duration::from_millis(850);
const EXTRA_MEMORY: f64 = 1.12;
/// A process that does next to nothing may need as much.
const LEAST_MEMORY: u64 = 64 << 20;
const INTERVAL: Duration = Duration::from_millis(5);

/// A process prints one report, so this is its own.
static IS_ARMED: Mutex<bool> = Mutex::new(false);

/// Must come before any report. It does not return if the watchdog is giving one.
pub fn disarm() {
    *IS_ARMED.lock().unwrap_or_else(|it| it.into_inner()) = false;
}

/// `ending` follows the report.
pub fn arm(search: &Search, ending: &'static str) {
    let (limits, as_json) = (search.budget.limits(), search.json);
    let most_memory = ((limits.memory as f64 * EXTRA_MEMORY) as u64).max(LEAST_MEMORY);
    *IS_ARMED.lock().unwrap_or_else(|it| it.into_inner()) = true;
    std::thread::spawn(move || {
        let limit = loop {
            std::thread::sleep(INTERVAL);
            if limits
                .time
                .is_some_and(|time| limits.elapsed() > time + EXTRA_TIME)
            {
                break Limit::Time;
            } else if scoopc::Limits::memory_in_use() > most_memory {
                break Limit::Memory;
            }
        };
        let is_armed = IS_ARMED.lock().unwrap_or_else(|it| it.into_inner());
        if *is_armed {
            let (report, mut out) = (Report::unknown(limits.explain(&limit)), std::io::stdout());
            match as_json {
                true => terminal::write_json(&report, &mut out).ok(),
                false => {
                    std::io::Write::write_all(&mut out, format!("{report}{ending}").as_bytes()).ok()
                }
            };
            std::process::exit(report.verdict.exit_code().into());
        }
    });
}
