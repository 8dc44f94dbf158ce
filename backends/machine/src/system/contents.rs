//! A state of regions, for people.

use super::System;
use crate::concrete::show_basic;
use crate::region::{Region, RegionId};
use scoopc_ir::{Action, FieldId, Place, Pointer, Program, Value};
use scoopc_search::{Slot, StateGraph, StateId};
use std::collections::{BTreeMap, BTreeSet};

/// The fields that the user's code still assigns after slicing. The others tell nothing.
fn assigned_fields(program: &Program) -> BTreeSet<FieldId> {
    let edges = program.procs.values().flat_map(|proc| proc.edges());
    let field = |(_, edge): (_, &scoopc_ir::Edge)| match edge.action {
        Action::Store(Place::Field(_, field), _) if program.is_users(edge.span) => Some(field),
        _ => None,
    };
    let fields = edges.filter_map(field);
    fields
        .filter(|&field| !program.fields[field].name.starts_with('$'))
        .collect()
}

fn activity(region: &Region, program: &Program) -> String {
    let mut line = match region.processor.whereabouts(program) {
        Some((routine, position)) => format!("in {routine} ({})", position.short()),
        None => "idle".to_owned(),
    };
    for held in &region.processor.held {
        line += &format!(", holds p{held}");
    }
    for request in region.queue.iter().flat_map(|block| &block.requests) {
        line += &format!(", has to serve {}", program.procs[request.proc].name);
    }
    line
}

impl System<'_> {
    /// A line for each processor, and below it one for each object with values of basic types.
    pub fn contents(&self, graph: &StateGraph<Self>, state: StateId) -> Vec<String> {
        let (program, count) = (self.machine.program, graph.bodies(state).count());
        let mut regions: Vec<(RegionId, Region)> = graph.inspect(state, |view| {
            let read = |id| {
                view.read(Slot::from_u32(id))
                    .map(|(body, links)| (id, body.decode(id, links)))
            };
            (0..).filter_map(read).take(count).collect()
        });
        // Only a pointer knows the class of its object.
        let mut classes = BTreeMap::new();
        for (_, region) in &mut regions {
            let cells = region.heap.cells.clone();
            for value in region.roots_mut().map(|value| &*value).chain(&cells) {
                classes.extend(value.pointer().map(
                    |Pointer {
                         region,
                         object,
                         class,
                     }| ((region, object), class),
                ));
            }
        }
        let (fields, mut lines) = (assigned_fields(program), Vec::new());
        for (id, region) in &regions {
            lines.push(format!("p{id}: {}", activity(region, program)));
            for (&(_, object), &class) in classes.range((*id, 0)..=(*id, u32::MAX)) {
                let (class, cells) = (
                    &program.classes[class],
                    region.heap.object(object).unwrap_or_default(),
                );
                let shown = class.fields.iter().zip(cells).filter(|&(field, value)| {
                    fields.contains(field) && matches!(value, Value::Bits(_))
                });
                let values = Vec::from_iter(shown.map(|(&field, value)| {
                    let field = &program.fields[field];
                    format!("{} = {}", field.name, show_basic(value, field.ty))
                }));
                lines.push(format!("  {} {}", class.name, values.join(", ")));
            }
        }
        lines
    }
}
