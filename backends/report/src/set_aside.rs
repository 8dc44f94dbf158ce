//! Findings that the user knows of: by suppressions, by comments in the source, or by a baseline.

use crate::Finding;
use crate::finding::without_numbers;
use crate::quote::Quoter;
use codespan_reporting::diagnostic::Label;
use scoopc_ir::{Diagnostic, Kind, Position, Sources};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use wildmatch::WildMatch;

const MARKER: &str = "scoopc: ignore ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetAsideBy {
    Suppression,
    Comment,
    Baseline,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    suppressions: Vec<(Kind, WildMatch)>,
    baseline: HashSet<String>,
}

#[derive(Deserialize)]
struct StoredFinding {
    fingerprint: String,
}

#[derive(Deserialize)]
struct StoredReport {
    findings: Vec<StoredFinding>,
    #[serde(default)]
    set_aside: Vec<StoredFinding>,
}

/// The code of a line, and what follows from the start of its first comment.
pub(crate) fn split_comment<'t>(line: &'t str, file: &str) -> (&'t str, &'t str) {
    let is_eiffel = file.to_ascii_lowercase().ends_with(".e");
    let (openers, escape): (&[&str], _) = if is_eiffel {
        (&["--"], '%')
    } else {
        (&["//", "/*"], '\\')
    };
    let (mut quote, mut characters) = (None, line.char_indices());
    while let Some((at, character)) = characters.next() {
        match quote {
            Some(_) if character == escape => _ = characters.next(),
            Some(open) => quote = Some(open).filter(|&open| open != character),
            None if matches!(character, '"' | '\'') => quote = Some(character),
            None if openers.iter().any(|opener| line[at..].starts_with(opener)) => {
                return line.split_at(at);
            }
            None => {}
        }
    }
    (line, "")
}

/// Whether the line has a comment that names the kind, or the line before it is one.
fn is_ignored_at(position: &Position, kind: Kind, quoter: &Quoter) -> bool {
    let parts = |number| {
        Some(split_comment(
            quoter.line(&position.file, number)?.text,
            &position.file,
        ))
    };
    let before = parts(position.line.saturating_sub(1)).filter(|(code, _)| code.trim().is_empty());
    parts(position.line)
        .into_iter()
        .chain(before)
        .any(|(_, comment)| {
            // A comment that quotes the marker only speaks of it.
            let rest = (comment.split_once(MARKER))
                .filter(|(before, _)| !before.ends_with(['"', '\'', '`']))
                .map_or("", |(_, rest)| rest);
            let words = rest
                .split(|it: char| !it.is_alphanumeric() && it != '-')
                .filter(|word| !word.is_empty());
            words
                .map_while(|word| word.parse::<Kind>().ok())
                .any(|named| named == kind)
        })
}

/// A `#` inside a word, as in `pool#2.count`, starts no comment.
fn without_comment(line: &str) -> &str {
    let is_comment = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let start = line.match_indices('#').map(|(at, _)| at).find(is_comment);
    &line[..start.unwrap_or(line.len())]
}

/// What a pattern is tried on.
fn names(finding: &Finding) -> Vec<String> {
    let mut names = vec![finding.fingerprint.clone()];
    names.extend(
        finding
            .object
            .iter()
            .map(|object| without_numbers(&object.name)),
    );
    for frame in finding
        .principals()
        .into_iter()
        .flat_map(|party| &party.state.stack)
    {
        let path = &frame.position.file;
        let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        names.extend(
            [&frame.function[..], path]
                .into_iter()
                .chain(tails)
                .map(str::to_owned),
        );
    }
    names
}

impl Filter {
    /// Adds the lines `KIND:PATTERN` of a file, whose number among the sources is `file`.
    pub fn add_suppressions(&mut self, text: &str, file: usize) -> Result<(), Diagnostic> {
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let place = start..start + line.trim_end().len();
            start += line.len();
            let fault = |message: String| {
                Diagnostic::error()
                    .with_message(message)
                    .with_label(Label::primary(file, place.clone()))
            };
            let rule = without_comment(line).trim();
            match rule
                .split_once(':')
                .map(|(kind, pattern)| (kind.trim(), pattern.trim()))
            {
                None if rule.is_empty() => {}
                None | Some((_, "")) => {
                    return Err(fault(
                        "a suppression is `KIND:PATTERN`, such as `data-race:log_*`".to_owned(),
                    ));
                }
                Some((kind, pattern)) => {
                    let kind = kind
                        .parse()
                        .map_err(|expected| fault(format!("`{kind}` is no kind: {expected}")))?;
                    // An object's name may be pasted from a report.
                    for pattern in [pattern, &without_numbers(pattern)] {
                        self.suppressions.push((kind, WildMatch::new(pattern)));
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds the findings of a report in JSON.
    pub fn add_baseline(&mut self, text: &str) -> Result<(), serde_json::Error> {
        let StoredReport {
            findings,
            set_aside,
        } = serde_json::from_str(text)?;
        self.baseline.extend(
            findings
                .into_iter()
                .chain(set_aside)
                .map(|it| it.fingerprint),
        );
        Ok(())
    }

    pub fn sets_aside(&self, finding: &Finding, sources: &Sources) -> Option<SetAsideBy> {
        let (quoter, names) = (Quoter::new(sources), names(finding));
        let matches = |(kind, pattern): &(Kind, WildMatch)| {
            *kind == finding.kind && names.iter().any(|name| pattern.matches(name))
        };
        let mut frames = finding
            .principals()
            .into_iter()
            .flat_map(|party| party.state.stack.first());
        if frames.any(|frame| is_ignored_at(&frame.position, finding.kind, &quoter)) {
            Some(SetAsideBy::Comment)
        } else if self.suppressions.iter().any(matches) {
            Some(SetAsideBy::Suppression)
        } else {
            self.baseline
                .contains(&finding.fingerprint)
                .then_some(SetAsideBy::Baseline)
        }
    }
}
