//! A report for people.

use super::{Report, Search, Verdict};
use indicatif::HumanCount;
use scoopc_ir::{Kind, Runtime};
use std::fmt::{self, Display, Formatter};

/// A longer trace shows its start and its end.
const FIRST_STEPS: usize = 10;
const LAST_STEPS: usize = 50;
const MAX_WAITS: usize = 200;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        if self.verdict == Verdict::Safe && !self.trace.is_empty() {
            writeln!(f, "\nA witness of the formula:")?;
        }
        if self.verdict == Verdict::Violated
            && self.kind == Some(Kind::Ctl)
            && self.evidence.is_none()
            && self.lmntal.iter().all(|all| all.graphs.is_empty())
        {
            writeln!(
                f,
                "\nThe formula is false at the start, and no single run shows why."
            )?;
        }
        self.net.iter().try_for_each(|net| net.write_start(f))?;
        self.prs.iter().try_for_each(|prs| prs.write_start(f))?;
        self.lmntal.iter().try_for_each(|all| all.write_start(f))?;
        self.write_trace(f)?;
        self.write_waits(f)?;
        (self.lmntal.iter()).try_for_each(|all| all.write_end(self, f))?;
        self.prs.iter().try_for_each(|prs| prs.write_end(self, f))?;
        self.net
            .iter()
            .try_for_each(|net| net.write_counts(self, f))?;
        (self.abstraction.iter()).try_for_each(|summary| summary.fmt(f))?;
        (self.traces.iter()).try_for_each(|summary| summary.fmt(f))?;
        if self.shows_counts && self.states > 0 {
            writeln!(f)?;
            crate::explore::write_counts(self, f)?;
        } else if self.engine == "modular" {
            writeln!(
                f,
                "\n  modular: by locks and the order of threads, for any number of them"
            )?;
        }
        if self.verdict == Verdict::Safe && !self.assumptions.is_empty() {
            writeln!(f, "\nThe proof assumes:")?;
            self.assumptions
                .iter()
                .try_for_each(|it| writeln!(f, "  {it}"))?;
        }
        if !self.searches.is_empty() {
            writeln!(f)?;
        }
        self.searches
            .iter()
            .try_for_each(|search| writeln!(f, "  {search}"))?;
        (self.cluster.iter()).try_for_each(|it| crate::cluster::write_summary(it, f))?;
        if self.verdict == Verdict::Unknown && !self.proved.is_empty() {
            writeln!(f, "\nProved: {}.", self.proved_kinds())?;
        }
        if let Some(advice) = self.advice {
            let ending = if self.constants.is_empty() {
                "."
            } else {
                ", or lower these constants:"
            };
            writeln!(f, "\n{advice}{ending}")?;
            self.constants
                .iter()
                .try_for_each(|constant| writeln!(f, "  -D {constant}"))?;
        }
        if !self.unreached.is_empty() {
            writeln!(
                f,
                "\nNo run reaches these, so the proof says nothing of them:"
            )?;
            self.unreached
                .iter()
                .try_for_each(|item| writeln!(f, "  {}  {}", item.position, item.what))?;
        }
        Ok(())
    }
}

impl Report {
    fn proved_kinds(&self) -> String {
        Vec::from_iter(self.proved.iter().map(|kind| kind.name())).join(", ")
    }

    /// The first line of the text.
    pub fn headline(&self) -> String {
        match (self.verdict, self.kind.zip(self.runtime)) {
            (Verdict::Violated, Some((kind, runtime))) => {
                format!("violated: {kind} under {runtime} ({})", users_of(runtime))
            }
            (Verdict::Violated, None) => format!("violated: {}", self.kind.map_or("", Kind::name)),
            (Verdict::Complete, _) => "complete".to_owned(),
            (Verdict::Safe, _) if self.proved == [Kind::Covered] => {
                "safe: no target can be covered".to_owned()
            }
            (Verdict::Safe, _) if self.proved.is_empty() => "safe: nothing was checked".to_owned(),
            (Verdict::Safe, _) => format!("safe: no violation of {}", self.proved_kinds()),
            _ => format!(
                "unknown: {}",
                self.reason
                    .as_deref()
                    .unwrap_or("the search did not finish")
            ),
        }
    }

    fn write_trace(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.trace.is_empty() {
            writeln!(f)?;
        }
        let place = |step: &scoopc_ir::Step| step.position.short();
        let name_width = self
            .trace
            .iter()
            .map(|step| step.processor.chars().count())
            .max()
            .unwrap_or(0);
        let place_width = self
            .trace
            .iter()
            .map(|step| place(step).chars().count())
            .max()
            .unwrap_or(0);
        let hidden = FIRST_STEPS..self.trace.len().saturating_sub(LAST_STEPS);
        for (index, step) in self.trace.iter().enumerate() {
            if self.loop_start == Some(index) {
                writeln!(f, "  From here on, for ever:")?;
            }
            if hidden.contains(&index) {
                if index == hidden.start {
                    writeln!(
                        f,
                        "      ... {} steps, which --json lists ...",
                        hidden.len()
                    )?;
                }
                continue;
            }
            writeln!(
                f,
                "{:4}. {:name_width$}  {:place_width$}  {}",
                index + 1,
                step.processor,
                place(step),
                step.action
            )?;
            for change in &step.changes {
                writeln!(
                    f,
                    "{:indent$}{}: {} -> {}",
                    "",
                    change.name,
                    change.old,
                    change.new,
                    indent = 12 + name_width + place_width
                )?;
            }
        }
        if self.loop_start == Some(self.trace.len()) {
            writeln!(f, "  From here on, nothing that the formula sees changes.")?;
        }
        Ok(())
    }

    fn write_waits(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.waits.is_empty() {
            writeln!(f, "\nThese waits never end:")?;
        }
        for wait in self.waits.iter().take(MAX_WAITS) {
            write!(
                f,
                "  {} waits in {} ({}) {}",
                wait.processor,
                wait.routine,
                wait.position.short(),
                wait.waits
            )?;
            match &wait.held_by[..] {
                [] => writeln!(f)?,
                holders => writeln!(f, ", held by {}", holders.join(", "))?,
            }
        }
        match self.waits.len().saturating_sub(MAX_WAITS) {
            0 => Ok(()),
            more => writeln!(f, "  ... and {more} more, which --json lists"),
        }
    }
}

fn users_of(runtime: Runtime) -> &'static str {
    match runtime {
        Runtime::Rq => "request queues, the run-time of EiffelStudio before 15.01",
        Runtime::Qoq => "queues of queues, the run-time of EiffelStudio since 15.01",
        Runtime::Bag => "requests in any order, which no run-time does, so the run may not be real",
    }
}

impl Display for Search {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let statistics = &self.statistics;
        write!(f, "{}", self.runtime)?;
        if let [kind @ (Kind::Ltl | Kind::Ctl)] = self.kinds[..] {
            write!(f, " {kind}")?;
        }
        let verdict = match self.verdict {
            Verdict::Complete => "complete",
            Verdict::Safe => "safe",
            Verdict::Unknown => "not finished",
            Verdict::Violated => "violated",
        };
        write!(
            f,
            ": {verdict}; {} states, {} transitions",
            HumanCount(statistics.states),
            HumanCount(statistics.transitions)
        )?;
        if self.kinds.is_empty() {
            write!(f, ", {} final", HumanCount(statistics.final_states))?;
        }
        if self.verdict == Verdict::Unknown && statistics.depth > 0 {
            write!(f, ", depth {}", HumanCount(statistics.depth))?;
        }
        if self.verdict != Verdict::Safe && statistics.random_runs > 0 {
            write!(f, ", {} random runs", HumanCount(statistics.random_runs))?;
        }
        match (statistics.partial_order, statistics.symmetry) {
            (true, true) => write!(f, " (partial order, symmetry)"),
            (true, false) => write!(f, " (partial order)"),
            (false, true) => write!(f, " (symmetry)"),
            (false, false) => Ok(()),
        }
    }
}
