//! Checks temporal formulas on the state graph.

use super::{CheckOptions, Conclusion, Formula, Searched, for_search};
use crate::{Claim, Evidence, Limits};
use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use scoopc_ir::{Kind, ProbeRequest, Program, Runtime};
use scoopc_machine::{Machine, ScheduleBuilder, Steps, System};
use scoopc_search::{Edge, Limit, Monitor, Preserve, Reduce, StateGraph, StateId, Statistics};
use scoopc_temporal::{Atom, Kripke, Move, Step, Witness, check_ctl, check_ltl};
use smallvec::SmallVec;
use std::sync::Arc;

/// The states that the first search for a bad run may expand.
const FIRST_ALLOWANCE: u64 = 256;

/// Checks each formula under each run-time model, up to the first that fails.
pub(super) fn search(program: &Program, options: &CheckOptions, limits: &Limits) -> Vec<Searched> {
    let probes = Formula::probes(&options.formulas);
    assert_eq!(
        probes.len(),
        program.probes.len(),
        "the program was loaded with the formulas' probes"
    );
    let mut searched: Vec<Searched> = Vec::new();
    for formula in &options.formulas {
        // "Next" counts steps, so it must see each.
        let fuses = options.fuses && formula.is_stutter_invariant();
        let (steps, reduce) = match (fuses, options.fair) {
            (false, _) => (Steps::Single, Reduce::Never),
            // Fairness tells apart orders and identities that nothing else does.
            (true, true) => (Steps::Fused, Reduce::Never),
            (true, false) => (Steps::FusedWithoutRetries, options.reduce),
        };
        let preserve = if formula.kind() == Kind::Ltl {
            Preserve::Runs
        } else {
            Preserve::Branching
        };
        let sliced = for_search(program, fuses);
        for &runtime in &options.runtimes {
            let system = System::new(Machine::new(&sliced, runtime, &[]), steps);
            let graph = StateGraph::reduced(&system, reduce, preserve);
            let mut model = Model {
                graph,
                formula,
                probes: &probes,
                fair: options.fair,
                limits,
                neglected: IndexSet::new(),
                gap: None,
                attempt: 0,
                allowance: FIRST_ALLOWANCE,
            };
            let conclusion = model.conclude(runtime);
            let has_failed = matches!(conclusion, Conclusion::Fails(_));
            searched.push(Searched {
                runtime,
                kinds: vec![formula.kind()],
                statistics: model.statistics(),
                conclusion,
            });
            if has_failed {
                return searched;
            }
        }
    }
    searched
}

/// The state graph as formulas see it. State 2n is the graph's state n. If that is final, it
/// leads to 2n + 1, which loops and is where `deadlock` or `terminated` holds. So those two turn
/// true after all else has settled, however many steps are fused.
struct Model<'a, 's> {
    graph: StateGraph<'s, System<'s>>,
    formula: &'a Formula,
    probes: &'a [ProbeRequest],
    fair: bool,
    limits: &'a Limits,
    neglected: IndexSet<Vec<u32>>,
    gap: Option<Arc<str>>,
    /// A depth-first search can lose itself in an endless branch. So it starts again in another
    /// order whenever it has expanded its allowance of new states, which grows each time.
    attempt: u32,
    allowance: u64,
}

enum Interruption {
    Limit(Limit),
    /// The graph has found better reductions.
    Restart,
    /// The allowance is spent.
    Reorder,
}

impl From<Limit> for Interruption {
    fn from(limit: Limit) -> Interruption {
        Interruption::Limit(limit)
    }
}

fn in_graph(state: u32) -> StateId {
    StateId::from_u32(state / 2)
}

impl Model<'_, '_> {
    fn conclude(&mut self, runtime: Runtime) -> Conclusion {
        let (holds, run) = loop {
            match self.decide() {
                Ok(answer) => break answer,
                Err(Interruption::Restart) => self.graph.start_over(),
                Err(Interruption::Reorder) => {
                    self.attempt += 1;
                    self.allowance = FIRST_ALLOWANCE << (3 * self.attempt / 2);
                }
                Err(Interruption::Limit(limit)) => return Conclusion::Open(limit),
            }
        };
        let evidence = run.map(|run| self.evidence(runtime, &run));
        match self.gap.clone() {
            _ if !holds => Conclusion::Fails(evidence),
            Some(reason) => Conclusion::Open(Limit::Gap(reason)),
            None => Conclusion::Holds(evidence),
        }
    }

    fn decide(&mut self) -> Result<(bool, Option<Witness>), Interruption> {
        Ok(match self.formula {
            Formula::Linear(bad_runs) => {
                let lasso = check_ltl(self, bad_runs, self.fair)?;
                (
                    lasso.is_none(),
                    lasso.map(|lasso| Witness {
                        prefix: lasso.prefix,
                        cycle: Some(lasso.cycle),
                    }),
                )
            }
            Formula::Branching(formula) => {
                let answer = check_ctl(self, formula, self.fair)?;
                (answer.holds, answer.witness)
            }
        })
    }

    fn statistics(&self) -> Statistics {
        let (partial_order, symmetry) = self.graph.reductions();
        let (states, transitions) = (
            self.graph.state_count() as u64,
            self.graph.edge_count() as u64,
        );
        Statistics {
            states,
            transitions,
            partial_order,
            symmetry,
            ..Statistics::default()
        }
    }

    /// A state's edges, in the order of this attempt.
    fn edges(&mut self, state: u32) -> SmallVec<[Edge; 16]> {
        let mut edges: SmallVec<_> = self.graph.edges(in_graph(state)).into();
        let first = fastrand::Rng::with_seed(u64::from(state) << 8 | u64::from(self.attempt))
            .usize(..edges.len().max(1));
        edges.rotate_left(first);
        edges
    }

    /// The edges of the graph that these moves take. Those at the end of a run take none.
    fn edges_along(&mut self, moves: &[Move]) -> Vec<(StateId, Edge)> {
        let edge = |&(state, index): &Move| {
            let mut edges = self
                .edges(state)
                .into_iter()
                .filter(|edge| edge.target.is_some());
            Some((in_graph(state), edges.nth(index)?))
        };
        moves.iter().filter_map(edge).collect()
    }

    fn evidence(&mut self, runtime: Runtime, run: &Witness) -> Evidence {
        let mut path = self.edges_along(&run.prefix);
        let prefix = path.len();
        path.extend(self.edges_along(run.cycle.as_deref().unwrap_or_default()));
        let states = [StateGraph::<System>::INITIAL]
            .into_iter()
            .chain(path.iter().filter_map(|hop| hop.1.target));
        let counts_in = |state| {
            (0..self.probes.len())
                .map(|probe| self.graph.count(state, probe))
                .collect()
        };
        let mut counts: Vec<Vec<u32>> = states.map(counts_in).collect();
        counts.dedup();
        let (labels, mut schedule_builder) =
            (self.graph.run_along(&path), ScheduleBuilder::default());
        schedule_builder.extend(&labels[..prefix]);
        let schedule = std::mem::take(&mut schedule_builder.schedule);
        schedule_builder.extend(&labels[prefix..]);
        let cycle = run.cycle.as_ref().map(|_| schedule_builder.schedule);
        Evidence {
            runtime,
            kinds: Vec::new(),
            schedule,
            claim: Claim::Observed { cycle, counts },
        }
    }

    fn step(&mut self, target: u32, neglected: Vec<u32>) -> Step {
        let neglected = if self.fair {
            self.neglected.insert_full(neglected).0 as u32
        } else {
            0
        };
        Step { target, neglected }
    }
}

impl Kripke for Model<'_, '_> {
    type Stop = Interruption;

    fn initial(&mut self) -> Result<u32, Interruption> {
        Ok(0)
    }

    fn successors(&mut self, state: u32, out: &mut Vec<Step>) -> Result<(), Interruption> {
        if !self.graph.is_expanded(in_graph(state)) {
            self.limits.poll()?;
            if self.graph.improve(self.limits)? {
                return Err(Interruption::Restart);
            }
            if let Formula::Linear(_) = self.formula {
                self.allowance = self.allowance.checked_sub(1).ok_or(Interruption::Reorder)?;
            }
        }
        let edges = self.edges(state);
        if edges.is_empty() {
            out.push(self.step(state | 1, Vec::new()));
        }
        for &edge in &edges {
            if let Some(target) = edge.target {
                let neglected = if self.fair {
                    self.graph.neglected(&edges, edge)
                } else {
                    Vec::new()
                };
                out.push(self.step(
                    2 * target.index() as u32,
                    neglected.iter().map(|slot| slot.as_u32()).collect(),
                ));
            }
        }
        // A bad run that avoids the gaps is still one. No other answer stands.
        if let Some(reason) = edges.iter().find_map(|&edge| self.graph.unsupported(edge)) {
            self.gap = Some(reason.clone());
            if out.is_empty() || matches!(self.formula, Formula::Branching(_)) {
                return Err(Limit::Gap(reason.clone()).into());
            }
        }
        Ok(())
    }

    fn holds(&self, state: u32, atom: usize) -> bool {
        let (has_ended, state) = (state % 2 == 1, in_graph(state));
        match &self.formula.atoms()[atom] {
            Atom::Deadlock => has_ended && self.graph.busy(state).next().is_some(),
            Atom::Terminated => has_ended && self.graph.busy(state).next().is_none(),
            Atom::Named(_) => unreachable!("a formula about a program has no names"),
            Atom::Count {
                probe,
                comparison,
                bound,
            } => {
                let index = self
                    .probes
                    .iter()
                    .position(|known| known == probe)
                    .expect("all probes are listed");
                comparison.holds(self.graph.count(state, index), *bound)
            }
        }
    }

    fn neglected(&self, id: u32) -> &[u32] {
        &self.neglected[id as usize]
    }

    fn poll(&mut self, _: usize) -> Result<(), Interruption> {
        self.limits.progress(&self.statistics());
        Ok(self.limits.poll()?)
    }
}
