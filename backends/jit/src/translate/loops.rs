//! Finds the accesses that need checking only once in a loop: those whose address does not change,
//! where nothing in the loop synchronises, frees or calls.

use super::graph::{Node, NodeId, Step};
use foldhash::HashSet;
use scoopc_ir::{Action, MemoryAction, Order, Program};

/// So many loops of one function are looked into, since each costs its length.
const MAX_LOOPS: usize = 64;

pub struct Loop {
    pub nodes: HashSet<NodeId>,
    pub invariant_accesses: Vec<NodeId>,
}

/// The nodes from which control can come to a back edge without passing its head.
fn body(head: NodeId, nodes: &[Node], predecessors: &[Vec<NodeId>]) -> HashSet<NodeId> {
    let (mut inside, mut pending) = (HashSet::from_iter([head]), nodes[head].latches.to_vec());
    while let Some(id) = pending.pop() {
        if inside.insert(id) {
            pending.extend(&predecessors[id]);
        }
    }
    inside
}

fn invariant_accesses(
    inside: &HashSet<NodeId>,
    nodes: &[Node],
    program: &Program,
) -> Option<Vec<NodeId>> {
    // An inlined call's frame is new each time, and so is each slot from its base on.
    let (mut assigned, mut first_inlined, mut accesses) =
        (HashSet::default(), usize::MAX, Vec::new());
    for &id in inside {
        let (node, top) = (&nodes[id], nodes[id].top());
        let Some(edge) = top.edge(program) else {
            continue;
        };
        assigned.extend(edge.action.defined().map(|var| top.slot(var)));
        match &edge.action {
            Action::Memory(
                MemoryAction::Read(_, address, Order::Plain)
                | MemoryAction::Write(address, _, _, Order::Plain),
            ) => accesses.push((id, address)),
            Action::Call { .. } if node.step == Step::Inline => {
                first_inlined = first_inlined.min(top.end(program))
            }
            Action::Memory(MemoryAction::Expose(..)) | Action::Havoc(..) => {}
            Action::Memory(_) | Action::Thread(_) | Action::Call { .. } => return None,
            _ => {}
        }
    }
    accesses.retain(|&(id, address)| {
        let slot = |var| nodes[id].top().slot(var);
        !address.uses_any(|var| slot(var) >= first_inlined || assigned.contains(&slot(var)))
    });
    let mut invariant = Vec::from_iter(accesses.into_iter().map(|it| it.0));
    invariant.sort_unstable();
    Some(invariant)
}

/// An access belongs to the outermost loop that it is invariant in.
pub fn loops(nodes: &[Node], program: &Program) -> Vec<Loop> {
    let mut predecessors = vec![Vec::new(); nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        node.successors
            .iter()
            .for_each(|&next| predecessors[next].push(id));
    }
    let heads = (0..nodes.len())
        .filter(|&id| !nodes[id].latches.is_empty())
        .take(MAX_LOOPS);
    let mut bodies = Vec::from_iter(heads.map(|head| body(head, nodes, &predecessors)));
    bodies.sort_by_key(|inside| std::cmp::Reverse(inside.len()));
    let mut taken = HashSet::default();
    let with_accesses = |inside: HashSet<NodeId>| {
        let mut invariant_accesses = invariant_accesses(&inside, nodes, program)?;
        invariant_accesses.retain(|&id| taken.insert(id));
        (!invariant_accesses.is_empty()).then_some(Loop {
            nodes: inside,
            invariant_accesses,
        })
    };
    bodies.into_iter().filter_map(with_accesses).collect()
}
