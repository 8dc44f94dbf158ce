//! Finds the changes of a cell whose order does not matter, and makes an update of each.
//!
//! `total += x` and `if (x > best) best = x` are a read and a write. If the old value goes nowhere else, then the thread
//! learns nothing from it, and two such changes commute.

use cranelift_entity::EntitySet;
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_simplify::local::{bypass, clean};

/// From the read to the write.
const MAX_EDGES: usize = 24;

/// The locations from a `Lock` up to the next `Unlock`, with nested pairs.
pub fn critical_sections(proc: &Proc) -> Vec<Loc> {
    const MAX_DEPTH: u32 = 4;
    let (mut seen, mut inside) = (foldhash::HashSet::default(), EntitySet::new());
    let mut pending = vec![(proc.entry, 0_u32)];
    while let Some((loc, depth)) = pending.pop() {
        if !seen.insert((loc, depth)) {
            continue;
        }
        inside.extend((depth > 0).then_some(loc));
        pending.extend(
            proc.locations[loc]
                .edges
                .iter()
                .map(|edge| match edge.action {
                    Action::Thread(ThreadAction::Lock(..)) => {
                        (edge.target, MAX_DEPTH.min(depth + 1))
                    }
                    Action::Thread(ThreadAction::Unlock(_)) => {
                        (edge.target, depth.saturating_sub(1))
                    }
                    _ => (edge.target, depth),
                }),
        );
    }
    inside.iter().collect()
}

/// Whether the action leaves memory and the other threads alone.
fn only_looks(action: &Action) -> bool {
    use Action::*;
    matches!(
        action,
        Skip | Assign(..) | Assume(_) | Check(..) | Memory(MemoryAction::Read(.., Order::Plain))
    )
}

/// Where the only way to a read has read the same place, it takes that value.
fn reuse_reads(proc: &mut Proc, sections: &[Loc]) {
    let predecessors = proc.predecessors();
    for &loc in sections {
        let Some(Action::Memory(MemoryAction::Read(var, address, Order::Plain))) =
            proc.locations[loc].edges.first().map(|edge| &edge.action)
        else {
            continue;
        };
        let way = std::iter::successors(Some(loc), |&later| match predecessors[later][..] {
            [(earlier, _)] if later != proc.entry => Some(earlier),
            _ => None,
        });
        let (mut changed, mut source) = (Vec::new(), None);
        for action in way
            .skip(1)
            .take(MAX_EDGES)
            .map(|earlier| proc.action(earlier))
            .take_while(|action| only_looks(action))
        {
            if action
                .defined()
                .is_some_and(|defined| address.uses_any(|used| used == defined))
            {
                break;
            } else if let Action::Memory(MemoryAction::Read(other, place, _)) = action
                && place == address
                && proc.vars[*other].ty == proc.vars[*var].ty
                && !changed.contains(other)
            {
                source = Some(Action::Assign(*var, Expr::Var(*other)));
            }
            changed.extend(action.defined());
        }
        if let Some(action) = source {
            proc.locations[loc].edges[0].action = action;
        }
    }
}

/// The way from a read to the write of the same place.
struct Way<'p> {
    old: Var,
    address: &'p Expr,
    /// What has been computed from the old value, in terms of that and of variables that do not depend on it.
    derived: HashMap<Var, Expr>,
    checks: Vec<Expr>,
    /// The condition under which the write happens, and where the thread goes otherwise.
    guard: Option<(Expr, Loc)>,
    /// The variables that are set only under the condition.
    guarded: Vec<Var>,
    /// The locations that the update replaces, each with the edge that the way takes.
    replaced: Vec<(Loc, usize)>,
}

struct Accumulation {
    replaced: Vec<(Loc, usize)>,
    write: Loc,
    ty: Type,
    op: UpdateOp,
    operand: Expr,
}

impl Way<'_> {
    fn resolved(&self, expr: &Expr) -> Expr {
        match expr {
            Expr::Var(var) => self.derived.get(var).unwrap_or(expr).clone(),
            Expr::Const(..) => expr.clone(),
            Expr::Apply(op, ty, operands) => Expr::Apply(
                *op,
                *ty,
                operands.iter().map(|it| self.resolved(it)).collect(),
            ),
        }
    }

    fn is_derived(&self, expr: &Expr) -> bool {
        expr.uses_any(|var| self.derived.contains_key(&var))
    }

    fn depends_on(&self, var: Var) -> bool {
        let guard = self.guard.iter().map(|(condition, _)| condition);
        let mut all = self
            .derived
            .values()
            .chain(&self.checks)
            .chain(guard)
            .chain([self.address]);
        all.any(|expr| expr.uses_any(|used| used == var))
    }

    /// Of two operands: whether the old value is the first, and the other one.
    fn split<'e>(&self, operands: &'e [Expr], old: &Expr) -> Option<(bool, &'e Expr)> {
        let [first, second] = operands else {
            return None;
        };
        let (is_first, other) = [(true, second), (false, first)][usize::from(first != old)];
        ((is_first || second == old) && !other.uses_any(|var| var == self.old))
            .then_some((is_first, other))
    }

    /// For `old = old op operand`, also if that is computed in a wider type. A signed type stands for a check.
    fn arithmetic(&self, ty: Type, value: &Expr) -> Option<(Type, UpdateOp, Expr)> {
        let (old, unsigned) = (Expr::Var(self.old), Type::int(bits_of(ty)?, false));
        let (old, Expr::Apply(op, wide, operands)) = (match value {
            Expr::Apply(Op::To(_), wide, inner) if bits_of(*wide) >= bits_of(ty) => {
                (Expr::apply(Op::To(*wide), ty, [old]), &inner[0])
            }
            _ => (old, value),
        }) else {
            return None;
        };
        let (is_first, operand) = self.split(operands, &old)?;
        let (update, overflows) = match op {
            Op::Add => (UpdateOp::Add, Some(Op::AddOverflows)),
            Op::Sub if is_first => (UpdateOp::Sub, Some(Op::SubOverflows)),
            Op::And => (UpdateOp::And, None),
            Op::Or => (UpdateOp::Or, None),
            Op::Xor => (UpdateOp::Xor, None),
            _ => return None,
        };
        let fits = overflows.map(|op| Expr::Apply(op, *wide, operands.clone()).negated());
        let is_small = operand
            .constant()
            .is_some_and(|it| i16::try_from(it.bits()).is_ok());
        let cannot_fail = |check| {
            Some(check) == fits.as_ref()
                && is_small
                && bits_of(ty) <= Some(16)
                && *wide == Type::I32
        };
        match &self.checks[..] {
            checks if checks.iter().all(cannot_fail) => Some((
                unsigned,
                update,
                Expr::apply(Op::To(unsigned), *wide, [operand.clone()]),
            )),
            [check] if Some(check) == fits.as_ref() && *wide == ty && ty != unsigned => {
                Some((ty, update, operand.clone()))
            }
            _ => None,
        }
    }

    /// For `if (old < value) old = value` and its kin.
    fn extremum(&self, ty: Type, condition: &Expr, value: &Expr) -> Option<(Type, UpdateOp, Expr)> {
        let (holds, comparison) = match condition {
            Expr::Apply(Op::Not, _, inner) => (false, &inner[0]),
            _ => (true, condition),
        };
        let Expr::Apply(Op::Lt | Op::Le, Type::Int(_), operands) = comparison else {
            return None;
        };
        let (is_first, operand) = self.split(operands, &Expr::Var(self.old))?;
        let op = if is_first == holds {
            UpdateOp::Max
        } else {
            UpdateOp::Min
        };
        (operand == value && self.checks.is_empty()).then(|| (ty, op, value.clone()))
    }

    /// Where the condition of a branch is derived, it takes the edge with this index.
    fn follow(
        mut self,
        proc: &Proc,
        flow: &(Predecessors, Liveness),
        mut loc: Loc,
        branch: usize,
    ) -> Option<Accumulation> {
        let (predecessors, liveness) = flow;
        for _ in 0..MAX_EDGES {
            let edges = &proc.locations[loc].edges;
            let index = if edges.len() > 1 { branch } else { 0 };
            let edge = edges.get(index).filter(|_| predecessors[loc].len() == 1)?;
            let is_derived = edge
                .action
                .operands()
                .iter()
                .any(|operand| self.is_derived(operand));
            match &edge.action {
                Action::Memory(MemoryAction::Write(address, ty, value, Order::Plain))
                    if address == self.address && *ty == proc.vars[self.old].ty =>
                {
                    let is_dead = |var: &Var| !liveness.is_live(edge.target, *var);
                    let (ty, op, operand) = match &self.guard {
                        _ if !self.derived.keys().chain(&self.guarded).all(is_dead) => None,
                        Some((condition, otherwise)) if *otherwise == edge.target => {
                            self.extremum(*ty, condition, &self.resolved(value))
                        }
                        Some(_) => None,
                        // A slice has left only what can race.
                        None if value.constant().is_some()
                            && *ty != Type::Addr
                            && self.checks.is_empty() =>
                        {
                            Some((*ty, UpdateOp::Exchange, value.clone()))
                        }
                        None => self.arithmetic(*ty, &self.resolved(value)),
                    }?;
                    return Some(Accumulation {
                        replaced: self.replaced,
                        write: loc,
                        ty,
                        op,
                        operand,
                    });
                }
                Action::Assign(var, value)
                    if is_derived && (self.derived.contains_key(var) || !self.depends_on(*var)) =>
                {
                    self.derived.insert(*var, self.resolved(value));
                }
                Action::Check(holds, _) if is_derived => self.checks.push(self.resolved(holds)),
                Action::Assume(condition) if is_derived && self.guard.is_none() => {
                    self.guard = Some((self.resolved(condition), edges[1 - index].target))
                }
                action if is_derived || edges.len() > 1 || !only_looks(action) => return None,
                action
                    if action.defined().is_some_and(|var| {
                        self.derived.contains_key(&var) || self.depends_on(var)
                    }) =>
                {
                    return None;
                }
                action => self
                    .guarded
                    .extend(action.defined().filter(|_| self.guard.is_some())),
            }
            self.replaced.extend(is_derived.then_some((loc, index)));
            loc = edge.target;
        }
        None
    }
}

fn bits_of(ty: Type) -> Option<u8> {
    match ty {
        Type::Int(int) => Some(int.bits),
        _ => None,
    }
}

fn starting_at(proc: &Proc, flow: &(Predecessors, Liveness), loc: Loc) -> Option<Accumulation> {
    let edge = proc.locations[loc].edges.first()?;
    match edge.action {
        Action::Memory(MemoryAction::Read(old, ref address, Order::Plain))
            if !address.uses_any(|var| var == old) =>
        {
            (0..2).find_map(|branch| {
                let derived = HashMap::from_iter([(old, Expr::Var(old))]);
                let way = Way {
                    old,
                    address,
                    derived,
                    checks: Vec::new(),
                    guard: None,
                    guarded: Vec::new(),
                    replaced: vec![(loc, 0)],
                };
                way.follow(proc, flow, edge.target, branch)
            })
        }
        _ => None,
    }
}

/// Makes an update of each write of a constant, since like ones commute.
fn convert_constant_write(proc: &mut Proc, loc: Loc) {
    if let Some(Edge { action, .. }) = proc.locations[loc].edges.first_mut()
        && let Action::Memory(MemoryAction::Write(address, ty, operand @ Expr::Const(..), order)) =
            action.clone()
        && ty != Type::Addr
    {
        let old = proc.vars.push(Variable { name: None, ty });
        *action = Action::Memory(MemoryAction::Update {
            old,
            op: UpdateOp::Exchange,
            address,
            operand,
            order,
        });
    }
}

/// Under a lock an update gets [`Order::Plain`], and a signed sum must then fit its type. What a condition guarded on
/// the way to a write now always happens, and may fail where the original would not.
pub fn convert(proc: &mut Proc, program: &Program) {
    if !critical_sections(proc).is_empty() {
        reuse_reads(proc, &critical_sections(proc));
        clean(proc, program);
    }
    let (sections, flow) = (
        critical_sections(proc),
        (proc.predecessors(), Liveness::of(proc)),
    );
    // No way leads past a write, so two that overlap end at the same one.
    let found = Vec::from_iter(
        sections
            .iter()
            .filter_map(|&loc| starting_at(proc, &flow, loc)),
    );
    for Accumulation {
        replaced,
        write,
        ty,
        op,
        operand,
    } in found
    {
        let Action::Memory(MemoryAction::Write(address, ..)) = proc.action(write).clone() else {
            continue;
        };
        replaced
            .into_iter()
            .for_each(|(loc, index)| bypass(&mut proc.locations[loc], index));
        let old = proc.vars.push(Variable { name: None, ty });
        proc.locations[write].edges[0].action = Action::Memory(MemoryAction::Update {
            old,
            op,
            address,
            operand,
            order: Order::Plain,
        });
    }
    let is_atomic = |(_, edge): &(Loc, &Edge)| matches!(&edge.action, Action::Memory(action) if action.order().is_atomic());
    let atomics = Vec::from_iter(proc.edges().filter(is_atomic).map(|(loc, _)| loc));
    sections
        .into_iter()
        .chain(atomics)
        .for_each(|loc| convert_constant_write(proc, loc));
}
