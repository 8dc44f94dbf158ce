//! Control-flow abstractions: from a program to its (G,G)-PRS, and from that to its Petri net.
//! `docs/services.md` has the table of rules.
//!
//! Both are from "On Abstraction-Based Deadlock-Analysis in Service-Oriented Systems with
//! Recursion".

mod net;
mod points;
mod rules;

pub use net::{forget_stacks, is_simulated_by_its_net, to_net};
pub use rules::derive;
