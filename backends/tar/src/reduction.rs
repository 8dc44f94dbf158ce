//! Which letters the search may leave out: commutativity in its layers, and persistent sets.

use crate::abstraction::Commands;
use crate::automaton::{Assertion, Automaton, CommandId};
use crate::commute::non_commutation;
use crate::persistent;
use crate::program::{Control, LetterId, Program, ThreadId};
use cranelift_entity::PrimaryMap;
use scoopc_smt::{Command, Map, Solver, Term, Undecided};
use serde::Serialize;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    /// Both orders of two letters have the same effect in every state.
    Concrete,
    /// They have in the states that the proof's assertion allows.
    Conditional,
    /// They have once all is taken from the letters that the proof does not need.
    Abstract,
}

impl Layer {
    pub const ALL: [Layer; 3] = [Layer::Concrete, Layer::Conditional, Layer::Abstract];

    pub fn name(self) -> &'static str {
        match self {
            Layer::Concrete => "concrete",
            Layer::Conditional => "conditional",
            Layer::Abstract => "abstract",
        }
    }
}

#[derive(Clone, Copy)]
enum Commutation {
    Always,
    /// Unless this command can run. It only tests for a state in which the two do not commute.
    Unless(CommandId),
    Never,
}

/// For one choice of the letters' commands.
pub struct Reduction {
    pub commands: Commands,
    pub ids: PrimaryMap<LetterId, CommandId>,
    /// Pairs that commute in the program but not as abstracted.
    pub lost_by_abstraction: Vec<[LetterId; 2]>,
    layers: Vec<Layer>,
    pairs: Map<[LetterId; 2], Commutation>,
    persistent: Map<(Control, Option<ThreadId>), Rc<[ThreadId]>>,
}

/// A formula that is too hard counts as satisfiable.
pub fn is_refuted(solver: &mut Solver, formula: Term) -> Result<bool, Undecided> {
    match solver.is_satisfiable(formula) {
        Err(Undecided::TooHard) => Ok(false),
        answer => answer.map(|is_satisfiable| !is_satisfiable),
    }
}

impl Reduction {
    /// Without layers nothing commutes. The others include the concrete one.
    pub fn new(commands: Commands, layers: &[Layer], automaton: &mut Automaton) -> Reduction {
        Reduction {
            ids: commands
                .values()
                .map(|command| automaton.command(command))
                .collect(),
            commands,
            lost_by_abstraction: Vec::new(),
            layers: layers.to_vec(),
            pairs: Map::default(),
            persistent: Map::default(),
        }
    }

    fn pair(
        &mut self,
        program: &Program,
        automaton: &mut Automaton,
        solver: &mut Solver,
        pair: [LetterId; 2],
    ) -> Result<Commutation, Undecided> {
        let [first, second] = pair.map(|letter| &program.letters[letter]);
        if self.layers.is_empty() || first.thread == second.thread {
            return Ok(Commutation::Never);
        } else if let Some(&known) = self.pairs.get(&pair) {
            return Ok(known);
        }
        let terms = solver.terms;
        let abstractly = non_commutation(program, &self.commands[pair[0]], &self.commands[pair[1]]);
        let found = if is_refuted(solver, abstractly)? {
            Commutation::Always
        } else {
            if is_refuted(
                solver,
                non_commutation(program, &first.command, &second.command),
            )? {
                self.lost_by_abstraction.push(pair);
            }
            if self.layers.contains(&Layer::Conditional) {
                Commutation::Unless(automaton.command(&Command::assume(terms, abstractly)))
            } else {
                Commutation::Never
            }
        };
        self.pairs.insert(pair, found);
        Ok(found)
    }

    /// Whether the first letter semi-commutes with the second, in each state of the assertion.
    pub fn semi_commute(
        &mut self,
        program: &Program,
        automaton: &mut Automaton,
        solver: &mut Solver,
        (assertion, pair): (Assertion, [LetterId; 2]),
    ) -> Result<bool, Undecided> {
        Ok(match self.pair(program, automaton, solver, pair)? {
            Commutation::Always => true,
            Commutation::Unless(non_commutation) => {
                !automaton.can_run(solver, (assertion, non_commutation))?
            }
            Commutation::Never => false,
        })
    }

    /// A persistent set with this thread.
    pub fn persistent(
        &mut self,
        program: &Program,
        automaton: &mut Automaton,
        solver: &mut Solver,
        key: (Control, Option<ThreadId>),
    ) -> Result<Rc<[ThreadId]>, Undecided> {
        if let Some(known) = self.persistent.get(&key) {
            return Ok(known.clone());
        }
        let (control, seed) = &key;
        let set: Rc<[_]> = if self.layers.is_empty() {
            control
                .places()
                .map(|place| program.places[place].thread)
                .collect()
        } else {
            let mut semi_commute = |first, second| {
                let pair = self.pair(program, automaton, solver, [first, second])?;
                Ok(matches!(pair, Commutation::Always))
            };
            persistent::closure(program, control, Vec::from_iter(*seed), &mut semi_commute)?.into()
        };
        self.persistent.insert(key, set.clone());
        Ok(set)
    }
}
