//! The text form, which `docs/ir.md` describes.

mod cursor;
mod operators;
mod parse_action;
mod parse_expr;
mod parse_proc;
mod parse_program;
mod print_action;
mod print_program;
mod shared;

pub use parse_program::parse;

use crate::{Caveat, Conventions, InputKind};

const FORMAT_NAME: &str = "scoopc-ir";
const FORMAT_VERSION: u32 = 1;

const INPUT_KINDS: [(&str, InputKind); 15] = [
    ("clock", InputKind::Clock),
    ("fine-clock", InputKind::FineClock),
    ("seconds", InputKind::Seconds),
    ("fraction", InputKind::Fraction),
    ("leak", InputKind::Leak),
    ("undefined-call", InputKind::UndefinedCall),
    ("line", InputKind::Line),
    ("character", InputKind::Character),
    ("arbitrary", InputKind::Arbitrary),
    ("spurious", InputKind::Spurious),
    ("any-layout", InputKind::AnyLayout),
    ("sole-run", InputKind::SoleRun),
    ("reuse", InputKind::Reuse),
    ("stand-in", InputKind::StandIn),
    ("approximation", InputKind::Approximation),
];

const CAVEATS: [(&str, Caveat); 4] = [
    ("weak-order", Caveat::WeakOrder),
    ("command-line", Caveat::CommandLine),
    ("leaks", Caveat::Leaks),
    ("late-timeout", Caveat::LateTimeout),
];

const CONVENTIONS: [(&str, Conventions); 2] = [
    ("harness", Conventions::Harness),
    ("native", Conventions::Native),
];

/// The word for a value in a table of spellings.
fn spelling<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    let found = table.iter().find(|entry| entry.1 == value);
    found.expect("the table has every value").0
}
