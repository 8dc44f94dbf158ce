//! The library asks whether a run stands for every layout. In a prepared program that is known.

use scoopc_ir::*;

/// A copy in which the question has this answer.
pub fn with_answer(original: &Program, is_for_any_layout: bool) -> Program {
    let mut program = original.clone();
    for proc in program.procs.values_mut() {
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            if let Action::Havoc(Some(var), input) = edge.action
                && original.inputs[input].kind == InputKind::AnyLayout
            {
                let answer = Value::Bits(is_for_any_layout.into());
                edge.action = Action::Assign(var, Expr::Const(original.inputs[input].ty, answer));
            }
        }
    }
    program
}
