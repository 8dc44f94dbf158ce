//! Services and process rewrite systems: loading them, checking them, and their evidence.
//!
//! ```
//! use scoopc::prs::{self, CheckOptions};
//! use scoopc::{Limits, Sources, Verdict};
//!
//! let inputs = ["examples/services/crawler.svc".into()];
//! let model = prs::load(&inputs, None, &mut Sources::new()).unwrap();
//! let (report, _) = prs::check(&model.prs, &CheckOptions::default(), &Limits::default()).unwrap();
//! assert_eq!(report.verdict, Verdict::Safe);
//! ```

mod check;
mod compare;
mod evidence;
mod input;
mod picture;
mod run;
mod story;

pub use check::{CheckOptions, Engine, check, targets};
pub use compare::NetComparison;
pub use evidence::EvidenceFile;
pub use input::{Format, Model, load};
pub use run::{explore, run};
pub use story::Summary;
