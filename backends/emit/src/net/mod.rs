//! Writers of nets. Each keeps the verdict on the targets, or refuses the net with the reason.

mod builder;
mod mdrp;
mod mist;
mod plain;
mod pnml;
mod tina;

pub use mdrp::mdrp;
pub use mist::mist;
pub use pnml::pnml;
pub use tina::tina;

/// Why a format cannot say what a net does, as a clause.
pub type Refusal = String;
