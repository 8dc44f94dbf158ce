//! The library asks what a run stands for. In a prepared program that is known.

use scoopc_ir::*;

/// A copy in which the questions of these kinds have the answer 1, and the others 0.
pub fn with_answers(original: &Program, affirmed: &[InputKind]) -> Program {
    let mut program = original.clone();
    for proc in program.procs.values_mut() {
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            if let Action::Havoc(Some(var), input) = edge.action
                && let Input {
                    kind: kind @ (InputKind::AnyLayout | InputKind::SoleRun | InputKind::Reuse),
                    ty,
                    ..
                } = original.inputs[input]
            {
                edge.action = Action::Assign(
                    var,
                    Expr::Const(ty, Value::Bits(affirmed.contains(&kind).into())),
                );
            }
        }
    }
    program
}
