//! LMNtal programs: loading, running, exploring and checking them.
//!
//! ```
//! use scoopc::lmntal::{self, LoadOptions};
//! use scoopc::{Limits, Sources};
//!
//! let inputs = ["examples/lmntal/oven.lmn".into()];
//! let model = lmntal::load(&inputs, &LoadOptions::default(), &mut Sources::new()).unwrap();
//! let report = lmntal::explore(&model, None, &Limits::default(), None).unwrap();
//! assert_eq!((report.states, report.transitions), (7, 12));
//! ```

mod check;
mod evidence;
mod input;
mod kripke;
mod run;
mod sources;

pub use check::{Question, check};
pub use evidence::EvidenceFile;
pub use input::{LoadOptions, Model, Propositions, is_lmntal, load};
pub use run::{Summary, explore, run};
pub use sources::Subject;
