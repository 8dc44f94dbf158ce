//! Random formulas and graphs, with the textbook meaning of each operator.

use fastrand::Rng;
use scoopc_ir::ProbeRequest;
use scoopc_temporal::{Atom, Kripke, Move, Step};
use std::fmt;

pub const PROPOSITIONS: usize = 3;
pub const ACTORS: u32 = 3;

/// The proposition that the atom `in(pN)` stands for.
pub fn proposition(atom: &Atom) -> usize {
    match atom {
        Atom::Count {
            probe: ProbeRequest::Inside(name),
            ..
        } => name[1..].parse().unwrap(),
        _ => panic!("{atom:?} is no proposition"),
    }
}

/// A formula as it is written. Temporal operators have a quantifier, which is empty in LTL.
pub enum Tree {
    Constant(bool),
    Proposition(usize),
    Not(Box<Tree>),
    Connective(&'static str, Box<Tree>, Box<Tree>),
    Unary(&'static str, char, Box<Tree>),
    Binary(&'static str, char, Box<Tree>, Box<Tree>),
}

impl Tree {
    pub fn random(rng: &mut Rng, depth: u32, quantifiers: &[&'static str]) -> Tree {
        let mut part = || Box::new(Tree::random(rng, depth - 1, quantifiers));
        if depth == 0 {
            return match rng.u8(..12) {
                0 => Tree::Constant(rng.bool()),
                _ => Tree::Proposition(rng.usize(..PROPOSITIONS)),
            };
        }
        let (p, q) = (part(), part());
        let paths = *rng.choice(quantifiers).unwrap();
        match rng.u8(..12) {
            0 => *p,
            1 => Tree::Not(p),
            2..5 => Tree::Connective(
                rng.choice(["&&", "&&", "||", "||", "->", "<->"]).unwrap(),
                p,
                q,
            ),
            5..10 => Tree::Unary(paths, rng.choice(['X', 'F', 'G', 'F', 'G']).unwrap(), p),
            _ => Tree::Binary(paths, rng.choice(['U', 'W', 'R']).unwrap(), p, q),
        }
    }

    /// Its truth in each state, by naive fixpoints. On a graph of one run, this is LTL too.
    pub fn truth(&self, graph: &Graph, fair: bool) -> Vec<bool> {
        let of = |tree: &Tree| tree.truth(graph, fair);
        let all = graph.each(|_| true);
        match self {
            Tree::Constant(truth) => graph.each(|_| *truth),
            Tree::Proposition(index) => graph.each(|s| graph.labels[s][*index]),
            Tree::Not(p) => not(&of(p)),
            Tree::Connective(name, p, q) => {
                let (p, q) = (of(p), of(q));
                graph.each(|s| match *name {
                    "&&" => p[s] && q[s],
                    "||" => p[s] || q[s],
                    "->" => !p[s] || q[s],
                    _ => p[s] == q[s],
                })
            }
            Tree::Unary("A", 'X', p) => not(&graph.some_next(&not(&of(p)), fair)),
            Tree::Unary(_, 'X', p) => graph.some_next(&of(p), fair),
            Tree::Unary(paths, 'F', p) => graph.until(paths, false, &all, &of(p), fair),
            Tree::Unary(paths, _, p) => graph.until(paths, true, &of(p), &not(&all), fair),
            Tree::Binary(paths, 'R', p, q) => {
                let (p, q) = (of(p), of(q));
                graph.until(paths, true, &q, &graph.each(|s| p[s] && q[s]), fair)
            }
            Tree::Binary(paths, name, p, q) => {
                graph.until(paths, *name == 'W', &of(p), &of(q), fair)
            }
        }
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Tree::Constant(truth) => write!(f, "{truth}"),
            Tree::Proposition(index) => write!(f, "in(p{index})"),
            Tree::Not(p) => write!(f, "!{p}"),
            Tree::Connective(name, p, q) => write!(f, "({p} {name} {q})"),
            Tree::Unary(paths, name, p) => write!(f, "{paths}{name} {p}"),
            Tree::Binary(paths, name, p, q) => write!(f, "{paths}({p} {name} {q})"),
        }
    }
}

fn not(set: &[bool]) -> Vec<bool> {
    set.iter().map(|member| !member).collect()
}

/// State 0 is the initial one.
#[derive(Default)]
pub struct Graph {
    pub labels: Vec<[bool; PROPOSITIONS]>,
    pub steps: Vec<Vec<Step>>,
    pub neglected: Vec<Vec<u32>>,
    /// The proposition of each atom of the formula being checked.
    pub atoms: Vec<usize>,
    /// Polls fail once this many bytes are in use.
    pub memory_limit: Option<usize>,
}

impl Graph {
    pub fn random(rng: &mut Rng, max_degree: usize) -> Graph {
        let size = rng.u32(1..8);
        let mut graph = Graph::default();
        for state in 0..size {
            let steps = (0..rng.usize(1..=max_degree)).map(|index| Step {
                target: if index == 0 && state + 1 < size {
                    state + 1
                } else {
                    rng.u32(..size)
                },
                neglected: rng.u32(..1 << ACTORS),
            });
            graph.steps.push(steps.collect());
            graph.labels.push(std::array::from_fn(|_| rng.bool()));
        }
        let actors = |bits: u32| (0..ACTORS).filter(|actor| bits >> actor & 1 == 1).collect();
        graph.neglected = (0..1 << ACTORS).map(actors).collect();
        graph
    }

    pub fn observe(&mut self, atoms: &[Atom]) -> &mut Graph {
        self.atoms = atoms.iter().map(proposition).collect();
        self
    }

    pub fn word(&self, moves: &[Move]) -> Vec<Vec<bool>> {
        let letter = |&(state, _): &Move| {
            (0..self.atoms.len())
                .map(|atom| self.holds(state, atom))
                .collect()
        };
        moves.iter().map(letter).collect()
    }

    fn step(&self, (state, index): Move) -> Step {
        self.steps[state as usize][index]
    }

    /// Where the moves end. Panics unless they follow each other from `start`.
    pub fn walk(&self, start: u32, moves: &[Move]) -> u32 {
        moves.iter().fold(start, |at, &taken| {
            assert_eq!(at, taken.0);
            self.step(taken).target
        })
    }

    pub fn is_fair(&self, cycle: &[Move]) -> bool {
        let neglects = |taken, actor| self.neglected(self.step(taken).neglected).contains(&actor);
        (0..ACTORS).all(|actor| cycle.iter().any(|&taken| !neglects(taken, actor)))
    }

    pub fn assert_lasso(&self, prefix: &[Move], cycle: &[Move], fair: bool) {
        let knot = self.walk(0, prefix);
        assert!(!cycle.is_empty());
        assert_eq!(self.walk(knot, cycle), knot);
        assert!(!fair || self.is_fair(cycle));
    }

    fn each(&self, holds: impl Fn(usize) -> bool) -> Vec<bool> {
        (0..self.steps.len()).map(holds).collect()
    }

    fn fixpoint(&self, start: bool, rule: impl Fn(&[bool]) -> Vec<bool>) -> Vec<bool> {
        (0..=self.steps.len()).fold(self.each(|_| start), |set, _| rule(&set))
    }

    /// The states with a step into the set that does not neglect the actor.
    fn before(&self, set: &[bool], actor: Option<u32>) -> Vec<bool> {
        let serves = |step: &Step| {
            actor.is_none_or(|actor| !self.neglected(step.neglected).contains(&actor))
        };
        self.each(|s| {
            self.steps[s]
                .iter()
                .any(|step| set[step.target as usize] && serves(step))
        })
    }

    fn reaching(&self, p: &[bool], goal: &[bool]) -> Vec<bool> {
        self.fixpoint(false, |set| {
            let before = self.before(set, None);
            self.each(|s| goal[s] || (p[s] && before[s]))
        })
    }

    /// Emerson and Lei's nested fixpoint.
    fn some_always(&self, p: &[bool], fair: bool) -> Vec<bool> {
        self.fixpoint(true, |set| {
            (0..ACTORS).fold(p.to_vec(), |kept, actor| {
                let serving = self.before(set, fair.then_some(actor));
                let can_serve = self.reaching(p, &self.each(|s| p[s] && serving[s]));
                self.each(|s| kept[s] && can_serve[s])
            })
        })
    }

    fn with_a_run(&self, p: &[bool], fair: bool) -> Vec<bool> {
        let has_run = self.some_always(&self.each(|_| true), fair);
        self.each(|s| p[s] && has_run[s])
    }

    fn some_next(&self, p: &[bool], fair: bool) -> Vec<bool> {
        self.before(&self.with_a_run(p, fair), None)
    }

    fn until(&self, paths: &str, weak: bool, p: &[bool], q: &[bool], fair: bool) -> Vec<bool> {
        if paths == "A" {
            return not(&self.until("E", !weak, &not(q), &self.each(|s| !p[s] && !q[s]), fair));
        }
        let ends = self.reaching(p, &self.with_a_run(q, fair));
        let stays = self.some_always(p, fair);
        self.each(|s| ends[s] || (weak && stays[s]))
    }
}

impl Kripke for Graph {
    type Stop = ();

    fn initial(&mut self) -> Result<u32, ()> {
        Ok(0)
    }

    fn successors(&mut self, state: u32, out: &mut Vec<Step>) -> Result<(), ()> {
        assert!(out.is_empty());
        out.extend(&self.steps[state as usize]);
        Ok(())
    }

    fn holds(&self, state: u32, atom: usize) -> bool {
        self.labels[state as usize][self.atoms[atom]]
    }

    fn neglected(&self, id: u32) -> &[u32] {
        &self.neglected[id as usize]
    }

    fn poll(&mut self, bytes: usize) -> Result<(), ()> {
        self.memory_limit
            .is_none_or(|limit| bytes < limit)
            .then_some(())
            .ok_or(())
    }
}
