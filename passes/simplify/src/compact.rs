//! Removes skips, unreachable locations and unused variables.

use crate::flow::{bypass, rename};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use scoopc_ir::{Action, Loc, Location, Proc, Var};
use std::mem::take;

pub fn compact(proc: &mut Proc) {
    jump_over_skips(proc);
    renumber_locations(proc);
    renumber_vars(proc);
}

fn jump_over_skips(proc: &mut Proc) {
    let order = proc.reverse_postorder();
    let mut destination = SecondaryMap::<Loc, Option<Loc>>::new();
    // Successors come first, but for the heads of cycles, which the second sweep reaches.
    // A cycle of skips shrinks, and still never ends.
    for &loc in order.iter().rev().chain(order.iter().rev()) {
        let onward = |loc: Loc| destination[loc].unwrap_or(loc);
        let Location { edges, handler, .. } = &mut proc.locations[loc];
        *handler = handler.filter(|_| edges.iter().any(|edge| edge.action.may_raise()));
        if let Some(handler) = handler {
            handler.target = onward(handler.target);
        }
        for edge in edges.iter_mut() {
            edge.target = if edge.action.continues() {
                onward(edge.target)
            } else {
                proc.exit
            };
        }
        if matches!(&edges[..], [first, second] if first.target == second.target) {
            bypass(&mut proc.locations[loc], 0);
        }
        if let [edge] = &proc.locations[loc].edges[..]
            && edge.action == Action::Skip
        {
            destination[loc] = Some(edge.target);
        }
    }
    // An empty body keeps one skip, so that a call of it still has a place in the source.
    let entry = destination[proc.entry].filter(|&entry| entry != proc.exit);
    proc.entry = entry.unwrap_or(proc.entry);
}

/// The entry becomes `l0` and the exit `l1`, and the others follow in the order of the text.
fn renumber_locations(proc: &mut Proc) {
    let order = [proc.entry, proc.exit]
        .into_iter()
        .chain(proc.reverse_postorder());
    let mut numbers = SecondaryMap::<Loc, Option<Loc>>::new();
    let mut locations = PrimaryMap::with_capacity(proc.locations.len());
    for loc in order {
        numbers[loc].get_or_insert_with(|| locations.push(take(&mut proc.locations[loc])));
    }
    let renumber = |loc: &mut Loc| *loc = numbers[*loc].expect("targets are reachable");
    for Location { edges, handler, .. } in locations.values_mut() {
        for edge in edges.iter_mut() {
            renumber(&mut edge.target);
        }
        for handler in handler.iter_mut() {
            renumber(&mut handler.target);
        }
    }
    renumber(&mut proc.entry);
    renumber(&mut proc.exit);
    proc.locations = locations;
}

fn renumber_vars(proc: &mut Proc) {
    let params = proc.params();
    let mut numbers = SecondaryMap::<Var, Option<Var>>::new();
    let mut vars = PrimaryMap::new();
    let mut number = |var| *numbers[var].get_or_insert_with(|| vars.push(proc.vars[var].clone()));
    for param in params {
        number(param);
    }
    proc.result = proc.result.map(&mut number);
    for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
        rename(&mut edge.action, &mut number);
    }
    proc.vars = vars;
}
