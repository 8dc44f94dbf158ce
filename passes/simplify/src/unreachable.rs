//! Removes the code that nothing calls.

use crate::compact::compact;
use crate::flow::skip;
use crate::observed::object_tests;
use scoopc_ir::CallGraph;
use scoopc_ir::Program;

/// Leaves only the signature of each procedure that neither the entry nor a probe can call.
pub fn empty_procedures(program: &mut Program) {
    let tests = object_tests(program).map(|(_, test)| test);
    let reached = CallGraph::of(program).with_callees(tests.chain([program.entry]));
    for (id, proc) in &mut program.procs {
        if !reached.contains(id)
            && let Some(first) = proc.locations[proc.entry].edges.first()
        {
            proc.locations[proc.entry].edges = vec![skip(proc.exit, first.span)];
            compact(proc);
        }
    }
}
