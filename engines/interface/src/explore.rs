//! The whole state space of a transition system, without partial order or symmetry.

use crate::{Limits, Query};
use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use scoopc_search::{
    Checker, Limit, Monitor, Options, Outcome, StateGraph, StateId, Statistics, TransitionSystem,
};

/// What an exploration keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Counts,
    Graph,
    /// The graph, with the contents of its first so many states.
    Contents(usize),
}

/// What a state holds.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub lines: Vec<String>,
    /// Whether a step from it fails a check.
    pub is_failing: bool,
}

impl From<String> for Picture {
    fn from(line: String) -> Picture {
        Picture {
            lines: vec![line],
            is_failing: false,
        }
    }
}

#[derive(Default)]
pub struct Exploration {
    pub statistics: Statistics,
    /// Why it is not complete.
    pub limit: Option<Limit>,
    /// If it was asked for, and is complete.
    pub graph: Option<LabelledGraph>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateClass {
    Inner,
    Final,
    Deadlock,
}

/// State 0 is the initial one.
#[derive(Default)]
pub struct LabelledGraph {
    pub states: Vec<StateClass>,
    /// For as many states as were asked for.
    pub pictures: Vec<Picture>,
    labels: IndexSet<String>,
    edges: Vec<[u32; 3]>,
}

impl LabelledGraph {
    /// The source, label and target of each, in the order of the sources.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (u32, &str, u32)> {
        let edges = self.edges.iter();
        edges.map(|&[source, label, target]| (source, &*self.labels[label as usize], target))
    }
}

pub fn explore_system<S: TransitionSystem>(
    system: &S,
    describe: impl Fn(&S::Label) -> String,
    depict: impl Fn(&StateGraph<S>, StateId) -> Picture,
    query: &Query,
    extent: Extent,
    limits: &Limits,
) -> Exploration {
    let mut exploration = Exploration::default();
    match extent {
        Extent::Graph | Extent::Contents(_) => match draw(
            system,
            describe,
            depict,
            query,
            extent,
            limits,
            &mut exploration.statistics,
        ) {
            Ok(graph) => exploration.graph = Some(graph),
            Err(limit) => exploration.limit = Some(limit),
        },
        Extent::Counts => {
            let options = Options {
                runs_at_random: false,
                ..query.unreduced_search()
            };
            let mut checker = Checker::new(system, options);
            if let Outcome::Incomplete(limit) = checker.run(limits) {
                exploration.limit = Some(limit);
            }
            exploration.statistics = checker.statistics();
        }
    }
    exploration
}

fn draw<S: TransitionSystem>(
    system: &S,
    describe: impl Fn(&S::Label) -> String,
    depict: impl Fn(&StateGraph<S>, StateId) -> Picture,
    query: &Query,
    extent: Extent,
    limits: &Limits,
    statistics: &mut Statistics,
) -> Result<LabelledGraph, Limit> {
    let mut graph = StateGraph::new(system);
    let mut drawn = LabelledGraph::default();
    let mut end_of_depth = 1;
    while drawn.states.len() < graph.state_count() {
        let source = StateId::new(drawn.states.len());
        if source.index() == end_of_depth {
            statistics.depth += 1;
            end_of_depth = graph.state_count();
        }
        limits.poll()?;
        limits.progress(statistics);
        if query.max_depth.is_some_and(|max| statistics.depth > max) {
            return Err(Limit::Depth);
        }
        let edges = graph.edges(source).to_vec();
        for &edge in &edges {
            if let Some(limit) = graph.unsupported(edge) {
                return Err(limit.clone());
            } else if let Some(target) = edge.target {
                let label = drawn.labels.insert_full(describe(graph.label(edge))).0;
                drawn
                    .edges
                    .push([source.as_u32(), label as u32, target.as_u32()]);
            }
        }
        if matches!(extent, Extent::Contents(count) if source.index() < count) {
            drawn.pictures.push(depict(&graph, source));
        }
        drawn.states.push(match edges[..] {
            [] if graph.busy(source).next().is_some() => StateClass::Deadlock,
            [] => StateClass::Final,
            _ => StateClass::Inner,
        });
        statistics.states = graph.state_count() as u64;
        statistics.transitions += edges.len() as u64;
        statistics.final_states += u64::from(edges.is_empty());
    }
    Ok(drawn)
}
