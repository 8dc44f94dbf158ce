//! A run has numbers for addresses, so it cannot tell if it computes with their bytes. This makes it stop before it does.

use super::chain::Chain;
use crate::analysis::{PointsTo, Target};
use scoopc_ir::*;

fn number(value: i64) -> Expr {
    Expr::Const(Type::I64, Value::Bits(value))
}

fn apply(op: Op, first: &Expr, second: &Expr) -> Expr {
    let ty = if matches!(op, Op::And | Op::Or) {
        Type::Bool
    } else {
        Type::I64
    };
    Expr::apply(op, ty, [first.clone(), second.clone()])
}

/// Some bytes that an action reads or writes.
struct Extent {
    address: Expr,
    size: Expr,
    /// Whether it may move or replace whole addresses.
    takes_words: bool,
}

fn extents(program: &Program, proc: &Proc, action: &MemoryAction) -> Vec<Extent> {
    use MemoryAction::*;
    let of_type = |address: &Expr, ty, takes_words| {
        let extent = Extent {
            address: address.clone(),
            size: number(program.size_of(ty).into()),
            takes_words: takes_words || ty == Type::Addr,
        };
        vec![extent]
    };
    let of_size = |address: &Expr, size: &Expr| Extent {
        address: address.clone(),
        size: size.clone(),
        takes_words: true,
    };
    match action {
        Read(old, address, _) | Update { old, address, .. } | CompareSwap { old, address, .. } => {
            of_type(address, proc.vars[*old].ty, false)
        }
        Write(address, ty, ..) => of_type(address, *ty, true),
        Fill { to, size, .. } => vec![of_size(to, size)],
        Copy { to, from, size } => vec![of_size(to, size), of_size(from, size)],
        _ => Vec::new(),
    }
}

impl Extent {
    /// The condition under which it is harmless to the addresses at a place. None if it always is.
    fn spares(&self, target: Target, place: Target, word: i64) -> Option<Expr> {
        let (size, is_aligned) = (self.size.constant().map(Value::bits), |it: Target| {
            it.start % word == 0 && it.stride as i64 % word == 0
        });
        let takes_words = self.takes_words && is_aligned(place);
        if !place.overlaps(Some(word), &target, size)
            || takes_words && is_aligned(target) && size.is_some_and(|size| size % word == 0)
        {
            return None;
        }
        let offset = Expr::apply(Op::To(Type::I64), Type::Addr, [self.address.clone()]);
        let is_between = match number(place.stride as i64) {
            _ if place.stride == 0 => {
                let ends_before = apply(
                    Op::Le,
                    &apply(Op::Add, &offset, &self.size),
                    &number(place.start),
                );
                apply(
                    Op::Or,
                    &ends_before,
                    &apply(Op::Le, &number(place.start + word), &offset),
                )
            }
            stride => {
                let past = apply(
                    Op::Rem,
                    &apply(Op::Add, &offset, &number(place.stride as i64 - place.start)),
                    &stride,
                );
                apply(
                    Op::And,
                    &apply(Op::Le, &number(word), &past),
                    &apply(Op::Le, &apply(Op::Add, &past, &self.size), &stride),
                )
            }
        };
        let is_whole = |bytes| apply(Op::Eq, &apply(Op::Rem, bytes, &number(word)), &number(0));
        Some(match takes_words {
            true => apply(
                Op::Or,
                &is_between,
                &apply(Op::And, &is_whole(&offset), &is_whole(&self.size)),
            ),
            false => is_between,
        })
    }
}

/// A pointer that is a plain number, as a thread's argument often is, can still become an integer.
pub fn add(program: &mut Program) {
    let (points_to, word) = (
        PointsTo::if_integers_are_plain(program),
        i64::from(program.size_of(Type::Addr)),
    );
    for id in program.procs.keys() {
        for loc in program.procs[id].locations.keys() {
            let proc = &program.procs[id];
            let Some(Edge {
                action: Action::Memory(access),
                target,
                span,
            }) = proc.locations[loc].edges.first()
            else {
                continue;
            };
            let (mut action, mut conditions) = (Action::Memory(access.clone()), Vec::new());
            if let MemoryAction::Expose(var, address) = access {
                conditions.push(Expr::apply(
                    Op::SameBlock,
                    Type::Addr,
                    [address.clone(), Expr::zero(Type::Addr)],
                ));
                action = Action::Assign(
                    *var,
                    Expr::apply(Op::To(proc.vars[*var].ty), Type::Addr, [address.clone()]),
                );
            }
            for extent in extents(program, proc, access) {
                for &own in points_to.targets(id, &extent.address).iter() {
                    conditions.extend(
                        points_to
                            .places_of_addresses(own.block)
                            .filter_map(|place| extent.spares(own, place, word)),
                    );
                }
            }
            if conditions.is_empty() {
                continue;
            }
            let (target, span, proc) = (*target, *span, &mut program.procs[id]);
            let exit = proc.exit;
            proc.locations[loc].edges.clear();
            let mut chain = Chain::at(proc, loc, span);
            for holds in conditions {
                chain.leave_if(
                    holds.negated(),
                    Action::Unsupported("an address as a number".to_owned()),
                    exit,
                );
            }
            chain.lead(action, target);
        }
    }
}
