//! What the commands share when their input is a set of rewrite rules.

use super::arguments::Input;
use super::files::Draft;
use super::{Answer, Failure, graph_format, terminal};
use scoopc::{GraphFormat, Kind, Report, Sources, Verdict};
use std::io::Write;
use std::path::Path;

impl Input {
    /// `what` is the input, as a noun phrase.
    pub(super) fn refuse_program_options(&self, what: &str) -> Result<(), Failure> {
        let has_names = self.root.is_some() || self.target_name.is_some() || self.init.is_some();
        if has_names || !self.defines.is_empty() || !self.arguments.is_empty() {
            return Err(format!("{what} takes no `-D`, `--root`, `--init` or arguments").into());
        }
        Ok(())
    }
}

/// Gives an exploration the file for its graph, and keeps that if the exploration is complete.
pub fn with_graph(
    path: Option<&Path>,
    sources: &Sources,
    explore: impl FnOnce(Option<(GraphFormat, &mut dyn Write)>) -> Result<Report, String>,
) -> Result<Report, Failure> {
    let Some(path) = path else {
        return Ok(explore(None)?);
    };
    let mut file = Draft::new(path, sources)?;
    let report = file.write(|out| Ok(explore(Some((graph_format(path), out)))))??;
    if report.reason.is_none() {
        file.publish()?;
    }
    Ok(report)
}

/// The answer of `validate`, from what the replay has shown or why it failed.
pub fn judge(path: &Path, replayed: Result<Kind, String>) -> Answer {
    let (message, verdict) = match replayed {
        Ok(kind) => (format!("the evidence stands: {kind}"), Verdict::Complete),
        Err(cause) => (super::run::does_not_stand(path, &cause), Verdict::Violated),
    };
    terminal::print(|out| writeln!(out, "{message}"))?;
    Ok(verdict.exit_code())
}
