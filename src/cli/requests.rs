//! From the command line to the library's request, and back for a replay.

use super::arguments::{Check, Input, Search};
use clap::ValueEnum;
use scoopc::{Failure, Request};
use std::path::Path;

impl Input {
    pub fn request(&self) -> Request {
        let has_arguments = std::env::args_os().any(|word| word == "--");
        Request {
            language: self.from,
            defines: self.defines.clone(),
            root: self.root.clone(),
            target_name: self.target_name.clone(),
            eiffel_base: self.eiffel_base.clone(),
            initial: self.init.clone(),
            targets: self.targets.clone(),
            arguments: has_arguments.then(|| self.arguments.clone()),
            propositions: self.psym.clone(),
            arithmetic: self.use_builtin_rule,
            includes: self.includes.clone(),
            cflags: self.cflags.clone(),
            compile_commands: self.compile_commands.clone(),
            entries: self.entries.clone(),
            stubs: self.stubs.clone(),
            assumptions: self.assumptions.clone(),
            data_model: self.data_model,
            property_file: self.property_file.clone(),
            ..Request::default()
        }
    }

    /// The command that replays a trace of this input.
    pub fn replay_command(&self, evidence: &Path) -> String {
        let path = |path: &Path| path.display().to_string();
        let mut words = vec!["scoopc".to_owned(), "run".to_owned()];
        words.extend(self.paths.iter().map(|it| path(it)));
        let mut add = |flag: &str, values: Vec<String>| {
            words.extend(
                values
                    .into_iter()
                    .flat_map(|value| [flag.to_owned(), value]),
            );
        };
        add("-I", self.includes.iter().map(|it| path(it)).collect());
        add("--cflags", self.cflags.clone());
        add(
            "--compile-commands",
            Vec::from_iter(self.compile_commands.as_deref().map(path)),
        );
        add("--entry", self.entries.clone());
        add("--stub", self.stubs.clone());
        let assumptions = self
            .assumptions
            .iter()
            .filter_map(ValueEnum::to_possible_value);
        add(
            "--assume",
            assumptions.map(|it| it.get_name().to_owned()).collect(),
        );
        add(
            "--data-model",
            Vec::from_iter(self.data_model.map(|it| it.to_string())),
        );
        add(
            "--property-file",
            Vec::from_iter(self.property_file.as_deref().map(path)),
        );
        add(
            "--from",
            Vec::from_iter(self.from.map(|it| format!("{it:?}").to_lowercase())),
        );
        add(
            "-D",
            self.defines
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect(),
        );
        add("--root", Vec::from_iter(self.root.clone()));
        add("--target-name", Vec::from_iter(self.target_name.clone()));
        add(
            "--eiffel-base",
            Vec::from_iter(self.eiffel_base.as_deref().map(path)),
        );
        add("--init", Vec::from_iter(self.init.clone()));
        add("--target", self.targets.clone());
        add("--replay", vec![path(evidence)]);
        if let Some(arguments) = self.request().arguments {
            words.push("--".to_owned());
            words.extend(arguments);
        }
        shell_words::join(words)
    }
}

impl Search {
    pub fn request(&self, input: &Input) -> Request {
        Request {
            jobs: self.jobs.map(usize::from),
            depth: self.depth,
            no_reduce: self.no_reduce,
            ..input.request()
        }
    }
}

impl Check {
    pub fn request(&self) -> Result<Request, Failure> {
        let layers = Vec::from_iter(self.layers.iter().filter_map(|choice| choice.0));
        if !layers.is_empty() && layers.len() < self.layers.len() {
            return Err(Failure::refused(
                "no layer goes with `none` or `--no-reduce`",
            ));
        }
        Ok(Request {
            kinds: self.kinds.clone(),
            skipped: self.skipped.clone(),
            ltl: self.ltl.clone(),
            ctl: self.ctl.clone(),
            never_claim: self.nc.clone(),
            fair: self.fair,
            runtimes: self.runtimes.clone(),
            memory_model: self.memory_model,
            engine: self.engine,
            predicates: self.predicates.clone(),
            layers: (!self.layers.is_empty()).then_some(layers),
            orders: self.orders.clone(),
            compare_net: self.compare_net,
            keep_going: self.keep_going,
            suppressions: self.suppressions.clone(),
            baseline: self.baseline.clone(),
            certificates: self.evidence.is_some(),
            ..self.search.request(&self.input)
        })
    }
}
