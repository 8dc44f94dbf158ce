//! LTL and CTL over any [`Kripke`] structure, and so over any transition system: see [`decide`].
//! `docs/temporal.md` gives the syntax.

mod atom;
mod automaton;
mod ctl;
mod formula;
mod kripke;
mod ltl;
mod model;
mod property;
mod search;
mod stutter;
mod syntax;
mod translate;

pub use atom::{Atom, Comparison, Names};
pub use automaton::Automaton;
pub use ctl::Ctl;
pub use kripke::{Kripke, Lasso, Move, Step};
pub use ltl::Ltl;
pub use model::{Counts, Decision, Model, Observer, Path, SystemModel, decide};
pub use property::{Property, PropertyText, probes};
pub use search::{CtlAnswer, Witness, check_ctl, check_ltl};
pub use syntax::ParseError;
pub use translate::TooLarge;
