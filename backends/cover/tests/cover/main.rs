//! The engine, its evidence and the conversions, on seeded random nets.
//! `SCOOPC_SEEDS=0..100000` runs more.

mod conversions;
mod engine;
mod naive;
mod random;
mod tampering;

use scoopc_cover::{Options, Outcome, decide};
use scoopc_ir::net::Net;

fn seeds(default: u64) -> std::ops::Range<u64> {
    let given = std::env::var("SCOOPC_SEEDS").ok().and_then(|text| {
        let (start, end) = text.split_once("..")?;
        Some(start.parse().ok()?..end.parse().ok()?)
    });
    given.unwrap_or(0..default)
}

fn is_coverable(net: &Net) -> bool {
    match decide(net, &Options::default(), &()).0 {
        Outcome::Safe(_) => false,
        Outcome::Covered(_) => true,
        Outcome::Unknown(limit) => panic!("{limit:?} for {net:?}"),
    }
}
