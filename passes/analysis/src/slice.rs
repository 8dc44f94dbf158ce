//! Backward slicing, after Weiser: all that some actions depend on, through variables, branches,
//! calls and memory. A branch that decides whether a loop goes on is always kept.

use crate::control_dependence::ControlDependence;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use foldhash::HashSet;
use scoopc_ir::{CallGraph, Invocation};
use scoopc_ir::{Callee, Expr, Loc, Predecessors, Proc, ProcId, Program, Site, Var};
use smallvec::SmallVec;

/// Something that the sliced program must preserve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The action or branch at a site.
    Action(Site),
    /// Whether control reaches a site.
    Arrival(Site),
    /// The value of a variable on entry to a site.
    Value(Site, Var),
    /// The value that the action assigns.
    Assigned(Site),
    /// What the action puts into memory.
    Stored(Site),
    /// Every call, since the callee does more than compute a result.
    Calls(Callee),
    Argument(Callee, usize),
    Returned(Callee),
}

/// What depends on the dialect.
pub trait Dependences {
    /// Whether an action that stays needs this operand, even if nothing needs what it stores or
    /// passes.
    fn always_needs(&self, site: Site, position: usize, operand: &Expr) -> bool;

    /// Adds what the value that an action assigns or stores comes from, besides its operands and
    /// its callee. It need not add anything twice.
    fn add_sources(&mut self, site: Site, needs: &mut Vec<Need>);
}

/// The needs at one site. They are the most numerous, so they are kept out of the hash set.
#[derive(Clone, Default)]
struct Marks {
    action: bool,
    arrival: bool,
    assigned: bool,
    /// Sorted.
    values: SmallVec<[Var; 4]>,
}

/// A set of needs that is closed under dependence.
pub struct Slice {
    marks: SecondaryMap<ProcId, SecondaryMap<Loc, Marks>>,
    others: HashSet<Need>,
    control: PrimaryMap<ProcId, ControlDependence>,
}

impl Slice {
    /// The least slice that has the `criterion`, and the loops of `procs`.
    pub fn of(
        program: &Program,
        calls: &CallGraph,
        procs: impl IntoIterator<Item = ProcId>,
        criterion: Vec<Need>,
        dialect: &mut impl Dependences,
    ) -> Slice {
        let mut slicer = Slicer {
            program,
            calls,
            dialect,
            predecessors: program
                .procs
                .values()
                .map(|proc| proc.predecessors())
                .collect(),
            definitions: program.procs.values().map(definitions).collect(),
            slice: Slice {
                marks: SecondaryMap::new(),
                others: HashSet::default(),
                control: program.procs.values().map(ControlDependence::of).collect(),
            },
            pending: criterion,
        };
        for proc in procs {
            slicer.add_termination(proc);
        }
        while let Some(need) = slicer.pending.pop() {
            if slicer.slice.insert(need) {
                slicer.follow(need);
            }
        }
        slicer.slice
    }

    pub fn contains(&self, need: Need) -> bool {
        let marks = |site: Site| &self.marks[site.proc][site.loc];
        match need {
            Need::Action(site) => marks(site).action,
            Need::Arrival(site) => marks(site).arrival,
            Need::Assigned(site) => marks(site).assigned,
            Need::Value(site, var) => marks(site).values.binary_search(&var).is_ok(),
            _ => self.others.contains(&need),
        }
    }

    /// Whether the branches that directly decide if control reaches the site all stay.
    pub fn keeps_deciders_of(&self, site: Site) -> bool {
        let mut deciders = self.control[site.proc].deciders[site.loc].iter();
        deciders.all(|&loc| self.contains(Need::Action(Site::new(site.proc, loc))))
    }

    /// Returns whether it is new.
    fn insert(&mut self, need: Need) -> bool {
        let mark = match need {
            Need::Action(site) => &mut self.marks[site.proc][site.loc].action,
            Need::Arrival(site) => &mut self.marks[site.proc][site.loc].arrival,
            Need::Assigned(site) => &mut self.marks[site.proc][site.loc].assigned,
            Need::Value(site, var) => {
                let values = &mut self.marks[site.proc][site.loc].values;
                let Err(position) = values.binary_search(&var) else {
                    return false;
                };
                values.insert(position, var);
                return true;
            }
            _ => return self.others.insert(need),
        };
        !std::mem::replace(mark, true)
    }
}

/// What keeps an action whose effect outlasts its procedure: also the calls that lead to it.
pub fn effect_at(site: Site) -> [Need; 2] {
    [Need::Action(site), Need::Calls(Callee::Direct(site.proc))]
}

type Definitions = SecondaryMap<Var, SmallVec<[Loc; 2]>>;

fn definitions(proc: &Proc) -> Definitions {
    let mut definitions = Definitions::new();
    for (loc, edge) in proc.edges() {
        if let Some(var) = edge.action.defined() {
            definitions[var].push(loc);
        }
    }
    definitions
}

struct Slicer<'s, D> {
    program: &'s Program,
    calls: &'s CallGraph,
    dialect: &'s mut D,
    predecessors: PrimaryMap<ProcId, Predecessors>,
    definitions: PrimaryMap<ProcId, Definitions>,
    slice: Slice,
    pending: Vec<Need>,
}

impl<D: Dependences> Slicer<'_, D> {
    fn add_termination(&mut self, proc: ProcId) {
        let control = &self.slice.control[proc];
        if control.has_loop {
            self.pending.push(Need::Calls(Callee::Direct(proc)));
        }
        for &loc in &control.loop_deciders {
            self.pending
                .push(decision(self.program, Site::new(proc, loc)));
        }
        let exit = Site::new(proc, self.program.procs[proc].exit);
        self.pending.push(Need::Arrival(exit));
    }

    fn add_value(&mut self, site: Site, expr: &Expr) {
        expr.for_each_var(&mut |var| {
            // This saves a walk over all that lies between, for each variable that is live there.
            self.pending
                .push(match self.definitions[site.proc][var][..] {
                    [only] if var.index() >= self.program.procs[site.proc].arity => {
                        Need::Assigned(Site::new(site.proc, only))
                    }
                    _ => Need::Value(site, var),
                })
        });
    }

    fn follow(&mut self, need: Need) {
        let (program, calls) = (self.program, self.calls);
        match need {
            Need::Action(site) => {
                self.pending.push(Need::Arrival(site));
                let action = program.action(site);
                let callee = Invocation::of(site, action).map(|invocation| invocation.callee);
                for (position, operand) in action.operands().into_iter().enumerate() {
                    let is_passed = |callee| self.slice.contains(Need::Argument(callee, position));
                    if self.dialect.always_needs(site, position, operand)
                        || callee.is_some_and(is_passed)
                    {
                        self.add_value(site, operand);
                    }
                }
            }
            Need::Arrival(site) => {
                for &loc in &self.slice.control[site.proc].deciders[site.loc] {
                    self.pending
                        .push(decision(program, Site::new(site.proc, loc)));
                }
            }
            Need::Value(site, var) => {
                let proc = &program.procs[site.proc];
                if site.loc == proc.entry && var.index() < proc.arity {
                    self.pending
                        .push(Need::Argument(Callee::Direct(site.proc), var.index()));
                }
                for &(loc, assigned) in &self.predecessors[site.proc][site.loc] {
                    let before = Site::new(site.proc, loc);
                    self.pending.push(if assigned == Some(var) {
                        Need::Assigned(before)
                    } else {
                        Need::Value(before, var)
                    });
                }
            }
            Need::Assigned(site) => {
                self.pending.push(Need::Action(site));
                if let Some(invocation) = Invocation::of(site, program.action(site))
                    && !invocation.is_spawn
                {
                    self.pending.push(Need::Returned(invocation.callee));
                }
                self.dialect.add_sources(site, &mut self.pending);
            }
            Need::Stored(site) => {
                self.pending.extend(effect_at(site));
                for operand in program.action(site).operands() {
                    self.add_value(site, operand);
                }
                self.dialect.add_sources(site, &mut self.pending);
            }
            Need::Calls(callee) => {
                for &method in calls.methods_of(callee) {
                    self.pending.push(Need::Calls(Callee::Method(method)));
                }
                for &site in calls.sites_of(callee) {
                    self.pending.extend(effect_at(site));
                }
            }
            Need::Argument(callee, position) => {
                for &method in calls.methods_of(callee) {
                    self.pending
                        .push(Need::Argument(Callee::Method(method), position));
                }
                // A call that is kept later looks this need up for itself.
                for &site in calls.sites_of(callee) {
                    if self.slice.contains(Need::Action(site)) {
                        self.add_value(site, program.action(site).operands()[position]);
                    }
                }
            }
            Need::Returned(Callee::Direct(id)) => {
                let proc = &program.procs[id];
                if let Some(result) = proc.result {
                    self.pending
                        .push(Need::Value(Site::new(id, proc.exit), result));
                }
            }
            Need::Returned(method) => {
                for target in program.callees(method) {
                    self.pending.push(Need::Returned(Callee::Direct(target)));
                }
            }
        }
    }
}

/// What keeps the choice that a site makes. One that chooses by raising is in any criterion.
fn decision(program: &Program, site: Site) -> Need {
    if program.procs[site.proc].locations[site.loc].edges.len() == 2 {
        Need::Action(site)
    } else {
        Need::Arrival(site)
    }
}
