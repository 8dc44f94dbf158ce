//! From paths and a [`Request`] to an input and a query. All reading of the user's files is here,
//! with the choice of a front end and the C preprocessor.

mod c;
mod c_atoms;
mod c_flags;
mod c_project;
mod c_sizes;
mod c_units;
mod disk;
mod failure;
mod formulas;
mod language;
mod loaded;
mod loader;
mod models;
mod preprocess;
mod processes;
mod reader;
mod request;
mod scoop;

pub use failure::Failure;
pub use language::Language;
pub use loaded::{Competition, Loaded, Purpose, load};
pub use processes::end_descendants;
pub use reader::{read_evidence, read_text};
pub use request::{Assumption, EngineChoice, Request};
