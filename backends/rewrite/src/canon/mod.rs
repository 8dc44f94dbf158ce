//! Graphs up to isomorphism, as numbers.
//!
//! A *molecule* is a connected part of a membrane that no link or hyperlink leaves. A *bag* is a
//! membrane's name, rules and molecules. Inside a molecule, a membrane is its bag and the atoms
//! that links tie to the outside. Both are stored once, in a canonical form, so equal numbers mean
//! isomorphic graphs, and a step names anew only the molecules that it touches.

mod freeze;
mod labelling;
mod symmetry;
mod table;
mod thaw;

pub use freeze::Freezer;
pub use labelling::mix;
pub use table::{Reader, Table, put};
pub use thaw::{Layout, header_of, molecules_of, thaw};

/// In the code of a molecule: a link to an atom that has been met, with its number and port.
const KNOWN: u64 = 0;
/// The next atom is in another membrane than the last one: 0 for the outermost, or else its number
/// among the hubs, from 1. A new one is followed by its bag and by its own parent.
const ELSEWHERE: u64 = 1;

#[derive(Default)]
pub struct Store {
    pub molecules: Table,
    pub bags: Table,
}
