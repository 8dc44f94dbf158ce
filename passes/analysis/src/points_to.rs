//! Andersen's points-to analysis: each edge is a constraint that one set includes another,
//! whatever the order of edges or the calling context.
//!
//! The solver keeps a set for each variable, and follows assignments, arguments and results. It
//! notes what each edge has read, and evaluates the edge again when that grows.

use crate::Worklist;
use cranelift_entity::{EntityRef, SecondaryMap};
use foldhash::HashMap;
use scoopc_ir::Invocation;
use scoopc_ir::{Action, Expr, ProcId, Program, Site, Var};
use smallvec::SmallVec;
use std::hash::Hash;

/// What a value may point to. The default is nothing, and a set can grow only finitely often.
pub trait Pointees: Clone + Default {
    /// What [`Pointees::of`] must know of the whole program.
    type Context: Copy;

    /// Returns whether the set has grown.
    fn include(&mut self, more: &Self) -> bool;

    /// What an expression may point to, given what its variables do.
    fn of(expr: &Expr, context: Self::Context, var: &mut impl FnMut(Var) -> Self) -> Self;
}

/// What a dialect's memory holds.
pub trait MemoryModel: Sized {
    type Pointees: Pointees;
    /// A part of the model's own tables: see [`Solver::depend_on`].
    type Key: Eq + Hash;

    /// Applies an edge's constraints, but for those that the solver follows. At the exit of a
    /// procedure there is no action.
    fn transfer(&mut self, solver: &mut Solver<Self>, site: Site, action: Option<&Action>);
}

/// What each variable may point to.
pub struct Variables<P: Pointees> {
    context: P::Context,
    /// The position of each procedure's first variable. The others follow it.
    first: SecondaryMap<ProcId, usize>,
    sets: Vec<P>,
}

impl<P: Pointees> Variables<P> {
    pub fn pointees(&self, proc: ProcId, expr: &Expr) -> P {
        P::of(expr, self.context, &mut |var| {
            self.sets[self.position(proc, var)].clone()
        })
    }

    pub fn sets(&self) -> &[P] {
        &self.sets
    }

    fn position(&self, proc: ProcId, var: Var) -> usize {
        self.first[proc] + var.index()
    }
}

/// The edges that have read a set since it last grew.
type Readers = SmallVec<[Site; 2]>;

pub struct Solver<'p, M: MemoryModel> {
    pub program: &'p Program,
    variables: Variables<M::Pointees>,
    variable_readers: Vec<Readers>,
    memory_readers: HashMap<M::Key, Readers>,
    current: Site,
    pending: Worklist<Site>,
    growths: u64,
}

pub fn solve<M: MemoryModel>(
    program: &Program,
    memory: &mut M,
    context: <M::Pointees as Pointees>::Context,
) -> Variables<M::Pointees> {
    let (mut first, mut count) = (SecondaryMap::new(), 0);
    for (id, proc) in &program.procs {
        first[id] = count;
        count += proc.vars.len();
    }
    let sets = vec![M::Pointees::default(); count];
    let mut solver = Solver {
        program,
        variables: Variables {
            context,
            first,
            sets,
        },
        variable_readers: vec![Readers::new(); count],
        memory_readers: HashMap::default(),
        current: Site::new(program.entry, program.procs[program.entry].entry),
        pending: Worklist::default(),
        growths: 0,
    };
    solver.evaluate_all(memory);
    while let Some(site) = solver.pending.pop() {
        solver.evaluate(memory, site);
    }
    if cfg!(debug_assertions) {
        // The naive solver repeats this until nothing grows. Every test thus compares the two.
        let growths = solver.growths;
        solver.evaluate_all(memory);
        assert_eq!(growths, solver.growths, "an edge has missed a dependency");
    }
    solver.variables
}

impl<M: MemoryModel> Solver<'_, M> {
    /// What an expression may point to, so far.
    pub fn pointees(&mut self, proc: ProcId, expr: &Expr) -> M::Pointees {
        M::Pointees::of(expr, self.variables.context, &mut |var| {
            let position = self.variables.position(proc, var);
            note_reader(&mut self.variable_readers[position], self.current);
            self.variables.sets[position].clone()
        })
    }

    /// What a procedure may return, so far.
    pub fn returned(&mut self, proc: ProcId) -> M::Pointees {
        match self.program.procs[proc].result {
            Some(result) => self.pointees(proc, &Expr::Var(result)),
            None => M::Pointees::default(),
        }
    }

    pub fn assign(&mut self, proc: ProcId, var: Var, pointees: &M::Pointees) {
        let position = self.variables.position(proc, var);
        if self.variables.sets[position].include(pointees) {
            let readers = std::mem::take(&mut self.variable_readers[position]);
            self.schedule(readers);
        }
    }

    /// Has the current edge evaluated again after the next [`Solver::note_growth`] of the key.
    pub fn depend_on(&mut self, key: M::Key) {
        note_reader(self.memory_readers.entry(key).or_default(), self.current);
    }

    pub fn note_growth(&mut self, key: M::Key) {
        let readers = self.memory_readers.remove(&key).unwrap_or_default();
        self.schedule(readers);
    }

    fn schedule(&mut self, readers: Readers) {
        self.growths += 1;
        for site in readers {
            self.pending.insert(site);
        }
    }

    fn evaluate_all(&mut self, memory: &mut M) {
        for (id, proc) in &self.program.procs {
            for loc in proc.locations.keys() {
                self.evaluate(memory, Site::new(id, loc));
            }
        }
    }

    fn evaluate(&mut self, memory: &mut M, site: Site) {
        self.current = site;
        let program = self.program;
        let Some(edge) = program.procs[site.proc].locations[site.loc].edges.first() else {
            return memory.transfer(self, site, None);
        };
        if let Action::Assign(var, value) = &edge.action {
            let pointees = self.pointees(site.proc, value);
            self.assign(site.proc, *var, &pointees);
        } else if let Some(invocation) = Invocation::of(site, &edge.action)
            && let Some(callee) = invocation.direct_callee()
        {
            for (param, argument) in program.procs[callee].params().zip(edge.action.operands()) {
                let pointees = self.pointees(site.proc, argument);
                self.assign(callee, param, &pointees);
            }
            if let Some(result) = edge.action.defined().filter(|_| !invocation.is_spawn) {
                let returned = self.returned(callee);
                self.assign(site.proc, result, &returned);
            }
        }
        memory.transfer(self, site, Some(&edge.action));
    }
}

fn note_reader(readers: &mut Readers, site: Site) {
    if readers.last() != Some(&site) {
        readers.push(site);
    }
}
