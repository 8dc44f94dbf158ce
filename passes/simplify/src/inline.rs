//! Copies small library and generated procedures into their callers.
//!
//! Besides saving calls, this gives each use of a library routine allocation sites of its own,
//! by which the slicer tells a printed string from one that matters.

use crate::splice::splice;
use cranelift_entity::{EntitySet, SecondaryMap};
use scoopc_ir::*;

/// In locations, like the sizes below.
const MAX_CALLEE_SIZE: usize = 64;
/// In a large program, copies cost more time than they save. Operations on strings still fit.
const LARGE_PROGRAM: usize = 50_000;
const MAX_CALLEE_SIZE_IF_LARGE: usize = 14;
/// A caller takes no more callees once it is this many times its first size, plus the slack.
const MAX_GROWTH: usize = 32;
const GROWTH_SLACK: usize = 512;

pub struct Inliner {
    max_callee_size: usize,
    suitable: EntitySet<ProcId>,
    size_limit: SecondaryMap<ProcId, usize>,
}

impl Inliner {
    pub fn new(program: &Program) -> Inliner {
        let mut size_limit = SecondaryMap::new();
        for (id, proc) in &program.procs {
            size_limit[id] = proc.locations.len() * MAX_GROWTH + GROWTH_SLACK;
        }
        let size = program.location_count();
        Inliner {
            max_callee_size: if size < LARGE_PROGRAM {
                MAX_CALLEE_SIZE
            } else {
                cap_reached(
                    LARGE_PROGRAM,
                    "locations in a program whose library is inlined in full",
                );
                MAX_CALLEE_SIZE_IF_LARGE
            },
            suitable: EntitySet::new(),
            size_limit,
        }
    }

    /// Lets later callers inline the procedure, if it is suitable.
    pub fn offer(&mut self, id: ProcId, proc: &Proc) {
        let reserves = |edge: &Edge| matches!(edge.action, Action::Reserve(_) | Action::Wait(..));
        if proc.routine.is_none()
            && proc.locations.len() <= self.max_callee_size
            && !proc.edges().any(|(_, edge)| reserves(edge))
        {
            self.suitable.insert(id);
        } else {
            self.suitable.remove(id);
        }
    }

    /// Inlines the calls that `caller` has now, and returns whether there were any.
    /// The program's own copy of `caller` is not read.
    pub fn inline_calls(&self, id: ProcId, caller: &mut Proc, program: &Program) -> bool {
        let site = |(loc, edge): (Loc, &Edge)| match edge.action {
            Action::Call {
                callee: Callee::Direct(callee),
                kind: CallKind::Local,
                ..
            } if callee != id && self.suitable.contains(callee) => Some((loc, callee)),
            _ => None,
        };
        let sites: Vec<(Loc, ProcId)> = caller.edges().filter_map(site).collect();
        if sites.is_empty() {
            return false;
        }
        let depths = reservation_depths(caller).expect("the program is verified");
        let size_before = caller.locations.len();
        for (loc, callee) in sites {
            if let Some(depth) = depths[loc]
                && caller.locations.len() < self.size_limit[id]
            {
                inline(caller, loc, depth, &program.procs[callee], program);
            }
        }
        if (size_before..=caller.locations.len()).contains(&self.size_limit[id]) {
            cap_reached(
                MAX_GROWTH,
                "times its size for a routine with inlined callees",
            );
        }
        caller.locations.len() > size_before
    }
}

/// Replaces the call at `site`, where the caller holds `depth` reservations, by the callee.
fn inline(caller: &mut Proc, site: Loc, depth: u32, callee: &Proc, program: &Program) {
    let (outer, first_var) = (caller.locations[site].handler, caller.vars.len());
    let liveness = Liveness::of(callee);
    let inputs = liveness.live_at(callee.entry);
    splice(caller, site, callee, inputs, program, |copy| {
        copy.origin = None;
        if let Some(own) = &mut copy.handler {
            own.reservations += depth;
        }
        copy.handler = copy.handler.or(outer);
    });
    for variable in caller.vars.values_mut().skip(first_var) {
        variable.name = None;
    }
}
