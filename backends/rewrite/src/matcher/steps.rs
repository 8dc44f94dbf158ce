//! The rules that act in a membrane, and all the steps of a graph.

use super::Matcher;
use crate::graph::NodeId;
use crate::rule::Rule;
use crate::rule_table::RulesId;
use crate::symbols::Functor;
use std::sync::Arc;

/// What a visitor has made of a match.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    /// It is no step: a native atom is not ready.
    Missed,
    Counted,
    /// It is a step, and no more are wanted.
    Stop,
}

pub type Visitor<'v> = &'v mut dyn FnMut(&mut Matcher, &Arc<Rule>) -> Flow;

/// Rules that act in a membrane that does not hold them.
pub type Rules = Vec<Arc<Rule>>;

impl Matcher<'_> {
    /// Visits the matches of some rules, and gives the most that became of any.
    #[inline]
    pub fn try_rules<'r>(
        &mut self,
        rules: impl Iterator<Item = (&'r Arc<Rule>, Option<usize>)>,
        membrane: NodeId,
        visit: Visitor,
    ) -> Flow {
        let (present, mut flow) = (self.graph.functor_bits(membrane), Flow::Missed);
        for (rule, origin) in rules.filter(|(rule, _)| rule.needs & !present == 0) {
            self.registers.origin = origin;
            let is_stopped = self.matches(rule, membrane, &mut |matcher| {
                let outcome = visit(matcher, rule);
                flow = if outcome == Flow::Missed {
                    flow
                } else {
                    outcome
                };
                outcome == Flow::Stop
            });
            if is_stopped {
                break;
            }
        }
        flow
    }

    /// Whether any rule acts directly in the membrane.
    #[inline]
    pub fn has_rules(&self, membrane: NodeId) -> bool {
        self.graph.membrane(membrane).header.rules != RulesId::default()
            || self.world.system != RulesId::default()
            || self.graph.first(membrane, Functor::RULE).is_some()
    }

    /// Visits the matches of a membrane's own rules, its first-class ones and the system's.
    pub fn steps_in(&mut self, membrane: NodeId, visit: Visitor) -> Flow {
        if !self.has_rules(membrane) {
            return Flow::Missed;
        }
        if self.graph.membrane(membrane).header.rules != RulesId::default() {
            self.open(membrane);
        }
        let own = self.world.rule_table.candidates(
            self.graph.membrane(membrane).header.rules,
            self.graph.functors(membrane),
        );
        let flow = self.try_rules(own.iter().map(|(r, at)| (r, Some(*at))), membrane, visit);
        let has_others = self.world.system != RulesId::default()
            || self.graph.first(membrane, Functor::RULE).is_some();
        if flow == Flow::Stop || !has_others {
            return flow;
        }
        let data = self.first_class(membrane);
        let system = self.world.rule_table.list(self.world.system);
        let others = data.iter().chain(system.iter().map(|(rule, _)| rule));
        match self.try_rules(others.map(|rule| (rule, None)), membrane, visit) {
            Flow::Missed => flow,
            later => later,
        }
    }

    /// Visits the matches in all membranes, inner ones first, and marks those with a step as
    /// active. The root's own rules take part if `with_root`. Returns whether it was stopped.
    pub fn steps(&mut self, with_root: bool, visit: Visitor) -> bool {
        let mut membranes = std::mem::take(&mut self.registers.woken);
        membranes.clear();
        self.graph.membranes_from(NodeId::ROOT, &mut membranes);
        for &all in membranes.iter() {
            self.graph.set_active(all, false);
        }
        let is_stopped = membranes[usize::from(!with_root)..]
            .iter()
            .rev()
            .any(|&membrane| {
                let flow = self.steps_in(membrane, visit);
                if flow == Flow::Counted || self.graph.membrane(membrane).is_active {
                    let around = [membrane, self.graph[membrane].parent];
                    for active in around.into_iter().filter(|&node| node != NodeId::NONE) {
                        self.graph.set_active(active, true);
                    }
                }
                flow == Flow::Stop
            });
        membranes.clear();
        self.registers.woken = membranes;
        is_stopped
    }

    /// Makes a step, looks at its result if it is one, and takes it back.
    #[inline]
    pub fn attempt<T>(&mut self, rule: &Rule, poll: impl FnOnce(&mut Matcher) -> T) -> Option<T> {
        self.graph.begin_transaction();
        let result = self.fire(rule).then(|| poll(self));
        self.graph.roll_back();
        result
    }

    /// Marks the membranes that are not stable.
    pub fn find_active(&mut self) {
        self.steps(true, &mut |matcher, rule| {
            matcher
                .attempt(rule, |_| Flow::Counted)
                .unwrap_or(Flow::Missed)
        });
    }
}
