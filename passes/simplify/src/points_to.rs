//! Which allocation sites each variable can point to.
//!
//! The memory model is sensitive to fields. A set that outgrows a small bound stands for every
//! object, which keeps the time linear. The copy of an expanded object counts as coming from the
//! site of the original.

use crate::observed::object_tests;
use cranelift_entity::{EntityRef, SecondaryMap};
use foldhash::HashMap;
use scoopc_analysis::points_to::{MemoryModel, Pointees, Solver, Variables, solve};
use scoopc_ir::CallGraph;
use scoopc_ir::{
    Action, Callee, ClassId, Expr, FieldId, GlobalId, MethodId, Op, Place, ProcId, Program, Site,
    Type, Var, cap_reached,
};
use smallvec::{SmallVec, smallvec};

const MAX_SITES: usize = 32;

/// Where an object may come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// An `Allocate` edge, and its class.
    Site(Site, ClassId),
    Anywhere,
}

/// [`Origin::Anywhere`] is always alone.
#[derive(Clone, Default)]
pub struct Origins(pub SmallVec<[Origin; 1]>);

impl Origins {
    fn only(origin: Origin) -> Origins {
        Origins(smallvec![origin])
    }
}

impl Pointees for Origins {
    type Context = ();

    fn include(&mut self, more: &Origins) -> bool {
        if self.0.first() == Some(&Origin::Anywhere) {
            return false;
        }
        let count = self.0.len();
        for &origin in &more.0 {
            if self.0[..count].contains(&origin) {
                continue;
            }
            if origin == Origin::Anywhere || self.0.len() == MAX_SITES {
                *self = Origins::only(Origin::Anywhere);
                return true;
            }
            self.0.push(origin);
        }
        self.0.len() > count
    }

    fn of(expr: &Expr, (): (), var: &mut impl FnMut(Var) -> Origins) -> Origins {
        match expr {
            Expr::Var(own) => var(*own),
            Expr::Apply(Op::If, _, operands) => {
                let mut either = Origins::of(&operands[1], (), var);
                either.include(&Origins::of(&operands[2], (), var));
                either
            }
            Expr::Const(..) | Expr::Apply(..) => Origins::default(),
        }
    }
}

/// A [`Place`] without its object and index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Field(FieldId),
    Elements(ClassId),
    Global(GlobalId),
}

/// A part of memory. A load can see a store only if it reads a cell that the store writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell(Slot, Writers);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Writers {
    /// The stores to objects of this origin.
    Through(Origin),
    All,
}

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
}

/// Lengths never change, so they have no cells.
fn cells(place: &Place, access: Access, origins: impl FnOnce(&Expr) -> Origins) -> Vec<Cell> {
    let (slot, Origins(origins)) = match place {
        Place::Field(object, field) => (Slot::Field(*field), origins(object)),
        Place::Element(array, class, _) => (Slot::Elements(*class), origins(array)),
        Place::Global(global) => (Slot::Global(*global), Origins::only(Origin::Anywhere)),
        Place::Length(_) => return Vec::new(),
    };
    let common = match (access, &origins[..]) {
        (_, []) => return Vec::new(),
        (Access::Read, [Origin::Anywhere]) => return vec![Cell(slot, Writers::All)],
        (Access::Read, _) => Writers::Through(Origin::Anywhere),
        (Access::Write, _) => Writers::All,
    };
    let writers = origins.into_iter().map(Writers::Through).chain([common]);
    writers.map(|writers| Cell(slot, writers)).collect()
}

pub struct PointsTo(Variables<Origins>);

impl PointsTo {
    pub fn of(program: &Program, calls: &CallGraph) -> PointsTo {
        let mut heap = Heap {
            calls,
            contents: HashMap::default(),
            tests: SecondaryMap::new(),
        };
        for (class, test) in object_tests(program) {
            heap.tests[class].push(test);
        }
        let variables = solve(program, &mut heap, ());
        if variables
            .sets()
            .iter()
            .any(|origins| origins.0[..] == [Origin::Anywhere])
        {
            cap_reached(
                MAX_SITES,
                "allocation sites that the slicer tells apart in one variable",
            );
        }
        PointsTo(variables)
    }

    pub fn origins(&self, proc: ProcId, object: &Expr) -> Origins {
        self.0.pointees(proc, object)
    }

    pub fn cells(&self, proc: ProcId, place: &Place, access: Access) -> Vec<Cell> {
        cells(place, access, |object| self.origins(proc, object))
    }
}

/// What holds references, besides variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Cell(Cell),
    Parameter(MethodId, usize),
    Result(MethodId),
}

struct Heap<'h> {
    calls: &'h CallGraph,
    contents: HashMap<Holder, Origins>,
    /// The procedures that probes run on the objects of each class.
    tests: SecondaryMap<ClassId, Vec<ProcId>>,
}

impl MemoryModel for Heap<'_> {
    type Pointees = Origins;
    type Key = Holder;

    fn transfer(&mut self, solver: &mut Solver<Self>, site: Site, action: Option<&Action>) {
        let id = site.proc;
        let proc = &solver.program.procs[id];
        match action {
            Some(Action::Load(var, place)) if proc.vars[*var].ty == Type::Ref => {
                for cell in cells(place, Access::Read, |object| solver.pointees(id, object)) {
                    self.load(solver, Holder::Cell(cell), id, *var);
                }
            }
            Some(Action::Store(place, value)) if value.ty(proc) == Type::Ref => {
                let stored = solver.pointees(id, value);
                for cell in cells(place, Access::Write, |object| solver.pointees(id, object)) {
                    self.store(solver, Holder::Cell(cell), &stored);
                }
            }
            Some(&Action::Allocate { result, class, .. }) => {
                let new = Origins::only(Origin::Site(site, class));
                solver.assign(id, result, &new);
                for &test in &self.tests[class] {
                    solver.assign(test, Var::new(0), &new);
                }
            }
            Some(Action::Call {
                callee: Callee::Method(method),
                args,
                result,
                ..
            }) => {
                for (position, argument) in args.iter().enumerate() {
                    let passed = solver.pointees(id, argument);
                    let parameter = Holder::Parameter(*method, position);
                    if self.store(solver, parameter, &passed) {
                        pass_to_targets(solver, *method, position, &self.contents[&parameter]);
                    }
                }
                if let Some(result) = *result {
                    self.load(solver, Holder::Result(*method), id, result);
                }
            }
            None => {
                let returned = solver.returned(id);
                for &method in self.calls.methods_of(Callee::Direct(id)) {
                    self.store(solver, Holder::Result(method), &returned);
                }
            }
            Some(_) => {}
        }
    }
}

impl Heap<'_> {
    fn load(&self, solver: &mut Solver<Self>, holder: Holder, proc: ProcId, var: Var) {
        solver.depend_on(holder);
        if let Some(held) = self.contents.get(&holder) {
            solver.assign(proc, var, held);
        }
    }

    /// Returns whether the holder has gained anything.
    fn store(&mut self, solver: &mut Solver<Self>, holder: Holder, origins: &Origins) -> bool {
        let has_grown =
            !origins.0.is_empty() && self.contents.entry(holder).or_default().include(origins);
        if has_grown {
            solver.note_growth(holder);
        }
        has_grown
    }
}

/// The first argument goes only to the target for its class.
fn pass_to_targets(solver: &mut Solver<Heap>, method: MethodId, position: usize, passed: &Origins) {
    let program = solver.program;
    if position > 0 || passed.0[..] == [Origin::Anywhere] {
        for target in program.callees(Callee::Method(method)) {
            solver.assign(target, Var::new(position), passed);
        }
        return;
    }
    for &origin in &passed.0 {
        if let Origin::Site(_, class) = origin
            && let Some(target) = program.methods[method].target(class)
        {
            solver.assign(target, Var::new(0), &Origins::only(origin));
        }
    }
}
