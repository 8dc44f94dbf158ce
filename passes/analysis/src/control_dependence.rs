//! Which locations decide whether control reaches another.
//!
//! Each edge that closes a cycle is cut, and led to a sink that stands for going round again.
//! Control dependence in the acyclic graph that results then respects non-termination: a branch
//! that decides between two sinks, or a sink and the exit, is one that a loop needs.

use cranelift_entity::SecondaryMap;
use scoopc_ir::{Loc, Proc};
use smallvec::SmallVec;

#[derive(Default)]
pub struct ControlDependence {
    /// The locations that directly decide whether each location is reached.
    pub deciders: SecondaryMap<Loc, SmallVec<[Loc; 2]>>,
    /// The locations that directly decide whether a loop goes round again.
    pub loop_deciders: Vec<Loc>,
    pub has_loop: bool,
}

impl ControlDependence {
    pub fn of(proc: &Proc) -> ControlDependence {
        // With n locations, node i < n is the i-th in reverse postorder, node n + i is the sink
        // for edges back to it, and node 2n ends every path. So every arc leads to a higher node.
        let order = proc.reverse_postorder();
        let (count, end) = (order.len(), 2 * order.len());
        let mut rank = SecondaryMap::<Loc, usize>::new();
        for (node, &loc) in order.iter().enumerate() {
            rank[loc] = node;
        }
        let mut dependence = ControlDependence::default();
        let mut postdominator = vec![end; end];
        for (node, &loc) in order.iter().enumerate().rev() {
            let cut = |next: Loc| rank[next] + if rank[next] > node { 0 } else { count };
            let successors: SmallVec<[usize; 2]> = proc.successors(loc).map(cut).collect();
            dependence.has_loop |= successors.iter().any(|&next| next >= count);
            let (mut left, mut right) = match successors[..] {
                [] => (end, end),
                [only] => (only, only),
                [left, right, ..] => (left, right),
            };
            // Climb from both sides to where they meet; all on the way is decided here.
            while left != right {
                let lower = if left < right { &mut left } else { &mut right };
                match order.get(*lower) {
                    Some(&decided) => dependence.deciders[decided].push(loc),
                    None => dependence.loop_deciders.push(loc),
                }
                *lower = postdominator[*lower];
            }
            postdominator[node] = left;
        }
        dependence
    }
}
