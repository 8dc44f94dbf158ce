//! The ways to steer a run. Each finds bugs that the others are unlikely to.

use fastrand::Rng;

/// Who gets the next turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pick {
    InTurn,
    /// In turn, but the first actor goes before all others, and is the only one to be held back.
    RootFirst,
    AtRandom,
    /// The actor of the highest random priority, which drops at a pause (Burckhardt and others, "A
    /// randomized scheduler with probabilistic guarantees of finding bugs", ASPLOS 2010).
    ByPriority,
    /// By a random ranking of the sites. Actors alike then move in lockstep, which lines up cycles
    /// of waits.
    BySite,
}

/// The sites that are paused at, whatever the count of steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Targets {
    /// Each site the first so many times, and so every time one that seldom runs.
    FirstVisits(u8),
    /// Those on cycles in the order of locks.
    LockCycles,
}

#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    pub(crate) pick: Pick,
    /// The mean number of steps between pauses, if there are any.
    pub(crate) period: Option<u64>,
    pub(crate) targets: Targets,
    /// For how many edges an actor is held back after a pause at a target, or before it exits.
    pub(crate) delay: u64,
    /// Otherwise sleeping only gives way.
    pub(crate) keeps_time: bool,
    /// The chance in 256 of each unusual choice.
    pub(crate) oddity: u8,
    /// In edges.
    pub(crate) longest_slice: u64,
}

impl Strategy {
    /// Fair, and close to what an operating system does.
    pub const PLAIN: Strategy = Strategy {
        pick: Pick::InTurn,
        period: None,
        targets: Targets::FirstVisits(2),
        delay: 0,
        keeps_time: true,
        oddity: 0,
        longest_slice: 1 << 26,
    };

    /// Fair, with pauses at a rate that the seed gives.
    pub fn shuffled(seed: u64) -> Strategy {
        let period = Some(1 << Rng::with_seed(seed).u32(..6));
        Strategy {
            pick: Pick::AtRandom,
            period,
            ..Strategy::PLAIN
        }
    }

    /// Fair, with a random actor after every step or few edges, so that many turns take little time.
    pub const BRISK: Strategy = Strategy {
        pick: Pick::AtRandom,
        period: Some(1),
        longest_slice: 200,
        ..Strategy::PLAIN
    };

    /// One for a run of about so many edges.
    pub(crate) fn random(random: &mut Rng, edges: u64, has_lock_cycles: bool) -> Strategy {
        let scale = |random: &mut Rng, most: u64| 1 << random.u32(0..=most.max(1).ilog2());
        let common = Strategy {
            pick: Pick::AtRandom,
            targets: Targets::FirstVisits(0),
            delay: scale(random, edges).max(scale(random, edges)),
            keeps_time: random.u8(..3) > 0,
            oddity: [0, 0, 4, 64][random.usize(..4)],
            ..Strategy::PLAIN
        };
        // A pause costs as much as many edges, so a long run has longer stretches.
        let shortest = 1 + edges / 1_000_000;
        let period = Some(shortest * scale(random, edges / 16).min(scale(random, edges / 16)));
        match random.u8(..if has_lock_cycles { 11 } else { 8 }) {
            0 => Strategy {
                period: Some(shortest),
                ..common
            },
            1 => Strategy { period, ..common },
            2 | 3 => Strategy {
                pick: Pick::ByPriority,
                period,
                ..common
            },
            4 => Strategy {
                pick: Pick::BySite,
                period: Some(shortest),
                ..common
            },
            5 | 6 => Strategy {
                targets: Targets::FirstVisits(scale(random, 64) as u8),
                ..common
            },
            // Strict turns among workers that start together, which chance would hardly ever keep up.
            7 => Strategy {
                pick: Pick::RootFirst,
                period: Some(shortest),
                targets: Targets::FirstVisits(1),
                delay: edges,
                ..common
            },
            _ => Strategy {
                targets: Targets::LockCycles,
                period: period.filter(|_| random.bool()),
                ..common
            },
        }
    }
}
