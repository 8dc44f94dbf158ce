//! The classes of a system, their types and their features. All is computed on first use.

mod class;
mod conformance;
mod feature;
mod inheritance;
mod library;
mod resolve;
mod ty;
mod universe;

pub use class::{Class, Origin, SourceFile};
pub use feature::{Decl, Feature, FeatureTable, Seed, Signature};
pub use resolve::Scope;
pub use ty::{Base, Ty};
pub use universe::{BASE, ClassFile, Group, GroupId, Renaming, Settings, USERS};

use crate::{Files, error::Error};
use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use std::rc::Rc;

pub struct System<'a> {
    pub arena: &'a Bump,
    pub disk: &'a dyn Files,
    /// Indexed by [`crate::error::Pos::file`].
    pub files: Vec<SourceFile>,
    pub errors: Vec<Error>,
    /// In the order of their files.
    pub user_classes: Vec<&'a Class<'a>>,
    classes: HashMap<(GroupId, &'a str), &'a Class<'a>>,
    pub groups: Vec<Group>,
    /// Do containers, strings and what else the embedded library lacks come from the disk?
    pub uses_eiffel_base: bool,
    /// The reasons for those missing types that the real EiffelBase would supply.
    pub gaps: HashSet<&'a str>,
    /// The classes that void-safe code names as attached generic parameters.
    pub attached_parameters: HashSet<&'a Class<'a>>,
    /// None while it is being computed, which shows a cycle.
    ancestries: HashMap<&'a Class<'a>, Option<inheritance::Ancestry<'a>>>,
    tables: HashMap<&'a Class<'a>, Rc<FeatureTable<'a>>>,
    /// The nesting of the types and ancestors being resolved.
    depth: u32,
    /// The steps taken since that nesting was last 0.
    steps: u32,
    last_id: u32,
}

impl<'a> System<'a> {
    pub fn new(arena: &'a Bump, disk: &'a dyn Files) -> System<'a> {
        System {
            arena,
            disk,
            files: Vec::new(),
            errors: Vec::new(),
            user_classes: Vec::new(),
            classes: HashMap::default(),
            groups: vec![Group::default(), Group::default()],
            uses_eiffel_base: false,
            gaps: HashSet::default(),
            attached_parameters: HashSet::default(),
            ancestries: HashMap::default(),
            tables: HashMap::default(),
            depth: 0,
            steps: 0,
            last_id: 0,
        }
    }

    fn fresh_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// Records an error and goes on without the value.
    pub fn report<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }
}

/// Compares and hashes the values of a type by their `id`.
macro_rules! identified {
    ($name:ident) => {
        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $name<'_> {}

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }
    };
}
use identified;
