//! Nets: loading them, checking them, and their evidence.
//!
//! ```
//! use scoopc::net::{self, CheckOptions, LoadOptions};
//! use scoopc::{Limits, Sources, Verdict};
//!
//! let options = LoadOptions { targets: vec!["1|2,2".to_owned()], ..LoadOptions::default() };
//! let model = net::load("examples/nets/lock.tts".as_ref(), &options, &mut Sources::new()).unwrap();
//! let (report, _) = net::check(&model, &CheckOptions::default(), &Limits::default()).unwrap();
//! assert_eq!(report.verdict, Verdict::Safe);
//! ```

mod check;
mod evidence;
mod explore;
mod input;
mod story;

pub use check::{CheckOptions, Engine, check, replay};
pub use evidence::{Claim, EvidenceFile};
pub use explore::explore;
pub use input::{Format, LoadOptions, Model, load};
pub use story::Summary;
