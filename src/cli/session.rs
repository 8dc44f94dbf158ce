//! What all commands share: limits, sources, and the way to their report.

use super::arguments::{Budget, Command, Input};
use super::files::{Inputs, Output};
use super::reporter::{Epilogue, Form, Reporter};
use super::{terminal, watchdog};
use scoopc::cluster::Cluster;
use scoopc::ir::Caps;
use scoopc::{Failure, Limits, Problem, Reason, Report, Request, Sources};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// An exit status.
pub type Answer = Result<u8, Failure>;

pub struct Session {
    pub limits: Limits,
    pub sources: Sources,
    pub reporter: Reporter,
    /// Once this process has joined one.
    pub cluster: Arc<OnceLock<Arc<Cluster>>>,
}

impl Session {
    /// From here on the limits and Ctrl-C hold.
    pub fn start(command: &Command, caps: Caps) -> Session {
        let (input, budget, form, cluster) = match command {
            Command::Check(flags) => {
                let form = flags
                    .input
                    .property_file
                    .as_ref()
                    .map_or(Form::Text, |_| Form::Competition);
                (
                    &flags.input,
                    &flags.search.budget,
                    form.json_or(flags.search.json),
                    Some(&flags.search.cluster),
                )
            }
            Command::Explore(flags) => (
                &flags.input,
                &flags.search.budget,
                Form::Text.json_or(flags.search.json),
                Some(&flags.search.cluster),
            ),
            Command::Run(flags) => (
                &flags.input,
                &flags.budget,
                Form::Aside.json_or(flags.json),
                None,
            ),
            Command::Compile(flags) => (&flags.input, &flags.budget, Form::Aside, None),
            Command::Validate(flags) => (&flags.input, &flags.budget, Form::Text, None),
        };
        let mut limits = limits(
            budget,
            cluster.and_then(|flags| flags.processes).unwrap_or(1),
        );
        let mut reporter = Reporter {
            form,
            html: None,
            sarif: None,
            inputs: named_inputs(input),
            caps,
            found: Default::default(),
        };
        reporter.inputs.0.extend(
            cluster
                .iter()
                .flat_map(|flags| flags.hosts.iter().chain(&flags.key_file))
                .cloned(),
        );
        match command {
            _ if cluster
                .is_some_and(|flags| flags.process > Some(0) || !flags.earlier.is_empty()) =>
            {
                reporter.form = Form::Silent
            }
            Command::Check(flags) => {
                (reporter.html, reporter.sarif) = (flags.html.clone(), flags.sarif.clone())
            }
            Command::Compile(flags) => limits.time = flags.time_limit(),
            _ => {}
        }
        let cluster = Arc::default();
        watchdog::start(limits.clone(), reporter.clone(), Arc::clone(&cluster));
        if reporter.form != Form::Silent
            && matches!(command, Command::Check(_) | Command::Explore(_))
        {
            terminal::show_progress(&mut limits);
        }
        Session {
            limits,
            sources: Sources::new(),
            reporter,
            cluster,
        }
    }

    pub fn load(&mut self, paths: &[PathBuf], request: &Request) -> Result<Problem, Failure> {
        let problem = scoopc::load(paths, request, &self.limits, &mut self.sources)?;
        self.reporter.inputs =
            std::mem::take(&mut self.reporter.inputs).with(&problem, &self.sources);
        Ok(problem)
    }

    /// Fails before the work, and not after it, if one of these files cannot be written.
    pub fn probe_outputs(&self, paths: &[&Path]) -> Result<(), Failure> {
        for (index, path) in paths.iter().enumerate() {
            if paths[..index].contains(path) && (path.is_file() || !path.exists()) {
                return Err(Failure::refused(format!(
                    "{} is named for two outputs",
                    path.display()
                )));
            }
            Output::new(path).probe(&self.reporter.inputs)?;
        }
        Ok(())
    }

    pub fn show(&self, report: &Report) -> Answer {
        self.reporter.show(report, &Epilogue::default())
    }

    /// Adds what only the command knows.
    pub fn complete(&self, mut report: Report) -> Report {
        if let Some(summary) = self.cluster.get().map(|cluster| cluster.summary()) {
            report.details = report
                .details
                .with_figure(summary.to_string())
                .with_section("cluster", summary);
        }
        report.with_caps(&self.reporter.caps)
    }

    /// A limit that has ended a command early is a verdict too.
    pub fn conclude(&self, answer: Answer) -> u8 {
        let show_unknown = |reason: Reason| self.show(&self.complete(Report::unknown(reason)));
        let answer = answer.or_else(|failure| match failure {
            Failure::Stopped(reason) => show_unknown(reason),
            refused => Err(refused),
        });
        answer.unwrap_or_else(|failure| {
            if self.reporter.form != Form::Silent || self.cluster.get().is_none() {
                terminal::show_failure(&failure, &self.sources);
            }
            BAD_INPUT
        })
    }
}

pub const BAD_INPUT: u8 = 2;

/// The processes of one machine divide the default among them.
fn limits(budget: &Budget, processes: u16) -> Limits {
    let mut limits = Limits::default();
    limits.time = budget.timeout;
    limits.memory = budget
        .max_memory
        .map_or(limits.memory / u64::from(processes), |size| size.0);
    limits
}

fn named_inputs(input: &Input) -> Inputs {
    let options = input.psym.iter().chain(&input.property_file);
    Inputs(input.paths.iter().chain(options).cloned().collect())
}
