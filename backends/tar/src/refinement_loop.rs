//! The refinement loop under one preference order.

use crate::abstraction::Abstraction;
use crate::automaton::{Automaton, Predicates};
use crate::commute::non_commutation;
use crate::order::{Order, Preference};
use crate::program::{Flow, LetterId, Program};
use crate::proof::Node;
use crate::reduction::{Layer, Reduction};
use crate::refine::{self, Refinement};
use crate::search::{Found, Graph, ReductionState, Search, Step};
use cranelift_entity::SecondaryMap;
use scoopc_smt::{Command, Feasibility, Refutation, Set, Solver, Term, Undecided, check_trace};

/// The search is interrupted after so many queries, to let other orders have a turn.
const SLICE: u64 = 200;
/// Of the places in a trace where letters might commute after all, so many are tried.
const MAX_COMMUTATIONS: usize = 3;
/// Guesses about all cells cost much. Until some have helped, they are made only after so many narrow refinements,
/// or where nothing else is gained.
const NARROW_BEFORE_CELLS: [u64; 4] = [4, 12, 36, 108];

/// What outlasts a change of the program's threads.
#[derive(Default)]
pub struct Learnt {
    pub automaton: Automaton,
    /// The tests that the proof rests on, and variables whose values matter to commutativity.
    needs: Set<Term>,
    exposed: Vec<Term>,
    pub refinements: usize,
    /// How many of those did not cover the loops of their traces.
    pub narrow: u64,
    /// In queries.
    pub effort: u64,
}

pub enum Progress {
    Going,
    Proved(Vec<Node>),
    Feasible(Vec<LetterId>),
    /// A spurious word has come up again.
    Stuck,
}

pub struct RefinementLoop<'p> {
    pub learnt: Learnt,
    pub preference: Preference<'p>,
    pub abstraction: Option<Abstraction>,
    program: &'p Program<'p>,
    flow: &'p Flow,
    layers: &'p [Layer],
    reduction: Option<Reduction>,
    graph: Option<Graph>,
    expected: SecondaryMap<LetterId, Predicates>,
    /// Words that end in a pair of letters whose commutation has been looked at.
    examined: Set<Vec<LetterId>>,
}

impl<'p> RefinementLoop<'p> {
    pub fn new(
        (program, flow): (&'p Program<'p>, &'p Flow),
        (order, layers): (Order, &'p [Layer]),
        learnt: Learnt,
    ) -> RefinementLoop<'p> {
        RefinementLoop {
            learnt,
            preference: Preference::new(order, program, flow),
            abstraction: None,
            program,
            flow,
            layers,
            reduction: None,
            graph: None,
            expected: SecondaryMap::new(),
            examined: Set::default(),
        }
    }

    /// Searches for a while, and learns from the word that it finds.
    pub fn advance(&mut self, solver: &mut Solver<'p>) -> Result<Progress, Undecided> {
        let mut graph = match self.graph.take() {
            Some(unfinished) => unfinished,
            None => self.start_round(solver)?,
        };
        let earlier = solver.queries() + graph.effort();
        let mut search = Search {
            program: self.program,
            flow: self.flow,
            preference: &self.preference,
            automaton: &mut self.learnt.automaton,
            reduction: self.reduction.as_mut().expect("a round has started"),
            expected: &self.expected,
            solver,
        };
        let found = search.run(&mut graph, SLICE)?;
        let nodes = graph.effort();
        let progress = match found {
            Found::Nothing(nodes) => Progress::Proved(nodes),
            Found::Word(word) => match self.examine(solver, &word) {
                Err(Undecided::TooHard) => Progress::Stuck,
                progress => progress?,
            },
            Found::Unfinished => {
                self.graph = Some(graph);
                Progress::Going
            }
        };
        self.learnt.effort += solver.queries() + nodes - earlier + 1;
        Ok(progress)
    }

    /// Abstracts the letters as far as the proof allows. A pair that commutes in the program but
    /// did not as abstracted gets back what it lost, so that one relation has the gains of both.
    fn start_round(&mut self, solver: &mut Solver) -> Result<Graph, Undecided> {
        let (program, learnt) = (self.program, &mut self.learnt);
        if let Some(reduction) = &mut self.reduction {
            for letter in reduction.lost_by_abstraction.drain(..).flatten() {
                learnt.needs.extend(&program.letters[letter].command.guard);
                let written = reduction.commands[letter].writes();
                learnt
                    .exposed
                    .extend(written.map(|symbol| program.model.terms.var(symbol)));
            }
        }
        self.abstraction = self.layers.contains(&Layer::Abstract).then(|| {
            let observed = learnt.automaton.predicates.iter().chain(&learnt.exposed);
            Abstraction::bounded_by(program, observed.copied().collect(), &learnt.needs)
        });
        let commands = Abstraction::commands_of(self.abstraction.as_ref(), program, solver)?;
        if self
            .reduction
            .as_ref()
            .is_none_or(|old| old.commands != commands)
        {
            self.reduction = Some(Reduction::new(commands, self.layers, &mut learnt.automaton));
        }
        Ok(Graph::default())
    }

    fn examine(&mut self, solver: &mut Solver, word: &[Step]) -> Result<Progress, Undecided> {
        let commands = word
            .iter()
            .map(|step| self.program.letters[step.letter].command.clone());
        let commands = Vec::from_iter(commands);
        if self.layers.contains(&Layer::Conditional) && self.commute(solver, word, &commands)? {
            return Ok(Progress::Going);
        }
        Ok(match check_trace(solver, &commands, &[])? {
            Feasibility::Feasible(_) => {
                Progress::Feasible(word.iter().map(|step| step.letter).collect())
            }
            Feasibility::Infeasible(why) if self.learn(solver, word, &commands, &why)? => {
                Progress::Going
            }
            Feasibility::Infeasible(_) => Progress::Stuck,
        })
    }

    /// Tries to show that the word need not be in the reduction: that in a loop, a preferred letter
    /// which it takes late could have been moved before another.
    fn commute(
        &mut self,
        solver: &mut Solver,
        word: &[Step],
        commands: &[Command],
    ) -> Result<bool, Undecided> {
        let program = self.program;
        let flow = self.flow;
        let terms = solver.terms;
        let thread = |letter| program.letters[letter].thread;
        let pairs = word.iter().enumerate().flat_map(|(at, step)| {
            let is_next = move |&&woken: &&LetterId| {
                let next = word[at..]
                    .iter()
                    .find(|step| thread(step.letter) == thread(woken));
                next.is_some_and(|next| next.letter == woken)
            };
            let woken = step.woken.iter().filter(is_next);
            woken.map(move |&woken| (at, [step.letter, woken]))
        });
        let pairs =
            pairs.filter(|(_, pair)| pair.iter().any(|&letter| flow.is_in_loop(program, letter)));
        let mut tries = MAX_COMMUTATIONS;
        for (at, pair) in pairs {
            let prefix = word[..at].iter().map(|step| step.letter);
            if tries == 0 {
                scoopc_ir::cap_reached(
                    MAX_COMMUTATIONS,
                    "pairs of steps in one trace are tested for commuting",
                );
                break;
            }
            if !self.examined.insert(prefix.chain(pair).collect()) {
                continue;
            }
            tries -= 1;
            let abstracted = &self
                .reduction
                .as_ref()
                .expect("a round has started")
                .commands;
            let [first, second] = pair.map(|letter| &abstracted[letter]);
            let mut test = Command::assume(terms, non_commutation(program, first, second));
            test.inputs = [&first.inputs[..], &second.inputs, &[program.cell]].concat();
            let trace = [&commands[..at], &[test]].concat();
            match check_trace(solver, &trace, &[]) {
                Ok(Feasibility::Infeasible(why)) if !why.commands[at].guard.is_empty() => {
                    if self.learn(solver, &word[..=at], &trace, &why)? {
                        return Ok(true);
                    }
                }
                Ok(Feasibility::Infeasible(_)) => break,
                Ok(Feasibility::Feasible(_)) | Err(Undecided::TooHard) => {}
                Err(stop) => return Err(stop),
            }
        }
        Ok(false)
    }

    /// Returns whether the automaton has gained anything.
    fn learn(
        &mut self,
        solver: &mut Solver,
        word: &[Step],
        commands: &[Command],
        refutation: &Refutation,
    ) -> Result<bool, Undecided> {
        let mut known = self.learnt.automaton.predicates.iter();
        let is_time = NARROW_BEFORE_CELLS.contains(&self.learnt.narrow)
            || known.any(|&predicate| solver.terms.is_quantified(predicate));
        Ok(
            !is_time && self.learn_once(solver, (word, commands), refutation, false)?
                || self.learn_once(solver, (word, commands), refutation, true)?,
        )
    }

    fn learn_once(
        &mut self,
        solver: &mut Solver,
        (word, commands): (&[Step], &[Command]),
        refutation: &Refutation,
        may_quantify: bool,
    ) -> Result<bool, Undecided> {
        let states: Vec<&ReductionState> = word.iter().map(|step| &step.from).collect();
        let learnt = &mut self.learnt;
        let known = Vec::from_iter(learnt.automaton.predicates.iter().copied());
        let Refinement {
            predicates,
            tests,
            is_narrow,
        } = refine::learn(
            solver,
            (commands, &states),
            refutation,
            (&known, may_quantify),
        )?;
        let mut has_gained = false;
        for (step, predicate) in predicates {
            let index = learnt.automaton.predicates.insert_full(predicate).0;
            let expected = &mut self.expected[word[step].letter];
            has_gained |= !expected.contains(index);
            expected.grow_and_insert(index);
        }
        for test in tests {
            has_gained |= learnt.needs.insert(test);
        }
        learnt.refinements += 1;
        learnt.narrow += u64::from(is_narrow);
        Ok(has_gained)
    }
}
