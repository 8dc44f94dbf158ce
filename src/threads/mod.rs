//! Programs of threads: loading C, and checking with the engines that suit.
//!
//! ```
//! use scoopc::{Kind, Limits, LoadOptions, Sources, Verdict, threads};
//!
//! let inputs = ["examples/c/transfer.c".into()];
//! let program = scoopc::load(&inputs, &LoadOptions::default(), &mut Sources::new()).unwrap();
//! let (report, _) = threads::check(&program, &Default::default(), &Limits::default()).unwrap();
//! assert_eq!((report.verdict, report.kind), (Verdict::Violated, Some(Kind::Deadlock)));
//! ```

mod check;
mod competition;
mod evidence;
mod explicit;
mod input;
mod model;
mod preprocess;
mod task;
mod witness;

pub(crate) use check::qualify;
pub use check::{Engine, KINDS, MemoryModel, Options, Proof, check};
pub use competition::Property;
pub(crate) use evidence::confirm;
pub use evidence::{Evidence, EvidenceFile};
pub use explicit::explore;
pub(crate) use input::load;
pub use input::{LoadOptions, is_c};
pub(crate) use model::flatten;
pub use scoopc_c::DataModel;
pub use scoopc_threads::Specialised;
pub use task::Task;
pub use witness::witness;
