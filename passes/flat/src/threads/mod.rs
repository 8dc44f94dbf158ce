//! The model of a program of threads.

mod access;
mod actions;
mod blocks;
mod cells;
mod names;
mod redundant_locks;
mod spawns;
mod synchronise;

pub use names::with_aliases;

use crate::{Edge, Error, EventKind, LocationId, Mark, Model, Options, Owner, TemplateId};
use cells::Cells;
use scoopc_ir::{
    BlockId, Expr, GlobalId, Input, Kind, Loc, Op, ProcId, Program, Type, Var, cap_reached,
};
use scoopc_smt::{Bounds, Encoder, Map, Set, Signed, Sort, Symbol, Term, Terms};
use scoopc_threads::{Analysis, Prepared, Target};
use spawns::Spawns;

const MAX_LOCATIONS: usize = 500_000;

/// What a variable of the model stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Meaning {
    Var(TemplateId, Var),
    Global(TemplateId, GlobalId),
    /// The contents of the cells of a class. For locks: whether they are taken exclusively.
    Contents(usize),
    Readers(usize),
    /// A thread's own part in those two.
    Holds(TemplateId, usize),
    Reads(TemplateId, usize),
    /// How many objects a block has had, and the size of each that lives, or else -1.
    Made(BlockId),
    Size(BlockId),
    /// The number of the last object that a place has made on the stack.
    Last(TemplateId, Loc),
    Name(TemplateId),
    HasEnded(TemplateId),
    IsJoined(TemplateId),
    Result(TemplateId),
    /// How many threads have ended and are not joined: of a procedure, or of all the templates
    /// that are not unique.
    Ended(Option<ProcId>),
}

/// A location of the program in one template, and how many atomic regions are open there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Point {
    template: TemplateId,
    loc: Loc,
    depth: u8,
}

struct Builder<'b> {
    program: &'b Program,
    options: &'b Options,
    analysis: &'b Analysis,
    spawns: &'b Spawns,
    cells: &'b Cells,
    /// The edges that use a lock which no thread need wait for.
    redundant: Set<(ProcId, Loc)>,
    model: Model,
    symbols: Map<Meaning, Symbol>,
    locations: Map<Point, LocationId>,
    pending: Vec<Point>,
    /// The point whose edges are being made.
    at: Point,
}

pub fn flatten(prepared: &Prepared, options: &Options) -> Result<Model, String> {
    let Prepared { program, analysis } = prepared;
    let mut model = Model::default();
    let spawns = Spawns::of(program, &mut model)?;
    let cells = Cells::of(program, analysis, &spawns);
    let entry = |template| Point {
        template,
        loc: program.procs[spawns.proc_of(template)].entry,
        depth: 0,
    };
    let mut builder = Builder {
        program,
        options,
        analysis,
        spawns: &spawns,
        cells: &cells,
        redundant: Set::from_iter(
            options
                .fuses
                .then(|| redundant_locks::redundant_locks(prepared))
                .into_iter()
                .flatten(),
        ),
        model,
        symbols: Map::default(),
        locations: Map::default(),
        pending: Vec::new(),
        at: entry(Model::MAIN),
    };
    for template in builder.model.templates.keys() {
        let source = builder.model.templates[template].entry;
        builder.lead(Edge::new(source, source, None), entry(template));
    }
    while let Some(point) = builder.pending.pop() {
        if builder.locations.len() > MAX_LOCATIONS {
            cap_reached(MAX_LOCATIONS, "locations in the model");
            return Err(format!("the threads have over {MAX_LOCATIONS} locations"));
        }
        builder.at = point;
        builder.step();
    }
    builder.initialise_memory();
    builder.model.initialise(|_| None);
    Ok(builder.model)
}

/// A new input of the edge, with the values of one of the program's.
pub fn input(terms: &Terms, input: &Input, edge: &mut Edge) -> Term {
    let bounds = match (input.ty, &input.range) {
        (Type::Int(int), Some(range)) => {
            Bounds::between(int.widen(*range.start()), int.widen(*range.end()))
        }
        (Type::Addr, _) => Signed::Wraps.bounds(Type::I64),
        (ty, _) => Signed::Wraps.bounds(ty),
    };
    edge.choose(terms, input.ty.into(), bounds)
}

impl Builder<'_> {
    fn proc(&self) -> ProcId {
        self.spawns.proc_of(self.at.template)
    }

    fn checks(&self, kind: Kind) -> bool {
        self.options.kinds.contains(&kind)
    }

    /// Adds an edge to a point.
    fn lead(&mut self, mut edge: Edge, point: Point) {
        edge.target = *self.locations.entry(point).or_insert_with(|| {
            let edges =
                &self.program.procs[self.spawns.proc_of(point.template)].locations[point.loc].edges;
            let span = edges
                .first()
                .map(|edge| edge.span)
                .filter(|&span| self.program.is_users(span));
            let location = self.model.add_location(point.template, span.or(edge.span));
            self.model.locations[location].is_atomic = point.depth > 0;
            self.pending.push(point);
            location
        });
        self.model.add_edge(edge);
    }

    /// Adds an edge to the location that follows the current one.
    fn proceed(&mut self, edge: Edge) {
        let loc = self.program.procs[self.proc()].locations[self.at.loc].edges[0].target;
        self.lead(edge, Point { loc, ..self.at });
    }

    fn fail(&mut self, edge: Edge, error: Error) {
        self.model.add_last_edge(edge, Some(error));
    }

    /// Adds a condition without which the run ends, in a violation if the kind is checked.
    fn require(&mut self, edge: &mut Edge, condition: Term, kind: Kind) {
        let (conventions, is_assumed) = (
            self.program.conventions,
            self.options.assumed.contains(&kind),
        );
        let error = match kind {
            _ if self.checks(kind) => Error::Violation(kind),
            _ if !is_assumed && conventions.goes_on_after(kind) => return,
            _ if !is_assumed && conventions.is_lost_after(kind) => Error::Unsupported(format!(
                "a run may end at a violation of {kind}, which is not checked"
            )),
            _ => return edge.defined.push(condition),
        };
        let mut failure = Edge {
            marks: edge.marks.clone(),
            mover: edge.mover,
            ..Edge::new(edge.source, edge.source, edge.span)
        };
        failure.command.inputs.clone_from(&edge.command.inputs);
        failure.command.guard.clone_from(&edge.command.guard);
        self.fail(failure.assuming(self.model.terms.not(condition)), error);
        edge.command.guard.push(condition);
    }

    fn mark(&self, edge: &mut Edge, value: Term) {
        let what = EventKind::Event(self.program.origin(self.proc(), self.at.loc));
        edge.marks = vec![Mark::new(what, value)];
    }

    fn value(&mut self, edge: &mut Edge, expr: &Expr) -> Term {
        if self.restores_address(expr) {
            return self.arbitrary(edge, expr.ty(&self.program.procs[self.proc()]));
        }
        let mut vars = Map::default();
        expr.for_each_var(&mut |var| {
            _ = vars.insert(var, self.read(Meaning::Var(self.at.template, var)))
        });
        let mut encoder = Encoder::new(&self.model.terms, Signed::Unbounded);
        let term = encoder.encode_over(expr, |var| vars[&var]);
        edge.command.inputs.append(&mut encoder.inputs);
        term
    }

    /// Whether it makes an address of a number that was read from where one is stored. The model
    /// does not know that number, and would take the address to be in no block.
    fn restores_address(&self, expr: &Expr) -> bool {
        let Expr::Apply(op, _, operands) = expr else {
            return false;
        };
        *op == Op::To(Type::Addr) && !self.analysis.targets(self.proc(), expr).is_empty()
            || operands.iter().any(|it| self.restores_address(it))
    }

    fn arbitrary(&self, edge: &mut Edge, ty: Type) -> Term {
        edge.choose(&self.model.terms, ty.into(), Signed::Wraps.bounds(ty))
    }

    fn read(&mut self, meaning: Meaning) -> Term {
        let symbol = self.symbol(meaning);
        self.model.terms.var(symbol)
    }

    fn write(&mut self, edge: &mut Edge, meaning: Meaning, value: Term) {
        edge.assign(self.symbol(meaning), value);
    }

    fn set(&mut self, edge: &mut Edge, var: Var, value: Term) {
        self.write(edge, Meaning::Var(self.at.template, var), value);
    }

    fn symbol(&mut self, meaning: Meaning) -> Symbol {
        if let Some(&known) = self.symbols.get(&meaning) {
            return known;
        }
        let (program, cells) = (self.program, self.cells);
        let routine = |template| &program.procs[self.spawns.proc_of(template)];
        let own = |template, name: &str| {
            (
                format!("{}::{name}", routine(template).name),
                Owner::Local(template),
            )
        };
        let about =
            |template, what: &str| (format!("{}.${what}", routine(template).name), Owner::Shared);
        let class = |class: usize, what: &str| format!("{}{what}", cells.name(program, class));
        let block = |id: BlockId, what: &str| {
            (
                format!("{}.${what}", program.blocks[id].name),
                Owner::Shared,
            )
        };
        let typed = |ty: Type| (ty.into(), Signed::Unbounded.bounds(ty));
        let per_cell = |class: usize, ty| match cells.classes[class].address {
            Some(_) => typed(ty),
            None => (Sort::Array, Bounds::NONE),
        };
        let ((name, owner), (sort, bounds)) = match meaning {
            Meaning::Var(template, var) => {
                let variable = &routine(template).vars[var];
                (
                    own(
                        template,
                        variable.name.as_deref().unwrap_or(&format!("${var}")),
                    ),
                    typed(variable.ty),
                )
            }
            Meaning::Global(template, id) => (
                own(template, &program.globals[id].name),
                typed(program.globals[id].ty),
            ),
            Meaning::Contents(id) => (
                (class(id, ""), Owner::Shared),
                per_cell(id, cells.classes[id].ty.unwrap_or(Type::I64)),
            ),
            Meaning::Readers(id) => (
                (class(id, ".$readers"), Owner::Shared),
                per_cell(id, Type::I64),
            ),
            Meaning::Holds(template, id) => (
                own(template, &class(id, ".$held")),
                per_cell(id, Type::Bool),
            ),
            Meaning::Reads(template, id) => {
                (own(template, &class(id, ".$read")), per_cell(id, Type::I64))
            }
            Meaning::Made(id) => (block(id, "made"), typed(Type::I64)),
            Meaning::Size(id) if cells.is_single(id) => (block(id, "size"), typed(Type::I64)),
            Meaning::Size(id) => (block(id, "size"), (Sort::Array, Bounds::NONE)),
            Meaning::Last(template, _) => (own(template, "$last"), typed(Type::I64)),
            Meaning::Name(template) => (own(template, "$self"), typed(Type::U32)),
            Meaning::HasEnded(template) => (about(template, "ended"), typed(Type::Bool)),
            Meaning::IsJoined(template) => (about(template, "joined"), typed(Type::Bool)),
            Meaning::Result(template) => (about(template, "result"), typed(Type::Addr)),
            Meaning::Ended(_) => (("$ended".to_owned(), Owner::Shared), typed(Type::I64)),
        };
        let mut names = name.split(names::SEPARATOR);
        let symbol = self
            .model
            .declare(names.next().unwrap_or_default(), sort, bounds, owner);
        self.model
            .aliases
            .extend(names.map(|alias| (alias.to_owned(), symbol)));
        self.symbols.insert(meaning, symbol);
        symbol
    }
}
