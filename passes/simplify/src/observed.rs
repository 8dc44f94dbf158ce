//! What temporal formulas look at.

use cranelift_entity::EntitySet;
use scoopc_ir::{CheckId, ClassId, Probe, ProcId, Program};

/// Everything that a probe names.
#[derive(Default)]
pub struct Observed {
    pub procs: EntitySet<ProcId>,
    pub checks: EntitySet<CheckId>,
    pub classes: EntitySet<ClassId>,
}

impl Observed {
    pub fn of(program: &Program) -> Observed {
        let mut observed = Observed::default();
        for probe in program.probes.values() {
            match probe {
                Probe::Inside(procs) => observed.procs.extend(procs.iter().copied()),
                Probe::At(checks) => observed.checks.extend(checks.iter().copied()),
                Probe::Objects(_) => {}
            }
        }
        for (class, test) in object_tests(program) {
            observed.classes.insert(class);
            observed.procs.insert(test);
        }
        observed
    }
}

/// The procedures that probes run, each on every object of its class.
pub fn object_tests(program: &Program) -> impl Iterator<Item = (ClassId, ProcId)> {
    let tests = program.probes.values().flat_map(|probe| match probe {
        Probe::Objects(tests) => &tests[..],
        Probe::Inside(_) | Probe::At(_) => &[],
    });
    tests.copied()
}
