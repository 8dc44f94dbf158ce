//! A report for people. All text that may be a user's is escaped.

use crate::quote::Quoter;
use crate::{Report, SetAsideBy, Subject, escape_line, escape_lines};
use indicatif::HumanCount;
use scoopc_engine::{Search, Verdict, counted};
use scoopc_ir::{Change, Kind, Runtime, Step};
use std::fmt::{self, Display, Formatter};

/// A longer list of further findings, or of what is not reached, is cut.
const MAX_FURTHER_FINDINGS: usize = 5;
const MAX_UNREACHED: usize = 40;

/// The first so many, and the number of the others.
pub(crate) fn some_of(items: &[String], most: usize) -> String {
    let shown = items[..items.len().min(most)].join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The same as lines.
fn first_of(
    items: impl ExactSizeIterator<Item = String>,
    most: usize,
) -> impl Iterator<Item = String> {
    let more = items
        .len()
        .checked_sub(most + 1)
        .map(|more| format!("... and {} more, which --json lists", more + 1));
    items.take(most).chain(more)
}

pub(crate) fn write_line(f: &mut Formatter, line: fmt::Arguments) -> fmt::Result {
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
        self.write_findings(f)?;
        if let Some(start) = &self.details.start {
            writeln!(f, "\nFrom {}", escape_line(start))?;
        }
        self.write_trace(f)?;
        if self.findings.is_empty() && !self.waits.is_empty() {
            let trace = scoopc_ir::Trace {
                waits: self.waits.clone(),
                ..Default::default()
            };
            writeln!(f)?;
            crate::Finding::new(Kind::Deadlock, None, &trace)
                .write(f, &Quoter::new(&self.sources))?;
        }
        for remark in &self.details.remarks {
            writeln!(f, "\n{}", escape_lines(remark))?;
        }
        write_list(f, "", self.figures())?;
        self.write_coverage(f)?;
        if self.verdict == Verdict::Safe
            || self.verdict == Verdict::Complete && !self.proved.is_empty()
        {
            write_list(f, "The proof assumes:\n", &self.assumptions)?;
        }
        write_list(
            f,
            "These bounds of scoopc's own were reached:\n",
            &self.caps,
        )?;
        if let Some(advice) = self.advice {
            writeln!(f, "\n{advice}.")?;
        }
        let constants = self
            .constants
            .iter()
            .map(|constant| format!("-D {constant}"));
        write_list(f, "You can lower these constants:\n", constants)?;
        for (heading, places) in [
            (
                "No run reaches these, so the proof says nothing of them:\n",
                &self.unreached,
            ),
            (
                "None of the runs that were tried has reached these. The proof covers them only if another does:\n",
                &self.not_run,
            ),
        ] {
            let lines = places
                .iter()
                .map(|it| format!("{}  {}", it.position, it.what));
            write_list(f, heading, first_of(lines, MAX_UNREACHED))?;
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
            (Verdict::Complete, _) if self.set_aside.is_empty() => "complete".to_owned(),
            (Verdict::Complete, _) => "complete: no new finding".to_owned(),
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

    fn write_findings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let count = if self.details_all_findings {
            self.findings.len()
        } else {
            self.findings.len().min(1)
        };
        let (detailed, further) = self.findings.split_at(count);
        let quoter = Quoter::new(&self.sources);
        for (index, finding) in detailed.iter().enumerate() {
            if finding.is_diagnosed || index > 0 {
                writeln!(f)?;
                finding.write(f, &quoter)?;
            }
        }
        let heading = format!(
            "It has {}, which --keep-going shows in full:\n",
            counted(further.len(), "more finding")
        );
        write_list(
            f,
            &heading,
            first_of(further.iter().map(|it| it.summary()), MAX_FURTHER_FINDINGS),
        )?;
        let count = |by| {
            self.set_aside
                .iter()
                .filter(|it| it.set_aside_by == Some(by))
                .count()
        };
        let means = [
            (SetAsideBy::Suppression, "suppressions"),
            (SetAsideBy::Comment, "comments"),
            (SetAsideBy::Baseline, "the baseline"),
        ];
        let counts = Vec::from_iter(
            means
                .iter()
                .filter(|it| count(it.0) > 0)
                .map(|&(by, means)| format!("{} by {means}", count(by))),
        );
        if !counts.is_empty() {
            writeln!(f, "\nSet aside: {}.", counts.join(", "))?;
        }
        Ok(())
    }

    fn write_coverage(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        if matches!(self.verdict, Verdict::Unknown | Verdict::Complete) && !self.proved.is_empty() {
            let ends_runs = self.set_aside.iter().any(|it| it.kind != Kind::DataRace);
            let extent = if ends_runs {
                ", up to where a known finding ends a run"
            } else {
                ""
            };
            lines.push(format!("Proved{extent}: {}.", self.proved_kinds()));
        }
        let unproved =
            std::collections::BTreeSet::from_iter(self.set_aside.iter().map(|it| it.kind.name()));
        if self.verdict != Verdict::Violated && !unproved.is_empty() {
            lines.push(format!(
                "Not proved, since a finding is set aside: {}.",
                Vec::from_iter(unproved).join(", ")
            ));
        }
        let summary = self
            .coverage
            .as_ref()
            .map(|it| it.summary())
            .filter(|it| !it.is_empty());
        lines.extend(summary.map(|summary| format!("Covered: {summary}.")));
        if lines.is_empty() {
            Ok(())
        } else {
            writeln!(f, "\n{}", lines.join("\n"))
        }
    }

    fn figures(&self) -> Vec<String> {
        let mut lines = self.input.as_ref().map_or(Vec::new(), describe_subject);
        lines.extend(self.details.figures.iter().cloned());
        lines.extend(self.searches.iter().map(describe_search));
        if self.searches.is_empty() && self.states > 0 {
            let [states, transitions] = [self.states, self.transitions].map(HumanCount);
            let mut line = format!("explicit: {states} states, {transitions} transitions");
            if self.verdict == Verdict::Complete && self.set_aside.is_empty() {
                line += &format!(", {} final", HumanCount(self.final_states));
            }
            lines.push(line);
        }
        lines
    }

    fn write_trace(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let folding = self.folding();
        match &self.findings[..] {
            _ if self.trace.is_empty() => {}
            [_, _, ..] => writeln!(f, "\nThe run to the first finding:")?,
            _ => writeln!(f)?,
        }
        let width = |column: fn(&Step) -> String| {
            let shown = self.trace.iter().zip(&folding.is_shown).filter(|it| *it.1);
            let widths = shown.map(|(step, _)| column(step).chars().count());
            // A formatter takes no width above 65,535.
            widths.max().unwrap_or(0).min(200)
        };
        let name_width = width(|step| step.processor.clone());
        let place_width = width(|step| step.position.short());
        for (index, step) in self.trace.iter().enumerate() {
            if self.loop_start == Some(index) {
                writeln!(f, "  From here on, for ever:")?;
            }
            if !folding.is_shown[index] {
                if index == 0 || folding.is_shown[index - 1] {
                    let hidden = folding.is_shown[index..]
                        .iter()
                        .take_while(|&&is_shown| !is_shown);
                    writeln!(f, "      ... {} ...", counted(hidden.count(), "step"))?;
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
            for Change { name, old, new } in step.changes.iter().take(folding.max_changes) {
                write_line(f, format_args!("{:indent$}{name}: {old} -> {new}", ""))?;
            }
        }
        if self.loop_start == Some(self.trace.len()) {
            writeln!(f, "  From here on, nothing that the formula sees changes.")?;
        }
        Ok(())
    }
}

fn describe_subject(
    Subject {
        paths,
        constants,
        arguments,
        formulas,
        targets,
    }: &Subject,
) -> Vec<String> {
    let mut input = format!("input: {}", some_of(paths, 6));
    if !constants.is_empty() {
        input += &format!(", with {}", some_of(constants, 12));
    }
    if !arguments.is_empty() {
        input += &format!(", and the arguments {arguments:?}");
    }
    let formulas = formulas.iter().map(|formula| format!("formula: {formula}"));
    let targets = targets.iter().map(|target| format!("target: {target}"));
    [input].into_iter().chain(formulas).chain(targets).collect()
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
