//! A compiler and verifier for concurrent programs.
//!
//! [`verify`] does what `scoopc check` does. The other items are its parts.

mod check;
pub mod cluster;
pub mod cover;
mod evidence;
mod explore;
mod input;
mod limits;
pub mod lmntal;
pub mod net;
mod portfolio;
pub mod prs;
mod report;
mod seats;
pub mod tar;
pub mod threads;
mod verify;

pub use check::{CheckOptions, Formula, check, check_with_solvers};
pub use evidence::{Claim, Evidence, EvidenceFile, Replayed};
pub use explore::{ExploreOptions, GraphFormat, explore, write_graph};
pub use input::{Language, LoadOptions, load, read_text};
pub use limits::Limits;
pub use report::{Report, Search, Unreached, Verdict};
pub use scoopc_ir::{self as ir, Diagnostic, Kind, Program, Runtime, Sources};
pub use scoopc_machine as machine;
pub use scoopc_search as search;
pub use scoopc_simplify::{Keep, simplify};
pub use verify::{Request, verify};
