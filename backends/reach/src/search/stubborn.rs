//! Stubborn sets that keep a goal reachable, after Schmidt, "Stubborn Sets for Standard Properties".
//!
//! A set has transitions of which one must fire before the goal holds. With a disabled transition
//! it has those that mend one of its failing guards, and with an enabled one those that it may
//! disable. So a path to the goal has a first member, which is enabled now and can go first.

use crate::indexed::{IndexedNet, Input, Movers};
use crate::simulator::Simulator;

/// For a deadlock, so many enabled transitions are tried as the one that must be disabled.
const MAX_SEEDS: usize = 6;

pub struct StubbornSets<'n> {
    net: &'n IndexedNet,
    /// The last set that had each transition, all of some [`Movers`], or all that those threaten.
    members: Vec<u64>,
    movers: Vec<u64>,
    threatened: Vec<u64>,
    set: u64,
    /// The disabled members that are still to be followed, and all enabled ones.
    disabled: Vec<usize>,
    enabled: Vec<usize>,
    pub work: u64,
}

impl<'n> StubbornSets<'n> {
    pub fn new(net: &'n IndexedNet) -> StubbornSets<'n> {
        StubbornSets {
            net,
            members: vec![0; net.transitions.len()],
            movers: vec![0; 2 * net.initial.len()],
            threatened: vec![0; 2 * net.initial.len()],
            set: 0,
            disabled: Vec::new(),
            enabled: Vec::new(),
            work: 0,
        }
    }

    /// Narrows `chosen`, which has all enabled transitions of a marking that is not the goal.
    pub fn narrow(&mut self, at: &Simulator, chosen: &mut Vec<usize>) {
        if !self.net.gates.is_empty() {
            self.start_set();
            self.add_necessary(Input::Gate(0), at);
            return self.close(at, chosen);
        }
        let stride = at.enabled().len().div_ceil(MAX_SEEDS);
        for &seed in at.enabled().iter().rev().step_by(stride) {
            self.start_set();
            for movers in self.net.disablers(seed) {
                self.add_movers(movers, at);
            }
            self.close(at, chosen);
            if chosen.len() <= 1 {
                return;
            }
        }
    }

    fn start_set(&mut self) {
        self.set += 1;
        self.disabled.clear();
        self.enabled.clear();
    }

    fn add(&mut self, transition: usize, at: &Simulator) {
        self.work += 1;
        if std::mem::replace(&mut self.members[transition], self.set) != self.set {
            match at.is_enabled(transition) {
                true => self.enabled.push(transition),
                false => self.disabled.push(transition),
            }
        }
    }

    fn add_movers(&mut self, movers: Movers, at: &Simulator) {
        if std::mem::replace(&mut self.movers[movers.index()], self.set) != self.set {
            for &transition in self.net.movers(movers) {
                self.add(transition, at);
            }
        }
    }

    /// Adds transitions of which one must fire before a false input is true.
    fn add_necessary(&mut self, input: Input, at: &Simulator) {
        let net = self.net;
        match input {
            Input::Atom(atom) => {
                (net.atoms[atom].raised_by.iter()).for_each(|&it| self.add(it, at))
            }
            Input::Gate(gate) => {
                let gate = &net.gates[gate];
                self.work += gate.inputs.len() as u64;
                let failing = gate.inputs.iter().copied().filter(|&it| !at.is_true(it));
                let size = |input: &Input| match *input {
                    Input::Atom(atom) => net.atoms[atom].raised_by.len(),
                    Input::Gate(_) => usize::MAX,
                };
                if !gate.is_conjunction() {
                    failing.for_each(|input| self.add_necessary(input, at));
                } else if let Some(input) = failing.min_by_key(size) {
                    self.add_necessary(input, at);
                }
            }
        }
    }

    /// Completes the set, and puts its enabled members in `best` if they are fewer.
    fn close(&mut self, at: &Simulator, best: &mut Vec<usize>) {
        let (net, mut followed) = (self.net, 0);
        while self.enabled.len() < best.len() {
            self.work += 6;
            if let Some(&transition) = self.enabled.get(followed) {
                followed += 1;
                for &(place, by) in &net.effects[transition] {
                    let stamp = &mut self.threatened[2 * place.index() + usize::from(by < 0)];
                    if std::mem::replace(stamp, self.set) != self.set {
                        for guard in net.threatened(place, by) {
                            self.add(guard.transition, at);
                        }
                    }
                }
            } else if let Some(transition) = self.disabled.pop() {
                let cost = |&movers: &Movers| match self.movers[movers.index()] == self.set {
                    true => 0,
                    false => net.movers(movers).len(),
                };
                if let Some(scapegoat) = net.enablers(transition, at.tokens()).min_by_key(cost) {
                    self.add_movers(scapegoat, at);
                }
            } else {
                return best.clone_from(&self.enabled);
            }
        }
    }
}
