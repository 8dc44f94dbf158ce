//! The points at which a run can go more than one way, and a record of the ways taken.

use scoopc_ir::{InputId, Value};
use serde::{Deserialize, Serialize};

/// What a processor has stopped to have decided.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Choice {
    Reserve,
    Input(InputId),
    Serve,
    Enter,
    Observe,
    Halt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Take the reservation now.
    Reserve,
    /// Read this Boolean or number, given as its bits.
    Number(i64),
    /// Read this text.
    Text(String),
    /// Read an input whose value does not matter.
    AnyInput,
    /// Under `bag`: serve the pending request at this position.
    Serve(u32),
    /// Under `bag`: serve the request to unlock.
    Unlock,
    /// Under `bag`: start the synchronous call now.
    Enter,
    /// Take the next step that a probe can see.
    Observe,
    /// End the program now.
    Halt,
}

impl Decision {
    pub(crate) fn input(value: &Value) -> Decision {
        match value {
            Value::Text(text) => Decision::Text(text.iter().collect()),
            number => Decision::Number(number.bits()),
        }
    }
}

/// A processor, by its descent: `[2, 0]` is the first region made by the third that the first
/// processor made. Unlike an order of creation, this does not depend on the schedule.
pub type ProcessorPath = Vec<u32>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decided {
    pub processor: ProcessorPath,
    pub decision: Decision,
}

/// The decisions of a run, in order.
pub type Schedule = Vec<Decided>;
