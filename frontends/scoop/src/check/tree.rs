//! Checked code. Names are resolved, conversions are explicit, and sugar is gone.
//!
//! A tree is made once, for the class that holds its text, and lowered once for each type that
//! inherits it. So it names features by seed, and keeps declared types as they were written.

use crate::error::Pos;
use crate::model::{Class, Feature, Seed, Ty};
use crate::syntax::ast;

#[derive(Default)]
pub struct Routine<'a> {
    /// Numbered after the arguments.
    pub locals: Vec<Local<'a>>,
    pub precondition: Vec<Clause<'a>>,
    /// The operands of `old`.
    pub olds: Vec<Node<'a>>,
    /// Instructions, or the value of a constant.
    pub body: Option<Node<'a>>,
    /// Also holds a class invariant.
    pub postcondition: Vec<Clause<'a>>,
    pub rescue: Option<Node<'a>>,
}

pub struct Local<'a> {
    pub name: Option<&'a str>,
    /// None if it takes the type of the value that is bound to it.
    pub declared: Option<&'a ast::Type<'a>>,
}

/// An assertion clause as the user sees it.
pub struct ClauseSource<'a> {
    /// Such as "precondition".
    pub role: &'static str,
    pub tag: Option<&'a str>,
    pub class: &'a Class<'a>,
    pub routine: Option<&'a str>,
    pub pos: Pos,
}

pub struct Clause<'a> {
    /// An index into [`super::Checker::clauses`].
    pub source: usize,
    pub condition: Node<'a>,
    /// The arguments that are targets of calls in the condition.
    pub called_args: Vec<usize>,
    pub pos: Pos,
}

pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub ty: Ty<'a>,
    /// Is the value known to be in a region that the routine has reserved?
    pub controlled: bool,
    pub pos: Pos,
}

impl<'a> Node<'a> {
    pub fn new(kind: Kind<'a>, ty: Ty<'a>, pos: Pos) -> Node<'a> {
        Node {
            kind,
            ty,
            controlled: false,
            pos,
        }
    }

    pub fn instruction(kind: Kind<'a>, pos: Pos) -> Node<'a> {
        Node::new(kind, Ty::NOTHING, pos)
    }

    /// In the order of their evaluation.
    pub fn children(&self) -> Vec<&Node<'a>> {
        match &self.kind {
            Kind::Call(Target::Object(target), _, args) => {
                [&**target].into_iter().chain(args).collect()
            }
            Kind::Call(.., all)
            | Kind::Precursor(_, all)
            | Kind::Tuple(all)
            | Kind::Array(all)
            | Kind::Block(all) => all.iter().collect(),
            Kind::Create(creation) => creation.args.iter().collect(),
            Kind::Agent(agent) => agent.operands.iter().flatten().collect(),
            Kind::TupleItem(only, _)
            | Kind::Convert(only)
            | Kind::Not(only)
            | Kind::Bind(_, only)
            | Kind::Assign(_, only)
            | Kind::ObjectTest(_, only, _) => vec![only],
            Kind::TuplePut(one, _, other)
            | Kind::AndThen(one, other)
            | Kind::Same(one, other)
            | Kind::Equal(one, other) => vec![one, other],
            Kind::Branch { cases, default, .. } => {
                let cases = cases.iter().flat_map(|(guard, body)| [guard, body]);
                cases.chain(default.as_deref()).collect()
            }
            Kind::Loop(parts) => parts.exits.iter().chain(&parts.body).collect(),
            Kind::Check(clauses) | Kind::Guard(clauses) => {
                clauses.iter().map(|it| &it.condition).collect()
            }
            Kind::Separate(bindings, body) => {
                bindings.iter().map(|it| &it.1).chain([&**body]).collect()
            }
            _ => Vec::new(),
        }
    }
}

type Child<'a> = Box<Node<'a>>;

pub enum Kind<'a> {
    /// A Boolean, integer or character of the node's type.
    Discrete(i128),
    Real(f64),
    String(&'a str),
    OnceString(&'a str),
    TypeObject(&'a ast::Type<'a>),
    Void,
    Current,
    Read(Variable),
    Tuple(Vec<Node<'a>>),
    Array(Vec<Node<'a>>),
    Call(Target<'a>, Seed, Vec<Node<'a>>),
    Precursor(&'a Feature<'a>, Vec<Node<'a>>),
    TupleItem(Child<'a>, usize),
    TuplePut(Child<'a>, usize, Child<'a>),
    Create(Box<Creation<'a>>),
    Agent(Box<Agent<'a>>),
    /// To the node's type: between basic types, or to an ancestor.
    Convert(Child<'a>),
    Not(Child<'a>),
    /// The second operand is evaluated only if the first is true.
    AndThen(Child<'a>, Child<'a>),
    /// `=`
    Same(Child<'a>, Child<'a>),
    /// `~`
    Equal(Child<'a>, Child<'a>),
    /// An index into [`Routine::olds`].
    Old(usize),
    /// Binds the value to the local if the test succeeds.
    ObjectTest(Option<TypeSource<'a>>, Child<'a>, Option<usize>),
    /// Has the value of its last node, unless its type is that of an instruction.
    Block(Vec<Node<'a>>),
    /// Guards with their branches. Without a default, an `inspect` fails where an `if` does nothing.
    Branch {
        cases: Vec<(Node<'a>, Node<'a>)>,
        default: Option<Child<'a>>,
        must_match: bool,
    },
    Loop(Box<Loop<'a>>),
    /// Gives a local without a declared type its value.
    Bind(usize, Child<'a>),
    Assign(Writable, Child<'a>),
    Check(Vec<Clause<'a>>),
    /// The clauses of `check ... then`, which are evaluated even where assertions are not.
    Guard(Vec<Clause<'a>>),
    Separate(Vec<(usize, Node<'a>)>, Child<'a>),
    Retry,
    /// Names what has no semantics here.
    Unsupported(&'a str),
}

#[derive(Clone, Copy)]
pub enum Variable {
    Result,
    /// An argument or a local.
    Numbered(usize),
}

#[derive(Clone, Copy)]
pub enum Writable {
    Variable(Variable),
    Attribute(Seed),
}

pub enum Target<'a> {
    Current,
    Object(Child<'a>),
    Type(&'a ast::Type<'a>),
}

#[derive(Clone, Copy)]
pub enum TypeSource<'a> {
    Declared(&'a ast::Type<'a>),
    Of(Writable),
    Inferred(Ty<'a>),
}

pub struct Creation<'a> {
    pub ty: TypeSource<'a>,
    pub passive: bool,
    pub procedure: Seed,
    pub args: Vec<Node<'a>>,
}

#[derive(Clone, Copy)]
pub enum AgentRoutine<'a> {
    Named(Seed),
    Inline(&'a Feature<'a>),
}

pub struct Agent<'a> {
    pub routine: AgentRoutine<'a>,
    /// The target, then the arguments; None where open.
    pub operands: Vec<Option<Node<'a>>>,
}

pub struct Loop<'a> {
    pub invariant: Vec<Clause<'a>>,
    /// The loop ends at the first that is true.
    pub exits: Vec<Node<'a>>,
    pub body: Vec<Node<'a>>,
    pub variant: Option<Clause<'a>>,
}
