//! Drops the steps of a path that its violation does not need.

use crate::breadth::Finding;
use crate::path::{Choice, Path};
use crate::space::{Fact, LeafId, Marks, MoveResult, Space};
use crate::{Monitor, Slot, TransitionSystem, waits};
use std::collections::BTreeSet;

/// About a second.
const WORK: u64 = 60_000_000;

struct Shortener<'a, 's, S: TransitionSystem> {
    space: &'a mut Space<'s, S>,
    monitor: &'a dyn Monitor,
    until: u64,
    path: Path,
}

pub(crate) fn shorten<S: TransitionSystem>(
    space: &mut Space<S>,
    path: Path,
    monitor: &dyn Monitor,
) -> Path {
    let mut shortener = Shortener {
        until: space.work + WORK,
        space,
        monitor,
        path,
    };
    while shortener.round() == Some(true) {}
    shortener.path
}

impl<S: TransitionSystem> Shortener<'_, '_, S> {
    fn choices(&self) -> impl Iterator<Item = Choice> {
        self.path.moves.iter().map(|&id| Choice::of(self.space, id))
    }

    /// Tries to drop each actor, then ever smaller stretches. Tells whether any went, unless the
    /// work has run out.
    fn round(&mut self) -> Option<bool> {
        let length = self.path.moves.len();
        let actors: BTreeSet<Slot> = self.choices().map(|choice| choice.actor).collect();
        for actor in actors.into_iter().rev() {
            self.try_without(|_, choice| choice.actor == actor)?;
        }
        for size in (0..=length.next_power_of_two().ilog2())
            .rev()
            .map(|bits| 1 << bits)
        {
            let mut start = 0;
            while start < self.path.moves.len() {
                if !self.try_without(|index, _| (start..start + size).contains(&index))? {
                    start += size;
                }
            }
        }
        Some(self.path.moves.len() < length)
    }

    fn try_without(&mut self, is_dropped: impl Fn(usize, Choice) -> bool) -> Option<bool> {
        if self.space.work > self.until {
            self.monitor
                .cap_reached(WORK, "units of work to shorten a trace");
            return None;
        }
        self.monitor.poll().ok()?;
        let kept = self
            .choices()
            .enumerate()
            .filter(|&(index, choice)| !is_dropped(index, choice));
        let kept: Vec<Choice> = kept.map(|(_, choice)| choice).collect();
        let found = follow(self.space, &kept, self.path.finding.as_ref()?);
        let shorter = found.filter(|new| new.moves.len() < self.path.moves.len());
        Some(shorter.map(|shorter| self.path = shorter).is_some())
    }
}

/// Takes those of the choices that are possible, and sees whether a like violation follows.
fn follow<S: TransitionSystem>(
    space: &mut Space<S>,
    choices: &[Choice],
    wanted: &Finding,
) -> Option<Path> {
    let mut state = space.initial.clone();
    let mut marks = Marks::default();
    let mut moves = Vec::new();
    let last = match wanted {
        Finding::Fault(id) => Some(Choice::of(space, *id)),
        Finding::Deadlock(_) => None,
    };
    for choice in choices.iter().copied().chain(last) {
        let Some(id) = choice.find(space, &mut state) else {
            continue;
        };
        if space.steps[id].result == MoveResult::Fault {
            return Some(Path {
                moves,
                finding: Some(Finding::Fault(id)),
            })
            .filter(|_| last.is_some());
        }
        space.steps[id]
            .has_successor()
            .then(|| space.advance(&mut state, id, &mut marks))?;
        moves.push(id);
    }
    let stuck = deadlocked_now(space, &mut state).filter(|_| last.is_none())?;
    Some(Path {
        moves,
        finding: Some(Finding::Deadlock(stuck)),
    })
}

/// [`waits::deadlocked`], for a state whose moves may not be cached.
pub(crate) fn deadlocked_now<S: TransitionSystem>(
    space: &mut Space<S>,
    state: &mut Vec<Fact>,
) -> Option<Vec<Slot>> {
    let actors: Vec<Fact> = state
        .iter()
        .copied()
        .filter(|&fact| space.components[fact].is_active)
        .collect();
    let leaves: Vec<LeafId> = actors
        .into_iter()
        .map(|actor| space.filled_leaf(state, actor))
        .collect();
    let is_final = leaves
        .iter()
        .all(|&leaf| space.steps.moves(leaf).len() == 0);
    waits::deadlocked(space, state, &leaves, is_final)
}
