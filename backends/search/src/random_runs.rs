//! Random deep runs, for bugs that lie beyond the reach of breadth-first search.

use crate::breadth::{Breadth, Context, Ending, Finding};
use crate::path::Path;
use crate::reduce::Reductions;
use crate::shorten::deadlocked_now;
use crate::space::{Fact, Marks, MoveId, MoveResult, Space};
use crate::{Activity, Limit, TransitionSystem};
use foldhash::fast::FixedState;
use std::hash::BuildHasher;

/// How a run picks the next actor. Each finds bugs that the others are unlikely to.
#[derive(Clone, Copy)]
enum Policy {
    /// Any actor, afresh at each step.
    Uniform,
    /// By a random ranking of the sites. Actors alike then move in lockstep, which lines up
    /// cycles of waits.
    BySite,
    /// By a random ranking of the actors, so that one gets far ahead of another.
    ByActor,
}

/// The runs take these in turn.
const POLICIES: [Policy; 5] = [
    Policy::BySite,
    Policy::Uniform,
    Policy::BySite,
    Policy::ByActor,
    Policy::BySite,
];
/// Likewise, for their part of the work that is left. Some runs are short, since endless programs
/// would let one take everything.
const WORK_DIVISORS: [u64; 4] = [1, 32, 4, 128];

pub(crate) struct RandomRuns {
    random: fastrand::Rng,
    pub count: u64,
}

impl RandomRuns {
    pub fn new() -> RandomRuns {
        RandomRuns {
            random: fastrand::Rng::with_seed(1),
            count: 0,
        }
    }

    /// Makes up to `runs` runs of at most `max_steps`, within about `work`.
    pub fn find_violation<S: TransitionSystem>(
        &mut self,
        context: &mut Context<S>,
        finds_deadlocks: bool,
        runs: u64,
        work: u64,
    ) -> Result<Option<Path>, Limit> {
        let until = context.space.work + work;
        for _ in 0..runs {
            let divisor = WORK_DIVISORS[self.count as usize % WORK_DIVISORS.len()];
            let share = until.saturating_sub(context.space.work) / divisor;
            if context.space.work >= until {
                break;
            }
            if let Some(path) = self.run(context, finds_deadlocks, share)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn run<S: TransitionSystem>(
        &mut self,
        context: &mut Context<S>,
        finds_deadlocks: bool,
        work: u64,
    ) -> Result<Option<Path>, Limit> {
        let policy = POLICIES[self.count as usize % POLICIES.len()];
        self.count += 1;
        let until = context.space.work + work;
        let mut state = context.space.initial.clone();
        let mut marks = Marks::default();
        let mut moves = Vec::new();
        let (mut ranking, mut order) = (self.random.u64(..), Vec::new());
        let mean_phase = 16 << self.random.u32(0..12);
        while context.space.work < until {
            context.monitor.poll()?;
            if matches!(policy, Policy::Uniform) || self.random.u32(0..mean_phase) == 0 {
                ranking = self.random.u64(..);
            }
            self.rank(context.space, &state, policy, ranking, &mut order);
            let Some(id) = order
                .iter()
                .find_map(|&(_, actor)| self.pick(context.space, &mut state, actor))
            else {
                break;
            };
            if context.space.steps[id].result == MoveResult::Fault {
                return Ok(Some(Path {
                    moves,
                    finding: Some(Finding::Fault(id)),
                }));
            }
            context.space.advance(&mut state, id, &mut marks);
            moves.push(id);
            if finds_deadlocks
                && moves.len().is_power_of_two()
                && deadlocked_now(context.space, &mut state).is_some()
            {
                break;
            }
        }
        if !finds_deadlocks {
            return Ok(None);
        }
        // A small search from here sees every kind of deadlock that the run has ended in.
        context.space.pad(&mut state);
        let mut rest = Breadth::new(context, state, Reductions::basic(false), true, None)?;
        let until = context.space.work + 1 + work / 8;
        Ok(match rest.run(context, until)? {
            Some(Ending::Found(end)) => Some(Path {
                moves: [moves, end.moves].concat(),
                finding: end.finding,
            }),
            _ => None,
        })
    }

    fn rank<S: TransitionSystem>(
        &mut self,
        space: &mut Space<S>,
        state: &[Fact],
        policy: Policy,
        ranking: u64,
        order: &mut Vec<(u64, Fact)>,
    ) {
        let hasher = FixedState::with_seed(ranking);
        order.clear();
        for &fact in state {
            let site = match space.components[fact].activity {
                Activity::Idle | Activity::Waiting => continue,
                Activity::Ready { site } => site,
                Activity::Independent => u64::MAX,
            };
            let rank = match policy {
                Policy::BySite => hasher.hash_one(site) << 16 | self.random.u64(..1 << 16),
                Policy::Uniform | Policy::ByActor => hasher.hash_one(space.components[fact].slot),
            };
            order.push((rank, fact));
        }
        order.sort_unstable();
        space.work += 2 * order.len() as u64;
    }

    /// One of an actor's moves that gets anywhere.
    fn pick<S: TransitionSystem>(
        &mut self,
        space: &mut Space<S>,
        state: &mut Vec<Fact>,
        actor: Fact,
    ) -> Option<MoveId> {
        let leaf = space.filled_leaf(state, actor);
        let steps = &space.steps;
        let gets_anywhere = |id: &MoveId| match steps[*id].result {
            MoveResult::Write => !steps.writes(*id).is_empty(),
            result => result != MoveResult::Unsupported,
        };
        let useful: smallvec::SmallVec<[MoveId; 4]> =
            steps.moves(leaf).filter(gets_anywhere).collect();
        space.work += 2;
        self.random.choice(useful)
    }
}
