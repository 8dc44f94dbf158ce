//! Hash-consed terms. Equal ids mean equal terms, and constructors simplify.

mod arithmetic;
mod bounds;
mod logic;
mod quantified;
mod rewrite;

pub use arithmetic::Linear;
pub use bounds::Bounds;

use crate::Map;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use indexmap::IndexMap;
use std::cell::RefCell;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);
entity_impl!(Term, "term");

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);
    pub const ZERO: Term = Term(2);

    pub fn bool(truth: bool) -> Term {
        Term(truth.into())
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.0 < 2).then_some(self == Term::TRUE)
    }
}

/// A variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    /// From integers to integers.
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitOp {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Not,
    And,
    Or,
    /// Equality of Booleans or of arrays.
    Same,
    If,
    /// A sum without a constant, and the number that it is at most.
    AtMost,
    /// A sum without a constant, and the number that it equals.
    Equals,
    /// Only where a coefficient would be too large for a [`Node::Sum`].
    Add,
    Mul,
    /// Euclidean, and unspecified for a divisor of 0.
    Div,
    Mod,
    /// On this many low bits of two's complement. The result is not negative.
    Bits(BitOp, u8),
    Select,
    Store,
    /// The array that has one value everywhere.
    Fill,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Bool(bool),
    Int(i128),
    Var(Symbol),
    /// Sorted terms with their coefficients, and a constant.
    Sum(Arc<[(Term, i128)]>, i128),
    Apply(Operator, Arc<[Term]>),
}

impl Node {
    pub fn children(&self) -> impl Iterator<Item = Term> + '_ {
        let (summands, operands): (&[_], &[_]) = match self {
            Node::Sum(summands, _) => (summands, &[]),
            Node::Apply(_, operands) => (&[], operands),
            _ => (&[], &[]),
        };
        let summands = summands.iter().map(|&(summand, _)| summand);
        summands.chain(operands.iter().copied())
    }
}

#[derive(Clone)]
struct Facts {
    sort: Sort,
    bounds: Bounds,
    /// Sorted.
    symbols: Arc<[Symbol]>,
    /// As a tree, saturating.
    size: u32,
}

#[derive(Clone)]
struct Declaration {
    name: Arc<str>,
    sort: Sort,
    bounds: Bounds,
    copy_of: Option<(Symbol, u32)>,
}

#[derive(Clone, Default)]
struct Store {
    nodes: IndexMap<Node, Facts, foldhash::fast::RandomState>,
    symbols: PrimaryMap<Symbol, Declaration>,
    by_name: Map<Arc<str>, Symbol>,
    /// The last number that was appended to each name.
    suffixes: Map<String, u32>,
    copies: Map<(Symbol, u32), Symbol>,
    any_index: Option<Symbol>,
}

/// The arena of terms. Each thread works on its own clone, in which all ids keep their meaning.
#[derive(Clone)]
pub struct Terms(RefCell<Store>);

impl Default for Terms {
    fn default() -> Terms {
        let terms = Terms(RefCell::default());
        for node in [Node::Bool(false), Node::Bool(true), Node::Int(0)] {
            terms.intern(node);
        }
        terms
    }
}

impl Terms {
    /// A new variable, whose name gets a suffix if it is taken. Its bounds are axioms: the
    /// simplifier and the solver both assume them.
    pub fn declare(&self, preferred_name: &str, sort: Sort, bounds: Bounds) -> Symbol {
        let mut store = self.0.borrow_mut();
        let preferred_name = preferred_name.replace(|c: char| c == '`' || c.is_control(), "_");
        let mut name = preferred_name.clone();
        while store.by_name.contains_key(name.as_str()) {
            let suffix = store.suffixes.entry(preferred_name.clone()).or_insert(1);
            *suffix += 1;
            name = format!("{preferred_name}${suffix}");
        }
        let name: Arc<str> = name.into();
        let symbol = store.symbols.push(Declaration {
            name: name.clone(),
            sort,
            bounds,
            copy_of: None,
        });
        store.by_name.insert(name, symbol);
        symbol
    }

    /// The copy of a variable with this number, such as that of another thread or moment.
    pub fn copy(&self, symbol: Symbol, number: u32) -> Symbol {
        let store = &mut *self.0.borrow_mut();
        *store.copies.entry((symbol, number)).or_insert_with(|| {
            store.symbols.push(Declaration {
                copy_of: Some((symbol, number)),
                ..store.symbols[symbol].clone()
            })
        })
    }

    /// The inverse of [`Terms::copy`].
    pub fn original(&self, symbol: Symbol) -> Option<(Symbol, u32)> {
        self.0.borrow().symbols[symbol].copy_of
    }

    /// A copy has the name of its original.
    pub fn name(&self, symbol: Symbol) -> Arc<str> {
        self.0.borrow().symbols[symbol].name.clone()
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.0.borrow().by_name.get(name).copied()
    }

    pub fn var(&self, symbol: Symbol) -> Term {
        self.intern(Node::Var(symbol))
    }

    pub fn int(&self, number: i128) -> Term {
        self.intern(Node::Int(number))
    }

    pub fn node(&self, term: Term) -> Node {
        self.entry(term, |node, _| node.clone())
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.entry(term, |_, facts| facts.sort)
    }

    /// An interval that holds all the values of an integer term.
    pub fn bounds(&self, term: Term) -> Bounds {
        self.entry(term, |_, facts| facts.bounds)
    }

    /// The free variables, sorted.
    pub fn symbols(&self, term: Term) -> Arc<[Symbol]> {
        self.entry(term, |_, facts| facts.symbols.clone())
    }

    pub fn mentions(&self, term: Term, symbol: Symbol) -> bool {
        self.entry(term, |_, f| f.symbols.binary_search(&symbol).is_ok())
    }

    /// The number of nodes in its text form.
    pub fn size(&self, term: Term) -> u32 {
        self.entry(term, |_, facts| facts.size)
    }

    pub fn as_int(&self, term: Term) -> Option<i128> {
        self.entry(term, |node, _| match node {
            Node::Int(number) => Some(*number),
            _ => None,
        })
    }

    pub fn as_symbol(&self, term: Term) -> Option<Symbol> {
        self.entry(term, |node, _| match node {
            Node::Var(symbol) => Some(*symbol),
            _ => None,
        })
    }

    /// The operands, if the term applies this operator.
    pub fn operands(&self, term: Term, operator: Operator) -> Option<Arc<[Term]>> {
        self.entry(term, |node, _| match node {
            Node::Apply(found, operands) if *found == operator => Some(operands.clone()),
            _ => None,
        })
    }

    fn entry<T>(&self, term: Term, read: impl FnOnce(&Node, &Facts) -> T) -> T {
        let store = self.0.borrow();
        let (node, facts) = store
            .nodes
            .get_index(term.index())
            .expect("a term of this arena");
        read(node, facts)
    }

    fn raw(&self, operator: Operator, operands: &[Term]) -> Term {
        self.intern(Node::Apply(operator, operands.into()))
    }

    fn intern(&self, node: Node) -> Term {
        if let Some(index) = self.0.borrow().nodes.get_index_of(&node) {
            return Term::new(index);
        }
        let facts = self.facts_of(&node);
        Term::new(self.0.borrow_mut().nodes.insert_full(node, facts).0)
    }

    fn facts_of(&self, node: &Node) -> Facts {
        use Operator::*;
        let sort = match node {
            Node::Var(symbol) => {
                let Declaration { sort, bounds, .. } = self.0.borrow().symbols[*symbol];
                return Facts {
                    sort,
                    bounds,
                    symbols: [*symbol].into(),
                    size: 1,
                };
            }
            Node::Bool(_) | Node::Apply(Not | And | Or | Same | AtMost | Equals, _) => Sort::Bool,
            Node::Apply(If, operands) => self.sort(operands[1]),
            Node::Apply(Store | Fill, _) => Sort::Array,
            _ => Sort::Int,
        };
        let mut symbols = Vec::new();
        for child in node.children() {
            symbols.extend_from_slice(&self.symbols(child));
        }
        symbols.sort_unstable();
        symbols.dedup();
        let sizes = node.children().map(|child| self.size(child));
        Facts {
            sort,
            bounds: self.bounds_of(node),
            symbols: symbols.into(),
            size: sizes.fold(1, u32::saturating_add),
        }
    }
}
