//! A report for people. All text that may be a user's is escaped.

use crate::{Report, escape_line, escape_lines};
use indicatif::HumanCount;
use scoopc_engine::{Search, Verdict};
use scoopc_ir::{Change, Kind, Runtime, Step};
use std::fmt::{self, Display, Formatter};

/// A longer trace shows its start and its end.
const FIRST_STEPS: usize = 10;
const LAST_STEPS: usize = 50;
const MAX_WAITS: usize = 200;

fn write_line(f: &mut Formatter, line: fmt::Arguments) -> fmt::Result {
    writeln!(f, "{}", escape_line(&line.to_string()))
}

/// Writes nothing if there are no items.
fn write_list(
    f: &mut Formatter,
    heading: &str,
    items: impl IntoIterator<Item = impl Display>,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        if index == 0 {
            write!(f, "\n{heading}")?;
        }
        write_line(f, format_args!("  {item}"))?;
    }
    Ok(())
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_line(f, format_args!("{}", self.headline()))?;
        if self.verdict == Verdict::Safe && !self.trace.is_empty() {
            writeln!(f, "\nA witness of the formula:")?;
        }
        if self.kind == Some(Kind::Ctl) && self.claims.is_empty() {
            writeln!(
                f,
                "\nThe formula is false at the start, and no single run shows why."
            )?;
        }
        if let Some(start) = &self.details.start {
            writeln!(f, "\nFrom {}", escape_line(start))?;
        }
        self.write_trace(f)?;
        self.write_waits(f)?;
        for remark in &self.details.remarks {
            writeln!(f, "\n{}", escape_lines(remark))?;
        }
        write_list(f, "", self.figures())?;
        match self.verdict {
            Verdict::Safe => write_list(f, "The proof assumes:\n", &self.assumptions)?,
            Verdict::Unknown if !self.proved.is_empty() => {
                writeln!(f, "\nProved: {}.", self.proved_kinds())?
            }
            _ => {}
        }
        write_list(
            f,
            "These bounds of scoopc's own were reached:\n",
            &self.caps,
        )?;
        match (self.advice, &self.constants[..]) {
            (None, _) => {}
            (Some(advice), []) => writeln!(f, "\n{advice}.")?,
            (Some(advice), constants) => {
                let heading = format!("{advice}, or lower these constants:\n");
                write_list(
                    f,
                    &heading,
                    constants.iter().map(|constant| format!("-D {constant}")),
                )?
            }
        }
        let unreached = self
            .unreached
            .iter()
            .map(|unreached| format!("{}  {}", unreached.position, unreached.what));
        write_list(
            f,
            "No run reaches these, so the proof says nothing of them:\n",
            unreached,
        )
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

    fn figures(&self) -> Vec<String> {
        let mut lines = self.details.figures.clone();
        lines.extend(self.searches.iter().map(describe_search));
        if self.searches.is_empty() && self.states > 0 {
            let [states, transitions] = [self.states, self.transitions].map(HumanCount);
            let mut line = format!("explicit: {states} states, {transitions} transitions");
            if self.verdict == Verdict::Complete {
                line += &format!(", {} final", HumanCount(self.final_states));
            }
            lines.push(line);
        }
        lines
    }

    fn write_trace(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.trace.is_empty() {
            writeln!(f)?;
        }
        let width = |column: fn(&Step) -> String| {
            let widths = self.trace.iter().map(|step| column(step).chars().count());
            // A formatter takes no width above 65,535.
            widths.max().unwrap_or(0).min(200)
        };
        let name_width = width(|step| step.processor.clone());
        let place_width = width(|step| step.position.short());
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
            let number = index + 1;
            let name = &step.processor;
            let place = step.position.short();
            let action = &step.action;
            write_line(
                f,
                format_args!("{number:4}. {name:name_width$}  {place:place_width$}  {action}"),
            )?;
            let indent = 12 + name_width + place_width;
            for Change { name, old, new } in &step.changes {
                write_line(f, format_args!("{:indent$}{name}: {old} -> {new}", ""))?;
            }
        }
        if self.loop_start == Some(self.trace.len()) {
            writeln!(f, "  From here on, nothing that the formula sees changes.")?;
        }
        Ok(())
    }

    fn write_waits(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lines = self.waits.iter().take(MAX_WAITS).map(|wait| {
            let name = &wait.processor;
            let routine = &wait.routine;
            let place = wait.position.short();
            let mut line = format!("{name} waits in {routine} ({place}) {}", wait.waits);
            if !wait.held_by.is_empty() {
                line += &format!(", held by {}", wait.held_by.join(", "));
            }
            line
        });
        write_list(f, "These waits never end:\n", lines)?;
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

fn describe_search(
    Search {
        runtime,
        kinds,
        verdict,
        statistics,
    }: &Search,
) -> String {
    let formula = match kinds[..] {
        [kind @ (Kind::Ltl | Kind::Ctl)] => format!(" {kind}"),
        _ => String::new(),
    };
    let result = match verdict {
        Verdict::Complete => "complete",
        Verdict::Safe => "safe",
        Verdict::Unknown => "not finished",
        Verdict::Violated => "violated",
    };
    let [states, transitions] = [statistics.states, statistics.transitions].map(HumanCount);
    let mut line =
        format!("{runtime}{formula}: {result}; {states} states, {transitions} transitions");
    if kinds.is_empty() {
        line += &format!(", {} final", HumanCount(statistics.final_states));
    }
    if *verdict == Verdict::Unknown && statistics.depth > 0 {
        line += &format!(", depth {}", HumanCount(statistics.depth));
    }
    if *verdict != Verdict::Safe && statistics.random_runs > 0 {
        line += &format!(", {} random runs", HumanCount(statistics.random_runs));
    }
    line + match (statistics.partial_order, statistics.symmetry) {
        (true, true) => " (partial order, symmetry)",
        (true, false) => " (partial order)",
        (false, true) => " (symmetry)",
        (false, false) => "",
    }
}
