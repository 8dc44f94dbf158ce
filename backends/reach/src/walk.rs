//! Random walks, after Thierry-Mieg, "Structural Reductions Revisited". They store no markings.

use crate::MAX_STEPS;
use crate::indexed::{IndexedNet, Input};
use crate::simulator::Simulator;
use fastrand::Rng;
use foldhash::HashMap;
use std::collections::VecDeque;

/// How a walk picks among the enabled transitions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    Uniform,
    /// Mostly the one that was enabled last, so that one process runs on.
    Newest,
    /// The best of a few, by priorities that are drawn for the walk.
    Ranked,
    /// The one that has fired least, of a few.
    Rarest,
    /// The best of many, by how near it is to what the goal lacks.
    Guided,
}

/// With whether a transition fires again while it can.
const STRATEGIES: [(Strategy, bool); 8] = [
    (Strategy::Guided, false),
    (Strategy::Uniform, false),
    (Strategy::Ranked, false),
    (Strategy::Uniform, true),
    (Strategy::Guided, true),
    (Strategy::Newest, false),
    (Strategy::Ranked, true),
    (Strategy::Rarest, false),
];

pub struct Walker<'n> {
    net: &'n IndexedNet,
    simulator: Simulator<'n>,
    random: Rng,
    pub walks: u64,
    run: Vec<usize>,
    length: usize,
    /// Lower is better.
    ranks: Vec<u32>,
    /// How many enabled transitions compete for a step.
    draws: usize,
    /// Decides which alternatives of the goal a guided walk aims at.
    aim: u64,
    /// The work of the simulator at which the guidance is renewed.
    next_guidance: u64,
}

impl<'n> Walker<'n> {
    pub fn new(net: &'n IndexedNet) -> Walker<'n> {
        Walker {
            net,
            simulator: Simulator::new(net),
            random: Rng::with_seed(1),
            walks: 0,
            run: Vec::new(),
            length: 0,
            ranks: vec![0; net.transitions.len()],
            draws: 1,
            aim: 0,
            next_guidance: 0,
        }
    }

    /// A run to the goal, if it finds one.
    pub fn take_turn(&mut self, work: u64) -> Option<Vec<usize>> {
        let end = self.simulator.work + work;
        while !self.simulator.is_at_goal() {
            if self.simulator.work >= end {
                return None;
            } else if self.run.len() >= self.length || self.simulator.enabled().is_empty() {
                self.restart();
            } else {
                let step = self.pick();
                self.simulator.fire(step);
                self.simulator.work += 6;
                self.run.push(step);
            }
        }
        Some(std::mem::take(&mut self.run))
    }

    fn strategy(&self) -> (Strategy, bool) {
        STRATEGIES[(self.walks - 1) as usize % STRATEGIES.len()]
    }

    /// Every third round of strategies is four times as long, every ninth sixteen times, and so on.
    fn restart(&mut self) {
        let net = self.net;
        let tokens: i64 = net.initial.iter().sum();
        self.length = 50 + net.transitions.len().min(5000) + 4 * tokens.min(50_000) as usize;
        let mut round = 1 + self.walks / STRATEGIES.len() as u64;
        while round.is_multiple_of(3) && self.length < MAX_STEPS {
            (round, self.length) = (round / 3, 4 * self.length);
        }
        self.length = self.length.min(MAX_STEPS / 2);
        self.walks += 1;
        self.run.clear();
        self.simulator.move_to(&net.initial);
        self.simulator.work += 20 + self.ranks.len() as u64;
        (self.aim, self.next_guidance) = (self.random.u64(..), 0);
        self.draws = 2 << self.random.u32(..5);
        match self.strategy().0 {
            Strategy::Ranked => self.ranks.fill_with(|| self.random.u32(..)),
            Strategy::Rarest => self.ranks.fill(0),
            Strategy::Guided => self.draws *= 4,
            Strategy::Uniform | Strategy::Newest => {}
        }
    }

    fn pick(&mut self) -> usize {
        let (strategy, repeats) = self.strategy();
        if let Some(&last) = self.run.last().filter(|_| repeats)
            && self.simulator.is_enabled(last)
            && self.net.effects[last].iter().any(|&(_, by)| by < 0)
            && self.random.u32(..4096) != 0
        {
            return last;
        }
        if strategy == Strategy::Guided && self.simulator.work >= self.next_guidance {
            self.guide();
        }
        let (enabled, random) = (self.simulator.enabled(), &mut self.random);
        let any = enabled[random.usize(..enabled.len())];
        let draws = match strategy {
            Strategy::Uniform => return any,
            Strategy::Newest if random.u8(..16) == 0 => return any,
            Strategy::Newest => return enabled[enabled.len() - 1],
            _ if random.usize(..8 * self.draws) == 0 => return any,
            _ => self.draws.min(enabled.len()),
        };
        let first = random.usize(..enabled.len());
        let drawn = (0..draws).map(|count| match draws == enabled.len() {
            true => enabled[(first + count) % draws],
            false => enabled[random.usize(..enabled.len())],
        });
        let best = drawn.min_by_key(|&it| self.ranks[it]).unwrap_or(any);
        self.simulator.work += draws as u64;
        self.ranks[best] += u32::from(strategy == Strategy::Rarest);
        best
    }

    /// Ranks transitions by the length of the chain by which they enable one that helps the goal.
    fn guide(&mut self) {
        const UNRELATED: u32 = u32::MAX - 1;
        let (net, mut work) = (self.net, self.ranks.len() + self.net.initial.len());
        self.ranks.fill(UNRELATED);
        let (mut helpful, mut harmful) = (Vec::<usize>::new(), Vec::<usize>::new());
        if net.gates.is_empty() {
            // A deadlock is near once some place that many transitions need stays empty.
            let place = &net.arcs[(self.aim % net.arcs.len().max(1) as u64) as usize..];
            for arcs in place.iter().take(1 + (self.aim >> 62) as usize) {
                helpful.extend(&arcs.decreased_by);
                harmful.extend(&arcs.increased_by);
            }
        } else {
            let mut atoms = Vec::new();
            self.aim_at(Input::Gate(0), &mut atoms, &mut work);
            for atom in atoms {
                if !self.simulator.is_true(Input::Atom(atom)) {
                    helpful.extend(&net.atoms[atom].raised_by);
                }
                harmful.extend(&net.atoms[atom].lowered_by);
            }
        }
        work += helpful.len() + harmful.len();
        let mut pending = VecDeque::from_iter(helpful.into_iter().map(|it| (it, 0)));
        let mut is_followed = vec![false; 2 * net.initial.len()];
        while let Some((transition, rank)) = pending.pop_front() {
            work += 4;
            if self.ranks[transition] == UNRELATED {
                self.ranks[transition] = rank;
                for movers in net.enablers(transition, self.simulator.tokens()) {
                    if !std::mem::replace(&mut is_followed[movers.index()], true) {
                        pending.extend(net.movers(movers).iter().map(|&it| (it, rank + 2)));
                    }
                }
            }
        }
        harmful.sort_unstable();
        harmful.dedup();
        for transition in harmful {
            let rank = &mut self.ranks[transition];
            *rank = rank.saturating_add(3);
        }
        self.simulator.work += work as u64;
        self.next_guidance = self.simulator.work + work as u64 / 2;
    }

    /// Collects atoms that together make the input true.
    fn aim_at(&self, input: Input, atoms: &mut Vec<usize>, work: &mut usize) {
        let (index, gate) = match input {
            Input::Atom(atom) => return atoms.push(atom),
            Input::Gate(gate) => (gate, &self.net.gates[gate]),
        };
        *work += gate.inputs.len();
        let inputs = gate.inputs.iter().copied();
        if gate.is_conjunction() {
            return inputs.for_each(|input| self.aim_at(input, atoms, work));
        }
        let drawn = Rng::with_seed(self.aim ^ index as u64).choice(&gate.inputs);
        let nearest = inputs.min_by_key(|&it| self.simulator.distance_of(it));
        let follows_draw = self.aim & 1 == 0 && !self.simulator.is_true(input);
        if let Some(chosen) = drawn.copied().filter(|_| follows_draw).or(nearest) {
            self.aim_at(chosen, atoms, work);
        }
    }
}

/// Leaves out the parts of a run that return to an earlier marking.
pub fn without_cycles(net: &IndexedNet, run: Vec<usize>) -> Vec<usize> {
    let mut random = Rng::with_seed(1);
    let keys = Vec::from_iter(net.places().map(|_| random.u128(..)));
    let (mut hashes, mut last_visits) = (vec![0u128], HashMap::default());
    last_visits.insert(0, 0);
    for &step in &run {
        let terms = net.effects[step].iter();
        let terms = terms.map(|&(place, by)| keys[place.index()].wrapping_mul(by as u128));
        let hash = terms.fold(hashes[hashes.len() - 1], u128::wrapping_add);
        last_visits.insert(hash, hashes.len());
        hashes.push(hash);
    }
    let (mut short, mut position) = (Vec::new(), last_visits[&0]);
    while position < run.len() {
        short.push(run[position]);
        position = last_visits[&hashes[position + 1]];
    }
    short
}
