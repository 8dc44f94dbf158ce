//! What is checked.

use crate::{MemoryModel, Query};
use codespan_reporting::files::Files;
use indexmap::IndexMap;
use scoopc_ir::net::{Condition, Formula, Net};
use scoopc_ir::prs::{self, Prs};
use scoopc_ir::{CodeRange, Dialect, Kind, Position, ProcId, Program, Sources, graph};
use scoopc_temporal::{Atom, PropertyText};
use scoopc_threads::{Atomics, Specialised};
use std::convert::Infallible;
use std::ops::ControlFlow;
use std::sync::OnceLock;

/// An input as it was compiled, before any slicing or abstraction.
#[expect(clippy::large_enum_variant, reason = "a check has one")]
pub enum Input {
    /// SCOOP: regions that share no memory.
    Regions(Program),
    Threads(ThreadsInput),
    Net(NetInput),
    Prs(PrsInput),
    Graph(GraphInput),
}

impl Input {
    /// The input of a program's own dialect.
    pub fn of_program(program: Program) -> Input {
        match program.dialect {
            Dialect::Regions => Input::Regions(program),
            Dialect::Threads { .. } => Input::Threads(ThreadsInput::new(program)),
        }
    }

    pub fn program(&self) -> Option<&Program> {
        match self {
            Input::Regions(program) | Input::Threads(ThreadsInput { program, .. }) => Some(program),
            Input::Net(_) | Input::Prs(_) | Input::Graph(_) => None,
        }
    }

    /// The kinds of violation that it can have, apart from those of formulas.
    pub fn kinds(&self) -> &'static [Kind] {
        match self {
            Input::Regions(_) => &[
                Kind::Deadlock,
                Kind::Contract,
                Kind::VoidCall,
                Kind::Exception,
            ],
            Input::Threads(_) => ThreadsInput::KINDS,
            Input::Net(_) | Input::Prs(_) => &[Kind::Deadlock, Kind::Covered],
            Input::Graph(_) => &[Kind::Deadlock],
        }
    }
}

/// Threads that share memory.
pub struct ThreadsInput {
    program: Program,
    specialised: OnceLock<Specialised>,
    with_atomics: OnceLock<Specialised>,
    streamlined: OnceLock<Program>,
    with_reuse: OnceLock<Box<ThreadsInput>>,
    /// A clause about a run that has ended at a fault of memory which was not checked.
    pub lost_run: OnceLock<String>,
    pub observed: Vec<ObservedProgram>,
}

/// A program of threads as it was compiled for one property. The other kinds are checked without
/// what that adds, so their evidence does not depend on any formula.
pub struct ObservedProgram {
    pub property: PropertyText,
    pub program: Program,
    /// For each of the property's atoms.
    pub atoms: Vec<ThreadAtom>,
}

pub enum ThreadAtom {
    /// `deadlock` or `terminated`.
    Ending,
    /// It counts the threads that are in this code.
    Within(Vec<CodeRange>),
    /// It holds where this procedure gives true.
    Expression(ProcId),
}

impl ThreadsInput {
    pub const KINDS: &[Kind] = &[
        Kind::Deadlock,
        Kind::Assertion,
        Kind::DataRace,
        Kind::Memory,
        Kind::Overflow,
        Kind::ExitStatus,
    ];

    fn new(program: Program) -> ThreadsInput {
        ThreadsInput {
            program,
            specialised: OnceLock::new(),
            with_atomics: OnceLock::new(),
            streamlined: OnceLock::new(),
            with_reuse: OnceLock::new(),
            lost_run: OnceLock::new(),
            observed: Vec::new(),
        }
    }

    /// The input for a proof in which freed addresses may be given again.
    pub fn with_reuse(&self) -> &ThreadsInput {
        self.with_reuse
            .get_or_init(|| Box::new(ThreadsInput::new(scoopc_threads::with_reuse(&self.program))))
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The program for single runs that follow no proof engine's.
    pub fn streamlined(&self) -> &Program {
        let streamline = || scoopc_threads::streamline(&self.program);
        self.streamlined
            .get_or_init(|| tracing::info_span!("streamline").in_scope(streamline))
    }

    /// Computes [`ThreadsInput::specialised`] [in turns](Specialised::in_turns) with the caller's own work.
    pub fn specialise<B>(
        &self,
        on_work: &mut dyn FnMut(usize) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if self.specialised.get().is_none() {
            let _span = tracing::info_span!("specialise").entered();
            self.specialised
                .set(Specialised::in_turns(
                    &self.program,
                    Atomics::AsRegions,
                    on_work,
                )?)
                .ok();
        }
        ControlFlow::Continue(())
    }

    /// The same, with its atomic accesses and fences.
    pub fn with_atomics<B>(
        &self,
        on_work: &mut dyn FnMut(usize) -> ControlFlow<B>,
    ) -> ControlFlow<B, &Specialised> {
        if let Some(known) = self.with_atomics.get() {
            return ControlFlow::Continue(known);
        }
        let _span = tracing::info_span!("specialise").entered();
        let specialised = Specialised::in_turns(&self.program, Atomics::Kept, on_work)?;
        ControlFlow::Continue(self.with_atomics.get_or_init(|| specialised))
    }

    /// Whether the query is about RC11, and the program asks for an order that is weaker than `seq_cst`.
    pub fn has_weak_orders(&self, query: &Query) -> bool {
        query.memory_model != Some(MemoryModel::Sc) && self.program.first_weak_access().is_some()
    }

    /// Whether sequential consistency has all the runs that the query is about.
    pub fn is_sequentially_consistent(&self, query: &Query) -> bool {
        let ControlFlow::<Infallible, _>::Continue(is_so) = match self.has_weak_orders(query) {
            true => self
                .with_atomics(&mut |_| ControlFlow::Continue(()))
                .map_continue(Specialised::is_robust),
            false => ControlFlow::Continue(true),
        };
        is_so
    }

    /// The first engine that asks computes it, for all.
    pub fn specialised(&self) -> &Specialised {
        self.specialised.get_or_init(|| {
            tracing::info_span!("specialise").in_scope(|| Specialised::of(&self.program))
        })
    }
}

pub struct NetInput {
    pub net: Net,
    /// The name that traces give its file.
    pub file: String,
    /// A target that is more than bounds on single places. The net then has no targets of its own.
    pub condition: Option<Condition>,
    /// Those of a property file, which are answered in place of the query's kinds.
    pub formulas: Vec<Formula>,
    pub propositions: IndexMap<Atom, Condition>,
}

impl NetInput {
    pub fn new(net: Net, file: String) -> NetInput {
        NetInput {
            net,
            file,
            condition: None,
            formulas: Vec::new(),
            propositions: IndexMap::new(),
        }
    }

    pub fn has_target(&self) -> bool {
        self.condition.is_some() || !self.net.targets.is_empty()
    }
}

pub struct PrsInput {
    pub prs: Prs,
    /// What services compile to.
    pub program: Option<Program>,
    /// A named atom holds while a process is at one of its points.
    pub propositions: Vec<Vec<prs::Atom>>,
}

/// A graph and its rewrite rules, which are known to compile.
pub struct GraphInput {
    pub program: graph::Program,
    /// A named atom holds where its pattern matches.
    pub propositions: Vec<graph::Rule>,
    /// The texts that the places of rules point into.
    pub sources: Sources,
}

impl GraphInput {
    pub fn position(&self, place: graph::Place) -> Position {
        let location = self.sources.location(place.source, place.start).ok();
        Position {
            file: self.sources.name(place.source).unwrap_or_default(),
            line: location.map_or(0, |at| at.line_number as u32),
            column: location.map_or(0, |at| at.column_number as u32),
        }
    }
}
