//! What the loaders of all languages get, and what they give.

use crate::failure::Failure;
use crate::formulas::Formulas;
use crate::reader::Reader;
use crate::request::Request;
use scoopc_engine::{Input, Limits};
use scoopc_ir::{Conventions, Disk, Kind, ProbeRequest, Program, Sources};
use scoopc_temporal::{Atom, Property};
use std::path::PathBuf;

pub struct Loader<'a> {
    pub paths: &'a [PathBuf],
    pub request: &'a Request,
    pub formulas: Formulas,
    pub reader: Reader,
    pub limits: &'a Limits,
    pub sources: &'a mut Sources,
}

impl<'a> Loader<'a> {
    /// The processes of a cluster might see different files, so they get none.
    pub fn disk(&self) -> Disk {
        match self.limits.peers {
            Some(_) => Disk::default(),
            None => crate::disk::disk(self.request.arguments.as_deref().unwrap_or_default()),
        }
    }

    /// `what` is the input, as a noun phrase.
    pub fn single_path(&self, what: &str) -> Result<&'a PathBuf, Failure> {
        match self.paths {
            [path] => Ok(path),
            _ => Err(Failure::refused(format!("{what} is a single input"))),
        }
    }
}

pub struct Compiled {
    pub input: Input,
    /// What is checked unless the request says otherwise.
    pub default_kinds: Vec<Kind>,
    pub properties: Vec<Property>,
    pub probes: Vec<ProbeRequest>,
    pub propositions: Vec<(String, Atom)>,
    pub source_digest: Option<String>,
    /// The files that a task stands for.
    pub task_inputs: Option<Vec<PathBuf>>,
    pub unknown_properties: Vec<String>,
}

impl Compiled {
    pub fn new(input: Input, default_kinds: Vec<Kind>) -> Compiled {
        Compiled {
            input,
            default_kinds,
            properties: Vec::new(),
            probes: Vec::new(),
            propositions: Vec::new(),
            source_digest: None,
            task_inputs: None,
            unknown_properties: Vec::new(),
        }
    }

    pub fn of_program(program: Program) -> Result<Compiled, Failure> {
        scoopc_ir::verify(&program).map_err(|fault| {
            Failure::refused(format!(
                "internal error: the compiled program is ill-formed: {fault}"
            ))
        })?;
        let locations: usize = program
            .procs
            .values()
            .map(|proc| proc.locations.len())
            .sum();
        tracing::info!(procedures = program.procs.len(), locations);
        let has_status = program.conventions == Conventions::Native;
        let input = Input::of_program(program);
        let mut kinds = input.kinds().to_vec();
        kinds.retain(|&kind| has_status || kind != Kind::ExitStatus);
        Ok(Compiled::new(input, kinds))
    }

    /// Each name stands for the input's proposition at its own position.
    pub fn with_names(self, names: Vec<String>) -> Compiled {
        Compiled {
            propositions: names.into_iter().zip((0..).map(Atom::Named)).collect(),
            ..self
        }
    }
}
