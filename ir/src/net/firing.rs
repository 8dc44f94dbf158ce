//! What a transition does: on exact counts, forwards on limits, and backwards.

use super::{Ceilings, Count, Marking, OMEGA, Place, Target, Transition};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// Tokens that a run sends along one route of a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flow {
    pub from: Place,
    pub to: Place,
    pub count: Count,
}

/// A concrete marking, on which runs are replayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tokens(BTreeMap<Place, u128>);

impl From<&Marking> for Tokens {
    fn from(marking: &Marking) -> Tokens {
        Tokens(marking.iter().map(|(p, n)| (p, n.into())).collect())
    }
}

impl Tokens {
    pub fn get(&self, place: Place) -> u128 {
        self.0.get(&place).copied().unwrap_or(0)
    }

    fn is_between(&self, at_least: &Marking, at_most: &Ceilings) -> bool {
        at_least.iter().all(|(p, n)| self.get(p) >= n.into())
            && at_most.iter().all(|&(p, n)| self.get(p) <= n.into())
    }

    pub fn meets(&self, target: &Target) -> bool {
        self.is_between(&target.at_least, &target.at_most)
    }

    pub fn enables(&self, transition: &Transition) -> bool {
        self.is_between(&transition.pre, &transition.at_most)
    }

    /// After an error the marking means nothing.
    pub fn fire(&mut self, transition: &Transition, flows: &[Flow]) -> Result<(), &'static str> {
        if !self.enables(transition) {
            return Err("the transition is not enabled");
        }
        for (place, count) in transition.pre.iter() {
            *self.0.entry(place).or_default() -= u128::from(count);
        }
        let mut arriving: Vec<(Place, u128)> = Vec::new();
        for &Flow { from, to, count } in flows {
            let transfer = transition.transfer_from(from);
            if !transfer.is_some_and(|transfer| transfer.destinations.contains(&to)) {
                return Err("the transition has no such transfer");
            }
            let left = self.get(from).checked_sub(count.into());
            (self.0).insert(from, left.ok_or("a transfer moves more than there is")?);
            arriving.push((to, count.into()));
        }
        for transfer in &transition.transfers {
            let rest = self.0.remove(&transfer.source);
            arriving.extend(transfer.destinations.first().copied().zip(rest));
        }
        arriving.extend(transition.post.iter().map(|(p, n)| (p, n.into())));
        for (place, count) in arriving {
            *self.0.entry(place).or_default() += count;
        }
        Ok(())
    }
}

/// Visits every way to deal out each pile among its number of takers. The visitor gets the
/// shares of all takers, pile after pile.
pub fn for_each_split<B>(
    piles: &[(Count, usize)],
    mut visit: impl FnMut(&[Count]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut shares: SmallVec<[Count; 16]> = SmallVec::new();
    for &(count, takers) in piles {
        if takers == 0 {
            return ControlFlow::Continue(());
        }
        shares.push(count);
        shares.extend(std::iter::repeat_n(0, takers - 1));
    }
    'splits: loop {
        visit(&shares)?;
        let mut start = 0;
        for &(_, takers) in piles {
            let pile = &mut shares[start..start + takers];
            start += takers;
            let first = pile.iter().position(|&n| n > 0).unwrap_or(takers - 1);
            let count = std::mem::take(&mut pile[first]);
            if first + 1 < takers {
                (pile[0], pile[first + 1]) = (count - 1, pile[first + 1] + 1);
                continue 'splits;
            }
            pile[0] = count;
        }
        return ControlFlow::Continue(());
    }
}

/// Visits the flows of every split of the piles, whose takers are `routes` in order.
fn for_each_routing<B>(
    piles: &[(Count, usize)],
    routes: &[(Place, Place)],
    mut visit: impl FnMut(&[Flow]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut flows: SmallVec<[Flow; 8]> = SmallVec::new();
    for_each_split(piles, |shares| {
        let used = routes.iter().zip(shares).filter(|(_, count)| **count > 0);
        flows.clear();
        flows.extend(used.map(|(&(from, to), &count)| Flow { from, to, count }));
        visit(&flows)
    })
}

/// These ignore [`Transition::at_most`].
impl Transition {
    /// The marking after it, from one that covers `pre` and has the tokens that `flows` direct.
    /// An unbounded source makes all its destinations unbounded.
    pub fn successor(&self, marking: &Marking, flows: &[Flow]) -> Marking {
        let mut next = marking.clone();
        next.take_all(&self.pre);
        if !self.transfers.is_empty() {
            flows.iter().for_each(|f| next.take(f.from, f.count));
            let mut moved: Vec<_> = flows.iter().map(|flow| (flow.to, flow.count)).collect();
            for (place, count) in next.iter() {
                let takers = if count == OMEGA { usize::MAX } else { 1 };
                match self.transfer_from(place) {
                    Some(t) => {
                        moved.extend(t.destinations.iter().take(takers).map(|&p| (p, count)))
                    }
                    None => moved.push((place, count)),
                }
            }
            next = moved.into_iter().collect();
        }
        next.add_all(&self.post);
        next
    }

    /// Turns what is needed after it into what is needed before, given the flows that bring it.
    pub fn undo(&self, needed: &mut Marking, flows: &[Flow]) {
        needed.take_all(&self.post);
        flows.iter().for_each(|f| needed.take(f.to, f.count));
        flows.iter().for_each(|f| needed.add(f.from, f.count));
        needed.add_all(&self.pre);
    }

    /// Visits each choice that the tokens of a marking have, if it covers `pre`.
    pub fn for_each_choice<B>(
        &self,
        marking: &Marking,
        mut visit: impl FnMut(&[Flow]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if self.transfers.is_empty() {
            return visit(&[]);
        }
        let (mut piles, mut routes) = (Vec::new(), Vec::new());
        for (place, count) in marking.iter().filter(|&(_, count)| count != OMEGA) {
            if let Some(transfer) = self.transfer_from(place)
                && transfer.destinations.len() > 1
            {
                piles.push((count - self.pre.get(place), transfer.destinations.len()));
                routes.extend(transfer.destinations.iter().map(|&to| (place, to)));
            }
        }
        for_each_routing(&piles, &routes, visit)
    }

    /// Visits the least markings from which it can cover `goal`, each with the flows that do so.
    pub fn for_each_predecessor<B>(
        &self,
        goal: &Marking,
        mut visit: impl FnMut(Marking, &[Flow]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut needed = goal.clone();
        if self.transfers.is_empty() {
            self.undo(&mut needed, &[]);
            return visit(needed, &[]);
        }
        needed.take_all(&self.post);
        let (mut piles, mut routes) = (Vec::new(), Vec::new());
        for (place, count) in needed.iter() {
            let known = routes.len();
            if self.transfer_from(place).is_none() {
                routes.push((place, place));
            }
            let suppliers = self.transfers.iter();
            let suppliers = suppliers.filter(|t| t.destinations.contains(&place));
            routes.extend(suppliers.map(|t| (t.source, place)));
            piles.push((count, routes.len() - known));
        }
        for_each_routing(&piles, &routes, |flows| {
            let sources = flows.iter().map(|flow| (flow.from, flow.count));
            let all = flows.iter().copied();
            let directed: SmallVec<[Flow; 8]> =
                (all.filter(|flow| self.transfer_from(flow.from).is_some())).collect();
            visit(sources.chain(self.pre.iter()).collect(), &directed)
        })
    }
}
