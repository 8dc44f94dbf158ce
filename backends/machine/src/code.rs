//! A program with what the interpreter derives from it.

use crate::runtime::{self, RuntimeModel};
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use scoopc_ir::{
    Action, CheckId, ClassId, Kind, Liveness, Loc, Probe, Proc, ProcId, Program, Runtime, Value,
};
use std::sync::OnceLock;

/// A program, the run-time model that it runs under, and the violations that stop it. A check of
/// any other kind raises an exception.
pub struct Machine<'p> {
    pub(crate) program: &'p Program,
    pub(crate) model: &'static dyn RuntimeModel,
    kinds: Vec<Kind>,
    procs: PrimaryMap<ProcId, OnceLock<Code>>,
}

/// What is derived from a procedure, when it is first called.
pub(crate) struct Code {
    pub liveness: Liveness,
    /// The first values of the variables that are not parameters.
    pub zeroes: Vec<Value>,
    /// The locations from a `Reserve` to the last test of its wait condition.
    pub attempt: EntitySet<Loc>,
    /// The `Reserve` of the separate arguments, and the locations before it.
    pub prologue: EntitySet<Loc>,
    pub is_observed: bool,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, runtime: Runtime, kinds: &[Kind]) -> Machine<'p> {
        let procs = program.procs.keys().map(|_| OnceLock::new()).collect();
        Machine {
            program,
            model: runtime::model(runtime),
            kinds: kinds.to_vec(),
            procs,
        }
    }

    pub(crate) fn stops_at(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    #[inline]
    pub(crate) fn code(&self, id: ProcId) -> &Code {
        self.procs[id].get_or_init(|| {
            let proc = &self.program.procs[id];
            let is_observed =
                |probe: &Probe| matches!(probe, Probe::Inside(procs) if procs.contains(&id));
            let mut prologue = EntitySet::new();
            prologue.extend(path_to_reserve(proc, proc.entry));
            Code {
                liveness: Liveness::of(proc),
                zeroes: proc
                    .vars
                    .values()
                    .skip(proc.arity)
                    .map(|var| Value::zero(var.ty))
                    .collect(),
                attempt: attempt(proc),
                prologue,
                is_observed: self.program.probes.values().any(is_observed),
            }
        })
    }

    pub(crate) fn is_label(&self, check: CheckId) -> bool {
        self.program
            .probes
            .values()
            .any(|probe| matches!(probe, Probe::At(checks) if checks.contains(&check)))
    }

    pub(crate) fn is_counted(&self, class: ClassId) -> bool {
        let counts = |tests: &[(ClassId, ProcId)]| tests.iter().any(|&(tested, _)| tested == class);
        self.program
            .probes
            .values()
            .any(|probe| matches!(probe, Probe::Objects(tests) if counts(tests)))
    }
}

/// The locations from `start` up to a `Reserve`, if only assignments lie between.
fn path_to_reserve(proc: &Proc, start: Loc) -> Vec<Loc> {
    let mut path = vec![start];
    while let (true, [edge]) = (
        path.len() <= proc.locations.len(),
        &proc.locations[path[path.len() - 1]].edges[..],
    ) {
        match edge.action {
            Action::Reserve(_) => return path,
            Action::Skip | Action::Assign(..) => path.push(edge.target),
            _ => break,
        }
    }
    Vec::new()
}

fn attempt(proc: &Proc) -> EntitySet<Loc> {
    let mut zone = EntitySet::new();
    let mut pending = Vec::new();
    for (loc, edge) in proc
        .edges()
        .filter(|(_, edge)| matches!(edge.action, Action::Wait(..)))
    {
        zone.extend(path_to_reserve(proc, edge.target));
        pending.push(loc);
    }
    if pending.is_empty() {
        return zone;
    }
    let mut predecessors = SecondaryMap::<Loc, Vec<Loc>>::new();
    for (loc, edge) in proc.edges().filter(|(_, edge)| edge.action.continues()) {
        predecessors[edge.target].push(loc);
    }
    while let Some(loc) = pending.pop() {
        if zone.insert(loc) {
            pending.extend(&predecessors[loc]);
        }
    }
    zone
}
