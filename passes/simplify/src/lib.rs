//! Makes a program smaller, so that it has fewer edges to run and fewer states to search.
//!
//! Every processor of the result makes the same reservations, separate calls and havocs as in
//! the original, in the same order, so a schedule of one is a schedule of the other. All ids but
//! those of variables and locations keep their meaning.

mod clamp;
mod compact;
mod devirtualize;
mod flow;
mod inline;
pub mod local;
mod observed;
mod points_to;
mod propagate;
mod ranges;
mod slice;
pub mod splice;
mod temporaries;
mod unreachable;

use cranelift_entity::{EntitySet, SecondaryMap};
use inline::Inliner;
use observed::Observed;
use points_to::PointsTo;
use propagate::Known;
use scoopc_ir::CallGraph;
use scoopc_ir::{Proc, ProcId, Program};

/// What the simplified program must still do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All that a run can show: output, sleep, and the values of fields and named variables.
    Everything,
    /// All that a verdict or a probe can depend on. Values that only feed output or sleep go.
    Verdict,
}

/// Each step opens chances for the others. Bounding the repeats keeps the time linear.
const MAX_ROUNDS: usize = 4;

/// Simplifies a verified program.
pub fn simplify(program: &Program, keep: Keep) -> Program {
    let mut simplifier = Simplifier {
        program: program.clone(),
        observed: Observed::of(program),
        inliner: Inliner::new(program),
        results: SecondaryMap::new(),
    };
    simplifier.improve_procs(|_| true);
    if keep == Keep::Verdict {
        let changed = ranges::discharge_checks(&mut simplifier.program);
        if !changed.is_empty() {
            simplifier.improve_procs(|proc| changed.contains(proc));
        }
    }
    for round in 1..=MAX_ROUNDS {
        let changed = simplifier.improve_program(keep);
        if changed.is_empty() {
            break;
        }
        simplifier.improve_procs(|proc| changed.contains(proc));
        if round == MAX_ROUNDS {
            scoopc_ir::cap_reached(MAX_ROUNDS, "rounds of simplification");
        }
    }
    if keep == Keep::Verdict {
        clamp::clamp(&mut simplifier.program);
        simplifier.debug_verify("clamping");
    }
    tracing::info!(locations = simplifier.program.location_count());
    simplifier.program
}

struct Simplifier {
    program: Program,
    observed: Observed,
    inliner: Inliner,
    /// What is known of the value that each procedure returns.
    results: SecondaryMap<ProcId, Known>,
}

impl Simplifier {
    /// The steps that need the whole program. Returns the procedures that they changed.
    fn improve_program(&mut self, keep: Keep) -> EntitySet<ProcId> {
        let mut changed = EntitySet::new();
        let _span = tracing::info_span!("whole program").entered();
        let points_to = PointsTo::of(&self.program, &CallGraph::of(&self.program));
        devirtualize::devirtualize(&mut self.program, &points_to, &mut changed);
        self.debug_verify("devirtualizing");
        if keep == Keep::Verdict {
            slice::slice(&mut self.program, &points_to, &self.observed, &mut changed);
            self.debug_verify("slicing");
        }
        tracing::info!(changed_procedures = changed.iter().count());
        changed
    }

    /// The steps that work on one procedure. Callees come first, to be small when inlined.
    fn improve_procs(&mut self, has_changed: impl Fn(ProcId) -> bool) {
        let _span = tracing::info_span!("inline and propagate").entered();
        let calls =
            CallGraph::filtered(&self.program, |call| call.direct_callee().is_some()).components();
        for &id in calls.callees_first() {
            let mut proc = std::mem::replace(&mut self.program.procs[id], Proc::new(String::new()));
            for round in 0..MAX_ROUNDS {
                let inlined = self.inliner.inline_calls(id, &mut proc, &self.program);
                if !inlined && (round > 0 || !has_changed(id)) {
                    break;
                }
                self.results[id] = self.clean(&mut proc);
            }
            if !calls.is_recursive(id) && !self.observed.procs.contains(id) {
                self.inliner.offer(id, &proc);
            }
            self.program.procs[id] = proc;
        }
        unreachable::empty_procedures(&mut self.program);
        tracing::info!(locations = self.program.location_count());
        self.debug_verify("inlining and propagation");
    }

    fn clean(&self, proc: &mut Proc) -> Known {
        local::clean_with(proc, &self.program, &self.results, &self.observed)
    }

    fn debug_verify(&self, step: &str) {
        if cfg!(debug_assertions)
            && let Err(error) = scoopc_ir::verify(&self.program)
        {
            panic!("{step} broke the IR: {error}");
        }
    }
}
