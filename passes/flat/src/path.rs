//! Paths of a model, and their feasibility.

use crate::{EdgeId, EventKind, LocationId, Model, TemplateId};
use scoopc_ir::Event;
use scoopc_smt::{Command, Feasibility, Refutation, Solver, Symbol, Undecided, check_trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// Threads count from 0, in the order in which the path starts them.
    pub thread: u32,
    pub edge: EdgeId,
}

/// From the start of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

pub enum Checked {
    Feasible(Witness),
    /// Its commands are those of [`Path::commands`], weakened.
    Infeasible(Refutation),
    /// It can run only if an [`crate::Edge::defined`] is false: [`Model::make_strict`] refutes it.
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WitnessEvent {
    Mark(EventKind, i128),
    /// The next thread starts.
    Spawn,
}

/// What happens on a feasible path, each with its thread. Repeated edges are written out, so
/// there may be more threads than the path has.
#[derive(Clone, Debug, Default)]
pub struct Witness(pub Vec<(u32, WitnessEvent)>);

impl Witness {
    /// For a program of threads.
    pub fn events(&self) -> Vec<Event> {
        let event = |&(thread, event)| match event {
            WitnessEvent::Mark(EventKind::Event(origin), value) => Some(Event {
                thread,
                origin,
                value: value as i64,
            }),
            _ => None,
        };
        self.0.iter().filter_map(event).collect()
    }
}

impl Model {
    /// A variable as one thread sees it. A local one of a template that is not unique becomes its
    /// [copy](scoopc_smt::Terms::copy) with the thread's number. So where the threads are fixed,
    /// each edge's command is its own instance.
    pub fn instance(&self, symbol: Symbol, thread: u32) -> Symbol {
        match self.template_of(symbol) {
            Some(owner) if !self.templates[owner].is_unique => self.terms.copy(symbol, thread),
            _ => symbol,
        }
    }

    /// The command of a step over instances. It also assigns the arguments of the thread that it
    /// starts, whose number is `child`.
    pub fn command(&self, Step { thread, edge }: Step, child: u32) -> Command {
        let (edge, own) = (&self.edges[edge], |symbol| self.instance(symbol, thread));
        let mut command = edge.command.renamed(&self.terms, own);
        command.updates.extend(
            edge.arguments().iter().map(|&(symbol, value)| {
                (self.instance(symbol, child), self.terms.rename(value, own))
            }),
        );
        command
    }
}

impl Path {
    pub fn end(&self, model: &Model) -> LocationId {
        self.0
            .last()
            .map_or(model.start(), |step| model.edges[step.edge].target)
    }

    /// The template of each thread.
    pub fn threads(&self, model: &Model) -> Vec<TemplateId> {
        let spawns = self
            .0
            .iter()
            .filter_map(|s| model.edges[s.edge].spawn.as_ref());
        let children = spawns.map(|spawn| spawn.template);
        [Model::MAIN].into_iter().chain(children).collect()
    }

    /// One for each step: see [`Model::command`].
    pub fn commands(&self, model: &Model) -> Vec<Command> {
        let mut last_thread = 0;
        let command = |&step: &Step| {
            last_thread += u32::from(model.edges[step.edge].spawn.is_some());
            model.command(step, last_thread)
        };
        self.0.iter().map(command).collect()
    }

    /// The solver must be on the model's terms.
    pub fn check(&self, model: &Model, solver: &mut Solver) -> Result<Checked, Undecided> {
        let terms = &model.terms;
        let own = |step: Step, term| terms.rename(term, |s| model.instance(s, step.thread));
        let mut commands = self.commands(model);
        let observed = self.0.iter().map(|&step| {
            let edge = &model.edges[step.edge];
            let values = edge.marks.iter().flat_map(|mark| [mark.value, mark.when]);
            let values = values.map(|term| own(step, term));
            values
                .chain(edge.repeats.map(|turns| terms.var(turns)))
                .collect()
        });
        let observed: Vec<Vec<_>> = observed.collect();
        if let Feasibility::Infeasible(refutation) = check_trace(solver, &commands, &[])? {
            return Ok(Checked::Infeasible(refutation));
        }
        let mut checked = Checked::Undefined;
        for is_defined in [false, true] {
            for (command, &step) in commands.iter_mut().zip(&self.0) {
                let edge = &model.edges[step.edge];
                let more = if is_defined {
                    &edge.replayable
                } else {
                    &edge.defined
                };
                command
                    .guard
                    .extend(more.iter().map(|&part| own(step, part)));
            }
            match check_trace(solver, &commands, &observed)? {
                Feasibility::Feasible(values) => {
                    checked = Checked::Feasible(self.witness(model, &values))
                }
                Feasibility::Infeasible(_) => break,
            }
        }
        Ok(checked)
    }

    fn witness(&self, model: &Model, values: &[Vec<i128>]) -> Witness {
        let mut event = Vec::new();
        let mut numbers = vec![0];
        let mut next = 1;
        for (step, values) in self.0.iter().zip(values) {
            let (edge, thread) = (&model.edges[step.edge], numbers[step.thread as usize]);
            if edge.spawn.is_some() {
                numbers.push(next);
            }
            let turns = values.get(2 * edge.marks.len()).copied().unwrap_or(1);
            for _ in 0..turns.min(crate::accelerate::MAX_REPEATS) {
                let marks = edge.marks.iter().zip(values.chunks(2));
                let marks = marks.filter(|(_, values)| values[1] != 0);
                event.extend(
                    marks.map(|(mark, seen)| (thread, WitnessEvent::Mark(mark.what, seen[0]))),
                );
                if edge.spawn.is_some() {
                    event.push((thread, WitnessEvent::Spawn));
                    next += 1;
                }
            }
        }
        Witness(event)
    }
}
