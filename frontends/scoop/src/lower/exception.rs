//! Which exception a rescue clause is handling. The IR's exceptions carry no value, so each region
//! keeps theirs in the class EXCEPTION_STATE, and only if the program ever asks.

use super::body::*;
use crate::error::Result;

impl<'a> Body<'_, 'a> {
    /// Calls a feature of EXCEPTION_STATE, if exceptions are tracked.
    pub fn track_exception(
        &mut self,
        feature: &str,
        args: Vec<Val<'a>>,
    ) -> Result<Option<Val<'a>>> {
        if !self.lower.plan.tracks_exceptions || self.frame.scope.class.is("exception_state") {
            return Ok(None);
        }
        self.unchecked(|body| body.call_library("exception_state", feature, args))
            .map(Some)
    }
}
