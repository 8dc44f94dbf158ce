//! What a `safe` rests on, and its check.
//!
//! Say that a state *fits* a node if it has the node's control state, satisfies its assertion, and
//! has a run to a goal, but no shortest one that starts with a letter that is asleep. If the
//! program were unsafe, its start would fit the first node. From a state that fits, some shortest
//! run starts with a letter of the persistent set. The first move that does leads to a state that
//! fits the next node, since it semi-commutes with each sleeper there. That state is closer to the
//! goal. So a move to a goal could run in the end, and the check rules that out.
//!
//! A state satisfies an assertion if it does for each value of [the index](scoopc_smt::Terms::any_index).

use crate::abstraction::{Abstraction, Commands};
use crate::commute::non_commutation;
use crate::persistent::missing;
use crate::program::{Control, LetterId, Program, Slot, ThreadId};
use crate::reduction::is_refuted;
use indexmap::IndexSet;
use scoopc_flat::Model;
use scoopc_smt::{Command, Fault, Interrupt, Set, Solver, Term, Undecided};
use serde::{Deserialize, Serialize};

/// Its control state is the one that the moves lead to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    /// The positions of the predicates that hold.
    pub assertion: Vec<usize>,
    pub asleep: Vec<LetterId>,
    /// A persistent set.
    pub threads: Vec<ThreadId>,
    /// Its letters that are awake, each with the next node unless it cannot run.
    pub moves: Vec<(LetterId, Option<usize>)>,
}

#[derive(Clone, Debug)]
pub struct Proof {
    /// It is about the model after [`Model::make_strict`].
    pub is_strict: bool,
    /// The threads that loops start.
    pub instances: Vec<Slot>,
    pub abstraction: Option<Abstraction>,
    pub predicates: Vec<Term>,
    /// Each but the first comes after one that leads to it.
    pub nodes: Vec<Node>,
}

fn require(holds: bool, node: usize, fault: &str) -> Result<(), Fault> {
    if holds {
        Ok(())
    } else {
        Err(Fault::Wrong(format!("at node {node}, {fault}")))
    }
}

/// The pairs of letters that semi-commute, and whether that needs an assertion.
pub type CommutedPairs = IndexSet<([LetterId; 2], bool)>;

struct Checker<'c> {
    proof: &'c Proof,
    program: &'c Program<'c>,
    commands: Commands,
    solver: Solver<'c>,
    used: CommutedPairs,
}

impl Proof {
    /// Checks, with a fresh solver, that no run of the model reaches an error. The model must be
    /// strict if the proof is.
    pub fn check(&self, model: &Model, interrupt: &Interrupt) -> Result<CommutedPairs, Fault> {
        let _span = tracing::info_span!(
            "check proof",
            nodes = self.nodes.len(),
            predicates = self.predicates.len()
        )
        .entered();
        let program = &Program::new(model, self.instances.clone()).map_err(Fault::Wrong)?;
        self.check_names(program)?;
        let mut solver = Solver::new(&model.terms, interrupt);
        let mut checker = Checker {
            proof: self,
            program,
            commands: Abstraction::commands_of(self.abstraction.as_ref(), program, &mut solver)?,
            solver,
            used: CommutedPairs::new(),
        };
        let is_start = |node: &Node| node.assertion.is_empty() && node.asleep.is_empty();
        require(
            self.nodes.first().is_some_and(is_start),
            0,
            "something is assumed",
        )?;
        let mut controls = vec![None; self.nodes.len()];
        let mut persistent = Set::default();
        controls[0] = Some(program.start());
        for (id, node) in self.nodes.iter().enumerate() {
            checker.solver.poll()?;
            let Some(control) = controls[id].clone() else {
                return Err(Fault::Wrong(format!("no earlier node leads to node {id}")));
            };
            checker.check_moves(id, &control)?;
            if persistent.insert((control.clone(), &node.threads)) {
                let mut semi_commute = |first, second| checker.always_semi_commute([first, second]);
                let lacks = missing(program, &control, &node.threads, &mut semi_commute)?;
                require(lacks.is_none(), id, "the threads are not persistent")?;
            }
            for (position, &(letter, target)) in node.moves.iter().enumerate() {
                if let Some(target) = target {
                    let after = program.after(&control, letter);
                    let is_same = *controls[target].get_or_insert_with(|| after.clone()) == after;
                    require(is_same, id, "a move leads to other locations")?;
                }
                checker.check_move(id, position)?;
            }
        }
        Ok(checker.used)
    }

    fn check_names(&self, program: &Program) -> Result<(), Fault> {
        let terms = &program.model.terms;
        let inputs = program
            .letters
            .values()
            .flat_map(|letter| &letter.command.inputs);
        let inputs = Set::from_iter(inputs);
        let is_of_states = |&predicate: &Term| {
            terms.sort(predicate) == scoopc_smt::Sort::Bool
                && !terms
                    .symbols(predicate)
                    .iter()
                    .any(|symbol| inputs.contains(symbol))
        };
        if !self.predicates.iter().all(is_of_states) {
            return Err(Fault::Wrong(
                "a predicate is no formula of a state".to_owned(),
            ));
        }
        for (id, node) in self.nodes.iter().enumerate() {
            let mut letters = node
                .moves
                .iter()
                .map(|(letter, _)| letter)
                .chain(&node.asleep);
            let exists = node
                .assertion
                .iter()
                .all(|&predicate| predicate < self.predicates.len())
                && letters.all(|&letter| program.letters.is_valid(letter))
                && node
                    .moves
                    .iter()
                    .all(|(_, target)| target.is_none_or(|to| to < self.nodes.len()));
            require(exists, id, "a predicate, a letter or a node does not exist")?;
        }
        Ok(())
    }
}

impl Checker<'_> {
    fn check_moves(&self, id: usize, control: &Control) -> Result<(), Fault> {
        let (node, program) = (&self.proof.nodes[id], self.program);
        let places = control.places();
        let places = places.filter(|&place| node.threads.contains(&program.places[place].thread));
        let enabled = Vec::from_iter(places.flat_map(|place| program.enabled(control, place)));
        let taken = Vec::from_iter(node.moves.iter().map(|&(letter, _)| letter));
        let is_known = |letter| taken.contains(letter) || node.asleep.contains(letter);
        require(enabled.iter().all(is_known), id, "a move is missing")?;
        let is_enabled = |letter| enabled.contains(letter);
        require(taken.iter().all(is_enabled), id, "a move is not enabled")
    }

    fn check_move(&mut self, id: usize, position: usize) -> Result<(), Fault> {
        let (proof, terms) = (self.proof, self.solver.terms);
        let node = &proof.nodes[id];
        let (letter, target) = proof.nodes[id].moves[position];
        let command = &self.commands[letter].clone();
        let guard = terms.and(command.guard.iter().copied());
        let Some(next) = target.map(|target| &proof.nodes[target]) else {
            return require(
                self.excludes(node, command, guard)?,
                id,
                "a last move can run",
            );
        };
        require(
            !self.program.letters[letter].is_goal(),
            id,
            "a goal is passed",
        )?;
        let images = next.assertion.iter().filter_map(|index| {
            let predicate = proof.predicates[*index];
            let was_known = node.assertion.contains(index);
            Some(command.after(terms, predicate)).filter(|&image| image != predicate || !was_known)
        });
        let failure = terms.and([guard, terms.not(terms.and(images))]);
        require(
            self.excludes(node, command, failure)?,
            id,
            "a move is no Hoare triple",
        )?;
        for &sleeper in &next.asleep {
            let is_earlier = node.moves[..position]
                .iter()
                .any(|&(earlier, _)| earlier == sleeper);
            let pair = [letter, sleeper];
            let may_sleep = is_earlier || node.asleep.contains(&sleeper);
            require(may_sleep, id, "a letter sleeps that was not explored")?;
            if !self.always_semi_commute(pair)? {
                let differ = self.non_commutation(pair);
                let is_excluded = self.excludes(node, &Command::assume(terms, differ), differ)?;
                require(is_excluded, id, "a letter sleeps that does not commute")?;
                self.used.insert((pair, true));
            }
        }
        Ok(())
    }

    /// Whether no state of the node satisfies the formula. The predicates that share variables with
    /// it must be enough for that, so that most questions recur.
    fn excludes(
        &mut self,
        node: &Node,
        command: &Command,
        formula: Term,
    ) -> Result<bool, Undecided> {
        let terms = self.solver.terms;
        let known = Vec::from_iter(
            node.assertion
                .iter()
                .map(|&index| command.instances(terms, self.proof.predicates[index])),
        );
        let near = known.iter().zip(terms.connected(&known, [formula]));
        let near = near.filter_map(|(&predicate, is_near)| is_near.then_some(predicate));
        Ok(!self
            .solver
            .is_satisfiable(terms.and(near.chain([formula])))?
            || !self
                .solver
                .is_satisfiable(terms.and(known.iter().copied().chain([formula])))?)
    }

    fn non_commutation(&self, [first, second]: [LetterId; 2]) -> Term {
        if self.program.letters[first].thread == self.program.letters[second].thread {
            Term::TRUE
        } else {
            non_commutation(self.program, &self.commands[first], &self.commands[second])
        }
    }

    fn always_semi_commute(&mut self, pair: [LetterId; 2]) -> Result<bool, Undecided> {
        if self.used.contains(&(pair, false)) {
            return Ok(true);
        }
        let non_commutation = self.non_commutation(pair);
        let always = is_refuted(&mut self.solver, non_commutation)?;
        if always {
            self.used.insert((pair, false));
        }
        Ok(always)
    }
}
