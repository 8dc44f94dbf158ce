//! Persistent sets, as sets of threads.
//!
//! A set is persistent if the other threads, while it stands still, can reach no goal, enable none
//! of its letters, and take only letters that semi-commute with all its own. Then every run to a
//! goal has a letter of the set, and the first such can be moved to the front. The run gets no
//! longer by that, so cycles need no proviso.

use crate::program::{Control, Effect, LetterId, Program, ThreadId};
use cranelift_entity::{EntitySet, SecondaryMap};
use scoopc_smt::Undecided;

/// Whether the first letter semi-commutes with the second in every state.
pub type SemiCommutes<'a> = dyn FnMut(LetterId, LetterId) -> Result<bool, Undecided> + 'a;

/// A running thread that the set lacks, or none if the set is persistent.
pub fn missing(
    program: &Program,
    control: &Control,
    set: &[ThreadId],
    semi_commute: &mut SemiCommutes,
) -> Result<Option<ThreadId>, Undecided> {
    let (own, others): (Vec<_>, Vec<_>) = control
        .places()
        .partition(|&place| set.contains(&program.places[place].thread));
    // Each place comes with the running thread from which it is reached.
    let mut pending = Vec::from_iter(others.iter().rev().map(|&p| (p, program.places[p].thread)));
    let mut seen = EntitySet::new();
    let mut waiting = Vec::new();
    let mut future = Vec::new();
    let mut ended_by = SecondaryMap::<ThreadId, Option<ThreadId>>::new();
    while let Some((id, root)) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        let place = &program.places[id];
        if place.has_ended {
            ended_by[place.thread] = Some(root);
        }
        waiting.extend(place.letters.iter().map(|&letter| (letter, root)));
        waiting.retain(|&(id, root)| {
            let letter = &program.letters[id];
            let may_end = |&thread: &ThreadId| {
                ended_by[thread].is_some() || program.has_ended(control, thread)
            };
            let passes = letter.awaits.iter().all(may_end);
            if passes {
                future.push((id, root));
                pending.push((letter.target, root));
                if let Effect::Starts(child) = letter.effect {
                    pending.push((program.entries[child], root));
                }
            }
            !passes
        });
    }
    if let Some(&(_, root)) = future
        .iter()
        .find(|&&(letter, _)| program.letters[letter].is_goal())
    {
        return Ok(Some(root));
    }
    for &place in &own {
        for &letter in &program.places[place].letters {
            let awaits = program.letters[letter].awaits.iter();
            let awaited =
                Vec::from_iter(awaits.filter(|&&thread| !program.has_ended(control, thread)));
            if awaited.iter().all(|&&thread| ended_by[thread].is_some())
                && let Some(&&first) = awaited.first()
            {
                return Ok(ended_by[first]);
            }
        }
        for letter in program.enabled(control, place) {
            for &(earlier, root) in &future {
                if !semi_commute(earlier, letter)? {
                    return Ok(Some(root));
                }
            }
        }
    }
    Ok(None)
}

/// A persistent set with these threads.
pub fn closure(
    program: &Program,
    control: &Control,
    mut set: Vec<ThreadId>,
    semi_commute: &mut SemiCommutes,
) -> Result<Vec<ThreadId>, Undecided> {
    while let Some(thread) = missing(program, control, &set, semi_commute)? {
        set.push(thread);
    }
    Ok(set)
}
