//! Finds good cycles on the fly, by Couvreur's search for strongly connected components.

use super::graph::{Arc, Debt, Graph, Outcome, POLL_INTERVAL, bytes_of, entry};

/// A node's mark is one of these two, or else 1 more than its position in [`CycleSearch::open`].
const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// The first node of a set that is known to be strongly connected.
struct Root {
    position: usize,
    /// The arc by which the search came to it.
    entrance: Option<Arc>,
    /// What all the arcs inside the set put off, once there are any.
    debt: Option<Debt>,
}

#[derive(Default)]
pub struct CycleSearch {
    marks: Vec<u32>,
    /// The nodes whose component is not finished, in the order in which they were met.
    open: Vec<u32>,
    roots: Vec<Root>,
    /// The position of each node of the current path, and where its arcs start in `untried`.
    path: Vec<(usize, usize)>,
    untried: Vec<Arc>,
    visited: usize,
}

impl CycleSearch {
    /// A strongly connected set with a good cycle, which `start` can reach.
    ///
    /// Another call passes over the nodes that earlier ones saw. Each of those either reaches
    /// no good cycle, or reaches a set that has been returned.
    pub fn good_component<G: Graph>(
        &mut self,
        graph: &mut G,
        start: u32,
    ) -> Outcome<Option<Vec<u32>>, G> {
        if !self.has_seen(start) {
            self.enter(graph, start, None)?;
        }
        while let Some(&(position, first_arc)) = self.path.last() {
            if self.untried.len() == first_arc {
                self.path.pop();
                if self
                    .roots
                    .pop_if(|root| root.position == position)
                    .is_some()
                {
                    self.close_from(position);
                }
                continue;
            }
            let arc = self.untried.pop().expect("the node has an arc left");
            match *entry(&mut self.marks, arc.target) {
                UNSEEN => self.enter(graph, arc.target, Some(arc))?,
                CLOSED => {}
                mark => {
                    if let Some(root) = self.merge(graph, &arc, mark as usize - 1) {
                        return Ok(Some(self.abandon(root)));
                    }
                }
            }
        }
        Ok(None)
    }

    pub fn has_seen(&self, node: u32) -> bool {
        self.marks
            .get(node as usize)
            .is_some_and(|&mark| mark != UNSEEN)
    }

    pub fn visited(&self) -> usize {
        self.visited
    }

    fn enter<G: Graph>(
        &mut self,
        graph: &mut G,
        node: u32,
        entrance: Option<Arc>,
    ) -> Outcome<(), G> {
        self.visited += 1;
        if self.visited.is_multiple_of(POLL_INTERVAL) {
            let nodes = bytes_of(&self.marks) + bytes_of(&self.open) + bytes_of(&self.roots);
            graph.poll(nodes + bytes_of(&self.path) + bytes_of(&self.untried))?;
        }
        let (position, first_arc) = (self.open.len(), self.untried.len());
        self.open.push(node);
        *entry(&mut self.marks, node) = position as u32 + 1;
        self.roots.push(Root {
            position,
            entrance,
            debt: None,
        });
        self.path.push((position, first_arc));
        graph.arcs(node, &mut self.untried)?;
        self.untried[first_arc..].reverse();
        Ok(())
    }

    /// Joins the sets on the cycle that an arc to an open node closes. If the result has a good
    /// cycle, returns the position of its root.
    fn merge(&mut self, graph: &mut impl Graph, arc: &Arc, target: usize) -> Option<usize> {
        let kripke = graph.kripke();
        let mut debt = Debt::of(arc, kripke);
        while let Some(inner) = self.roots.pop_if(|root| root.position > target) {
            let entrance = inner.entrance.map(|arc| Debt::of(&arc, kripke));
            entrance
                .iter()
                .chain(&inner.debt)
                .for_each(|other| debt.intersect(other));
        }
        let root = self.roots.last_mut().expect("an open node has a root");
        root.debt.iter().for_each(|other| debt.intersect(other));
        root.debt.insert(debt).is_paid().then_some(root.position)
    }

    fn close_from(&mut self, position: usize) {
        for node in self.open.drain(position..) {
            self.marks[node as usize] = CLOSED;
        }
    }

    /// Ends the search, and returns the set whose root is at this position.
    fn abandon(&mut self, root: usize) -> Vec<u32> {
        let members = self.open[root..].to_vec();
        self.close_from(0);
        self.roots.clear();
        self.path.clear();
        self.untried.clear();
        members
    }
}
