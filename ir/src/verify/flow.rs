//! Checks the shape of locations and the balance of reservations.

use super::{Checked, lookup, require};
use crate::{Action, Expr, Loc, Op, Placement, Proc};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

pub(super) fn check_shape(proc: &Proc, loc: Loc) -> Checked {
    let location = &proc.locations[loc];
    let handler = location.handler.map(|handler| handler.target);
    for target in location.edges.iter().map(|edge| edge.target).chain(handler) {
        lookup(&proc.locations, target)?;
    }
    require(
        loc != proc.exit || location.edges.is_empty(),
        "the exit has an edge",
    )?;
    let well_shaped = match &location.edges[..] {
        [] => true,
        [only] => !matches!(only.action, Action::Assume(_)),
        [first, second] => match (&first.action, &second.action) {
            (Action::Assume(guard), Action::Assume(Expr::Apply(Op::Not, _, negated))) => {
                negated.first() == Some(guard)
            }
            _ => false,
        },
        _ => false,
    };
    require(
        well_shaped,
        "it has neither one plain edge nor a guard and its negation",
    )
}

/// How many of its own reservations the procedure holds at each reachable location.
///
/// For a verified procedure this cannot fail; for another it gives the place and the reason.
pub fn reservation_depths(proc: &Proc) -> Result<SecondaryMap<Loc, Option<u32>>, (Loc, String)> {
    let mut depths = SecondaryMap::<Loc, Option<u32>>::new();
    let mut pending = vec![(proc.entry, 0)];
    while let Some((loc, depth)) = pending.pop() {
        match depths[loc].replace(depth) {
            None => pending.extend(depths_after(proc, loc, depth).map_err(|why| (loc, why))?),
            Some(other) if other != depth => {
                let why = format!("it is reached with {other} and with {depth} reservations");
                return Err((loc, why));
            }
            Some(_) => {}
        }
    }
    Ok(depths)
}

fn depths_after(proc: &Proc, loc: Loc, depth: u32) -> Checked<SmallVec<[(Loc, u32); 2]>> {
    let location = &proc.locations[loc];
    if loc == proc.exit {
        require(depth == 0, "the exit is reached with a reservation")?;
    } else {
        require(
            !location.edges.is_empty(),
            "it is reachable and has no edge",
        )?;
    }
    let mut next = SmallVec::new();
    for edge in &location.edges {
        let after = match edge.action {
            Action::Reserve(_)
            | Action::Allocate {
                placement: Placement::Active | Placement::Passive,
                ..
            } => depth + 1,
            Action::Release | Action::Wait(..) => depth
                .checked_sub(1)
                .ok_or("there is no reservation to pop")?,
            _ => depth,
        };
        if edge.action.continues() {
            next.push((edge.target, after));
        }
        if let Some(handler) = location.handler.filter(|_| edge.action.may_raise()) {
            let held = handler.reservations <= depth;
            require(held, "its handler keeps more reservations than are held")?;
            next.push((handler.target, handler.reservations));
        }
    }
    Ok(next)
}
