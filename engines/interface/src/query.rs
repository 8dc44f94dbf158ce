//! What is asked of an input.

use crate::Claim;
use scoopc_ir::{Kind, ProbeRequest, Runtime};
use scoopc_search::{Options, Reduce, Rejection};
use scoopc_temporal::Property;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryModel {
    /// Sequential consistency, whatever order an atomic access asks for.
    Sc,
    /// C11's, as repaired by Lahav and others (PLDI 2017).
    Rc11,
}

#[derive(Clone, Debug)]
pub struct Query {
    /// The kinds of violation to look for. Those of `properties` are among them.
    pub kinds: Vec<Kind>,
    /// The further kinds that the user has asked for, and that are left to other engines.
    pub others: Vec<Kind>,
    pub properties: Vec<Property>,
    /// The names of a task's properties that scoopc cannot check. With any, no proof is complete.
    pub unknown_properties: Vec<String>,
    /// What the program was compiled to count for the properties, in the order of its probes.
    pub probes: Vec<ProbeRequest>,
    /// The properties speak only of weakly fair runs.
    pub fair: bool,
    /// A program of regions is safe only if it is under each of these.
    pub runtimes: Vec<Runtime>,
    /// The model under which the user accepts a proof about threads.
    pub memory_model: Option<MemoryModel>,
    /// The points of a process rewrite system that `covered` asks about.
    pub points: Vec<String>,
    /// Slice the input, and fuse its steps.
    pub simplifies: bool,
    /// Partial order and symmetry.
    pub reduce: Reduce,
    /// Make random runs besides an exhaustive search.
    pub runs_at_random: bool,
    pub max_depth: Option<u64>,
    pub jobs: usize,
    /// Write down the proofs. Engines check them in any case.
    pub wants_certificates: bool,
    /// Leave a search's memory to the end of the process: freeing it can take seconds.
    pub leaks: bool,
}

impl Query {
    /// Asks for these kinds, with the defaults of the command line.
    pub fn new(kinds: &[Kind]) -> Query {
        Query {
            kinds: kinds.to_vec(),
            others: Vec::new(),
            unknown_properties: Vec::new(),
            properties: Vec::new(),
            probes: Vec::new(),
            fair: false,
            runtimes: vec![Runtime::Rq, Runtime::Qoq],
            memory_model: None,
            points: Vec::new(),
            simplifies: true,
            reduce: Reduce::WhenItPays,
            runs_at_random: true,
            max_depth: None,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            wants_certificates: false,
            leaks: false,
        }
    }

    /// The same query, about these of its kinds only.
    pub fn narrowed_to(&self, kinds: Vec<Kind>) -> Query {
        let mut query = self.clone();
        query
            .properties
            .retain(|property| kinds.contains(&property.kind()));
        query
            .others
            .extend(self.kinds.iter().filter(|kind| !kinds.contains(kind)));
        query.kinds = kinds;
        query
    }

    /// The kinds that are not those of formulas.
    pub fn safety_kinds(&self) -> Vec<Kind> {
        let is_safety = |kind: &Kind| !matches!(kind, Kind::Ltl | Kind::Ctl);
        self.kinds.iter().copied().filter(is_safety).collect()
    }

    /// For a search of a system that has one component, and so nothing to reduce.
    pub fn unreduced_search(&self) -> Options {
        Options {
            finds_deadlocks: false,
            reduce: Reduce::Never,
            runs_at_random: self.runs_at_random,
            max_depth: self.max_depth,
            jobs: self.jobs,
        }
    }

    /// The property that a claim is about, if it is about one.
    pub fn property_of(&self, claim: &Claim) -> Result<Option<&Property>, Rejection> {
        let Some(claimed) = &claim.property else {
            return Ok(None);
        };
        match self
            .properties
            .iter()
            .find(|property| property.text == claimed.text)
        {
            None => Err(Rejection::Wrong("it is about another formula".to_owned())),
            found => Ok(found),
        }
    }
}
