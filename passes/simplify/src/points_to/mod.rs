//! Which allocation sites each variable can point to.
//!
//! Andersen's analysis, sensitive to fields but not to flow or context. A set that outgrows a
//! small bound stands for every object, which keeps the time linear. The copy of an expanded
//! object counts as coming from the site of the original.

mod solver;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use scoopc_ir::*;
use smallvec::{SmallVec, smallvec};

/// Where an object may come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A numbered `Allocate` edge, and its class.
    Site(u32, ClassId),
    Anywhere,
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

impl Slot {
    /// The slot of a place, and the object if it has one. Lengths never change, so have none.
    fn of(place: &Place) -> Option<(Slot, Option<&Expr>)> {
        match place {
            Place::Field(object, field) => Some((Slot::Field(*field), Some(object))),
            Place::Element(array, class, _) => Some((Slot::Elements(*class), Some(array))),
            Place::Global(global) => Some((Slot::Global(*global), None)),
            Place::Length(_) => None,
        }
    }

    fn cells(self, origin: Origin, access: Access) -> SmallVec<[Cell; 2]> {
        let own = Cell(self, Writers::Through(origin));
        let all = Cell(self, Writers::All);
        match (access, origin) {
            (Access::Write, _) => smallvec![own, all],
            (Access::Read, Origin::Anywhere) => smallvec![all],
            (Access::Read, _) => smallvec![own, Cell(self, Writers::Through(Origin::Anywhere))],
        }
    }
}

/// A variable, a cell, or a parameter or result of a method.
#[derive(Clone, Copy, PartialEq, Eq)]
struct NodeId(u32);
entity_impl!(NodeId);

/// What follows from a node's pointing to an object.
#[derive(Clone, Copy)]
enum Rule {
    FlowsTo(NodeId),
    /// The other node is loaded from the object's slot, or stored there.
    Accesses(Slot, Access, NodeId),
    /// The object is the first argument of the method's target for its class.
    Receives(MethodId),
}

#[derive(Default)]
struct Node {
    origins: SmallVec<[Origin; 1]>,
    /// How many of the origins the rules have been applied to.
    applied: usize,
    rules: SmallVec<[Rule; 1]>,
}

#[derive(Default)]
pub struct PointsTo {
    nodes: PrimaryMap<NodeId, Node>,
    /// The node of each procedure's first variable; the others follow it.
    first_var: SecondaryMap<ProcId, usize>,
}

impl PointsTo {
    pub fn of(program: &Program) -> PointsTo {
        solver::solve(program)
    }

    fn var(&self, proc: ProcId, var: Var) -> NodeId {
        NodeId::new(self.first_var[proc] + var.index())
    }

    /// The nodes that the value of a `ref` expression can come from.
    fn sources(&self, proc: ProcId, expr: &Expr) -> SmallVec<[NodeId; 2]> {
        match expr {
            Expr::Var(var) => smallvec![self.var(proc, *var)],
            Expr::Apply(Op::If, _, operands) => operands[1..]
                .iter()
                .flat_map(|e| self.sources(proc, e))
                .collect(),
            Expr::Const(..) | Expr::Apply(..) => smallvec![],
        }
    }

    pub fn origins(&self, proc: ProcId, object: &Expr) -> impl Iterator<Item = Origin> + use<'_> {
        let sources = self.sources(proc, object).into_iter();
        sources.flat_map(|node| self.nodes[node].origins.iter().copied())
    }

    pub fn cells(&self, proc: ProcId, place: &Place, access: Access) -> SmallVec<[Cell; 2]> {
        match Slot::of(place) {
            None => smallvec![],
            Some((slot, None)) => slot.cells(Origin::Anywhere, access),
            Some((slot, Some(object))) => {
                let origins = self.origins(proc, object);
                origins
                    .flat_map(|origin| slot.cells(origin, access))
                    .collect()
            }
        }
    }
}
