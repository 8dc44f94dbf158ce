//! Finds the sites whose moves commute with all others, wherever the two can meet.
//!
//! Two moves commute if each stays possible after the other and both orders end alike. The test
//! runs both orders on every set of states that [`Pairs`] cannot rule out.

use super::pairs::{Facts, Pairs, TooLarge, written};
use crate::space::{Fact, LeafId, MoveId, MoveResult};
use crate::{Activity, Slot, TransitionSystem};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};

/// An actor with moves, and the facts that they depend on.
struct EnabledActor {
    leaf: LeafId,
    site: u64,
    /// The actor first.
    needs: SmallVec<[Fact; 4]>,
    /// Per need: does some move replace it?
    replaces: SmallVec<[bool; 4]>,
}

/// Where two moves in a row lead.
#[derive(PartialEq)]
enum End {
    State {
        changes: SmallVec<[(Slot, Fact); 6]>,
        progress: SmallVec<[Slot; 6]>,
    },
    Stop(MoveResult),
}

pub(super) struct Diamonds {
    enabled_actors: Vec<EnabledActor>,
    /// Per fact and site: the meetings that need the fact.
    users: Vec<BTreeMap<u64, Vec<usize>>>,
    /// The sites that nothing has refuted so far.
    pub confluent: BTreeSet<u64>,
    cursor: usize,
}

impl Diamonds {
    pub fn new<S: TransitionSystem>(pairs: &Pairs<S>) -> Diamonds {
        let (steps, components) = (&pairs.space.steps, &pairs.space.components);
        let (mut enabled_actors, mut refuted) = (Vec::new(), BTreeSet::new());
        let mut users = vec![BTreeMap::<_, Vec<_>>::new(); components.fact_count()];
        for &leaf in &pairs.enabled {
            let about = steps.about_leaf(leaf);
            let Activity::Ready { site } = components[about.reads[0].1].activity else {
                continue;
            };
            if steps.moves(leaf).any(|id| steps[id].is_visible) {
                refuted.insert(site);
            }
            let vacancies = about.allocated.iter().map(|&slot| components.empty(slot));
            let needs: SmallVec<[Fact; 4]> = about
                .reads
                .iter()
                .map(|&(_, fact)| fact)
                .chain(vacancies)
                .collect();
            let is_replaced = |need: &Fact| {
                steps
                    .moves(leaf)
                    .any(|id| written(steps.writes(id), components[*need].slot).is_some())
            };
            for need in needs.iter() {
                users[need.index()]
                    .entry(site)
                    .or_default()
                    .push(enabled_actors.len())
            }
            enabled_actors.push(EnabledActor {
                leaf,
                site,
                replaces: needs.iter().map(is_replaced).collect(),
                needs,
            });
        }
        let sites = enabled_actors
            .iter()
            .map(|enabled_actor| enabled_actor.site);
        let mut confluent: BTreeSet<u64> = sites.filter(|site| !refuted.contains(site)).collect();
        // A halt disables everyone, and so commutes with nothing.
        let halts = |leaf: &LeafId| {
            steps
                .moves(*leaf)
                .any(|id| steps[id].result == MoveResult::Halt)
        };
        if pairs.enabled.iter().any(halts) {
            confluent.clear();
        }
        Diamonds {
            enabled_actors,
            users,
            confluent,
            cursor: 0,
        }
    }

    /// Works until the space's count reaches `work`. Returns whether all pairs are tested.
    pub fn refute<S: TransitionSystem>(
        &mut self,
        pairs: &mut Pairs<S>,
        work: u64,
    ) -> Result<bool, TooLarge> {
        while let Some(a) = self.enabled_actors.get(self.cursor) {
            if pairs.space.work >= work {
                return Ok(false);
            }
            for (index, need) in a.needs.iter().enumerate() {
                for (site, users) in &self.users[need.index()] {
                    let later = &users[users.partition_point(|&user| user <= self.cursor)..];
                    for b in later.iter().map(|&user| &self.enabled_actors[user]) {
                        if !self.confluent.contains(&a.site) && !self.confluent.contains(site) {
                            break;
                        }
                        pairs.space.work += 2;
                        if first_conflict(a, b) == Some(index) && !commute(pairs, a, b)? {
                            self.confluent
                                .retain(|other| ![a.site, b.site].contains(other));
                        }
                    }
                }
            }
            self.cursor += 1;
        }
        Ok(true)
    }
}

/// The first of `a`'s needs that `b` shares and that either replaces.
fn first_conflict(a: &EnabledActor, b: &EnabledActor) -> Option<usize> {
    (0..a.needs.len()).find(|&index| {
        let shared = b.needs.iter().position(|need| *need == a.needs[index]);
        shared.is_some_and(|other| a.replaces[index] || b.replaces[other])
    })
}

fn commute<S: TransitionSystem>(
    pairs: &mut Pairs<S>,
    a: &EnabledActor,
    b: &EnabledActor,
) -> Result<bool, TooLarge> {
    let together = (a.needs[0] != b.needs[0])
        .then(|| pairs.states_with(a.needs.iter().chain(&b.needs).copied()));
    let Some(facts) = together.flatten() else {
        return Ok(true);
    };
    let slots = pairs.space.components.slot_count();
    for from_a in pairs.space.steps.moves(a.leaf) {
        for from_b in pairs.space.steps.moves(b.leaf) {
            pairs.space.work += 30;
            if [from_a, from_b]
                .iter()
                .all(|&id| !pairs.space.steps[id].has_successor())
            {
                continue;
            }
            let Some(one_way) = in_a_row(pairs, facts.clone(), from_a, from_b)? else {
                return Ok(false);
            };
            for (first, facts) in one_way {
                let Some(other_way) = in_a_row(pairs, facts, from_b, from_a)? else {
                    return Ok(false);
                };
                if other_way
                    .into_iter()
                    .any(|(second, facts)| !same_end(&first, &second, &facts))
                {
                    return Ok(false);
                }
            }
        }
    }
    // New slots mean that some cases were left out.
    Ok(slots == pairs.space.components.slot_count())
}

/// The ends of taking `first` and then what has become of `second`; none if that can be gone.
fn in_a_row<S: TransitionSystem>(
    pairs: &mut Pairs<S>,
    facts: Facts,
    first: MoveId,
    second: MoveId,
) -> Result<Option<Vec<(End, Facts)>>, TooLarge> {
    let (steps, components) = (&pairs.space.steps, &pairs.space.components);
    if !steps[first].has_successor() {
        return Ok(Some(vec![(End::Stop(steps[first].result), facts)]));
    }
    let overlay: SmallVec<[_; 6]> = SmallVec::from_slice(steps.writes(first));
    let (slot, before) = steps.leaf_of(second).reads[0];
    let actor = written(&overlay, slot).unwrap_or(before);
    if components[actor].activity != components[before].activity {
        return Ok(None);
    }
    let rank = steps.rank(second);
    let choices = steps.moves(steps.about(second).leaf).len();
    let cases = pairs.cases(actor, facts, &overlay)?;
    let steps = &pairs.space.steps;
    let ends = cases.into_iter().map(|case| {
        let mut moves = steps.moves(case.leaf);
        let then = (moves.len() == choices).then(|| moves.nth(rank))??;
        if steps[then].result != MoveResult::Write {
            return Some((End::Stop(steps[then].result), case.facts));
        }
        let mut changes: SmallVec<[_; 6]> = SmallVec::from_slice(steps.writes(then));
        changes.extend(
            overlay
                .iter()
                .copied()
                .filter(|&(slot, _)| written(steps.writes(then), slot).is_none()),
        );
        changes.sort_unstable();
        let both = [first, then]
            .into_iter()
            .flat_map(|id| &steps.about(id).progress);
        let mut progress: SmallVec<[_; 6]> = both.copied().collect();
        progress.sort_unstable();
        progress.dedup();
        Some((End::State { changes, progress }, case.facts))
    });
    Ok(ends.collect())
}

/// `facts` holds the one fact that each changed slot started with, so writing it back is no change.
fn same_end(a: &End, b: &End, facts: &Facts) -> bool {
    match (a, b) {
        (
            End::State {
                changes: a,
                progress: by_a,
            },
            End::State {
                changes: b,
                progress: by_b,
            },
        ) => {
            let is_real = |change: &&(Slot, Fact)| !facts.contains(change.1.index());
            by_a == by_b && a.iter().filter(is_real).eq(b.iter().filter(is_real))
        }
        _ => a == b,
    }
}
