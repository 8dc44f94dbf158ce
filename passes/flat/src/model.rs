//! The model, and its text form.

use cranelift_entity::{PrimaryMap, entity_impl};
use scoopc_ir::{Kind, Origin, Span};
use scoopc_smt::{Bounds, Command, Map, Set, Sort, Symbol, Term, Terms};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TemplateId(u32);
entity_impl!(TemplateId, "template");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LocationId(u32);
entity_impl!(LocationId, "at");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EdgeId(u32);
entity_impl!(EdgeId, "edge");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Shared,
    /// Each thread of the template has its own.
    Local(TemplateId),
}

/// The code of the threads that one place in the program starts.
#[derive(Clone, Debug)]
pub struct Template {
    pub name: String,
    /// No edge leads here.
    pub entry: LocationId,
    /// No run has two threads of it.
    pub is_unique: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Error {
    Violation(Kind),
    /// Something that the model cannot follow, as a clause. No proof may pass over it.
    Unsupported(String),
}

#[derive(Clone, Debug)]
pub struct Location {
    pub template: TemplateId,
    /// None where a thread has ended or failed.
    pub edges: Vec<EdgeId>,
    pub error: Option<Error>,
    /// The local variables that may still be read, sorted.
    pub live: Vec<Symbol>,
    pub span: Option<Span>,
    /// Inside an atomic region. The guards of a finished model already keep other threads out.
    pub is_atomic: bool,
}

/// Starts a thread.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spawn {
    pub template: TemplateId,
    /// A value for each variable that is live at its entry. They read the state before the edge.
    pub arguments: Vec<(Symbol, Term)>,
}

/// What a replay must be told about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    /// An [`scoopc_ir::Event`] with the mark's value.
    Event(Origin),
    /// The processor decides to reserve.
    Reserve,
    /// The processor reads the mark's value as an input.
    Input,
    /// The processor makes a region, to which the model gives the mark's value as its number.
    Region,
    /// The next thread to start stands for the processor of a region: the last one that was made
    /// with the mark's value as its number.
    Serve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mark {
    pub what: EventKind,
    /// Of the state before the edge, and its inputs.
    pub value: Term,
    /// Likewise. It happens only if this holds.
    pub when: Term,
}

impl Mark {
    pub(crate) fn new(what: EventKind, value: Term) -> Mark {
        let when = Term::TRUE;
        Mark { what, value, when }
    }
}

/// Which way an edge commutes with all the edges of other threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    Both,
    /// It can be put off, as taking a lock can.
    Right,
    /// It can be brought forward, as releasing a lock can.
    Left,
    Neither,
}

impl Mover {
    /// That of an edge which does what two edges do.
    pub(crate) fn and(self, other: Mover) -> Mover {
        match (self, other) {
            (Mover::Both, other) | (other, Mover::Both) => other,
            (a, b) if a == b => a,
            _ => Mover::Neither,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub source: LocationId,
    pub target: LocationId,
    pub command: Command,
    /// Where one of these is false the run ends, by an overflow or an invalid access that is not
    /// checked. Proofs need not assume them: see [`Model::make_strict`].
    pub defined: Vec<Term>,
    /// A replay needs these too, but no proof may assume them.
    pub replayable: Vec<Term>,
    pub spawn: Option<Spawn>,
    pub marks: Vec<Mark>,
    /// An input that says how many times in a row the edge is taken: see [`Model::accelerate`].
    pub repeats: Option<Symbol>,
    pub span: Option<Span>,
    pub mover: Mover,
    /// The guards of its source's edges may all be false.
    pub may_block: bool,
}

impl Edge {
    /// An edge that does nothing.
    pub fn new(source: LocationId, target: LocationId, span: Option<Span>) -> Edge {
        Edge {
            source,
            target,
            command: Command::default(),
            defined: Vec::new(),
            replayable: Vec::new(),
            spawn: None,
            marks: Vec::new(),
            repeats: None,
            span,
            mover: Mover::Both,
            may_block: false,
        }
    }

    pub(crate) fn assuming(&self, condition: Term) -> Edge {
        let mut edge = self.clone();
        edge.command.guard.push(condition);
        edge
    }

    pub(crate) fn assign(&mut self, symbol: Symbol, value: Term) {
        match self
            .command
            .updates
            .iter_mut()
            .find(|(updated, _)| *updated == symbol)
        {
            Some((_, old)) => *old = value,
            None => self.command.updates.push((symbol, value)),
        }
    }

    /// Adds an input.
    pub(crate) fn choose(&mut self, terms: &Terms, sort: Sort, bounds: Bounds) -> Term {
        let input = terms.declare("$input", sort, bounds);
        self.command.inputs.push(input);
        terms.var(input)
    }

    pub fn arguments(&self) -> &[(Symbol, Term)] {
        self.spawn.as_ref().map_or(&[], |spawn| &spawn.arguments)
    }

    /// A term of the thread that it starts, in terms of the state before.
    pub fn in_child(&self, model: &Model, term: Term) -> Term {
        model.terms.substitute(term, |symbol| {
            if model.is_shared(symbol) {
                return self.command.assigned(symbol);
            }
            let mut arguments = self.arguments().iter();
            arguments
                .find(|&&(parameter, _)| parameter == symbol)
                .map(|&(_, value)| value)
        })
    }

    /// The terms that decide whether it can be taken.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = Term> + '_ {
        let lists = [&self.command.guard, &self.defined, &self.replayable];
        lists.into_iter().flatten().copied()
    }

    /// Changes each of its terms, and keeps its conditions as lists of distinct conjuncts.
    pub(crate) fn map_terms(&mut self, terms: &Terms, mut change: impl FnMut(Term) -> Term) {
        for list in [
            &mut self.command.guard,
            &mut self.defined,
            &mut self.replayable,
        ] {
            *list = terms.conjuncts(terms.and(list.iter().map(|&part| change(part))));
        }
        let arguments = self.spawn.iter_mut().flat_map(|s| &mut s.arguments);
        for (_, value) in self.command.updates.iter_mut().chain(arguments) {
            *value = change(*value);
        }
        for mark in &mut self.marks {
            (mark.value, mark.when) = (change(mark.value), change(mark.when));
        }
    }

    pub(crate) fn is_impossible(&self) -> bool {
        self.command.guard.contains(&Term::FALSE) || self.defined.contains(&Term::FALSE)
    }
}

/// Threads take edges one at a time. A run starts with one thread, of [`Model::MAIN`], in an
/// arbitrary state: its first edge reads no variable, and assigns all the shared ones.
///
/// Locks are variables, and a join waits for a variable that the thread's last edge sets. Where
/// the program would halt, only the thread ends.
#[derive(Clone, Default)]
pub struct Model {
    pub terms: Terms,
    pub templates: PrimaryMap<TemplateId, Template>,
    /// Most are left over from fusing, and no edge leads to them.
    pub locations: PrimaryMap<LocationId, Location>,
    pub edges: PrimaryMap<EdgeId, Edge>,
    /// Every variable of a state. Inputs are not among them.
    pub owners: Map<Symbol, Owner>,
    /// Other names that variables have in the source: see [`crate::with_aliases`].
    pub aliases: Set<(String, Symbol)>,
    /// The variables that count threads: see [`Model::add_censuses`].
    pub censuses: Vec<crate::Census>,
}

impl Model {
    pub const MAIN: TemplateId = TemplateId(0);

    pub fn start(&self) -> LocationId {
        self.templates[Model::MAIN].entry
    }

    pub fn is_shared(&self, symbol: Symbol) -> bool {
        self.owners.get(&symbol) == Some(&Owner::Shared)
    }

    /// The template of a local variable.
    pub fn template_of(&self, symbol: Symbol) -> Option<TemplateId> {
        match self.owners.get(&symbol)? {
            Owner::Shared => None,
            Owner::Local(template) => Some(*template),
        }
    }

    /// Moves each edge's [`Edge::defined`] into its guard. Ids stay as they are.
    pub fn make_strict(&mut self) {
        for edge in self.edges.values_mut() {
            edge.command.guard.append(&mut edge.defined);
        }
    }

    pub(crate) fn declare(
        &mut self,
        name: &str,
        sort: Sort,
        bounds: Bounds,
        owner: Owner,
    ) -> Symbol {
        let symbol = self.terms.declare(name, sort, bounds);
        self.owners.insert(symbol, owner);
        symbol
    }

    pub(crate) fn add_template(&mut self, name: String) -> TemplateId {
        let entry = self.add_location(self.templates.next_key(), None);
        self.templates.push(Template {
            name,
            entry,
            is_unique: false,
        })
    }

    pub(crate) fn add_location(&mut self, template: TemplateId, span: Option<Span>) -> LocationId {
        self.locations.push(Location {
            template,
            edges: Vec::new(),
            error: None,
            live: Vec::new(),
            span,
            is_atomic: false,
        })
    }

    /// Adds an edge after which the thread takes no other, and returns where it leads.
    pub(crate) fn add_last_edge(&mut self, edge: Edge, error: Option<Error>) -> LocationId {
        let target = self.add_location(self.locations[edge.source].template, edge.span);
        self.locations[target].error = error;
        self.add_edge(Edge { target, ..edge });
        target
    }

    pub(crate) fn add_edge(&mut self, mut edge: Edge) {
        edge.map_terms(&self.terms, |term| term);
        if !edge.command.guard.contains(&Term::FALSE) {
            let source = edge.source;
            self.locations[source].edges.push(self.edges.push(edge));
        }
    }

    pub(crate) fn take_edges(&mut self) -> Vec<Edge> {
        for location in self.locations.values_mut() {
            location.edges.clear();
        }
        let edges = std::mem::take(&mut self.edges);
        edges.into_iter().map(|(_, edge)| edge).collect()
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = &self.terms;
        let assignments = |f: &mut fmt::Formatter, all: &[(Symbol, Term)]| {
            all.iter().try_for_each(|&(symbol, value)| {
                write!(
                    f,
                    " {} := {};",
                    terms.show_symbol(symbol),
                    terms.show(value)
                )
            })
        };
        for (id, template) in self.templates.iter() {
            let count = if template.is_unique { "one" } else { "many" };
            writeln!(
                f,
                "{id} {} ({count}) starts {}",
                template.name, template.entry
            )?;
            for edge in self.edges.values() {
                if self.locations[edge.source].template != id {
                    continue;
                }
                let guard = terms.show(terms.and(edge.command.guard.iter().copied()));
                write!(f, "  {} -> {}: [{guard}]", edge.source, edge.target)?;
                assignments(f, &edge.command.updates)?;
                if let Some(spawn) = &edge.spawn {
                    write!(f, " spawn {}", spawn.template)?;
                    assignments(f, &spawn.arguments)?;
                }
                match &self.locations[edge.target].error {
                    Some(error) => writeln!(f, " {error:?}")?,
                    None => writeln!(f)?,
                }
            }
        }
        Ok(())
    }
}
