//! Pairs nodes of a body with matched ones that can stay. What stays as it was is not named again.

use super::plan::Planner;
use super::side::{End, Kind, Piece, Side};
use crate::rule::{HOME, Operand, Register};
use foldhash::HashSet;

/// Gives the cells and pieces of the body the registers of their partners, and returns those.
pub fn pair(head: &Planner, body: &mut Side) -> HashSet<Register> {
    let mut kept = HashSet::from_iter([HOME]);
    pair_membranes(&head.side, body, &mut kept);
    if !head.side.pieces.is_empty() {
        pair_atoms(&head.side, body, &mut kept);
        pair_values(head, body, &mut kept);
    }
    kept
}

fn context<'r>(piece: &Piece<'r>) -> Option<&'r str> {
    match piece.kind {
        Kind::Untyped(context) => Some(&context.name),
        _ => None,
    }
}

/// A membrane stays with the first use of its context. One without a context may become any.
fn pair_membranes(head: &Side, body: &mut Side, kept: &mut HashSet<Register>) {
    for has_context in [true, false] {
        for (index, old) in head.cells.iter().enumerate().skip(1) {
            let is_free = |&cell: &usize| !kept.contains(&body.cells[cell].register);
            let partner = match head.pieces_in(index).find_map(context) {
                Some(name) if has_context => {
                    let first_use = body.pieces.iter().find(|p| context(p) == Some(name));
                    first_use.map(|piece| piece.cell).filter(is_free)
                }
                None if !has_context => {
                    let mut free = (1..body.cells.len()).filter(is_free);
                    free.find(|&cell| body.cells[cell].name == old.name)
                }
                _ => None,
            };
            if let Some(cell) = partner {
                body.cells[cell].register = old.register;
                kept.insert(old.register);
            }
        }
    }
}

fn is_alike(a: Kind, b: Kind) -> bool {
    match (a, b) {
        (Kind::Atom(a), Kind::Atom(b)) => a.name == b.name && a.links.len() == b.links.len(),
        (Kind::Typed(a), Kind::Typed(b)) => a == b,
        (Kind::Untyped(a), Kind::Untyped(b)) => a.name == b.name,
        _ => false,
    }
}

/// How many of their links lead to the same kind of place, and whether they share a membrane.
fn likeness(head: &Side, old: &Piece, body: &Side, new: &Piece) -> usize {
    let agreement = |(&a, &b): (&End, &End)| match (a, b) {
        (End::Piece(a, i), End::Piece(b, j)) if i == j => {
            let (a, b) = (&head.pieces[a], &body.pieces[b]);
            usize::from(is_alike(a.kind, b.kind)) + usize::from(a.register == b.register)
        }
        (End::Free(a), End::Free(b)) => 2 * usize::from(a == b),
        _ => 0,
    };
    let stays = head.cells[old.cell].register == body.cells[new.cell].register;
    old.ends.iter().zip(&new.ends).map(agreement).sum::<usize>() + 4 * usize::from(stays)
}

/// Gives the register to the piece of the body that `fits` and is most like `old`.
fn adopt(
    (head, old): (&Side, &Piece),
    body: &mut Side,
    kept: &mut HashSet<Register>,
    least: usize,
    fits: impl Fn(Kind) -> bool,
) {
    let free = body
        .pieces
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, new)| fits(new.kind) && !kept.contains(&new.register));
    let scored = free.map(|(index, new)| (likeness(head, old, body, new), index));
    if let Some((score, index)) = scored.max_by_key(|&(score, _)| score)
        && score >= least
        && kept.insert(old.register)
    {
        body.pieces[index].register = old.register;
    }
}

/// Atoms that seem unchanged choose first.
fn pair_atoms(head: &Side, body: &mut Side, kept: &mut HashSet<Register>) {
    for is_choosy in [true, false] {
        for old in head
            .pieces
            .iter()
            .filter(|old| matches!(old.kind, Kind::Atom(_)))
        {
            let least = if is_choosy { 4 + old.ends.len() } else { 0 };
            adopt((head, old), body, kept, least, |kind| {
                is_alike(old.kind, kind)
            });
        }
    }
}

fn pair_values(head: &Planner, body: &mut Side, kept: &mut HashSet<Register>) {
    for old in &head.side.pieces {
        if let Kind::Typed(name) = old.kind
            && let Some(Operand::Unary(_)) = head.values.get(name)
        {
            adopt((&head.side, old), body, kept, 0, |kind| {
                is_alike(old.kind, kind)
            });
        }
    }
}
