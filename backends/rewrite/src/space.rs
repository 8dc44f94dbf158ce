//! The reachable graphs, numbered from 0 in the order they are first seen.

use crate::canon::Table;
use crate::matcher::Flow;
use crate::rule::{Rule, RuleLabel};
use crate::scratch::Scratch;
use crate::spread::GraphShare;
use crate::{Execution, Rewriter};
use scoopc_search::{Limit, Monitor, Statistics};
use std::sync::Arc;

/// Steps between looks at the limits.
const POLL_INTERVAL: u32 = 64;

pub struct StateSpace {
    pub(crate) rewriter: Rewriter,
    scratch: Scratch,
    /// The bags of their roots.
    pub(crate) states: Table,
    loaded: Option<u32>,
    until_poll: u32,
}

/// What a sweep of the whole space is for.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub stops_at_final: bool,
    pub max_depth: Option<u64>,
}

impl StateSpace {
    pub fn new(rewriter: Rewriter, monitor: &dyn Monitor) -> Result<StateSpace, Limit> {
        let mut execution = Execution::start_stepwise(rewriter, monitor)?;
        execution.matcher().freeze_all();
        let (rewriter, mut states) = (execution.into_rewriter(), Table::default());
        states.intern(&rewriter.world.freezer.bytes);
        Ok(StateSpace {
            rewriter,
            scratch: Scratch::default(),
            states,
            loaded: None,
            until_poll: 0,
        })
    }

    pub fn state_count(&self) -> usize {
        self.states.count()
    }

    fn load(&mut self, state: u32) {
        if self.loaded.replace(state) != Some(state) {
            let world = &self.rewriter.world;
            self.scratch
                .load((&world.store, &world.symbols), self.states.get(state));
        }
    }

    /// Visits the bag that each match leads to, with the table of states.
    pub(crate) fn for_each_step(
        &mut self,
        state: u32,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&mut Table, &[u8], &Arc<Rule>),
    ) -> Result<(), Limit> {
        self.load(state);
        let (mut matcher, layout) = self.scratch.parts(&mut self.rewriter.world);
        let mut polled = Ok(());
        matcher.steps(true, &mut |matcher, rule| {
            if !matcher.outcome(rule, layout) {
                return Flow::Missed;
            }
            visit(&mut self.states, &matcher.world.freezer.bytes, rule);
            let bytes = matcher.world.freezer.bytes.len() + matcher.graph.capacity();
            self.until_poll = self.until_poll.saturating_sub(1 + (bytes / 256) as u32);
            if self.until_poll == 0 {
                (polled, self.until_poll) = (monitor.poll(), POLL_INTERVAL);
            }
            if polled.is_ok() {
                Flow::Counted
            } else {
                Flow::Stop
            }
        });
        polled.and(self.rewriter.world.check())
    }

    /// Replaces `out` by the states one step away, in ascending order.
    pub fn successors(
        &mut self,
        state: u32,
        out: &mut Vec<u32>,
        monitor: &dyn Monitor,
    ) -> Result<(), Limit> {
        out.clear();
        self.for_each_step(state, monitor, |states, bag, _| {
            out.push(states.intern(bag))
        })?;
        out.sort_unstable();
        out.dedup();
        Ok(())
    }

    /// The same, each with the first rule that leads there.
    pub fn edges(
        &mut self,
        state: u32,
        monitor: &dyn Monitor,
    ) -> Result<Vec<(u32, RuleLabel)>, Limit> {
        let mut edges = self.steps(state, monitor)?;
        edges.sort_by_key(|&(target, _)| target);
        edges.dedup_by_key(|(target, _)| *target);
        Ok(edges)
    }

    /// The target and the rule of each match.
    pub fn steps(
        &mut self,
        state: u32,
        monitor: &dyn Monitor,
    ) -> Result<Vec<(u32, RuleLabel)>, Limit> {
        let mut steps = Vec::new();
        self.for_each_step(state, monitor, |states, bag, rule| {
            steps.push((states.intern(bag), rule.label.clone()))
        })?;
        Ok(steps)
    }

    /// The truth of each proposition.
    pub fn valuation(&mut self, state: u32) -> Result<Vec<bool>, Limit> {
        self.load(state);
        let (mut matcher, _) = self.scratch.parts(&mut self.rewriter.world);
        let truths = crate::valuation(&mut matcher, &self.rewriter.propositions);
        self.rewriter.world.check().map(|()| truths)
    }

    pub fn show(&mut self, state: u32) -> String {
        self.load(state);
        let (mut matcher, _) = self.scratch.parts(&mut self.rewriter.world);
        crate::print::show(&mut matcher, crate::graph::NodeId::ROOT)
    }

    /// Visits all states breadth first, and numbers them anew. Their numbers are the queue, so it
    /// stores no more than the states. Gives the path to a final state, if it stops at one.
    /// With [peers](Monitor::peers), it keeps only its share, and that is its last search.
    pub fn sweep(
        &mut self,
        Sweep {
            stops_at_final,
            max_depth,
        }: Sweep,
        statistics: &mut Statistics,
        monitor: &dyn Monitor,
    ) -> Result<Option<Vec<u32>>, Limit> {
        let _span = tracing::info_span!("sweep").entered();
        let initial = std::mem::take(&mut self.states).get(0).0.to_vec();
        (self.loaded, *statistics) = (None, Statistics::default());
        if monitor.peers().is_some() {
            self.rewriter.world.has_peers = true;
            let share = &mut GraphShare::new(self, initial);
            return scoopc_search::sweep(share, (stops_at_final, max_depth), statistics, monitor);
        }
        self.states.intern(&initial);
        let mut targets = Vec::new();
        let mut parents = vec![0];
        let mut depth_end = 1;
        let mut state = 0;
        while (state as usize) < self.state_count() {
            if state as usize == depth_end {
                if max_depth == Some(statistics.depth) {
                    return Err(Limit::Depth);
                }
                statistics.depth += 1;
                depth_end = self.state_count();
            }
            self.successors(state, &mut targets, monitor)?;
            statistics.states = self.state_count() as u64;
            statistics.transitions += targets.len() as u64;
            statistics.final_states += u64::from(targets.is_empty());
            if stops_at_final {
                parents.resize(self.state_count(), state);
                if targets.is_empty() {
                    let before = |&state: &u32| (state > 0).then(|| parents[state as usize]);
                    let path: Vec<u32> = std::iter::successors(Some(state), before).collect();
                    return Ok(Some(path.into_iter().rev().collect()));
                }
            }
            if state % 1024 == 0 {
                monitor.poll()?;
                monitor.progress(statistics);
            }
            state += 1;
        }
        tracing::info!(statistics.states, statistics.transitions, statistics.depth);
        Ok(None)
    }

    /// The choices by which [`Execution::take`] follows a path from the initial state.
    pub fn choices_along(self, path: &[u32], monitor: &dyn Monitor) -> Result<Vec<usize>, Limit> {
        let mut execution = Execution::start(self.rewriter, monitor)?;
        let lost = || Limit::Unsupported("internal error: the trace does not replay".into());
        let choose = |&state: &u32| {
            execution
                .take_towards(self.states.get(state).0)?
                .ok_or_else(lost)
        };
        path.iter().skip(1).map(choose).collect()
    }
}
