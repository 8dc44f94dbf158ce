//! The type checker: from syntax trees to [`tree`]s.

mod agent;
mod alias;
mod call;
mod class;
mod conversion;
mod creation;
mod export;
mod expression;
mod flat;
mod generics;
mod initialization;
mod instruction;
mod iteration;
mod routine;
mod separate;
pub mod tree;

use crate::error::Result;
use crate::model::{Class, Decl, System};
use crate::syntax::ast;
use foldhash::{HashMap, HashSet};
use routine::Context;
use std::rc::Rc;
use tree::Routine;

/// Checks each piece of code once. Errors go to [`System::errors`].
pub struct Checker<'a> {
    pub system: System<'a>,
    /// Is NaN equal to itself, and less than all other reals?
    pub orders_reals: bool,
    /// The routine whose precondition is being checked, with any inline agent in it.
    precondition_of: Option<&'a Decl<'a>>,
    /// The values that the command line gives to constants.
    pub overrides: HashMap<&'a Decl<'a>, &'a ast::Node<'a>>,
    /// The constants that it leaves open.
    pub open_constants: foldhash::HashSet<&'a Decl<'a>>,
    /// Classes of arguments that a redeclaration strips of their `separate` mark. Entities of
    /// such a class can be attached to objects of other regions.
    pub stripped: Vec<&'a Class<'a>>,
    /// The inline agents in the code checked so far.
    pub inline_agents: Vec<&'a Decl<'a>>,
    /// The classes that the code checked so far creates from another class.
    pub created: HashSet<&'a Class<'a>>,
    /// The assertion clauses in the code checked so far.
    pub clauses: Vec<tree::ClauseSource<'a>>,
    routines: HashMap<&'a Decl<'a>, Rc<Routine<'a>>>,
    invariants: HashMap<&'a Class<'a>, Rc<Routine<'a>>>,
    /// The nesting of the code being checked.
    depth: u32,
}

impl<'a> Checker<'a> {
    pub fn new(system: System<'a>) -> Checker<'a> {
        Checker {
            system,
            orders_reals: false,
            precondition_of: None,
            overrides: HashMap::default(),
            open_constants: Default::default(),
            stripped: Vec::new(),
            inline_agents: Vec::new(),
            created: HashSet::default(),
            clauses: Vec::new(),
            routines: HashMap::default(),
            invariants: HashMap::default(),
            depth: 0,
        }
    }

    pub fn routine(&mut self, decl: &'a Decl<'a>) -> Result<Rc<Routine<'a>>> {
        if let Some(routine) = self.routines.get(decl) {
            return Ok(routine.clone());
        }
        let routine = Rc::new(Context::new(self, decl.class, Some(decl)).feature(decl)?);
        self.routines.insert(decl, routine.clone());
        Ok(routine)
    }

    /// The class's own invariant clauses, as a postcondition.
    pub fn invariant(&mut self, class: &'a Class<'a>) -> Rc<Routine<'a>> {
        if let Some(routine) = self.invariants.get(class) {
            return routine.clone();
        }
        let routine = Rc::new(self.conditions(class, class.ast.invariant));
        self.invariants.insert(class, routine.clone());
        routine
    }

    /// Conditions on the objects of a class, as a postcondition.
    pub fn conditions(&mut self, class: &'a Class<'a>, clauses: &[ast::Clause<'a>]) -> Routine<'a> {
        let mut context = Context::new(self, class, None);
        context.routine.postcondition = context.assertion("invariant", clauses);
        context.routine
    }
}
