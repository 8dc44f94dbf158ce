//! Removes the values that no verdict depends on.
//!
//! What synchronizes, fails, reads an input or may not end is essential. It stays, with all
//! that it depends on through variables, memory, calls and branches. The rest goes, and an
//! argument that the callee no longer reads becomes zero, so that it tells no states apart.

use crate::flow::bypass;
use crate::observed::{Observed, object_tests};
use crate::points_to::{Access, Cell, PointsTo};
use cranelift_entity::EntitySet;
use foldhash::HashMap;
use scoopc_analysis::slice::{Dependences, Need, Slice, effect_at};
use scoopc_ir::{Action, CallKind, Callee, Expr, Placement, Proc, ProcId, Program, Site, Type};
use scoopc_ir::{CallGraph, Components};

pub fn slice(
    program: &mut Program,
    points_to: &PointsTo,
    observed: &Observed,
    changed: &mut EntitySet<ProcId>,
) {
    // Passing an expanded object makes another, so any reference could change a probe's count.
    if observed
        .classes
        .iter()
        .any(|class| program.classes[class].expanded)
    {
        return;
    }
    let calls = CallGraph::of(program);
    let criterion = criterion(program, &calls.components(), observed);
    let mut heap = HeapDependences::of(program, points_to);
    let slice = Slice::of(program, &calls, program.procs.keys(), criterion, &mut heap);
    for (id, proc) in &mut program.procs {
        for loc in proc.locations.keys() {
            if trim(proc, Site::new(id, loc), &slice) {
                changed.insert(id);
            }
        }
    }
}

fn criterion(program: &Program, calls: &Components, observed: &Observed) -> Vec<Need> {
    let mut needs = Vec::new();
    for (id, proc) in &program.procs {
        if proc.routine.is_some() || observed.procs.contains(id) {
            needs.push(Need::Calls(Callee::Direct(id)));
        }
    }
    for (site, action) in program.actions() {
        if is_essential(site.proc, action, calls, observed) {
            needs.extend(effect_at(site));
        }
    }
    for (_, test) in object_tests(program) {
        needs.push(Need::Returned(Callee::Direct(test)));
    }
    needs
}

/// Does the action stay even if nothing reads a value that it makes?
fn is_essential(proc: ProcId, action: &Action, calls: &Components, observed: &Observed) -> bool {
    match *action {
        Action::Skip | Action::Assume(_) | Action::Output(_) | Action::Sleep(_) => false,
        Action::Assign(..) | Action::Load(..) | Action::Store(..) => false,
        Action::Allocate {
            class, placement, ..
        } => placement != Placement::Here || observed.classes.contains(class),
        Action::Call { callee, kind, .. } => {
            kind != CallKind::Local || calls.may_recur(proc, callee)
        }
        Action::Reserve(_) | Action::Release | Action::Wait(..) | Action::Havoc(..) => true,
        Action::Check(..) | Action::Raise | Action::Halt(_) | Action::Unsupported(_) => true,
        Action::Memory(_) | Action::Thread(_) => true,
    }
}

/// Does the call itself use this argument, whether or not the callee reads it?
fn steers_call(callee: Callee, kind: CallKind, position: usize, ty: Type) -> bool {
    let is_target =
        position == 0 && (kind != CallKind::Local || matches!(callee, Callee::Method(_)));
    let may_pass_locks = kind == CallKind::Command && ty == Type::Ref;
    is_target || may_pass_locks
}

struct HeapDependences<'h> {
    program: &'h Program,
    points_to: &'h PointsTo,
    /// The stores to the cells that no load has needed yet.
    stores: HashMap<Cell, Vec<Site>>,
}

impl<'h> HeapDependences<'h> {
    fn of(program: &'h Program, points_to: &'h PointsTo) -> Self {
        let mut stores = HashMap::<Cell, Vec<Site>>::default();
        for (site, action) in program.actions() {
            if let Action::Store(place, _) = action {
                for cell in points_to.cells(site.proc, place, Access::Write) {
                    stores.entry(cell).or_default().push(site);
                }
            }
        }
        HeapDependences {
            program,
            points_to,
            stores,
        }
    }
}

impl Dependences for HeapDependences<'_> {
    fn always_needs(&self, site: Site, position: usize, operand: &Expr) -> bool {
        match *self.program.action(site) {
            Action::Call { callee, kind, .. } => {
                let ty = operand.ty(&self.program.procs[site.proc]);
                steers_call(callee, kind, position, ty)
            }
            _ => true,
        }
    }

    fn add_sources(&mut self, site: Site, needs: &mut Vec<Need>) {
        if let Action::Load(_, place) = self.program.action(site) {
            for cell in self.points_to.cells(site.proc, place, Access::Read) {
                let stores = self.stores.remove(&cell).unwrap_or_default();
                needs.extend(stores.into_iter().map(Need::Stored));
            }
        }
    }
}

/// Removes what is irrelevant at a site, and returns whether there was any.
fn trim(proc: &mut Proc, site: Site, slice: &Slice) -> bool {
    let location = &mut proc.locations[site.loc];
    if location
        .edges
        .iter()
        .all(|edge| edge.action == Action::Skip)
    {
        return false;
    }
    if !slice.contains(Need::Action(site)) {
        // Both sides of such a branch lead to one place, with nothing left on the way.
        bypass(location, 0);
        return true;
    }
    let mut action = std::mem::replace(&mut location.edges[0].action, Action::Skip);
    let mut trimmed = false;
    if let Action::Call { result, .. } | Action::Havoc(result, _) = &mut action
        && !slice.contains(Need::Assigned(site))
    {
        trimmed |= result.take().is_some();
    }
    if let Action::Call {
        callee, args, kind, ..
    } = &mut action
    {
        for (position, arg) in args.iter_mut().enumerate() {
            let ty = arg.ty(proc);
            if !steers_call(*callee, *kind, position, ty)
                && !slice.contains(Need::Argument(*callee, position))
            {
                let zero = Expr::zero(ty);
                trimmed |= *arg != zero;
                *arg = zero;
            }
        }
    }
    proc.locations[site.loc].edges[0].action = action;
    trimmed
}
