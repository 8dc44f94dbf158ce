//! A search of threads' states under RC11 (Lahav and others, PLDI 2017).
//!
//! An atomic location is a list of writes, and each thread has a *view* of what it knows: see
//! [`memory`]. Plain accesses act on one memory, and must be ordered by happens-before. The search
//! stores states, so it merges runs. It leaves out the orders of steps that touch different
//! addresses, and forgets what no thread will ask for. For both it needs to know what each thread may
//! still do, which it learns as it goes: see [`futures`].
//!
//! With all orders taken as `seq_cst`, the same search serves programs whose threads share little.

mod accesses;
mod counterexample;
mod explorer;
mod futures;
mod memory;
mod moves;
mod offers;
mod operations;
mod passes;
mod search;
mod successors;
mod symmetry;
mod visited;
mod walks;

use cranelift_entity::EntitySet;
use scoopc_ir::{BlockId, Counterexample, Kind};
use scoopc_machine::threads::{Code, Machine, Sharing, Site};
use scoopc_search::{Limit, Statistics};
use std::ops::ControlFlow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    Rc11,
    /// Sequential consistency, for programs without races.
    Sc,
}

/// A program whose atomic accesses have been kept, and what is asked of it.
pub struct Problem<'p> {
    pub code: &'p Code<'p>,
    pub kinds: &'p [Kind],
    pub model: Model,
    /// Whether a plain access has been shown to meet no other.
    pub is_ordered: &'p dyn Fn(Site) -> bool,
    /// The blocks that a thread other than their maker may reach.
    pub shared_blocks: EntitySet<BlockId>,
    /// Without this, every order of steps is tried.
    pub reduces: bool,
    /// The moves that a pass makes on one job, before the others join it.
    pub head_start: u64,
}

pub enum Ending<B> {
    Exhausted,
    Violated(Counterexample),
    Open(Limit),
    /// The caller has broken the search off.
    Stopped(B),
}

/// Is called every millisecond or so, with the bytes that the search is about to allocate at once.
/// Gives the number of jobs that it may use.
pub type Poll<'p, B> = &'p mut dyn FnMut(&Statistics, usize) -> ControlFlow<B, usize>;

pub fn search<B>(problem: &Problem, statistics: &mut Statistics, poll: Poll<B>) -> Ending<B> {
    let sharing = |site| {
        if (problem.is_ordered)(site) {
            Sharing::Safe
        } else {
            Sharing::Marked
        }
    };
    let machine = Machine::new(problem.code, problem.kinds, problem.reduces, &sharing);
    let explorer = &mut parking_lot::RwLock::new(explorer::Explorer::new(problem, &machine));
    // A view is a set of so many words, and the narrowest that will do is the fastest.
    (passes::until_stable::<1, B>(explorer, problem.head_start, statistics, poll))
        .or_else(|| passes::until_stable::<3, B>(explorer, problem.head_start, statistics, poll))
        .or_else(|| passes::until_stable::<16, B>(explorer, problem.head_start, statistics, poll))
        .or_else(|| passes::until_stable::<128, B>(explorer, problem.head_start, statistics, poll))
        .unwrap_or_else(|| {
            Ending::Open(Limit::Unsupported(
                "over 8,000 writes are yet to be seen by some thread".into(),
            ))
        })
}
