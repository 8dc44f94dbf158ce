//! A compiled rule: a plan that finds its matches, and what to make of each.

use crate::arithmetic::{Function, Relation};
use crate::natives::Native;
use crate::rule_table::RulesId;
use crate::symbols::{Datum, Functor};
use scoopc_ir::graph::Place;

/// Holds a matched node, or a value that the guard has computed.
pub type Register = usize;

/// The membrane that the rule is applied in.
pub const HOME: Register = 0;

pub struct Rule {
    pub label: RuleLabel,
    /// The [bits](Functor::bit) of what it needs in its membrane.
    pub needs: u128,
    pub registers: usize,
    pub plan: Vec<Op>,
    pub action: Action,
    pub has_uniq: bool,
}

/// The functors without which the plan cannot match in its membrane.
pub fn needed(plan: &[Op]) -> impl Iterator<Item = Functor> {
    plan.iter().filter_map(|op| match *op {
        Op::Find {
            within: HOME,
            functor,
            ..
        } => Some(functor),
        Op::Follow {
            within: Some(HOME),
            functor,
            ..
        } => functor,
        _ => None,
    })
}

/// What reports say of a rule.
#[derive(Clone, Debug, Default)]
pub struct RuleLabel {
    /// Empty if it has none.
    pub name: String,
    pub place: Place,
}

pub enum Action {
    Body(Box<Body>),
    /// Takes the one matched atom, unless its arguments are not ready.
    Native(Native),
}

/// A port of the match, from which a link leads away.
#[derive(Clone, Copy, PartialEq)]
pub enum Near {
    Atom(Register, u32),
    /// The two ends of a link that [`Op::Leaving`] has found.
    Inner(Register),
    Outer(Register),
}

/// A typed value.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Unary(Register),
    Ground(Register),
}

pub enum Op {
    /// Tries each node with the functor in a membrane.
    Find {
        to: Register,
        within: Register,
        functor: Functor,
    },
    /// Takes the atom at the other end of a link: one with this functor, or any unary one.
    Follow {
        to: Register,
        from: (Register, u32),
        functor: Option<Functor>,
        port: u32,
        within: Option<Register>,
    },
    /// Takes the membrane around a node.
    Enter {
        to: Register,
        from: Register,
    },
    Inside {
        node: Register,
        within: Register,
    },
    Linked((Register, u32), (Register, u32)),
    Header {
        membrane: Register,
        name: u32,
        allows_rules: bool,
        is_stable: bool,
    },
    Size(Register, u32),
    /// All that is in the membrane has been taken.
    Exhausted(Register),
    /// The link leads out of the membrane.
    Exits(Near, Register),
    /// Tries each link that leaves what is not taken in a membrane.
    Leaving {
        to: Register,
        within: Register,
    },
    /// These links lead into what is not taken in a membrane, and perhaps no others.
    Context {
        within: Register,
        links: Vec<Near>,
        is_closed: bool,
    },
    /// Takes connected atoms whose only links to others are these.
    Ground {
        to: Register,
        within: Register,
        roots: Vec<Near>,
    },
    Constant(Register, Datum),
    Is(Register, Datum),
    HasType(Register, Functor),
    /// The ground term is of the type with this number.
    HasShape(Register, usize),
    Compute {
        to: Register,
        function: Function,
        operands: [Register; 2],
    },
    Compare(Relation, [Register; 2]),
    Equal {
        operands: [Operand; 2],
        is: bool,
    },
    /// The plan finds nothing.
    Not(Vec<Op>),
    Uniq {
        rule: i64,
        operands: Vec<Operand>,
    },
}

/// One end of a link in a body.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Atom(Register, u32),
    /// Where it leads depends on the match.
    Socket(usize),
}

pub struct NewMembrane {
    pub register: Register,
    /// The register is a matched membrane, which stays.
    pub is_kept: bool,
    pub parent: Register,
    pub name: u32,
    pub own_rules: RulesId,
    /// Matched membranes, whose rules it gets.
    pub inherits: Vec<Register>,
    pub modules: Vec<RulesId>,
}

pub enum Origin {
    /// The register is a matched atom, which stays.
    Kept,
    Constant(Datum, u32),
    Value(Register),
}

pub struct NewAtom {
    pub register: Register,
    pub parent: Register,
    pub origin: Origin,
}

pub enum Extent {
    /// What is not taken in a matched membrane.
    Rest(Register),
    Ground(Register),
}

/// A context of the head, and what becomes of it.
pub struct Transfer {
    pub extent: Extent,
    pub links: Vec<Near>,
    /// Each with its membrane and the first of its sockets. The first is the original.
    pub uses: Vec<(Register, usize)>,
}

#[derive(Default)]
pub struct Body {
    /// New hyperlinks, each with the register of its attribute.
    pub hyperlinks: Vec<(Register, Option<Register>)>,
    /// Each after its parent, from [`HOME`] on.
    pub membranes: Vec<NewMembrane>,
    pub atoms: Vec<NewAtom>,
    pub transfers: Vec<Transfer>,
    /// The free links of the head, which are the first sockets.
    pub free: Vec<Near>,
    pub wires: Vec<[End; 2]>,
    /// For each socket, the other end of its wire.
    pub partners: Vec<End>,
    /// Atoms `><`.
    pub merges: Vec<Register>,
    /// Each before its parent.
    pub removed: Vec<Register>,
}
