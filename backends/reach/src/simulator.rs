//! A marking that knows its enabled transitions and the truth of the goal. A step costs what it
//! changes.

use crate::indexed::{Guard, IndexedNet, Input};
use scoopc_ir::net::Place;

#[derive(Clone)]
pub struct Simulator<'n> {
    net: &'n IndexedNet,
    tokens: Vec<i64>,
    /// For each transition: how many of its guards fail, and where in `enabled` it is.
    failing: Vec<u32>,
    positions: Vec<u32>,
    /// New ones are added at the end.
    enabled: Vec<usize>,
    /// For each atom, by how much its sum is too small.
    shortfalls: Vec<i128>,
    /// For each gate.
    true_inputs: Vec<usize>,
    pub work: u64,
}

/// The guards whose truth differs between two counts.
fn crossed(guards: &[Guard], low: i64, high: i64) -> &[Guard] {
    match guards {
        [first, .., last] if low < first.threshold && last.threshold <= high => guards,
        _ => {
            let start = guards.partition_point(|guard| guard.threshold <= low);
            &guards[start..guards.partition_point(|guard| guard.threshold <= high)]
        }
    }
}

impl<'n> Simulator<'n> {
    /// At the initial marking.
    pub fn new(net: &'n IndexedNet) -> Simulator<'n> {
        let (tokens, count) = (&net.initial, net.transitions.len());
        let failing = (0..count).map(|it| net.enablers(it, tokens).count() as u32);
        let shortfalls = net.atoms.iter().map(|atom| {
            atom.comparison.least - atom.comparison.sum(|place| tokens[place.index()].into())
        });
        let mut simulator = Simulator {
            net,
            tokens: tokens.clone(),
            failing: failing.collect(),
            positions: vec![0; count],
            enabled: Vec::new(),
            shortfalls: shortfalls.collect(),
            true_inputs: vec![0; net.gates.len()],
            work: 0,
        };
        for transition in 0..count {
            if simulator.is_enabled(transition) {
                simulator.enable(transition);
            }
        }
        for (index, gate) in net.gates.iter().enumerate().rev() {
            let true_inputs = gate.inputs.iter().filter(|&&it| simulator.is_true(it));
            simulator.true_inputs[index] = true_inputs.count();
        }
        simulator
    }

    pub fn tokens(&self) -> &[i64] {
        &self.tokens
    }

    pub fn enabled(&self) -> &[usize] {
        &self.enabled
    }

    pub fn is_enabled(&self, transition: usize) -> bool {
        self.failing[transition] == 0
    }

    pub fn is_true(&self, input: Input) -> bool {
        match input {
            Input::Atom(atom) => self.shortfalls[atom] <= 0,
            Input::Gate(gate) => self.true_inputs[gate] >= self.net.gates[gate].needed,
        }
    }

    pub fn is_at_goal(&self) -> bool {
        match self.net.gates[..] {
            [] => self.enabled.is_empty(),
            _ => self.is_true(Input::Gate(0)),
        }
    }

    /// A guess at how far the goal is, after Jensen, Nielsen, Oestergaard and Srba, "TAPAAL and
    /// Reachability Analysis of P/T Nets".
    pub fn distance(&self) -> u64 {
        match self.net.gates[..] {
            [] => self.enabled.len() as u64,
            _ => self.distance_of(Input::Gate(0)),
        }
    }

    pub fn distance_of(&self, input: Input) -> u64 {
        match input {
            _ if self.is_true(input) => 0,
            Input::Atom(atom) => self.shortfalls[atom].try_into().unwrap_or(u64::MAX),
            Input::Gate(gate) => {
                let gate = &self.net.gates[gate];
                let distances = gate.inputs.iter().map(|&it| self.distance_of(it));
                match gate.is_conjunction() {
                    true => distances.fold(0, u64::saturating_add),
                    false => distances.min().unwrap_or(u64::MAX),
                }
            }
        }
    }

    pub fn fire(&mut self, transition: usize) {
        for &(place, by) in &self.net.effects[transition] {
            self.add(place, by);
        }
    }

    pub fn move_to(&mut self, tokens: &[i64]) {
        self.work += tokens.len() as u64 / 2;
        for (index, &count) in tokens.iter().enumerate() {
            if count != self.tokens[index] {
                self.add(Place::new(index), count - self.tokens[index]);
            }
        }
    }

    fn add(&mut self, place: Place, by: i64) {
        let (arcs, old) = (&self.net.arcs[place.index()], self.tokens[place.index()]);
        self.tokens[place.index()] += by;
        let (low, high) = (old.min(old + by), old.max(old + by));
        let mut met = crossed(&arcs.needed_by, low, high);
        let mut broken = crossed(&arcs.inhibits, low, high);
        if by < 0 {
            std::mem::swap(&mut met, &mut broken);
        }
        self.work += (4 + met.len() + broken.len() + arcs.atoms.len()) as u64;
        for guard in broken {
            self.failing[guard.transition] += 1;
            if self.failing[guard.transition] == 1 {
                self.disable(guard.transition);
            }
        }
        for guard in met {
            self.failing[guard.transition] -= 1;
            if self.failing[guard.transition] == 0 {
                self.enable(guard.transition);
            }
        }
        for &(atom, factor) in &arcs.atoms {
            let was_true = self.shortfalls[atom] <= 0;
            self.shortfalls[atom] -= i128::from(factor) * i128::from(by);
            if was_true != (self.shortfalls[atom] <= 0) {
                for &gate in &self.net.atoms[atom].gates {
                    self.flip_input(gate, !was_true);
                }
            }
        }
    }

    fn enable(&mut self, transition: usize) {
        self.positions[transition] = self.enabled.len() as u32;
        self.enabled.push(transition);
    }

    fn disable(&mut self, transition: usize) {
        let position = self.positions[transition];
        self.enabled.swap_remove(position as usize);
        if let Some(&moved) = self.enabled.get(position as usize) {
            self.positions[moved] = position;
        }
    }

    fn flip_input(&mut self, gate: usize, truth: bool) {
        let was_true = self.is_true(Input::Gate(gate));
        match truth {
            true => self.true_inputs[gate] += 1,
            false => self.true_inputs[gate] -= 1,
        }
        self.work += 1;
        if let Some(parent) = self.net.gates[gate].parent
            && was_true != self.is_true(Input::Gate(gate))
        {
            self.flip_input(parent, truth);
        }
    }
}
