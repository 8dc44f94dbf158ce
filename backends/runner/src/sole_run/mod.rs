//! A run that stands for all runs, since none of its choices has mattered.
//!
//! Only starts, joins and barriers order anything in it, as they do in every schedule. If it has no race even so, then each
//! read gets the same write in every schedule, and each thread does the same. The exception is [updates that
//! commute](accumulations): they may meet, since no thread sees a value between them.
//!
//! A run has one layout, in which a wild pointer could hit a block by luck. So it is made twice, with tags that differ
//! between the two by another amount for each block.

mod accumulations;
mod synchronise;
mod unset;

use crate::clock::Epoch;
use crate::inputs::{Inputs, Outside};
use crate::interpret::{Break, Flow, Turn};
use crate::memory::Tags;
use crate::world::ByAddress;
use crate::{Executable, Rules, Tier, World};
use scoopc_ir::{Kind, Program, Type};
use scoopc_schedule::Steering;
use std::collections::VecDeque;

const EDGES_BETWEEN_POLLS: u64 = 200_000;
/// A program that has more at once most likely starts them without end.
const MAX_LIVING_THREADS: usize = 20_000;

#[derive(Clone, Default)]
pub struct SoleRun {
    /// By granule.
    accumulations: ByAddress<accumulations::Granule>,
    locks: ByAddress<synchronise::LockUses>,
    /// Each pair has a lock that was held, and one that was taken then.
    lock_order: foldhash::HashSet<(u64, u64)>,
    barriers: ByAddress<synchronise::Barrier>,
    /// The last lock that was used, and when.
    last_use: (u64, Epoch),
    /// A noun phrase for what could have gone otherwise.
    pub doubt: Option<&'static str>,
}

/// The size of a run that is a proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoleRunProof {
    pub threads: usize,
    pub edges: u64,
}

impl Turn<'_, '_, '_> {
    /// The doubt stays, even if the action passes when it is taken again.
    #[cold]
    fn doubt<T>(&mut self, what: &'static str) -> Flow<T> {
        self.world
            .sole_run
            .iter_mut()
            .for_each(|run| run.doubt = Some(what));
        Err(Break::Unsupported(what.into()))
    }
}

/// A thread keeps its turn while it holds a lock, so none ever waits for one.
fn finish(
    executable: &Executable,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<SoleRunProof, String> {
    let kinds = vec![
        Kind::Assertion,
        Kind::DataRace,
        Kind::Memory,
        Kind::Overflow,
        Kind::ExitStatus,
    ];
    let rules = Rules {
        kinds,
        is_sequentially_consistent: true,
        reads_older_writes: false,
    };
    let mut world = World {
        log: None,
        sole_run: Some(Box::default()),
        ..World::new(executable, &rules)
    };
    let (mut steering, mut outside) = (Steering::default(), Outside::silent(Inputs::Given(0)));
    let (mut ready, mut halted) = (VecDeque::from_iter(world.woken.drain(..)), 0);
    let mut next_switch = 0;
    while let Some(actor) = ready.pop_front() {
        let mut turn = Turn::new(&mut world, actor, &mut steering, &mut outside);
        let (reason, holds_locks) = (
            turn.run(EDGES_BETWEEN_POLLS),
            !turn.thread.held_locks.is_empty(),
        );
        let reaching = |what: &str| {
            Err(format!(
                "{} reaches {what}",
                turn.program.position(turn.thread.place(turn.program).1)
            ))
        };
        match &reason {
            _ if let Some(doubt) = turn.world.sole_run.as_ref().and_then(|run| run.doubt) => {
                return reaching(doubt);
            }
            _ if is_interrupted() => return reaching("a limit"),
            _ if turn.world.living.len() > MAX_LIVING_THREADS => {
                return reaching("too many threads");
            }
            Break::OutOfEdges if holds_locks || turn.world.edges < next_switch => {
                ready.push_front(actor)
            }
            // It may be spinning. Switches are rare, since each makes all accesses new.
            Break::OutOfEdges => {
                next_switch = 4 * turn.world.edges;
                ready.push_back(actor);
            }
            Break::Halt(_) | Break::Blocked(_) if holds_locks => {
                return reaching("a stop under a lock");
            }
            // The others could have been faster, so they go on.
            Break::Halt(_) => halted += 1,
            Break::Blocked(_) | Break::Ended => {}
            Break::Unsupported(what) => return reaching(what),
            _ => return reaching("a conflict, a byte that was never written, or a failed check"),
        }
        turn.conclude(reason);
        ready.extend(world.woken.drain(..));
    }
    match &world.sole_run {
        _ if world.living.len() > halted => Err("a thread waits for ever".to_owned()),
        Some(run) if run.has_cycle_of_locks() => Err("locks are taken in a cycle".to_owned()),
        _ => Ok(SoleRunProof {
            threads: world.threads.len(),
            edges: world.edges,
        }),
    }
}

/// Succeeds if no run of the program has any violation. Otherwise a clause says why this run does not show that.
///
/// The program has neither inputs nor atomic regions, and no integer in it holds part of an address. Its only atomic
/// accesses are updates whose result is not used.
pub fn prove_by_one_run(
    program: &Program,
    tier: Tier,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<SoleRunProof, String> {
    if program.size_of(Type::Addr) < 8 {
        return Err("addresses have no room for a tag of each block's own".to_owned());
    }
    let attempt = |step| {
        finish(
            &Executable::with_tags(program, tier, Tags::Unique { step })?,
            is_interrupted,
        )
    };
    let proof = attempt(1)?;
    (attempt(2)? == proof)
        .then_some(proof)
        .ok_or_else(|| "it depends on the layout".to_owned())
}
