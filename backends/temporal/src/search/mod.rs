//! Checks formulas on a Kripke structure. Nothing here recurses on the depth of the graph.

mod cycles;
mod graph;
mod labelling;
mod paths;
mod product;
mod witness;

pub use labelling::{CtlAnswer, check_ctl};
pub use product::check_ltl;
pub use witness::Witness;
