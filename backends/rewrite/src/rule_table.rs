//! The rules that membranes hold. Rule sets are told apart by identity, and by what their `uniq`
//! rules have been applied to.

use crate::index::RuleIndex;
use crate::rule::Rule;
use crate::symbols::Functor;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use std::sync::Arc;

/// A shorter list is gone through faster than it is looked up.
const LONG_LIST: usize = 256;

/// The rules that one membrane of the text holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleSetId(u32);
entity_impl!(RuleSetId, "set");

/// A multiset of rule sets with their histories. The default is the empty one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RulesId(u32);
entity_impl!(RulesId, "rules");

/// A set of keys, as a shared binary trie on their bits. Equal sets are equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum History {
    Empty,
    Key(u32),
    Fork(u32),
}

/// Each rule with the position of its set in the multiset.
pub type RuleList = Arc<[(Arc<Rule>, usize)]>;

/// Rule sets with the keys of their histories, in an order that all processes agree on.
pub type PortableRules = Vec<(u32, Vec<Vec<i64>>)>;

pub struct RuleTable {
    sets: PrimaryMap<RuleSetId, Vec<Arc<Rule>>>,
    indexes: HashMap<RuleSetId, RuleIndex>,
    multisets: IndexMap<Vec<(RuleSetId, History)>, Option<RuleList>, FixedState>,
    unions: HashMap<(RulesId, RulesId), RulesId>,
    keys: IndexSet<Vec<i64>, FixedState>,
    forks: IndexSet<[History; 2], FixedState>,
}

impl Default for RuleTable {
    fn default() -> RuleTable {
        RuleTable {
            sets: Default::default(),
            indexes: Default::default(),
            multisets: IndexMap::from_iter([(Vec::new(), None)]),
            unions: Default::default(),
            keys: Default::default(),
            forks: Default::default(),
        }
    }
}

impl RuleTable {
    fn intern(&mut self, mut entries: Vec<(RuleSetId, History)>) -> RulesId {
        entries.sort_unstable();
        let has_uniq = |set| self.sets[set].iter().any(|rule| rule.has_uniq);
        entries.dedup_by(|&mut (set, _), &mut (earlier, _)| set == earlier && !has_uniq(set));
        let entry = self.multisets.entry(entries);
        let id = RulesId::new(entry.index());
        entry.or_default();
        id
    }

    fn entries(&self, rules: RulesId) -> &[(RuleSetId, History)] {
        self.multisets
            .get_index(rules.index())
            .map_or(&[], |(entries, _)| entries)
    }

    /// A new rule set, alone. Its rules can come later, since they may refer to it.
    pub fn declare(&mut self) -> RulesId {
        let set = self.sets.push(Vec::new());
        self.intern(vec![(set, History::Empty)])
    }

    pub fn define(&mut self, declared: RulesId, rules: impl IntoIterator<Item = Rule>) {
        let (set, _) = self.entries(declared)[0];
        self.sets[set].extend(rules.into_iter().map(Arc::new));
        self.indexes.remove(&set);
    }

    pub fn sets_of(&self, rules: RulesId) -> impl Iterator<Item = RuleSetId> + '_ {
        self.entries(rules).iter().map(|&(set, _)| set)
    }

    #[inline]
    pub fn union(&mut self, a: RulesId, b: RulesId) -> RulesId {
        if a == RulesId::default() || b == RulesId::default() {
            return RulesId(a.0 + b.0);
        }
        if let Some(&known) = self.unions.get(&(a, b)) {
            return known;
        }
        let both = self.intern([self.entries(a), self.entries(b)].concat());
        self.unions.insert((a, b), both);
        both
    }

    /// Adds a module's set, unless it is there.
    #[inline]
    pub fn load(&mut self, rules: RulesId, module: RulesId) -> RulesId {
        let (set, _) = self.entries(module)[0];
        let is_there = self.sets_of(rules).any(|own| own == set);
        if is_there {
            rules
        } else {
            self.union(rules, module)
        }
    }

    #[inline]
    pub fn list(&mut self, rules: RulesId) -> RuleList {
        if let Some(list) = self.multisets[rules.index()].clone() {
            return list;
        }
        let sets = self.sets_of(rules).enumerate();
        let list = sets.flat_map(|(at, set)| self.sets[set].iter().map(move |r| (r.clone(), at)));
        let list: RuleList = list.collect();
        self.multisets[rules.index()].insert(list).clone()
    }

    /// The [list](RuleTable::list), perhaps without rules that need a functor which is not present.
    #[inline]
    pub fn candidates(
        &mut self,
        rules: RulesId,
        present: impl Iterator<Item = Functor> + Clone,
    ) -> RuleList {
        let all = self.list(rules);
        if all.len() < LONG_LIST {
            return all;
        }
        let mut found = Vec::new();
        for (at, set) in Vec::from_iter(self.sets_of(rules)).into_iter().enumerate() {
            let rules = &self.sets[set];
            let index = self
                .indexes
                .entry(set)
                .or_insert_with(|| RuleIndex::of(rules));
            let positions = index.candidates(present.clone()).into_iter();
            found.extend(positions.map(|position| (rules[position].clone(), at)));
        }
        found.into()
    }

    /// Adds a key to the history of the set at a position. None if it is there already.
    pub fn record(&mut self, rules: RulesId, position: usize, key: Vec<i64>) -> Option<RulesId> {
        let key = self.keys.insert_full(key).0;
        let mut entries = self.entries(rules).to_vec();
        entries[position].1 = self.insert(entries[position].1, key as u32, 0)?;
        Some(self.intern(entries))
    }

    pub fn export(&self, rules: RulesId) -> PortableRules {
        let portable = |&(set, history): &(RuleSetId, History)| {
            let (mut keys, mut pending) = (Vec::new(), vec![history]);
            while let Some(part) = pending.pop() {
                match part {
                    History::Empty => {}
                    History::Key(key) => keys.push(self.keys[key as usize].clone()),
                    History::Fork(fork) => pending.extend(self.forks[fork as usize]),
                }
            }
            keys.sort_unstable();
            (set.as_u32(), keys)
        };
        let mut all: PortableRules = self.entries(rules).iter().map(portable).collect();
        all.sort_unstable();
        all
    }

    pub fn import(&mut self, portable: PortableRules) -> RulesId {
        let mut entries = Vec::new();
        for (set, keys) in portable {
            let mut history = History::Empty;
            for key in keys {
                let key = self.keys.insert_full(key).0 as u32;
                history = self.insert(history, key, 0).unwrap_or(history);
            }
            entries.push((RuleSetId::from_u32(set), history));
        }
        self.intern(entries)
    }

    fn insert(&mut self, history: History, key: u32, bit: u32) -> Option<History> {
        let side = |key: u32| (key >> bit & 1) as usize;
        let mut halves = [History::Empty; 2];
        match history {
            History::Empty => return Some(History::Key(key)),
            History::Key(old) if old == key => return None,
            History::Key(old) => halves[side(old)] = history,
            History::Fork(fork) => halves = self.forks[fork as usize],
        }
        halves[side(key)] = self.insert(halves[side(key)], key, bit + 1)?;
        Some(History::Fork(self.forks.insert_full(halves).0 as u32))
    }
}
