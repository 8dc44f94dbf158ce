//! Changes that are taken back: a search makes each step, names the result, and undoes it.

use super::{Graph, Header, Hyperlink, Node, NodeId, Port};

/// What was there before each change.
#[derive(Clone, Default)]
pub struct UndoLog {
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
    pub fn begin_transaction(&mut self) {
        let (nodes, links) = (self.nodes.len(), self.links.len());
        self.undo_log.lengths = [nodes, links, self.membrane_count, self.hyperlinks.len()];
        self.undo_log.is_on = true;
    }

    pub fn is_in_transaction(&self) -> bool {
        self.undo_log.is_on
    }

    /// Counts a node as changed.
    #[inline]
    pub fn touch(&mut self, id: NodeId) {
        if self.undo_log.is_on {
            self.undo_log.nodes.push((id, self.nodes[id]));
        }
    }

    /// Visits the nodes that have changed, some of them several times.
    #[inline]
    pub fn for_each_changed(&self, mut visit: impl FnMut(NodeId)) {
        let undo_log = &self.undo_log;
        for change in undo_log.nodes.iter() {
            visit(change.0);
        }
        for change in undo_log.links.iter() {
            visit(change.0.node);
        }
        for change in undo_log.headers.iter() {
            visit(change.0);
        }
    }

    pub fn roll_back(&mut self) {
        while let Some((membrane, header)) = self.undo_log.headers.pop() {
            self.membrane_mut(membrane).header = header;
        }
        while let Some((port, far)) = self.undo_log.links.pop() {
            self.links[(self.nodes[port.node].first_port + port.index) as usize] = far;
        }
        while let Some((id, node)) = self.undo_log.nodes.pop() {
            self.nodes[id] = node;
        }
        while let Some((number, hyperlink)) = self.undo_log.hyperlinks.pop() {
            self.hyperlinks[number as usize] = hyperlink;
        }
        let [nodes, links, membranes, hyperlinks] = self.undo_log.lengths;
        let mut kept: Vec<Node> = std::mem::take(&mut self.nodes).into();
        kept.truncate(nodes);
        self.nodes = kept.into();
        self.links.truncate(links);
        self.hyperlinks.truncate(hyperlinks);
        (self.membrane_count, self.undo_log.is_on) = (membranes, false);
    }
}
