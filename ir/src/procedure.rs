//! A procedure: a graph of locations and edges.

use crate::{Action, Loc, RoutineId, Span, Type, Var};
use cranelift_entity::{EntityRef, PrimaryMap};

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The name in the source; a temporary has none.
    pub name: Option<String>,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub action: Action,
    pub target: Loc,
    pub span: Span,
}

/// Where control goes when an edge raises an exception.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    pub target: Loc,
    /// How many of this procedure's reservations stay; those above are released.
    pub reservations: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    /// None at the procedure's exit. Otherwise one edge that is no `Assume`, or a branch:
    /// `Assume(c)` and then `Assume(c.negated())`.
    pub edges: Vec<Edge>,
    /// Without one, an exception releases the procedure's reservations and goes to its caller.
    pub handler: Option<Handler>,
    /// Set by a pass that moved the location: see [`crate::Program::origin`].
    pub origin: Option<crate::Origin>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proc {
    /// As reports show it, such as `PHILOSOPHER.eat`. It need not be unique.
    pub name: String,
    /// The user's routine that this is a copy of; none for library and generated code.
    pub routine: Option<RoutineId>,
    /// The first `arity` variables are the parameters. The others start as zero.
    pub vars: PrimaryMap<Var, Variable>,
    pub arity: usize,
    /// The variable whose value is returned at the exit.
    pub result: Option<Var>,
    pub locations: PrimaryMap<Loc, Location>,
    pub entry: Loc,
    /// Reached with all of this procedure's reservations released.
    pub exit: Loc,
}

impl Proc {
    /// A procedure with an entry and an exit, and no edges or variables yet.
    pub fn new(name: String) -> Proc {
        let mut locations = PrimaryMap::new();
        let entry = locations.push(Location::default());
        let exit = locations.push(Location::default());
        let vars = PrimaryMap::new();
        Proc {
            name,
            routine: None,
            vars,
            arity: 0,
            result: None,
            locations,
            entry,
            exit,
        }
    }

    pub fn params(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.arity).map(Var::new)
    }

    /// The action at a location that is not the exit. At a branch it is the first guard.
    pub fn action(&self, loc: Loc) -> &Action {
        &self.locations[loc].edges[0].action
    }

    /// Every edge, with the location it leaves.
    pub fn edges(&self) -> impl Iterator<Item = (Loc, &Edge)> {
        self.locations
            .iter()
            .flat_map(|(loc, at)| at.edges.iter().map(move |edge| (loc, edge)))
    }

    /// The locations that control can reach from `loc` in one step, handler included.
    pub fn successors(&self, loc: Loc) -> impl Iterator<Item = Loc> {
        let Location { edges, handler, .. } = &self.locations[loc];
        let raises = edges.iter().any(|edge| edge.action.may_raise());
        let normal = edges
            .iter()
            .filter(|edge| edge.action.continues())
            .map(|edge| edge.target);
        normal.chain(handler.filter(|_| raises).map(|handler| handler.target))
    }
}
