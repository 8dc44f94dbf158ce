//! Rewrites hierarchical graphs by the rules of LMNtal.
//!
//! A [`Rewriter`] is a compiled program. An [`Execution`] rewrites one graph in place. A
//! [`StateSpace`] numbers the reachable graphs up to isomorphism, and [`Shared`] presents that to
//! the search engine. `docs/lmntal.md` describes the method.

mod arithmetic;
mod canon;
mod compile;
mod execution;
mod graph;
mod index;
mod limits;
mod matcher;
mod natives;
mod print;
mod rule;
mod rule_table;
mod scratch;
mod space;
mod spread;
mod symbols;
mod system;

pub use compile::Compiled;
pub use execution::Execution;
pub use natives::Source;
pub use rule::RuleLabel;
pub use space::{StateSpace, Sweep};
pub use system::Shared;

use rule::{Op, Rule};
use rule_table::{RuleTable, RulesId};
use scoopc_ir::graph::{self as written, Program};
use scoopc_search::{Limit, Monitor};
use std::sync::Arc;

/// What all the graphs of a program share.
#[derive(Default)]
struct World {
    symbols: symbols::Symbols,
    rule_table: RuleTable,
    modules: compile::Modules,
    /// The rules that act in every membrane.
    system: RulesId,
    shapes: Vec<compile::shapes::Shape>,
    rule_count: i64,
    /// By the bags of their atoms.
    first_class: foldhash::HashMap<u32, Arc<Rule>>,
    store: canon::Store,
    freezer: canon::Freezer,
    layout: canon::Layout,
    spare: Vec<scratch::Scratch>,
    objects: natives::Objects,
    /// What `io` has printed, and the run has not passed on.
    output: Vec<u8>,
    /// The bag that `input.program` gives.
    model: Option<u32>,
    /// A call of `input` that waits for its answer.
    question: Option<graph::NodeId>,
    /// Steps must depend on the graph alone.
    is_searching: bool,
    /// Other processes get the graphs, and have no share in the objects.
    has_peers: bool,
    /// How many graphs wait for a native call that rewrites the present one.
    graphs_around: usize,
    /// Why a step could not be made. No answer stands after that.
    unsupported: Option<Arc<str>>,
    watch: limits::LimitPoller,
}

impl World {
    fn give_up(&mut self, reason: impl Into<Arc<str>>) {
        self.unsupported.get_or_insert(reason.into());
    }

    fn check(&self) -> Result<(), Limit> {
        self.watch.check()?;
        self.unsupported
            .clone()
            .map_or(Ok(()), |reason| Err(Limit::Unsupported(reason)))
    }
}

pub struct Rewriter {
    world: Box<World>,
    start: Rule,
    propositions: Vec<Rule>,
}

impl Rewriter {
    pub fn new(program: &Program) -> Compiled<Rewriter> {
        let _span = tracing::info_span!("compile rules").entered();
        let mut world = Box::<World>::default();
        Ok(Rewriter {
            start: compile::link(&mut world, program)?,
            world,
            propositions: Vec::new(),
        })
    }

    /// Keeps these limits within each step too. The monitors of other calls see only whole steps.
    pub fn watch(&mut self, monitor: Arc<dyn Monitor + Send>) {
        self.world.watch = limits::LimitPoller::new(monitor);
        self.world.freezer.labeller.watch = self.world.watch.clone();
    }

    /// Propositions are numbered from 0. One holds where its head and guard match at the top level.
    pub fn add_proposition(&mut self, pattern: &written::Rule) -> Compiled<()> {
        let compiled = compile::pattern(&mut self.world, pattern)?;
        self.propositions.push(compiled);
        Ok(())
    }

    /// Makes a program the one that is run. The initial graph of the present one, with its rules,
    /// becomes `input.program`.
    pub fn host(self, program: &Program, monitor: &dyn Monitor) -> Compiled<Result<Self, Limit>> {
        let mut model = match Execution::start(self, monitor) {
            Ok(execution) => execution,
            Err(limit) => return Ok(Err(limit)),
        };
        let (bag, mut rewriter) = (model.bag(), model.into_rewriter());
        rewriter.world.model = Some(bag);
        rewriter.start = compile::link(&mut rewriter.world, program)?;
        Ok(Ok(rewriter))
    }
}

/// The truth of each proposition in the matcher's graph.
fn valuation(matcher: &mut matcher::Matcher, propositions: &[Rule]) -> Vec<bool> {
    fn asks_stable(plan: &[Op]) -> bool {
        plan.iter().any(|op| match op {
            Op::Header { is_stable, .. } => *is_stable,
            Op::Not(inner) => asks_stable(inner),
            _ => false,
        })
    }
    if propositions
        .iter()
        .any(|pattern| asks_stable(&pattern.plan))
    {
        matcher.find_active();
    }
    propositions.iter().map(|p| matcher.satisfies(p)).collect()
}
