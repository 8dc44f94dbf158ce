//! A bound on the length of runs, from the order in which each actor's own facts can follow.

use crate::TransitionSystem;
use crate::space::{LeafId, Space};
use cranelift_entity::EntityRef;
use indexmap::IndexSet;

/// Moves come about in the order they can be taken, so few sweeps settle a graph without cycles.
const MAX_SWEEPS: usize = 32;

/// The most moves that a run can take from among these leaves; none if it may be endless.
pub(super) fn longest_run<S: TransitionSystem>(
    space: &Space<S>,
    leaves: &[LeafId],
) -> Option<usize> {
    let Space {
        steps, components, ..
    } = space;
    // A fact, the one that replaces it, and whether that was its own move.
    let mut edges = IndexSet::<_, foldhash::fast::FixedState>::default();
    for id in leaves
        .iter()
        .flat_map(|&leaf| steps.moves(leaf))
        .filter(|&id| steps[id].has_successor())
    {
        let about = steps.leaf_of(id);
        steps
            .writes(id)
            .iter()
            .find(|&&(slot, _)| slot == about.actor)?;
        for &(slot, new) in steps.writes(id) {
            let old = about.read(slot).unwrap_or(components.empty(slot));
            edges.insert((old.index(), new.index(), usize::from(slot == about.actor)));
        }
    }
    let mut moves_to = vec![0; components.fact_count()];
    let mut sweep = || {
        let lengthens = |&&(old, new, own): &&(usize, usize, usize)| {
            let longer = moves_to[new].max(moves_to[old] + own);
            std::mem::replace(&mut moves_to[new], longer) != longer
        };
        edges.iter().filter(lengthens).count()
    };
    (0..MAX_SWEEPS).find(|_| sweep() == 0)?;
    let most =
        |facts: &Vec<crate::space::Fact>| facts.iter().map(|fact| moves_to[fact.index()]).max();
    components.slots().iter().map(most).sum()
}
