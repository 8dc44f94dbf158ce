//! A compiler and verifier for concurrent programs.
//!
//! [`verify`] does what `scoopc check` does. It is [`load`] and then [`Problem::check`], and a
//! [`Problem`] has the other commands too. Between the two, an [engine](engine::Engine) of your own
//! can join.

mod check;
mod engines;
mod known_failures;
mod load;
mod problem;
mod semantics;
mod triage;
mod verify;

pub use check::check;
pub use engines::engines;
pub use load::{load, load_for};
pub use problem::Problem;
pub use verify::verify;

pub use scoopc_c::DataModel;
pub use scoopc_engine::{self as engine, Evidence, Input, Limits, Query, Reason, Verdict};
pub use scoopc_ir::{self as ir, Diagnostic, Kind, Program, Runtime, Sources};
pub use scoopc_load::{
    Assumption, Competition, EngineChoice, Failure, Language, Purpose, Request, read_evidence,
    read_text,
};
pub use scoopc_report::{self as report, Report};
pub use scoopc_simplify::{Keep, simplify};
pub use {
    scoopc_cluster as cluster, scoopc_engine_graphs as lmntal, scoopc_engine_nets as net,
    scoopc_engine_prs as prs, scoopc_engine_regions as regions, scoopc_engine_symbolic as symbolic,
    scoopc_engine_threads as threads, scoopc_machine as machine, scoopc_search as search,
    scoopc_temporal as temporal,
};
