//! A graph with the room to match in it, and to name the results of its steps.

use crate::World;
use crate::canon::{Layout, Reader, Store, header_of, thaw};
use crate::graph::{Graph, NodeId};
use crate::matcher::{Matcher, Registers};
use crate::rule::Rule;
use crate::symbols::Symbols;

#[derive(Default)]
pub struct Scratch {
    pub graph: Graph,
    registers: Registers,
    layout: Layout,
}

impl Scratch {
    /// Makes the graph that a bag stands for.
    pub fn load(&mut self, tables: (&Store, &Symbols), bag: Reader) {
        self.graph.reset();
        self.graph.set_header(NodeId::ROOT, header_of(bag.clone()));
        thaw(tables, bag, &mut self.graph, NodeId::ROOT, &mut self.layout);
    }

    pub fn parts<'a>(&'a mut self, world: &'a mut World) -> (Matcher<'a>, &'a Layout) {
        let (graph, registers) = (&mut self.graph, &mut self.registers);
        let matcher = Matcher {
            world,
            graph,
            registers,
        };
        (matcher, &self.layout)
    }
}

impl Matcher<'_> {
    /// Whether the match is a step. If so, the freezer has the bag that it leads to.
    #[inline]
    pub fn outcome(&mut self, rule: &Rule, layout: &Layout) -> bool {
        let freeze = |Matcher { world, graph, .. }: &mut Matcher| {
            world
                .freezer
                .after_transaction(graph, layout, &mut world.store, &mut world.rule_table);
        };
        self.attempt(rule, freeze).is_some()
    }

    /// Leaves the bag of the whole graph in the freezer.
    pub fn freeze_all(&mut self) {
        let (world, root) = (&mut *self.world, NodeId::ROOT);
        let top = (root, self.graph.membrane(root).header);
        let tables = (&mut world.store, &mut world.rule_table);
        world
            .freezer
            .bag(self.graph, top, self.graph.children(root), tables);
    }

    /// Whether a pattern matches at the top level. Stable membranes must have been marked.
    pub fn satisfies(&mut self, pattern: &Rule) -> bool {
        self.registers.origin = None;
        self.matches(pattern, NodeId::ROOT, &mut |_| true)
    }
}
