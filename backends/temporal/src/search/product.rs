//! Checks LTL: searches the product of a Kripke structure and an automaton of bad runs.

use super::graph::{Arc, Graph};
use super::paths::good_lasso;
use crate::atom::valuation;
use crate::automaton::Promises;
use crate::{Automaton, Kripke, Lasso, Step};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

/// Finds a run that the automaton accepts, and that is weakly fair if `fair` is set.
/// It explores no more of the structure than it must.
pub fn check_ltl<K: Kripke>(
    kripke: &mut K,
    bad_runs: &Automaton,
    fair: bool,
) -> Result<Option<Lasso>, K::Stop> {
    let mut product = Product {
        nodes: IndexSet::from_iter([(kripke.initial()?, 0)]),
        kripke,
        automaton: bad_runs,
        fair,
        steps: Vec::new(),
    };
    Ok(good_lasso(&mut product, 0)?.map(tightened))
}

/// The same run without the unrolling that only the automaton needed.
fn tightened(
    Lasso {
        mut prefix,
        mut cycle,
    }: Lasso,
) -> Lasso {
    let repeats = |&period: &usize| {
        cycle.len().is_multiple_of(period) && cycle[period..] == cycle[..cycle.len() - period]
    };
    cycle.truncate((1..cycle.len()).find(repeats).unwrap_or(cycle.len()));
    let backwards = prefix.iter().rev().zip(cycle.iter().rev().cycle());
    let shared = backwards.take_while(|(a, b)| a == b).count();
    prefix.truncate(prefix.len() - shared);
    let turn = shared % cycle.len();
    cycle.rotate_right(turn);
    Lasso { prefix, cycle }
}

struct Product<'a, K> {
    kripke: &'a mut K,
    automaton: &'a Automaton,
    fair: bool,
    /// A state of the structure, and the state of the automaton that is about to read it.
    nodes: IndexSet<(u32, u32), RandomState>,
    steps: Vec<Step>,
}

impl<K: Kripke> Graph for Product<'_, K> {
    type Kripke = K;

    fn kripke(&mut self) -> &mut K {
        self.kripke
    }

    fn state(&self, node: u32) -> u32 {
        self.nodes[node as usize].0
    }

    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Result<(), K::Stop> {
        let (state, reader) = self.nodes[node as usize];
        let read = valuation(self.automaton.atoms.len(), |atom| {
            self.kripke.holds(state, atom)
        });
        let mut moves: SmallVec<[(u32, Promises); 8]> =
            self.automaton.moves(reader, read).collect();
        if moves.is_empty() {
            return Ok(());
        }
        // Trying first the moves that put off least leads to a violation sooner.
        moves.sort_unstable_by_key(|&(next, promises)| (promises.count_ones(), promises, next));
        moves.dedup();
        self.steps.clear();
        self.kripke.successors(state, &mut self.steps)?;
        for (next, promises) in moves {
            out.extend(self.steps.iter().enumerate().map(|(index, &step)| Arc {
                target: self.nodes.insert_full((step.target, next)).0 as u32,
                promises,
                ..Arc::of_step(index, step, self.fair)
            }));
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        // A pair, its hash, and its slot in the table.
        self.nodes.capacity() * size_of::<((u32, u32), [usize; 2])>()
    }
}
