//! Changes that are taken back: a search makes each step, names the result, and undoes it.

use super::{Graph, Header, Hyperlink, Node, NodeId, Port};

/// What was there before each change.
#[derive(Clone, Default)]
pub struct Trial {
    pub is_on: bool,
    nodes: Vec<(NodeId, Node)>,
    pub links: Vec<(Port, Port)>,
    pub headers: Vec<(NodeId, Header)>,
    pub hyperlinks: Vec<(u32, Hyperlink)>,
    /// Of the graph's nodes, links, membranes and hyperlinks.
    lengths: [usize; 4],
}

impl Graph {
    #[inline]
    pub fn begin_trial(&mut self) {
        let (nodes, links) = (self.nodes.len(), self.links.len());
        self.trial.lengths = [nodes, links, self.membrane_count, self.hyperlinks.len()];
        self.trial.is_on = true;
    }

    pub fn is_in_trial(&self) -> bool {
        self.trial.is_on
    }

    /// Counts a node as changed.
    #[inline]
    pub fn touch(&mut self, id: NodeId) {
        if self.trial.is_on {
            self.trial.nodes.push((id, self.nodes[id]));
        }
    }

    /// Visits the nodes that have changed, some of them several times.
    #[inline]
    pub fn for_each_changed(&self, mut visit: impl FnMut(NodeId)) {
        let trial = &self.trial;
        trial.nodes.iter().for_each(|change| visit(change.0));
        trial.links.iter().for_each(|change| visit(change.0.node));
        trial.headers.iter().for_each(|change| visit(change.0));
    }

    pub fn undo_trial(&mut self) {
        while let Some((membrane, header)) = self.trial.headers.pop() {
            self.membrane_mut(membrane).header = header;
        }
        while let Some((port, far)) = self.trial.links.pop() {
            self.links[(self.nodes[port.node].first_port + port.index) as usize] = far;
        }
        while let Some((id, node)) = self.trial.nodes.pop() {
            self.nodes[id] = node;
        }
        while let Some((number, hyperlink)) = self.trial.hyperlinks.pop() {
            self.hyperlinks[number as usize] = hyperlink;
        }
        let [nodes, links, membranes, hyperlinks] = self.trial.lengths;
        let mut kept: Vec<Node> = std::mem::take(&mut self.nodes).into();
        kept.truncate(nodes);
        self.nodes = kept.into();
        self.links.truncate(links);
        self.hyperlinks.truncate(hyperlinks);
        (self.membrane_count, self.trial.is_on) = (membranes, false);
    }
}
