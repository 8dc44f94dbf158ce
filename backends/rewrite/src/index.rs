//! Finds, in a long list of rules, those that the atoms of a membrane may start.

use crate::rule::{Rule, needed};
use crate::symbols::Functor;
use foldhash::HashMap;
use std::sync::Arc;

/// The positions of the rules, each under the functor that it needs and the fewest others do.
#[derive(Clone, Default)]
pub struct RuleIndex(HashMap<Option<Functor>, Vec<usize>>);

impl RuleIndex {
    pub fn of(rules: &[Arc<Rule>]) -> RuleIndex {
        let (mut uses, mut index) = (HashMap::<Functor, usize>::default(), RuleIndex::default());
        for functor in rules.iter().flat_map(|rule| needed(&rule.plan)) {
            *uses.entry(functor).or_default() += 1;
        }
        for (position, rule) in rules.iter().enumerate() {
            let key = needed(&rule.plan).min_by_key(|functor| uses[functor]);
            index.0.entry(key).or_default().push(position);
        }
        index
    }

    /// In the order of the list.
    pub fn candidates(&self, present: impl Iterator<Item = Functor>) -> Vec<usize> {
        let keys = present.map(Some).chain([None]);
        let mut positions =
            Vec::from_iter(keys.filter_map(|key| self.0.get(&key)).flatten().copied());
        positions.sort_unstable();
        positions
    }
}
