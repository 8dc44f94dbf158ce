//! Drops the steps of a path that its violation does not need.

use crate::breadth::Finding;
use crate::path::{Choice, Path};
use crate::space::{Fact, LeafId, Marks, MoveResult, Space};
use crate::{Monitor, Slot, TransitionSystem, waits};

/// About a second.
const WORK: u64 = 60_000_000;

pub(crate) fn shorten<S: TransitionSystem>(
    space: &mut Space<S>,
    mut path: Path,
    monitor: &dyn Monitor,
) -> Path {
    let until = space.work + WORK;
    let try_without =
        |space: &mut Space<S>, path: &mut Path, dropped: &dyn Fn(usize, Choice) -> bool| {
            if space.work > until || monitor.poll().is_err() {
                return None;
            }
            let all = path
                .moves
                .iter()
                .map(|&id| Choice::of(space, id))
                .enumerate();
            let kept: Vec<Choice> = all
                .filter(|&(index, choice)| !dropped(index, choice))
                .map(|kept| kept.1)
                .collect();
            let shorter = follow(space, &kept, path.finding.as_ref()?)
                .filter(|new| new.moves.len() < path.moves.len());
            Some(shorter.map(|shorter| *path = shorter).is_some())
        };
    let _ = (|| {
        loop {
            let length = path.moves.len();
            let mut actors: Vec<Slot> = path
                .moves
                .iter()
                .map(|&id| Choice::of(space, id).actor)
                .collect();
            actors.sort_unstable();
            actors.dedup();
            for actor in actors.into_iter().rev() {
                try_without(space, &mut path, &|_, choice| choice.actor == actor)?;
            }
            let mut size = path.moves.len().next_power_of_two();
            while size > 0 {
                let mut start = 0;
                while start < path.moves.len() {
                    if !try_without(space, &mut path, &|index, _| {
                        (start..start + size).contains(&index)
                    })? {
                        start += size;
                    }
                }
                size /= 2;
            }
            if path.moves.len() == length {
                return Some(());
            }
        }
    })();
    path
}

/// Takes those of the choices that are possible, and sees whether a like violation follows.
fn follow<S: TransitionSystem>(
    space: &mut Space<S>,
    choices: &[Choice],
    wanted: &Finding,
) -> Option<Path> {
    let (mut state, mut marks, mut moves) = (space.initial.clone(), Marks::default(), Vec::new());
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
        .map(|actor| space.insist_on_leaf(state, actor))
        .collect();
    let is_final = leaves
        .iter()
        .all(|&leaf| space.steps.moves(leaf).len() == 0);
    waits::deadlocked(space, state, &leaves, is_final)
}
