//! Checks a property on a model.

use super::Model;
use crate::property::Form;
use crate::{Atom, Kripke, Move, Property, Step, Witness, check_ctl, check_ltl};
use indexmap::IndexSet;
use scoopc_search::{Limit, Monitor};
use std::cell::{OnceCell, RefCell};

/// The new states that the first search for a bad run may expand.
const FIRST_ALLOWANCE: u64 = 256;

pub struct Decision {
    pub holds: bool,
    /// A counterexample, or the witness of a CTL formula that holds.
    pub path: Option<Path>,
}

/// A run of a model from its initial state.
pub struct Path {
    /// Each state, with the index among its successors of the next.
    pub moves: Vec<Move>,
    /// The moves from here on repeat for ever. If there are none, the last state is final.
    pub loop_start: Option<usize>,
}

/// The model must have been made for the property's atoms. `fair` leaves out the runs that are not
/// weakly fair.
pub fn decide<M: Model>(
    model: &mut M,
    property: &Property,
    fair: bool,
    monitor: &dyn Monitor,
) -> Result<Decision, Limit> {
    let mut structure = Structure {
        stride: if model.ends_late() { 2 } else { 1 },
        model: RefCell::new(model),
        property,
        fair,
        monitor,
        neglected: IndexSet::new(),
        is_expanded: Vec::new(),
        targets: Vec::new(),
        unsupported: None,
        failure: OnceCell::new(),
        is_renumbered: false,
        attempt: 0,
        allowance: FIRST_ALLOWANCE,
    };
    let (holds, witness) = loop {
        let mut answer = structure.search();
        if structure.is_renumbered {
            answer = Err(Stop::Renumbered);
        }
        if let Some(limit) = structure.failure.take() {
            return Err(limit);
        }
        match answer {
            Ok(answer) => break answer,
            Err(Stop::Limit(limit)) => return Err(limit),
            Err(Stop::Renumbered) => {
                structure.is_expanded.clear();
                structure.is_renumbered = false;
            }
            Err(Stop::AllowanceSpent) => {
                structure.attempt += 1;
                structure.allowance = FIRST_ALLOWANCE << (3 * structure.attempt / 2);
            }
        }
    };
    // A bad run that avoids the unsupported moves is still one. No other answer stands.
    if holds && let Some(limit) = structure.unsupported {
        return Err(limit);
    }
    let path = witness
        .map(|witness| structure.path(&witness))
        .transpose()?;
    Ok(Decision { holds, path })
}

/// The model's state n is state `stride` × n here. A final state loops, unless the model
/// [ends late](Model::ends_late): then the stride is 2, and it leads to 2n + 1, which loops.
struct Structure<'a, M> {
    model: RefCell<&'a mut M>,
    stride: u32,
    property: &'a Property,
    fair: bool,
    monitor: &'a dyn Monitor,
    neglected: IndexSet<Vec<u32>>,
    is_expanded: Vec<bool>,
    /// Scratch space.
    targets: Vec<u32>,
    /// A move that was met and is not modelled.
    unsupported: Option<Limit>,
    /// Why an atom could not be evaluated. No answer stands after that.
    failure: OnceCell<Limit>,
    /// The numbers that the search holds are void, so it gets no answers until it starts again.
    is_renumbered: bool,
    /// A depth-first search can lose itself in an endless branch. So it starts again in another
    /// order whenever it has expanded its allowance of new states, which grows each time.
    attempt: u32,
    allowance: u64,
}

enum Stop {
    Limit(Limit),
    Renumbered,
    AllowanceSpent,
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Stop {
        Stop::Limit(limit)
    }
}

impl<M: Model> Structure<'_, M> {
    fn search(&mut self) -> Result<(bool, Option<Witness>), Stop> {
        match &self.property.form {
            Form::Linear(bad_runs) => {
                let witness = check_ltl(self, bad_runs, self.fair)?.map(|lasso| Witness {
                    prefix: lasso.prefix,
                    cycle: Some(lasso.cycle),
                });
                Ok((witness.is_none(), witness))
            }
            Form::Branching(formula) => {
                let answer = check_ctl(self, formula, self.fair)?;
                Ok((answer.holds, answer.witness))
            }
        }
    }

    /// The index among the model's `count` moves of the one that this attempt takes first.
    fn first_move(&self, state: u32, count: usize) -> usize {
        fastrand::Rng::with_seed(u64::from(state) << 8 | u64::from(self.attempt)).usize(..count)
    }

    /// Leaves out the steps at the end of a run, which are no moves of the model.
    fn path(&mut self, witness: &Witness) -> Result<Path, Limit> {
        let mut moves = self.moves_of_model(&witness.prefix)?;
        let loop_start = witness.cycle.as_ref().map(|_| moves.len());
        moves.extend(self.moves_of_model(witness.cycle.as_deref().unwrap_or_default())?);
        Ok(Path { moves, loop_start })
    }

    fn moves_of_model(&mut self, steps: &[Move]) -> Result<Vec<Move>, Limit> {
        let mut moves = Vec::new();
        for &(state, index) in steps {
            let (source, mut targets) = (state / self.stride, Vec::new());
            self.model.get_mut().successors(source, &mut targets)?;
            if let count @ 1.. = targets.len() {
                moves.push((source, (self.first_move(state, count) + index) % count));
            }
        }
        Ok(moves)
    }

    fn prepare_to_expand(&mut self, source: usize) -> Result<(), Stop> {
        self.monitor.poll()?;
        if self.model.get_mut().reduce_further(self.monitor)? {
            self.is_renumbered = true;
            return Err(Stop::Renumbered);
        }
        if let Form::Linear(_) = self.property.form {
            self.allowance = self.allowance.checked_sub(1).ok_or(Stop::AllowanceSpent)?;
        }
        self.is_expanded
            .resize(self.is_expanded.len().max(source + 1), false);
        self.is_expanded[source] = true;
        Ok(())
    }

    fn evaluate(&self, state: u32, atom: usize) -> Result<bool, Limit> {
        let (mut model, source) = (self.model.borrow_mut(), state / self.stride);
        let wants_deadlock = match self.property.atoms()[atom] {
            Atom::Deadlock => true,
            Atom::Terminated => false,
            _ => return model.holds(source, atom),
        };
        let has_ended = if model.ends_late() {
            state % 2 == 1
        } else {
            let mut targets = Vec::new();
            model.successors(source, &mut targets)?.is_none() && targets.is_empty()
        };
        Ok(if wants_deadlock {
            has_ended && model.is_deadlock(source)
        } else {
            has_ended && model.has_terminated(source)
        })
    }

    fn step(&mut self, target: u32, neglected: Vec<u32>) -> Step {
        let neglected = if self.fair {
            self.neglected.insert_full(neglected).0 as u32
        } else {
            0
        };
        Step { target, neglected }
    }
}

impl<M: Model> Kripke for Structure<'_, M> {
    type Stop = Stop;

    fn initial(&mut self) -> Result<u32, Stop> {
        Ok(0)
    }

    fn successors(&mut self, state: u32, out: &mut Vec<Step>) -> Result<(), Stop> {
        if self.is_renumbered {
            return Err(Stop::Renumbered);
        }
        let source = state / self.stride;
        if self.is_expanded.get(source as usize) != Some(&true) {
            self.prepare_to_expand(source as usize)?;
        }
        let model = self.model.get_mut();
        self.targets.clear();
        if let Some(limit) = model.successors(source, &mut self.targets)? {
            self.unsupported = Some(limit.clone());
            if self.targets.is_empty() || matches!(self.property.form, Form::Branching(_)) {
                return Err(limit.into());
            }
        }
        if self.targets.is_empty() {
            out.push(self.step(source * self.stride + self.stride - 1, Vec::new()));
            return Ok(());
        }
        let mut neglected = if self.fair {
            model.neglected(source)?.into_iter()
        } else {
            Vec::new().into_iter()
        };
        for index in 0..self.targets.len() {
            let target = self.targets[index] * self.stride;
            out.push(self.step(target, neglected.next().unwrap_or_default()));
        }
        out.rotate_left(self.first_move(state, self.targets.len()));
        Ok(())
    }

    fn holds(&self, state: u32, atom: usize) -> bool {
        if self.is_renumbered {
            return false;
        }
        self.evaluate(state, atom).unwrap_or_else(|limit| {
            self.failure.get_or_init(|| limit);
            false
        })
    }

    fn neglected(&self, id: u32) -> &[u32] {
        &self.neglected[id as usize]
    }

    fn poll(&mut self, _: usize) -> Result<(), Stop> {
        self.monitor.progress(&self.model.get_mut().statistics());
        match self.failure.get() {
            Some(limit) => Err(limit.clone().into()),
            None => Ok(self.monitor.poll()?),
        }
    }
}
