//! The functions that a program may call, and that have no definition.

use scoopc_engine::Details;
use scoopc_ir::{Action, InputKind, Position, Program};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Undefined<'p> {
    name: &'p str,
    /// Of one call.
    #[serde(flatten)]
    position: Position,
}

/// What a report says of them, if there are any.
pub fn undefined_functions(program: &Program) -> Details {
    let mut first_calls = BTreeMap::new();
    let reachable_edges = program.procs.values().flat_map(|proc| {
        proc.reverse_postorder()
            .into_iter()
            .flat_map(|loc| &proc.locations[loc].edges)
    });
    for edge in reachable_edges {
        if let Action::Havoc(_, input) = edge.action
            && program.inputs[input].kind == InputKind::UndefinedCall
        {
            let name = program.inputs[input].description.as_str();
            first_calls.entry(name).or_insert(edge.span);
        }
    }
    if first_calls.is_empty() {
        return Details::default();
    }
    let functions = Vec::from_iter(first_calls.into_iter().map(|(name, span)| Undefined {
        name,
        position: program.position(span),
    }));
    let mut remark = "These functions have no definition:\n".to_owned();
    for Undefined { name, position } in &functions {
        remark += &format!("  {position}  {name}\n");
    }
    remark += "Add their files, or accept with `--stub NAME` that one returns anything and touches nothing.";
    let mut details = Details::default().with_section("undefined_functions", functions);
    details.remarks.push(remark);
    details
}
