//! A transition as it acts on some of the places.

use scoopc_ir::net::{Marking, Place, Transfer, Transition};

pub fn project_marking(marking: &Marking, rename: impl Fn(Place) -> Option<Place>) -> Marking {
    let kept = marking.iter().filter_map(|(p, n)| Some((rename(p)?, n)));
    kept.collect()
}

/// It can do all that the transition does, unless a transfer leads from a dropped place to a kept
/// one. `rename` keeps the order of places.
pub fn project(transition: &Transition, rename: impl Fn(Place) -> Option<Place>) -> Transition {
    let transfers = transition.transfers.iter().filter_map(|transfer| {
        let source = rename(transfer.source)?;
        let kept = transfer.destinations.iter().filter_map(|&to| rename(to));
        (!transfer.is_idle()).then(|| Transfer {
            source,
            destinations: kept.collect(),
        })
    });
    Transition {
        transfers: transfers.collect(),
        ..Transition::plain(
            project_marking(&transition.pre, &rename),
            project_marking(&transition.post, &rename),
        )
    }
}
