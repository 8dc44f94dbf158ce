//! A net without transfers and its goal, with the tables that searches need.

use foldhash::HashMap;
use scoopc_ir::net::{Comparison, Condition, Goal, Place, Transition};

/// Places in ascending order, each with a number that is not 0.
pub type Vector = Vec<(Place, i64)>;

/// A bound that a transition sets on a place.
#[derive(Clone, Copy)]
pub struct Guard {
    pub transition: usize,
    /// The least count that enables it, or for an inhibitor arc the least that does not.
    pub threshold: i64,
}

/// The transitions around a place. Guards are in ascending order of their thresholds.
#[derive(Clone, Default)]
pub struct Arcs {
    pub needed_by: Vec<Guard>,
    pub inhibits: Vec<Guard>,
    pub increased_by: Vec<usize>,
    pub decreased_by: Vec<usize>,
    /// The atoms of the goal that count it, each with its factor.
    pub atoms: Vec<(usize, i64)>,
}

/// A distinct comparison of the goal.
pub struct Atom {
    pub comparison: Comparison,
    /// The transitions that increase its sum, and those that decrease it.
    pub raised_by: Vec<usize>,
    pub lowered_by: Vec<usize>,
    /// The gates that have it as an input, perhaps with repeats.
    pub gates: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Input {
    Atom(usize),
    Gate(usize),
}

/// A conjunction or a disjunction. The first gate is the whole condition.
pub struct Gate {
    pub inputs: Vec<Input>,
    /// How many inputs must be true.
    pub needed: usize,
    pub parent: Option<usize>,
}

impl Gate {
    pub fn is_conjunction(&self) -> bool {
        self.needed == self.inputs.len()
    }
}

pub struct IndexedNet {
    pub initial: Vec<i64>,
    pub transitions: Vec<Transition>,
    pub effects: Vec<Vector>,
    pub arcs: Vec<Arcs>,
    pub goal: Goal,
    /// A deadlock has neither atoms nor gates.
    pub atoms: Vec<Atom>,
    pub gates: Vec<Gate>,
}

impl IndexedNet {
    pub fn new(initial: Vec<i64>, transitions: Vec<Transition>, goal: Goal) -> IndexedNet {
        let effects = Vec::from_iter(transitions.iter().map(Transition::effect));
        let mut arcs = vec![Arcs::default(); initial.len()];
        for (transition, it) in transitions.iter().enumerate() {
            let guard = |threshold| Guard {
                transition,
                threshold,
            };
            for (place, count) in it.pre.iter() {
                arcs[place.index()].needed_by.push(guard(count.into()));
            }
            for &(place, most) in &it.at_most {
                (arcs[place.index()].inhibits).push(guard(i64::from(most) + 1));
            }
            for &(place, by) in &effects[transition] {
                match by > 0 {
                    true => arcs[place.index()].increased_by.push(transition),
                    false => arcs[place.index()].decreased_by.push(transition),
                }
            }
        }
        for arcs in &mut arcs {
            arcs.needed_by.sort_by_key(|guard| guard.threshold);
            arcs.inhibits.sort_by_key(|guard| guard.threshold);
        }
        let mut net = IndexedNet {
            initial,
            transitions,
            effects,
            arcs,
            goal: goal.clone(),
            atoms: Vec::new(),
            gates: Vec::new(),
        };
        if let Goal::Condition(condition) = &goal {
            let whole = Condition::All(vec![condition.clone()]);
            net.add_input(&whole, None, &mut HashMap::default());
            net.find_movers();
        }
        net
    }

    fn add_input<'c>(
        &mut self,
        condition: &'c Condition,
        parent: Option<usize>,
        known: &mut HashMap<&'c Comparison, usize>,
    ) -> Input {
        let (parts, needed) = match condition {
            Condition::All(parts) => (parts, parts.len()),
            Condition::Any(parts) => (parts, 1),
            Condition::AtLeast(comparison) => {
                let atom = *known.entry(comparison).or_insert(self.atoms.len());
                if atom == self.atoms.len() {
                    for &(place, factor) in &comparison.terms {
                        self.arcs[place.index()].atoms.push((atom, factor));
                    }
                    self.atoms.push(Atom {
                        comparison: comparison.clone(),
                        raised_by: Vec::new(),
                        lowered_by: Vec::new(),
                        gates: Vec::new(),
                    });
                }
                self.atoms[atom].gates.extend(parent);
                return Input::Atom(atom);
            }
        };
        let gate = self.gates.len();
        self.gates.push(Gate {
            inputs: Vec::new(),
            needed,
            parent,
        });
        let inputs = parts.iter().map(|it| self.add_input(it, Some(gate), known));
        self.gates[gate].inputs = inputs.collect();
        Input::Gate(gate)
    }

    fn find_movers(&mut self) {
        let mut changes: Vec<(usize, i128)> = Vec::new();
        for (transition, effect) in self.effects.iter().enumerate() {
            changes.clear();
            for &(place, by) in effect {
                let atoms = self.arcs[place.index()].atoms.iter();
                changes.extend(atoms.map(|&(atom, k)| (atom, i128::from(k) * i128::from(by))));
            }
            changes.sort_unstable();
            for same_atom in changes.chunk_by(|a, b| a.0 == b.0) {
                let atom = &mut self.atoms[same_atom[0].0];
                match same_atom.iter().map(|&(_, by)| by).sum::<i128>() {
                    0 => {}
                    1.. => atom.raised_by.push(transition),
                    _ => atom.lowered_by.push(transition),
                }
            }
        }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        (0..self.initial.len()).map(Place::new)
    }

    /// The sets of transitions, of each of which one must fire before this one can.
    pub fn enablers<'a>(
        &'a self,
        transition: usize,
        tokens: &'a [i64],
    ) -> impl Iterator<Item = Movers> + 'a {
        let Transition { pre, at_most, .. } = &self.transitions[transition];
        let lacking = pre.iter().filter(|&(p, n)| tokens[p.index()] < n.into());
        let excess = (at_most.iter()).filter(|&&(p, n)| tokens[p.index()] > n.into());
        let lacking = lacking.map(|(place, _)| Movers::Increasing(place));
        lacking.chain(excess.map(|&(place, _)| Movers::Decreasing(place)))
    }

    /// One of these transitions must fire before an enabled one is disabled.
    pub fn disablers(&self, transition: usize) -> impl Iterator<Item = Movers> + '_ {
        let Transition { pre, at_most, .. } = &self.transitions[transition];
        let filling = at_most.iter().map(|&(place, _)| Movers::Increasing(place));
        pre.places().map(Movers::Decreasing).chain(filling)
    }

    pub fn movers(&self, movers: Movers) -> &[usize] {
        match movers {
            Movers::Increasing(place) => &self.arcs[place.index()].increased_by,
            Movers::Decreasing(place) => &self.arcs[place.index()].decreased_by,
        }
    }

    /// The guards that a change of a place may break.
    pub fn threatened(&self, place: Place, by: i64) -> &[Guard] {
        let arcs = &self.arcs[place.index()];
        if by < 0 {
            &arcs.needed_by
        } else {
            &arcs.inhibits
        }
    }
}

/// The transitions that change a place in one direction.
#[derive(Clone, Copy)]
pub enum Movers {
    Increasing(Place),
    Decreasing(Place),
}

impl Movers {
    /// Below twice the number of places.
    pub fn index(self) -> usize {
        match self {
            Movers::Increasing(place) => 2 * place.index(),
            Movers::Decreasing(place) => 2 * place.index() + 1,
        }
    }
}
