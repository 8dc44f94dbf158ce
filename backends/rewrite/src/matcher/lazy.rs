//! Stored membranes that are thawed only when a rule looks inside. A model checker in LMNtal
//! passes states around, and seldom does.

use super::Matcher;
use crate::canon::{header_of, thaw};
use crate::graph::{Header, NodeId};
use crate::rule_table::RulesId;
use crate::symbols::{Datum, Functor};

impl Matcher<'_> {
    #[inline]
    pub fn open(&mut self, membrane: NodeId) {
        while self.graph.may_have_packs
            && let Some(pack) = self.graph.first(membrane, Functor::PACK)
        {
            let bag = self.graph[pack].value as u32;
            self.graph.remove(pack);
            self.unpack(bag, membrane);
            let made = self.world.layout.made.iter().map(|&(node, _)| node);
            self.registers.woken.extend(made.chain([membrane]));
        }
    }

    /// Opens what hides the membrane's rules, or whether it is stable. Returns whether the match
    /// can go on: if not, it is tried again once the rules inside have had their turn.
    pub(super) fn settle(&mut self, membrane: NodeId, asks_stable: bool) -> bool {
        let bags = &self.world.store.bags;
        let rules = |pack| header_of(bags.get(self.graph[pack].value as u32)).rules;
        let mut packs = self.graph.with_functor(membrane, Functor::PACK);
        let hides = packs.any(|pack| asks_stable || rules(pack) != RulesId::default());
        drop(packs);
        if hides {
            self.open(membrane);
        }
        !(hides && asks_stable)
    }

    /// Adds the molecules and the rules of a bag to a membrane.
    pub fn unpack(&mut self, bag: u32, into: NodeId) {
        let world = &mut *self.world;
        let contents = world.store.bags.get(bag);
        let mut header = self.graph.membrane(into).header;
        header.rules = world
            .rule_table
            .union(header.rules, header_of(contents.clone()).rules);
        self.graph.set_header(into, header);
        thaw(
            (&world.store, &world.symbols),
            contents,
            self.graph,
            into,
            &mut world.layout,
        );
    }

    /// A new membrane that is the bag.
    pub fn restore(&mut self, bag: u32, parent: NodeId) -> NodeId {
        let header = Header {
            rules: RulesId::default(),
            ..header_of(self.world.store.bags.get(bag))
        };
        let membrane = self.graph.add_membrane(parent, header);
        if self.world.is_searching || self.graph.is_in_transaction() {
            self.unpack(bag, membrane);
        } else {
            self.graph.add(membrane, Datum::new(Functor::PACK, bag), 0);
        }
        membrane
    }

    /// The bag of some children of a membrane, unless a link leaves them.
    pub fn store(&mut self, membrane: NodeId, header: Header, children: &[NodeId]) -> Option<u32> {
        let world = &mut *self.world;
        if let [pack] = *children
            && self.graph[pack].functor == Functor::PACK
            && let bag = self.graph[pack].value as u32
            && (header.name, header.rules)
                == (
                    header_of(world.store.bags.get(bag)).name,
                    RulesId::default(),
                )
        {
            return Some(bag);
        }
        let tables = (&mut world.store, &mut world.rule_table);
        let children = children.iter().copied();
        let bytes = world
            .freezer
            .bag(self.graph, (membrane, header), children, tables)?;
        Some(world.store.bags.intern(bytes))
    }
}
