//! What can be asked of a program.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// Declares an enum whose variants have one spelling everywhere: flags, reports and files.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $($name::$variant => $text,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<$name, String> {
                match text {
                    $($text => Ok($name::$variant),)*
                    _ => Err(format!("expected one of: {}", [$($text),*].join(", "))),
                }
            }
        }
    };
}

named! {
    /// A kind of violation.
    Kind {
        /// A wait that nothing can end, even while others keep running.
        Deadlock "deadlock",
        /// A false assertion.
        Contract "contract",
        /// A call on a void target.
        VoidCall "void-call",
        /// An exception that is raised and never handled.
        Exception "exception",
        /// A false `assert`, or a call of `abort` or `reach_error`.
        Assertion "assertion",
        /// Two threads access the same byte with nothing to order them. One writes, and one is
        /// not atomic.
        DataRace "data-race",
        /// An invalid access or `free`, or a misuse of a lock or a thread.
        Memory "memory",
        /// Arithmetic that is undefined: a signed result or a shift out of range, or a division
        /// by zero.
        Overflow "overflow",
        /// The program ends with a status other than 0, though it has read no input.
        ExitStatus "exit-status",
        /// A run that breaks a linear-time formula.
        Ltl "ltl",
        /// A branching-time formula that is false at the start.
        Ctl "ctl",
        /// A run of a net that covers a target.
        Covered "covered",
    }
}

impl Kind {
    /// How many frames of a stack tell one such violation from another. A lock is often taken in a
    /// wrapper, and a check fails in a helper, for callers that each have a bug of their own.
    pub fn telling_frames(self) -> usize {
        match self {
            Kind::DataRace => 1,
            Kind::Deadlock => 2,
            _ => 3,
        }
    }
}

named! {
    /// A run-time model of SCOOP.
    Runtime {
        /// Request queues: a reservation blocks until it has all its locks.
        Rq "rq",
        /// Queues of queues: a reservation never blocks.
        Qoq "qoq",
        /// As `rq`, but requests are served in any order.
        Bag "bag",
    }
}

/// A count that a temporal formula needs, in the words of the source language. A front end
/// compiles each to a [`crate::Probe`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbeRequest {
    /// The processors inside a routine.
    Inside(String),
    /// The processors at a label.
    At(String),
    /// The objects of a class, once created, for which the condition has the value `holds`.
    Objects {
        class: String,
        condition: String,
        holds: bool,
    },
}
