//! LTL and CTL over any [`Kripke`] structure. `docs/temporal.md` gives the syntax.

mod atom;
mod automaton;
mod ctl;
mod formula;
mod kripke;
mod ltl;
mod search;
mod stutter;
mod syntax;
mod translate;

pub use atom::{Atom, Comparison, Names};
pub use automaton::Automaton;
pub use ctl::Ctl;
pub use kripke::{Kripke, Lasso, Move, Step};
pub use ltl::Ltl;
pub use search::{CtlAnswer, Witness, check_ctl, check_ltl};
pub use syntax::ParseError;
pub use translate::TooLarge;
