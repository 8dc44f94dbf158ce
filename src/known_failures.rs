//! A program in which the failures that have been found end a run without a violation, so that
//! engines can look for others of their kinds.

use scoopc_ir::*;
use scoopc_report::Finding;

/// The checks that a finding may be the failure of. A check of the library counts for all its callers.
pub fn checks_of(finding: &Finding, program: &Program) -> Vec<CheckId> {
    let ends_the_run = matches!(
        finding.kind,
        Kind::Assertion | Kind::Contract | Kind::VoidCall
    );
    let Some(failing) = finding.participants.first().filter(|_| ends_the_run) else {
        return Vec::new();
    };
    let fails_there = |edge: &Edge| {
        let Action::Check(_, id) = edge.action else {
            return None;
        };
        let check = &program.checks[id];
        let is_there = |span| !program.is_users(span) || program.position(span) == failing.position;
        let fits = check.kind == finding.kind && finding.message.contains(&check.description);
        (fits && (is_there(edge.span) || is_there(check.span))).then_some(id)
    };
    let edges = program.procs.values().flat_map(Proc::edges);
    edges.filter_map(|(_, edge)| fails_there(edge)).collect()
}

/// A run has the same schedule in both, up to its first failure.
pub fn ending_quietly_at(checks: &[CheckId], original: &Program) -> Program {
    let mut program = original.clone();
    for proc in program.procs.values_mut() {
        for loc in proc.locations.keys() {
            let [ref edge] = proc.locations[loc].edges[..] else {
                continue;
            };
            let Edge {
                action: Action::Check(ref condition, check),
                target,
                span,
            } = *edge
            else {
                continue;
            };
            if !checks.contains(&check) {
                continue;
            }
            let edge = |action, target| Edge {
                action,
                target,
                span,
            };
            let (holds, fails) = (condition.clone(), condition.clone().negated());
            let mut end = Location::default();
            end.edges
                .push(edge(Action::Halt(Expr::zero(Type::I32)), proc.exit));
            let end = proc.locations.push(end);
            proc.locations[loc].edges = vec![
                edge(Action::Assume(holds), target),
                edge(Action::Assume(fails), end),
            ];
        }
    }
    program
}
