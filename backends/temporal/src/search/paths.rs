//! Builds short paths and lassos by breadth-first search.

use super::cycles::CycleSearch;
use super::graph::{Arc, Debt, Graph, Outcome, POLL_INTERVAL, bytes_of};
use crate::{Lasso, Move};
use foldhash::{HashSet, fast::RandomState};
use indexmap::IndexMap;

/// How many nodes beyond those that found a cycle may be spent on a shorter way to it.
const SHORTCUT_BUDGET: usize = 100_000;

/// Arcs that follow each other, each with the node that it leaves.
pub struct Path {
    arcs: Vec<(u32, Arc)>,
    pub end: u32,
}

impl Path {
    fn empty(at: u32) -> Path {
        Path {
            arcs: Vec::new(),
            end: at,
        }
    }

    fn append(&mut self, more: Path) {
        self.arcs.extend(more.arcs);
        self.end = more.end;
    }

    pub fn moves(&self, graph: &impl Graph) -> Vec<Move> {
        let as_move = |(node, arc): &(u32, Arc)| (graph.state(*node), arc.step as usize);
        self.arcs.iter().map(as_move).collect()
    }
}

/// Whether a search polls, and so can be stopped.
#[derive(Clone, Copy, PartialEq)]
pub enum Limits {
    Heed,
    /// For retracing known nodes, where a limit must not cost the run that has been found.
    Ignore,
}

/// A shortest path of at least one arc, whose last arc is a goal and whose others lead to
/// admitted nodes.
pub fn shortest_path<G: Graph>(
    graph: &mut G,
    start: u32,
    limits: Limits,
    mut admits: impl FnMut(u32) -> bool,
    is_goal: impl Fn(&Arc, &G::Kripke) -> bool,
) -> Outcome<Option<Path>, G> {
    // Each node, with the index of its parent and the arc from there.
    let mut tree = IndexMap::<u32, Option<(usize, Arc)>, RandomState>::default();
    tree.insert(start, None);
    let mut arcs = Vec::new();
    for index in 0.. {
        let Some((&node, _)) = tree.get_index(index) else {
            break;
        };
        if limits == Limits::Heed && (index + 1).is_multiple_of(POLL_INTERVAL) {
            let entry_size = size_of::<(u32, Option<(usize, Arc)>, [usize; 2])>();
            graph.poll(tree.capacity() * entry_size + bytes_of(&arcs))?;
        }
        graph.arcs(node, &mut arcs)?;
        for arc in arcs.drain(..) {
            if is_goal(&arc, graph.kripke()) {
                let back = std::iter::successors(Some((index, arc)), |&(parent, _)| tree[parent]);
                let mut arcs: Vec<_> = back
                    .map(|(parent, arc)| (tree.keys()[parent], arc))
                    .collect();
                arcs.reverse();
                return Ok(Some(Path {
                    arcs,
                    end: arc.target,
                }));
            }
            if !tree.contains_key(&arc.target) && admits(arc.target) {
                tree.insert(arc.target, Some((index, arc)));
            }
        }
    }
    Ok(None)
}

/// A run from `start` that ends in a good cycle, if there is one.
pub fn good_lasso<G: Graph>(graph: &mut G, start: u32) -> Outcome<Option<Lasso>, G> {
    let mut search = CycleSearch::default();
    let Some(members) = search.good_component(graph, start)? else {
        return Ok(None);
    };
    let component: HashSet<u32> = members.into_iter().collect();
    let prefix = if component.contains(&start) {
        Path::empty(start)
    } else {
        let mut budget = SHORTCUT_BUDGET + search.visited();
        let admits = |node| {
            search.has_seen(node) || budget.checked_sub(1).map(|left| budget = left).is_some()
        };
        let enters = |arc: &Arc, _: &G::Kripke| component.contains(&arc.target);
        match shortest_path(graph, start, Limits::Heed, admits, enters) {
            Ok(path) => path.expect("the search came this way"),
            // The known nodes still lead there, unless what stopped the search has voided them.
            Err(stop) => {
                let is_known = |node| search.has_seen(node);
                shortest_path(graph, start, Limits::Ignore, is_known, enters)?.ok_or(stop)?
            }
        }
    };
    let cycle = good_cycle(graph, prefix.end, &component)?;
    Ok(Some(Lasso {
        prefix: prefix.moves(graph),
        cycle: cycle.moves(graph),
    }))
}

/// Goes to the nearest arc that pays some of the debt until none is left, and then back.
fn good_cycle<G: Graph>(graph: &mut G, start: u32, component: &HashSet<u32>) -> Outcome<Path, G> {
    const CONNECTED: &str = "the component is strongly connected and has a good cycle";
    let inside = |node| component.contains(&node);
    // Whichever arc comes first, the cycle cannot owe more than this.
    let (mut debt, mut first_arcs) = (Debt::default(), Vec::new());
    graph.arcs(start, &mut first_arcs)?;
    for arc in first_arcs.iter().filter(|arc| inside(arc.target)) {
        debt.unite(&Debt::of(arc, graph.kripke()));
    }
    let mut cycle = Path::empty(start);
    while !debt.is_paid() {
        let after = |arc: &Arc, kripke: &G::Kripke| {
            let mut left = Debt::of(arc, kripke);
            left.intersect(&debt);
            left
        };
        let pays = |arc: &Arc, kripke: &G::Kripke| inside(arc.target) && after(arc, kripke) != debt;
        let leg = shortest_path(graph, cycle.end, Limits::Ignore, inside, pays)?.expect(CONNECTED);
        let (_, paying) = leg.arcs[leg.arcs.len() - 1];
        debt = after(&paying, graph.kripke());
        cycle.append(leg);
    }
    if cycle.end != start || cycle.arcs.is_empty() {
        let back = shortest_path(graph, cycle.end, Limits::Ignore, inside, |arc, _| {
            arc.target == start
        })?;
        cycle.append(back.expect(CONNECTED));
    }
    Ok(cycle)
}
