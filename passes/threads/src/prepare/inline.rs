//! Copies procedures into their callers, with blocks of their own.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use petgraph::graph::DiGraph;
use scoopc_ir::*;
use scoopc_simplify::{local::clean, splice::splice};

/// In locations: of one procedure, and of all that inlining has made.
const MAX_PROC_SIZE: usize = 30_000;
const MAX_TOTAL_SIZE: usize = 200_000;

pub fn is_function(program: &Program, block: BlockId) -> bool {
    matches!(
        program.blocks[block].storage,
        Storage::Static {
            size: 0,
            read_only: true,
            ..
        }
    )
}

/// A procedure of the original, cleaned, with its origins.
struct Template {
    proc: Proc,
    /// The variables that are read before they are assigned.
    inputs: Vec<Var>,
}

pub struct Inliner<'p> {
    original: &'p Program,
    templates: PrimaryMap<ProcId, Option<Template>>,
    /// They choose a callee by a function's address, so their calls wait for propagation.
    dispatchers: EntitySet<ProcId>,
    recursive: EntitySet<ProcId>,
    total_size: usize,
}

fn callee(location: &Location) -> Option<ProcId> {
    match location.edges.first()?.action {
        Action::Call {
            callee: Callee::Direct(callee),
            ..
        } => Some(callee),
        _ => None,
    }
}

/// Gives each block that the locations allocate a new id, so that analyses tell the copies apart.
pub fn renew_blocks<'l>(locations: impl Iterator<Item = &'l mut Location>, program: &mut Program) {
    let mut renewed = HashMap::default();
    for edge in locations.flat_map(|at| &mut at.edges) {
        if let Action::Memory(MemoryAction::New { block, .. }) = &mut edge.action {
            *block = *renewed
                .entry(*block)
                .or_insert_with(|| program.blocks.push(program.blocks[*block].clone()));
        }
    }
}

impl<'p> Inliner<'p> {
    pub fn new(original: &'p Program) -> Inliner<'p> {
        let compares_function = |edge: &Edge| matches!(&edge.action, Action::Assume(Expr::Apply(Op::Eq, Type::Addr, operands)) if operands[1].constant().and_then(Value::object).is_some_and(|it| is_function(original, BlockId::from_u32(it))));
        let (mut dispatchers, mut recursive, mut calls) =
            (EntitySet::new(), EntitySet::new(), Vec::new());
        for (id, proc) in &original.procs {
            if proc.routine.is_none() && proc.edges().any(|it| compares_function(it.1)) {
                dispatchers.insert(id);
            } else {
                calls.extend(
                    proc.locations
                        .values()
                        .filter_map(callee)
                        .map(|callee| (id.as_u32(), callee.as_u32())),
                );
            }
        }
        recursive.extend(
            calls
                .iter()
                .filter(|call| call.0 == call.1)
                .map(|call| ProcId::from_u32(call.0)),
        );
        let cycles = petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(calls))
            .into_iter()
            .filter(|it| it.len() > 1);
        recursive.extend(cycles.flatten().map(|node| ProcId::new(node.index())));
        Inliner {
            original,
            templates: original.procs.values().map(|_| None).collect(),
            dispatchers,
            recursive,
            total_size: 0,
        }
    }

    fn template(&mut self, id: ProcId) -> &Template {
        self.templates[id].get_or_insert_with(|| {
            let mut proc = self.original.procs[id].clone();
            for (loc, location) in &mut proc.locations {
                location.origin = Some(self.original.origin(id, loc));
            }
            super::atomics::expand(&mut proc);
            if proc.routine.is_none() {
                proc.vars.values_mut().for_each(|var| var.name = None);
            }
            clean(&mut proc, self.original);
            Template {
                inputs: Liveness::of(&proc).live_at(proc.entry).to_vec(),
                proc,
            }
        })
    }

    /// The procedure, with some of its arguments fixed, and its callees inlined.
    pub fn copy(&mut self, id: ProcId, arguments: &[Option<Expr>], program: &mut Program) -> Proc {
        let mut proc = self.template(id).proc.clone();
        renew_blocks(proc.locations.values_mut(), program);
        let span = proc.locations[proc.entry].edges[0].span;
        for (param, value) in proc.params().zip(arguments) {
            if let Some(value) = value {
                let edges = vec![Edge {
                    action: Action::Assign(param, value.clone()),
                    target: proc.entry,
                    span,
                }];
                proc.entry = proc.locations.push(Location {
                    edges,
                    ..Location::default()
                });
            }
        }
        if !self.dispatchers.contains(id) {
            self.inline_calls(&mut proc, program);
        }
        proc
    }

    /// Returns whether it inlined any.
    pub fn inline_calls(&mut self, proc: &mut Proc, program: &mut Program) -> bool {
        let size = proc.locations.len();
        let mut waits = SecondaryMap::<Loc, bool>::new();
        let mut next = 0..;
        while let Some(loc) = next
            .next()
            .map(Loc::new)
            .filter(|&loc| proc.locations.is_valid(loc))
        {
            let Some(callee) = callee(&proc.locations[loc])
                .filter(|&it| !waits[loc] && !self.recursive.contains(it))
            else {
                continue;
            };
            let (before, room) = (
                proc.locations.len(),
                MAX_TOTAL_SIZE.saturating_sub(self.total_size),
            );
            let template = self.template(callee);
            if template.proc.locations.len() <= room.min(MAX_PROC_SIZE.saturating_sub(before)) {
                inline(proc, loc, template, program);
                self.total_size += proc.locations.len() - before;
                (before..proc.locations.len())
                    .for_each(|new| waits[Loc::new(new)] = self.dispatchers.contains(callee));
            } else if template.proc.locations.len() > room {
                cap_reached(MAX_TOTAL_SIZE, "locations are inlined in all");
            } else {
                cap_reached(MAX_PROC_SIZE, "locations are inlined into one thread");
            }
        }
        proc.locations.len() > size
    }
}

fn inline(
    caller: &mut Proc,
    site: Loc,
    Template { proc, inputs }: &Template,
    program: &mut Program,
) {
    let (origin, first_loc) = (caller.locations[site].origin, caller.locations.len());
    splice(caller, site, proc, inputs, program, |copy| {
        copy.origin = origin.zip(copy.origin).map(|(outer, inner)| outer + inner);
    });
    renew_blocks(caller.locations.values_mut().skip(first_loc), program);
}
