//! The files that `check` writes besides its report.

use super::arguments::{Check, Input};
use super::files::Draft;
use super::{Answer, Failure, terminal};
use scoopc::{Report, Sources, Verdict};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Draw the trace on one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the result as SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

impl Check {
    /// Fails before a search, and not after it, if a file cannot be written.
    pub fn try_outputs(&self) -> Result<(), Failure> {
        let Flags { html, sarif } = &self.outputs;
        let paths: Vec<&Path> = [html, sarif, &self.evidence, &self.threads.witness]
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
            .collect();
        for (index, path) in paths.iter().enumerate() {
            if paths[..index].contains(path) && (path.is_file() || !path.exists()) {
                return Err(format!("{} is named for two outputs", path.display()).into());
            }
            Draft::new(path, &self.search.cluster.inputs())?;
        }
        Ok(())
    }

    pub fn drop_outputs(&mut self) {
        let Flags { html, sarif } = &mut self.outputs;
        (*html, *sarif, self.evidence, self.threads.witness) = Default::default();
    }

    /// Prints the report, and writes it in the other forms that are asked for.
    pub fn show(&self, report: &Report, sources: &Sources) -> Answer {
        let status = terminal::show_report(report, self.search.json)?;
        if let Some(path) = &self.outputs.html {
            Draft::save(path, sources, |out| report.write_html(sources, out))?;
        }
        if let Some(path) = &self.outputs.sarif {
            Draft::save(path, sources, |out| {
                terminal::write_json(&report.to_sarif(sources), out)
            })?;
        }
        Ok(status)
    }

    pub fn evidence_draft(&self, sources: &Sources) -> Result<Option<Draft>, Failure> {
        self.evidence
            .as_ref()
            .map(|path| Draft::new(path, sources))
            .transpose()
    }

    /// Shows the report, saves its evidence, and says how to replay that. `flags` are those that
    /// a replay needs besides the input's.
    pub fn conclude(
        &self,
        report: &Report,
        evidence: Option<impl serde::Serialize>,
        draft: Option<Draft>,
        flags: &[String],
        sources: &Sources,
    ) -> Answer {
        let status = self.show(report, sources)?;
        match (&evidence, draft) {
            (Some(evidence), Some(mut draft)) => {
                draft.write(|out| terminal::write_json(evidence, out))?;
                draft.publish()?;
            }
            (None, Some(_)) => {
                terminal::note("There is no trace or certificate, so no evidence was written.\n")
            }
            (_, None) => {}
        }
        if evidence.is_some() && !self.search.json && report.verdict == Verdict::Violated {
            let (preface, path) = match &self.evidence {
                Some(path) => ("Replay it with", path.as_path()),
                None => (
                    "To replay it, check again with `--evidence trace.json`, then",
                    Path::new("trace.json"),
                ),
            };
            terminal::print(|out| {
                writeln!(
                    out,
                    "\n{preface}:\n  {}",
                    replay_command(&self.input, flags, path)
                )
            })?;
        }
        Ok(status)
    }
}

fn replay_command(input: &Input, flags: &[String], evidence: &Path) -> String {
    let language = input
        .from
        .map(|language| format!("{language:?}").to_lowercase());
    let options = [
        ("--from", Vec::from_iter(language)),
        (
            "-D",
            input
                .defines
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect(),
        ),
        ("--root", Vec::from_iter(input.root.clone())),
        ("--target-name", Vec::from_iter(input.target_name.clone())),
        ("--init", Vec::from_iter(input.init.clone())),
        (
            "--target",
            input
                .targets
                .iter()
                .filter(|_| input.is_net())
                .cloned()
                .collect(),
        ),
        ("--replay", vec![evidence.display().to_string()]),
    ];
    let mut words = vec!["scoopc".to_owned(), "run".to_owned()];
    words.extend(input.paths.iter().map(|path| path.display().to_string()));
    words.extend_from_slice(flags);
    for (flag, values) in options {
        words.extend(
            values
                .into_iter()
                .flat_map(|value| [flag.to_owned(), value]),
        );
    }
    if !input.arguments.is_empty() {
        words.push("--".to_owned());
        words.extend_from_slice(&input.arguments);
    }
    shell_words::join(words)
}
