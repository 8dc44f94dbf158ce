//! Runs through shared states that leave no choice, as single transitions.
//!
//! A shared state is *transient* if one transition enters it, one leaves it, and neither the start
//! nor a target can be in it. Only one shared state is marked at a time, so nothing interleaves
//! with such a chain, and an invariant need only hold at its ends.

use scoopc_ir::net::{Net, Place, Transition};

pub struct Fused<'n> {
    net: &'n Net,
    /// For each transient state, the transition that leaves it.
    exits: Vec<Option<u32>>,
    /// The first transition of each chain, and which of `wholes` it is if it has more.
    chains: Vec<(u32, Option<u32>)>,
    wholes: Vec<Transition>,
}

impl<'n> Fused<'n> {
    /// The net must [verify](Net::verify).
    pub fn new(net: &'n Net) -> Fused<'n> {
        let mut fused = Fused {
            net,
            exits: transient_exits(net),
            chains: Vec::new(),
            wholes: Vec::new(),
        };
        for (first, transition) in net.transitions.iter().enumerate() {
            if fused.exit(net.shared_state(&transition.pre)).is_some() {
                continue;
            }
            let mut rest = fused.chain_from(first).skip(1).peekable();
            let whole = rest.peek().is_some().then(|| {
                let start = Transition::plain(transition.pre.clone(), transition.post.clone());
                rest.fold(start, |whole, next| {
                    followed_by(whole, &net.transitions[next])
                })
            });
            let index = whole.is_some().then_some(fused.wholes.len() as u32);
            fused.chains.push((first as u32, index));
            fused.wholes.extend(whole);
        }
        fused
    }

    fn exit(&self, state: Option<Place>) -> Option<usize> {
        self.exits[state?.index()].map(|index| index as usize)
    }

    fn chain_from(&self, first: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(first), |&last| {
            self.exit(self.net.shared_state(&self.net.transitions[last].post))
        })
    }

    pub fn len(&self) -> usize {
        self.chains.len()
    }

    /// The transitions of the net that a fused one stands for.
    pub fn chain(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        self.chain_from(self.chains[index].0 as usize)
    }

    pub fn get(&self, index: usize) -> &Transition {
        match self.chains[index] {
            (_, Some(whole)) => &self.wholes[whole as usize],
            (only, None) => &self.net.transitions[only as usize],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Transition> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

fn followed_by(mut whole: Transition, next: &Transition) -> Transition {
    for (place, count) in next.pre.iter() {
        whole
            .pre
            .add(place, count.saturating_sub(whole.post.get(place)));
        whole.post.take(place, count);
    }
    whole.post.add_all(&next.post);
    whole
}

fn transient_exits(net: &Net) -> Vec<Option<u32>> {
    const MANY: u8 = 2;
    let mut exits = vec![None; net.places.shared_count()];
    let mut degrees = vec![[0u8; 2]; exits.len()];
    let ends = net.targets.iter().map(|target| &target.at_least);
    for marking in ends.chain([&net.initial.most]) {
        match net.shared_state(marking) {
            Some(state) => degrees[state.index()] = [MANY; 2],
            None => return exits,
        }
    }
    for (index, t) in net.transitions.iter().enumerate() {
        // Small weights cannot add up to an overflow, since each state is passed once.
        let is_plain = t.transfers.is_empty() && t.pre.total() + t.post.total() < 64;
        for (side, marking) in [&t.pre, &t.post].into_iter().enumerate() {
            let state = marking.entries()[0].0.index();
            let degree = &mut degrees[state][side];
            *degree = if is_plain && *degree == 0 { 1 } else { MANY };
        }
        exits[t.pre.entries()[0].0.index()] = Some(index as u32);
    }
    for (exit, degree) in exits.iter_mut().zip(degrees) {
        exit.take_if(|_| degree != [1, 1]);
    }
    exits
}
