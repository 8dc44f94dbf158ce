//! The syntax tree. It lives in an arena, and all its names are in lower case.

use crate::error::Pos;

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassMark {
    Deferred,
    Expanded,
    Once,
    Frozen,
    External,
}

#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    pub marks: &'a [ClassMark],
    pub name: Name<'a>,
    pub formals: &'a [Formal<'a>],
    pub parents: &'a [Parent<'a>],
    /// None without a creation clause, so that `default_create` serves.
    pub creators: Option<&'a [Creator<'a>]>,
    pub converters: &'a [Converter<'a>],
    pub feature_clauses: &'a [FeatureClause<'a>],
    pub invariant: &'a [Clause<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Creator<'a> {
    pub name: Name<'a>,
    pub clients: Clients<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Formal<'a> {
    pub name: Name<'a>,
    pub constraints: &'a [Constraint<'a>],
    pub creators: &'a [Name<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Constraint<'a> {
    pub ty: Type<'a>,
    pub renames: &'a [Rename<'a>],
}

pub type Rename<'a> = (Name<'a>, FeatureName<'a>);

/// The classes that may call a feature; None stands for all.
pub type Clients<'a> = Option<&'a [Name<'a>]>;

#[derive(Clone, Copy, Debug)]
pub struct Parent<'a> {
    pub ty: Type<'a>,
    /// False after `inherit {NONE}`.
    pub conforms: bool,
    pub renames: &'a [Rename<'a>],
    pub exports: &'a [Export<'a>],
    pub undefines: &'a [Name<'a>],
    pub redefines: &'a [Name<'a>],
    pub selects: &'a [Name<'a>],
}

impl<'a> Parent<'a> {
    /// Without adaptations.
    pub fn plain(ty: Type<'a>) -> Parent<'a> {
        Parent {
            ty,
            conforms: true,
            renames: &[],
            exports: &[],
            undefines: &[],
            redefines: &[],
            selects: &[],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    pub clients: &'a [Name<'a>],
    /// None stands for `all`.
    pub features: Option<&'a [Name<'a>]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Converter<'a> {
    pub feature: Name<'a>,
    /// A creation procedure that converts from the types, rather than a query to them.
    pub creates: bool,
    pub types: &'a [Type<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct FeatureClause<'a> {
    pub clients: Clients<'a>,
    pub features: &'a [Feature<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct FeatureName<'a> {
    pub name: Name<'a>,
    pub aliases: &'a [&'a str],
    /// Those of the aliases that are followed by `convert`.
    pub converting: &'a [&'a str],
    pub frozen: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Feature<'a> {
    pub names: &'a [FeatureName<'a>],
    pub args: &'a [Entity<'a>],
    pub result: Option<Type<'a>>,
    pub assigner: Option<Name<'a>>,
    pub value: FeatureValue<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum FeatureValue<'a> {
    Attribute,
    Constant(&'a Node<'a>),
    Unique,
    Routine(&'a Routine<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Routine<'a> {
    pub precondition: &'a [Clause<'a>],
    /// A `require` without `else`, or else an `ensure` without `then`.
    pub unextended: Option<Pos>,
    /// It has the postcondition `class`.
    pub is_instance_free: bool,
    pub locals: &'a [Entity<'a>],
    pub body: Body<'a>,
    pub postcondition: &'a [Clause<'a>],
    pub rescue: Option<&'a Node<'a>>,
    pub end: Pos,
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    Deferred,
    /// With the name of the language.
    External(&'a str),
    Do(&'a Node<'a>),
    /// With the keys.
    Once(&'a [&'a str], &'a Node<'a>),
    Attribute(&'a Node<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Entity<'a> {
    pub name: Name<'a>,
    pub ty: Type<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Clause<'a> {
    pub tag: Option<Name<'a>>,
    pub condition: &'a Node<'a>,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub separate: bool,
    pub detachable: bool,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    /// A class or a formal generic. Only a tuple has labels.
    Named {
        name: &'a str,
        generics: &'a [Type<'a>],
        labels: &'a [&'a str],
    },
    LikeCurrent,
    /// `like a`, for an argument or a query.
    Like(Name<'a>),
    /// `like a.b` or `like {T}.b`.
    LikeQualified(&'a Type<'a>, Name<'a>),
}

/// An instruction or an expression. Conditionals, choices and loops can be either.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub kind: NodeKind<'a>,
    pub pos: Pos,
}

pub type Args<'a> = &'a [&'a Node<'a>];

#[derive(Clone, Copy, Debug)]
pub enum NodeKind<'a> {
    Boolean(bool),
    Integer(i128),
    Real(f64),
    Character(char),
    String(&'a str),
    OnceString(&'a str),
    /// `{T} 1` or `{T} [x]`
    Typed(&'a Type<'a>, &'a Node<'a>),
    /// `{T}`
    TypeObject(&'a Type<'a>),
    Void,
    Current,
    Result,
    /// `?` or `{T} ?` among an agent's operands.
    Open(Option<&'a Type<'a>>),
    Address(&'a Node<'a>),
    Tuple(Args<'a>),
    Array(Args<'a>),
    Parenthesized(&'a Node<'a>),
    /// A call, or the name of an entity.
    Call(Option<&'a Node<'a>>, Name<'a>, Args<'a>),
    StaticCall(&'a Type<'a>, Name<'a>, Args<'a>),
    Precursor(Option<Name<'a>>, Args<'a>),
    /// A call through the alias `[]` or `()`.
    Bracket(&'a Node<'a>, &'a str, Args<'a>),
    Unary(&'a str, &'a Node<'a>),
    Binary(&'a str, &'a Node<'a>, &'a Node<'a>),
    /// `@ x`
    Cursor(Name<'a>),
    Old(&'a Node<'a>),
    ObjectTest(Option<&'a Type<'a>>, &'a Node<'a>, Option<Name<'a>>),
    /// Holds a [`NodeKind::Call`].
    Agent(&'a Node<'a>),
    InlineAgent(&'a Feature<'a>, Args<'a>),
    Create(&'a Creation<'a>),
    Block(Args<'a>),
    If(&'a [(&'a Node<'a>, &'a Node<'a>)], Option<&'a Node<'a>>),
    Inspect(&'a Node<'a>, &'a [When<'a>], Option<&'a Node<'a>>),
    Loop(&'a Loop<'a>),
    Assign(&'a Node<'a>, &'a Node<'a>),
    /// `x ?= y`
    Attempt(&'a Node<'a>, &'a Node<'a>),
    Check(&'a [Clause<'a>], Option<&'a Node<'a>>),
    /// With the keys.
    Debug(&'a [&'a str], &'a Node<'a>),
    Separate(&'a [(&'a Node<'a>, Name<'a>)], &'a Node<'a>),
    Retry,
}

#[derive(Clone, Copy, Debug)]
pub struct Creation<'a> {
    /// The name between `<` and `>`.
    pub region: Option<Name<'a>>,
    pub ty: Option<&'a Type<'a>>,
    /// None in a creation expression.
    pub target: Option<&'a Node<'a>>,
    pub call: Option<(Name<'a>, Args<'a>)>,
}

#[derive(Clone, Copy, Debug)]
pub struct When<'a> {
    /// Values, and intervals with their upper bound.
    pub choices: &'a [(&'a Node<'a>, Option<&'a Node<'a>>)],
    pub body: &'a Node<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Iteration<'a> {
    pub over: &'a Node<'a>,
    pub name: Name<'a>,
    /// Written with `as`, whose name stood for the cursor before it stood for the item.
    pub may_name_cursor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    Instruction,
    All,
    Some,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    pub kind: LoopKind,
    pub iteration: Option<Iteration<'a>>,
    pub start: Option<&'a Node<'a>>,
    pub invariant: &'a [Clause<'a>],
    pub exit: Option<&'a Node<'a>>,
    pub body: &'a Node<'a>,
    pub variant: Option<Clause<'a>>,
}
