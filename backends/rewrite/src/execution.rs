//! One graph, rewritten in place: for runs, and for the replay of traces.

use crate::graph::NodeId;
use crate::matcher::{Flow, Matcher};
use crate::rule::{Rule, RuleLabel};
use crate::rule_table::RulesId;
use crate::scratch::Scratch;
use crate::symbols::Functor;
use crate::{Rewriter, Source, natives, print};
use scoopc_search::{Limit, Monitor};
use std::sync::Arc;

/// Steps between looks at the limits, unless the graph grows by as many nodes.
const POLL_INTERVAL: u64 = 256;

pub struct Execution {
    rewriter: Rewriter,
    scratch: Scratch,
    pub steps: u64,
}

fn fire(matcher: &mut Matcher, rule: &Arc<Rule>) -> Flow {
    if matcher.fire(rule) {
        Flow::Stop
    } else {
        Flow::Missed
    }
}

impl Execution {
    /// Makes the initial graph, and applies the rules of its `initial_ruleset` membranes.
    pub fn start(mut rewriter: Rewriter, monitor: &dyn Monitor) -> Result<Execution, Limit> {
        let mut scratch = Scratch::default();
        scratch.graph.reset();
        let (mut matcher, _) = scratch.parts(&mut rewriter.world);
        matcher.matches(&rewriter.start, NodeId::ROOT, &mut |m| {
            m.fire(&rewriter.start)
        });
        let names = ["initial_system_ruleset", "initial_ruleset"];
        let (mut sets, mut membranes) = ([RulesId::default(); 2], Vec::new());
        loop {
            monitor.poll()?;
            for (name, set) in names.iter().zip(&mut sets) {
                matcher.collect_rules(name, set);
            }
            membranes.clear();
            matcher.graph.membranes_from(NodeId::ROOT, &mut membranes);
            matcher.registers.woken.clear();
            let everywhere = membranes.iter().rev().map(|&membrane| (sets[0], membrane));
            let has_fired = everywhere
                .chain([(sets[1], NodeId::ROOT)])
                .any(|(set, membrane)| {
                    let rules = matcher.world.rule_table.list(set);
                    matcher.try_rules(
                        rules.iter().map(|(rule, _)| (rule, None)),
                        membrane,
                        &mut fire,
                    ) == Flow::Stop
                });
            matcher.world.check()?;
            if !has_fired {
                break;
            }
        }
        Ok(Execution {
            rewriter,
            scratch,
            steps: 0,
        })
    }

    /// As [`Execution::start`], for [`Execution::take`] or a search.
    pub fn start_stepwise(mut rewriter: Rewriter, monitor: &dyn Monitor) -> Result<Self, Limit> {
        rewriter.world.is_searching = true;
        Execution::start(rewriter, monitor)
    }

    pub(crate) fn matcher(&mut self) -> Matcher<'_> {
        self.scratch.parts(&mut self.rewriter.world).0
    }

    pub(crate) fn into_rewriter(self) -> Rewriter {
        self.rewriter
    }

    /// Rewrites until no rule applies: inner membranes first, and rules in the order of the text.
    /// `print` gets the output of `io`.
    pub fn run(
        &mut self,
        mut source: Option<&mut dyn Source>,
        print: &mut dyn FnMut(&[u8]),
        monitor: &dyn Monitor,
    ) -> Result<(), Limit> {
        let (mut matcher, _) = self.scratch.parts(&mut self.rewriter.world);
        let (mut agenda, mut next_poll) = (Vec::new(), 0);
        // A step can enable a rule far away, through a hyperlink. So the end is looked for twice.
        let mut swept_at = None;
        while swept_at.replace(self.steps) != Some(self.steps) {
            matcher.graph.membranes_from(NodeId::ROOT, &mut agenda);
            for &all in agenda.iter() {
                matcher.graph.set_active(all, true);
            }
            while let Some(&membrane) = agenda.last() {
                let work = self.steps + matcher.graph.capacity() as u64;
                if work >= next_poll {
                    monitor.poll()?;
                    next_poll = work + POLL_INTERVAL;
                }
                let has_fired = matcher.steps_in(membrane, &mut fire) == Flow::Stop;
                if !matcher.world.output.is_empty() {
                    print(&std::mem::take(&mut matcher.world.output));
                }
                matcher.world.check()?;
                self.steps += u64::from(has_fired);
                if let Some(atom) = matcher.world.question.take() {
                    let source = source
                        .as_mut()
                        .map(|source| &mut **source as &mut dyn Source);
                    natives::answer(&mut matcher, atom, source)
                        .map_err(|c| Limit::Unsupported(c.into()))?;
                }
                if !has_fired && matcher.registers.woken.is_empty() {
                    matcher.graph.set_active(membrane, false);
                    agenda.pop();
                }
                matcher.wake(&mut agenda);
            }
        }
        Ok(())
    }

    /// The number of steps that the graph has, counting each match.
    pub fn choices(&mut self) -> Result<usize, Limit> {
        let mut count = 0;
        self.choose(&mut |_| {
            count += 1;
            false
        })?;
        Ok(count)
    }

    /// Makes the step with this number, if there is one.
    pub fn take(&mut self, choice: usize) -> Result<Option<RuleLabel>, Limit> {
        let mut numbers = 0..;
        self.choose(&mut |_| numbers.next() == Some(choice))
    }

    /// Shows `wants` each step in a transaction, and makes the first that it wants.
    fn choose(
        &mut self,
        wants: &mut dyn FnMut(&mut Matcher) -> bool,
    ) -> Result<Option<RuleLabel>, Limit> {
        let mut label = None;
        self.matcher().steps(
            true,
            &mut |matcher, rule| match matcher.attempt(rule, &mut *wants) {
                None => Flow::Missed,
                Some(false) => Flow::Counted,
                Some(true) => {
                    label = Some(rule.label.clone());
                    fire(matcher, rule)
                }
            },
        );
        self.steps += u64::from(label.is_some());
        self.rewriter.world.check().map(|()| label)
    }

    /// Makes a step to a graph with this bag, and gives the step's number.
    pub(crate) fn take_towards(&mut self, bag: &[u8]) -> Result<Option<usize>, Limit> {
        let before = self.scratch.graph.clone();
        for choice in 0.. {
            if self.take(choice)?.is_none() {
                break;
            }
            self.matcher().freeze_all();
            if self.rewriter.world.freezer.bytes == bag {
                return Ok(Some(choice));
            }
            self.scratch.graph.clone_from(&before);
        }
        Ok(None)
    }

    /// Equal for isomorphic graphs of this execution.
    pub fn bag(&mut self) -> u32 {
        self.matcher().freeze_all();
        let world = &mut self.rewriter.world;
        world.store.bags.intern(&world.freezer.bytes)
    }

    /// The truth of each proposition.
    pub fn valuation(&mut self) -> Result<Vec<bool>, Limit> {
        let (mut matcher, _) = self.scratch.parts(&mut self.rewriter.world);
        let truths = crate::valuation(&mut matcher, &self.rewriter.propositions);
        self.rewriter.world.check().map(|()| truths)
    }

    /// The graph in LMNtal's syntax, with each rule set as `@` and its number.
    pub fn show(&mut self) -> String {
        print::show(&mut self.matcher(), NodeId::ROOT)
    }
}

impl Matcher<'_> {
    /// Takes over the rules of the root's children that have this name and nothing else.
    fn collect_rules(&mut self, name: &str, rules: &mut RulesId) {
        let name = self.world.symbols.name(name);
        let children: Vec<NodeId> = self
            .graph
            .with_functor(NodeId::ROOT, Functor::MEMBRANE)
            .collect();
        for child in children {
            let membrane = self.graph.membrane(child);
            if (membrane.header.name, membrane.size) == (name, 0) {
                *rules = self.world.rule_table.union(*rules, membrane.header.rules);
                self.graph.remove(child);
            }
        }
    }

    /// Puts the woken membranes on the agenda, each above those around it.
    #[inline]
    fn wake(&mut self, agenda: &mut Vec<NodeId>) {
        while let Some(woken) = self.registers.woken.pop() {
            if self.graph[woken].functor == Functor::MEMBRANE && self.has_rules(woken) {
                let (start, graph) = (agenda.len(), &mut *self.graph);
                agenda.extend(
                    graph
                        .outwards(woken)
                        .take_while(|&m| !graph.membrane(m).is_active),
                );
                agenda[start..].reverse();
                for &m in agenda[start..].iter() {
                    graph.set_active(m, true);
                }
            }
        }
    }
}
