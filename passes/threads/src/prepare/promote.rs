//! Turns memory that only one call can reach into variables.

use cranelift_entity::SecondaryMap;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;
use std::collections::BTreeMap;

/// Larger blocks stay in memory.
const MAX_CELLS: usize = 64;

/// The values that a block is read and written as, by offset.
#[derive(Default)]
pub struct Cells(pub BTreeMap<i64, Type>);

impl Cells {
    /// Returns whether the access agrees with all the others.
    pub fn add(&mut self, offset: i64, ty: Type, block_size: i64, program: &Program) -> bool {
        let end = |offset: i64, ty| offset.saturating_add(program.size_of(ty).into());
        let clashes = self
            .0
            .range(..end(offset, ty))
            .next_back()
            .is_some_and(|(&at, &other)| end(at, other) > offset && (at, other) != (offset, ty));
        self.0.insert(offset, ty);
        !clashes && offset >= 0 && end(offset, ty) <= block_size
    }
}

/// The address and the type of a read or a write.
pub fn access<'a>(
    action: &'a Action,
    vars: &cranelift_entity::PrimaryMap<Var, Variable>,
) -> Option<(&'a Expr, Type)> {
    match action {
        Action::Memory(MemoryAction::Read(var, address, _)) => Some((address, vars[*var].ty)),
        Action::Memory(MemoryAction::Write(address, ty, ..)) => Some((address, *ty)),
        _ => None,
    }
}

/// Makes a read or a write an assignment.
pub fn redirect(action: &mut Action, cell: Var) {
    *action = match std::mem::replace(action, Action::Skip) {
        Action::Memory(MemoryAction::Read(var, ..)) => Action::Assign(var, Expr::Var(cell)),
        Action::Memory(MemoryAction::Write(_, _, value, _)) => Action::Assign(cell, value),
        other => other,
    };
}

/// Puts assignments before what the location does.
pub fn prepend(proc: &mut Proc, loc: Loc, assignments: impl IntoIterator<Item = (Var, Expr)>) {
    let span = proc.locations[loc].edges[0].span;
    for (var, value) in assignments {
        let rest = std::mem::take(&mut proc.locations[loc]);
        let target = proc.locations.push(rest);
        proc.locations[loc].edges = vec![Edge {
            action: Action::Assign(var, value),
            target,
            span,
        }];
    }
}

/// In a thread that makes no calls, the globals become variables.
pub fn thread_locals(proc: &mut Proc, program: &Program) -> bool {
    if program.globals.is_empty()
        || proc
            .edges()
            .any(|it| matches!(it.1.action, Action::Call { .. }))
    {
        return false;
    }
    let mut vars = HashMap::default();
    for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
        let mut var = |id: GlobalId| {
            *vars.entry(id).or_insert_with(|| {
                proc.vars.push(Variable {
                    name: None,
                    ty: program.globals[id].ty,
                })
            })
        };
        match &edge.action {
            Action::Load(result, Place::Global(id)) => {
                edge.action = Action::Assign(*result, Expr::Var(var(*id)))
            }
            Action::Store(Place::Global(id), value) => {
                edge.action = Action::Assign(var(*id), value.clone())
            }
            _ => {}
        }
    }
    !vars.is_empty()
}

/// A stack block of constant size that one location makes.
pub struct Candidate {
    made_at: Loc,
    block: BlockId,
    size: i64,
    is_zeroed: bool,
    cells: Cells,
}

/// The variables that hold only addresses in one candidate: its own variable, and an offset.
type Aliases = HashMap<Var, (Var, i64)>;

pub fn resolve(expr: &Expr, aliases: &Aliases) -> Option<(Var, i64)> {
    match expr {
        Expr::Var(var) => aliases.get(var).copied(),
        Expr::Apply(Op::Offset, _, operands) => resolve(&operands[0], aliases)
            .zip(operands[1].constant())
            .map(|((root, at), more)| (root, at.saturating_add(more.bits()))),
        _ => None,
    }
}

pub fn candidates(proc: &Proc, program: &Program) -> (HashMap<Var, Candidate>, Aliases) {
    let mut definitions = SecondaryMap::<Var, u32>::new();
    for var in proc
        .edges()
        .filter_map(|it| it.1.action.defined())
        .chain(proc.params())
    {
        definitions[var] += 1;
    }
    let (mut candidates, mut aliases) = (HashMap::default(), Aliases::default());
    for (loc, edge) in proc.edges().filter(|it| {
        it.1.action
            .defined()
            .is_some_and(|var| definitions[var] == 1)
    }) {
        match &edge.action {
            &Action::Memory(MemoryAction::New {
                result,
                block,
                size: Expr::Const(_, ref size),
                zeroed,
            }) if program.blocks[block].storage == Storage::Stack => {
                candidates.insert(
                    result,
                    Candidate {
                        made_at: loc,
                        block,
                        size: size.bits(),
                        is_zeroed: zeroed,
                        cells: Cells::default(),
                    },
                );
                aliases.insert(result, (result, 0));
            }
            Action::Assign(var, value) => {
                aliases.extend(resolve(value, &aliases).map(|place| (*var, place)))
            }
            _ => {}
        }
    }
    (candidates, aliases)
}

/// Drops the candidates whose address escapes, or outlives them.
fn filter(
    proc: &Proc,
    program: &Program,
    candidates: &mut HashMap<Var, Candidate>,
    aliases: &Aliases,
) {
    let liveness = Liveness::of(proc);
    let mut lost = HashSet::default();
    let live_roots = |loc: Loc| {
        liveness
            .live_at(loc)
            .iter()
            .filter_map(|var| aliases.get(var))
            .map(|place| place.0)
    };
    let mut aliases_by_root = HashMap::<Var, Vec<Var>>::default();
    for (&var, &(root, _)) in aliases {
        aliases_by_root.entry(root).or_default().push(var);
    }
    let is_live = |loc, root| {
        aliases_by_root[&root]
            .iter()
            .any(|&var| liveness.is_live(loc, var))
    };
    lost.extend(live_roots(proc.entry).chain(live_roots(proc.exit)));
    for (loc, edge) in proc.edges() {
        let place = edge
            .action
            .operands()
            .first()
            .and_then(|first| resolve(first, aliases));
        let candidate = place.and_then(|it| candidates.get_mut(&it.0));
        let is_harmless = match (&edge.action, place, candidate) {
            (Action::Assign(var, _), Some(_), _) => aliases.contains_key(var),
            (Action::Memory(MemoryAction::Leave(_)), Some((root, 0)), _) => {
                !is_live(edge.target, root)
            }
            (
                Action::Memory(MemoryAction::Fill {
                    byte: Expr::Const(_, Value::Bits(0)),
                    size: Expr::Const(_, size),
                    ..
                }),
                Some((_, 0)),
                Some(candidate),
            ) => size.bits() == candidate.size,
            (action, Some((_, offset)), Some(candidate)) => access(action, &proc.vars)
                .is_some_and(|it| candidate.cells.add(offset, it.1, candidate.size, program)),
            _ => false,
        };
        for operand in edge.action.operands().into_iter().skip(is_harmless.into()) {
            operand.for_each_var(&mut |var| lost.extend(aliases.get(&var).map(|place| place.0)));
        }
        lost.extend(
            edge.action
                .defined()
                .filter(|&root| candidates.contains_key(&root) && is_live(loc, root)),
        );
    }
    candidates.retain(|root, _| !lost.contains(root));
    if candidates
        .extract_if(|_, candidate| candidate.cells.0.len() > MAX_CELLS)
        .count()
        > 0
    {
        cap_reached(MAX_CELLS, "cells in a stack block that becomes variables");
    }
}

/// The procedure with variables for the candidates, and the candidate of each new variable.
fn rewritten(
    proc: &Proc,
    program: &Program,
    candidates: &HashMap<Var, Candidate>,
    aliases: &Aliases,
) -> (Proc, HashMap<Var, Var>) {
    let (mut new, mut cells) = (proc.clone(), BTreeMap::new());
    let mut roots: Vec<Var> = candidates.keys().copied().collect();
    roots.sort_unstable();
    for root in roots {
        let block = &program.blocks[candidates[&root].block];
        for (&offset, &ty) in &candidates[&root].cells.0 {
            cells.insert(
                (root, offset),
                new.vars.push(Variable {
                    name: Some(block.name.clone() + &block.shape.path(offset as u32)),
                    ty,
                }),
            );
        }
    }
    for (loc, edge) in proc.edges() {
        let made = edge
            .action
            .defined()
            .filter(|var| candidates.contains_key(var))
            .map(|root| (root, 0));
        let place = made
            .or_else(|| resolve(edge.action.operands().first()?, aliases))
            .filter(|it| candidates.contains_key(&it.0));
        let Some(place @ (root, _)) = place else {
            continue;
        };
        let action = &mut new.locations[loc].edges[0].action;
        if access(action, &proc.vars).is_some() {
            redirect(action, cells[&place]);
            continue;
        }
        *action = Action::Skip;
        if matches!(edge.action, Action::Memory(MemoryAction::Fill { .. }))
            || made.is_some() && candidates[&root].is_zeroed
        {
            prepend(
                &mut new,
                loc,
                candidates[&root]
                    .cells
                    .0
                    .iter()
                    .map(|(&offset, &ty)| (cells[&(root, offset)], Expr::zero(ty))),
            );
        }
    }
    (
        new,
        cells
            .into_iter()
            .map(|((root, _), var)| (var, root))
            .collect(),
    )
}

/// Decides the branches on whether such an address is null, and returns whether there were any.
fn fold_null_tests(proc: &mut Proc, aliases: &Aliases) -> bool {
    let test = |edge: &Edge| match &edge.action {
        Action::Assume(Expr::Apply(op @ (Op::Eq | Op::Ne), Type::Addr, operands)) => {
            match operands[..] {
                [Expr::Var(var), Expr::Const(_, Value::Bits(0))] => {
                    Some((var, aliases.get(&var)?.0, *op == Op::Ne))
                }
                _ => None,
            }
        }
        _ => None,
    };
    let mut tests = Vec::from_iter(
        proc.locations
            .iter()
            .filter_map(|(loc, at)| Some((loc, test(at.edges.first()?)?))),
    );
    if !tests.is_empty() {
        // A variable is null until it is assigned.
        let liveness = Liveness::of(proc);
        tests.retain(|&(_, (var, root, _))| {
            !liveness.is_live(proc.entry, var) && !liveness.is_live(proc.entry, root)
        });
    }
    for &(loc, (.., holds)) in &tests {
        let edges = &mut proc.locations[loc].edges;
        edges.remove(usize::from(holds));
        edges[0].action = Action::Skip;
    }
    !tests.is_empty()
}

/// Returns whether the procedure has changed.
pub fn stack_blocks(proc: &mut Proc, program: &Program) -> bool {
    let (mut candidates, aliases) = candidates(proc, program);
    if fold_null_tests(proc, &aliases) {
        return true;
    }
    if !candidates.is_empty() {
        filter(proc, program, &mut candidates, &aliases);
    }
    while !candidates.is_empty() {
        let (new, owners) = rewritten(proc, program, &candidates, &aliases);
        // A read of what was never written is an input, which a replay looks for in memory.
        let (liveness, count) = (Liveness::of(&new), candidates.len());
        for (cell, root) in owners {
            if candidates
                .get(&root)
                .is_some_and(|it| liveness.is_live(it.made_at, cell))
            {
                candidates.remove(&root);
            }
        }
        if candidates.len() == count {
            *proc = new;
            return true;
        }
    }
    false
}
