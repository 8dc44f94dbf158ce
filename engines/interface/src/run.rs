//! One run on the concrete semantics.

use crate::{Details, Reason};
use scoopc_ir::{Kind, Runtime, Trace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunEnd {
    /// Without a violation, and with the program's own status.
    Exit(i64),
    Violation(Kind),
    Stopped(Reason),
}

#[derive(Clone, Debug)]
pub struct Run {
    pub end: RunEnd,
    /// For a program of regions.
    pub runtime: Option<Runtime>,
    pub trace: Trace,
    pub details: Details,
}

impl Run {
    pub fn new(end: RunEnd, trace: Trace) -> Run {
        Run {
            end,
            runtime: None,
            trace,
            details: Details::default(),
        }
    }
}
