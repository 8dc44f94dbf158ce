//! The ways in which a run fails.

use crate::clock::Epoch;
use crate::memory::Memory;
use scoopc_ir::{Kind, Program, Span, Storage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Read,
    Write,
    Allocate,
    Free,
}

impl Verb {
    pub fn third_person(self) -> &'static str {
        match self {
            Verb::Read => "reads",
            Verb::Write => "writes",
            Verb::Allocate => "allocates",
            Verb::Free => "frees",
        }
    }
    pub fn noun(self) -> &'static str {
        match self {
            Verb::Read => "read",
            Verb::Write => "write",
            Verb::Allocate => "allocation",
            Verb::Free => "free",
        }
    }
}

/// The earlier access of a race. The history knows no more of it, so a second run looks out for it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Watch {
    pub address: u64,
    pub epoch: Epoch,
    pub is_write: bool,
}

/// The access that a [`Watch`] has been waiting for.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub thread: u32,
    pub span: Span,
    pub verb: Verb,
    /// Those of the run before it.
    pub edges: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// With a noun phrase for it.
    Violation(Kind, String),
    Race(Verb, Watch),
}

impl Fault {
    pub fn kind(&self) -> Kind {
        match self {
            Fault::Violation(kind, _) => *kind,
            Fault::Race(..) => Kind::DataRace,
        }
    }
}

/// A noun phrase for an access or a free that memory does not allow.
pub fn describe_invalid(
    memory: &Memory,
    program: &Program,
    verb: Verb,
    address: u64,
    size: u64,
) -> String {
    let noun = verb.noun();
    let Some(block) = memory.origin_of(address) else {
        let what = match address >> memory.tag_shift() {
            0 if address < 4096 => "a null",
            1..2048 => "a dangling or invalid",
            _ => "an invalid",
        };
        return format!("a {noun} through {what} pointer");
    };
    let declared = &program.blocks[block.declaration];
    let (name, offset) = (
        declared.description(),
        address.wrapping_sub(block.start) as i64,
    );
    match (verb, block.is_alive, &declared.storage) {
        (Verb::Free, false, Storage::Heap) if offset == 0 => format!("a second free of {name}"),
        (Verb::Free, ..) => format!("a free of an address in {name} that no allocation gave"),
        (_, false, Storage::Heap) => format!("a {noun} of {name}, after its free"),
        (_, false, _) => format!("a {noun} of {name}, after the end of its scope"),
        _ if memory.allows(address, size, false) => format!("a {noun} of the constant {name}"),
        _ => format!(
            "a {noun} of {} bytes at offset {offset} of {name}, which has {}",
            size as i64, block.size
        ),
    }
}
